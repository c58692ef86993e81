"""PufferLib 3's trainer, on one vector environment as a native `PufferEnv`.

python examples/puffer.py [--train.total-timesteps 100000] [any of PufferLib's other flags]

docs/training.md says how to install PufferLib beside gbcore.
"""

import sys

import gymnasium
import numpy as np
import pufferlib
import torch
from pufferlib import pufferl
from pufferlib.pytorch import layer_init
from torch import nn

import gbcore.envs  # noqa: F401

SETTINGS = {
    "device": "cuda" if torch.cuda.is_available() else "cpu",
    "total-timesteps": 100_000,
    "optimizer": "adam",
    "learning-rate": 0.001,
    "bptt-horizon": 32,
    "minibatch-size": 256,
    "update-epochs": 2,
    "ent-coef": 0.01,
}


class GameBoys(pufferlib.PufferEnv):
    """Its agents are the machines of a batch, so PufferLib needs no processes of its own."""

    def __init__(self, env_id, num_envs, buf=None, **options):
        self.envs = gymnasium.make_vec(env_id, num_envs, autoreset_mode="SameStep", **options)
        self.single_observation_space = self.envs.single_observation_space
        self.single_action_space, self.num_agents = self.envs.single_action_space, num_envs
        super().__init__(buf)

    def reset(self, seed=None):
        self.observations[:] = self.envs.reset(seed=seed)[0]
        return self.observations, []

    def step(self, actions):
        self.observations[:], self.rewards[:], terminated, truncated, infos = self.envs.step(
            actions
        )
        self.terminals[:] = terminated | truncated  # its trainer knows of no other kind of end
        self.truncations[:], final = truncated, infos.get("final_info")
        ended = [
            {
                "return": float(final["summary"]["return"][row]),
                "success": float(final["success"][row]),
            }
            for row in np.flatnonzero(self.terminals)
        ]
        return self.observations, self.rewards, self.terminals, self.truncations, ended

    def close(self):
        self.envs.close()


class Policy(nn.Module):
    def __init__(self, env):
        super().__init__()
        shape = env.single_observation_space.shape
        layers = [layer_init(nn.Conv2d(shape[0], 16, 4, stride=2)), nn.ReLU()]
        layers += [layer_init(nn.Conv2d(16, 32, 4, stride=2)), nn.ReLU(), nn.Flatten()]
        size = nn.Sequential(*layers)(torch.zeros(1, *shape)).shape[1]
        self.network = nn.Sequential(*layers, layer_init(nn.Linear(size, 256)), nn.ReLU())
        self.actor = layer_init(nn.Linear(256, env.single_action_space.n), std=0.01)
        self.critic = layer_init(nn.Linear(256, 1), std=1)

    def forward(self, observations, state=None):
        hidden = self.network(observations / 255)
        return self.actor(hidden), self.critic(hidden)

    forward_eval = forward


sys.argv[1:1] = (f"--train.{name}={value}" for name, value in SETTINGS.items())
config = pufferl.load_config("default")["train"] | {"env": "gbcore"}
pictures = {"obs_type": "grey", "downscale": 4, "frame_stack": 4}
env = GameBoys("gbcore/demo-v0", 64, task="leave_home", failure="terminate", **pictures)
trainer = pufferl.PuffeRL(config, env, Policy(env).to(config["device"]))
try:
    while trainer.epoch < trainer.total_epochs:
        trainer.evaluate()
        trainer.train()
finally:
    trainer.close()
