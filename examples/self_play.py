"""Learns Four Stars by playing its own past selves over the link cable. Needs the `train` extra.

python examples/self_play.py [ROUNDS]
gbcore play --link --opponent self-play/15.npz
"""

import json
import sys
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from gbcore.envs import load_pack
from gbcore.envs.matches import NeuralPlayer, Pool, play
from gbcore.envs.training.sb3 import BatchVecEnv

rounds = int(sys.argv[1]) if sys.argv[1:] else 15
match, pool, folder = (
    load_pack("demo").match("four_stars"),
    Pool(newest_share=0.2),
    Path("self-play"),
)
folder.mkdir(exist_ok=True)
torch.set_num_threads(1)

envs = BatchVecEnv("gbcore/Versus-v0", 256, match=match.name, opponent=pool)
network = {"net_arch": [256, 256], "activation_fn": torch.nn.ReLU}
settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 4, "ent_coef": 0.05}
model = MaskablePPO(
    "MlpPolicy", envs, policy_kwargs=network, learning_rate=1e-3, seed=0, **settings
)
layers = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]

began = time.monotonic()
with (folder / "curve.jsonl").open("w") as curve:
    for number in range(rounds + 1):
        if number:
            model.learn(16_384, reset_num_timesteps=False)
        pool.add(NeuralPlayer.of(layers, temperature=1))
        pool.players[-1].save(folder / f"{number}.npz")
        # The random player only measures. It is never trained against.
        standings = play(
            match, {"learner": NeuralPlayer.of(layers), "random": "random"}, 400, number
        )
        first, second = (standings.record("learner", side)[0] / 200 for side in (0, 1))
        seconds = round(time.monotonic() - began)
        point = {"steps": model.num_timesteps, "seconds": seconds, "first": first, "second": second}
        print(json.dumps(point), file=curve, flush=True)
        print(f"{seconds:4} s: beats the random player {first:.0%} first and {second:.0%} second")
