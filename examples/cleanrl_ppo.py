"""PPO in one file, in CleanRL's style, for any observation made of arrays. Needs PyTorch.

python examples/cleanrl_ppo.py
python examples/cleanrl_ppo.py --game pokemon-red --task experiments_v2 --num-steps 512

docs/training.md has a learning curve, with its command.
"""

import argparse
import json
import time
from pathlib import Path

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from torch import nn
from torch.distributions import Categorical

import gbcore.envs

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--game", default="demo")
parser.add_argument("--task", default="leave_home")
parser.add_argument("--max-steps", type=int, help="of an episode; by default, the task's")
parser.add_argument("--total-steps", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--num-envs", type=int, default=64)
parser.add_argument("--num-steps", type=int, default=32, help="of each environment in a rollout")
parser.add_argument("--minibatch-size", type=int, default=256)
parser.add_argument("--update-epochs", type=int, default=2)
parser.add_argument("--learning-rate", type=float, default=5e-4)
parser.add_argument("--gamma", type=float, default=0.99)
parser.add_argument("--gae-lambda", type=float, default=0.95)
parser.add_argument("--clip-coef", type=float, default=0.2)
parser.add_argument("--ent-coef", type=float, default=0.01)
parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
parser.add_argument("--log", type=Path, help="a file to get a line of JSON for each episode")
args = parser.parse_args()


def layer_init(layer, std=2**0.5):
    nn.init.orthogonal_(layer.weight, std)
    nn.init.zeros_(layer.bias)
    return layer


class Encoder(nn.Module):
    """Of one part of the observation."""

    def __init__(self, space):
        super().__init__()
        self.space, self.is_picture = space, space.dtype == np.uint8 and len(space.shape) == 3
        blank, layers = self.prepared(torch.zeros(1, *space.shape, dtype=torch.int64)), []
        if self.is_picture:
            layers += layer_init(nn.Conv2d(blank.shape[1], 16, 4, stride=4)), nn.ReLU()
            layers += layer_init(nn.Conv2d(16, 32, 3, stride=2)), nn.ReLU(), nn.Flatten()
        size = nn.Sequential(*layers)(blank).shape[1]
        self.width = 192 if self.is_picture else 32
        self.layers = nn.Sequential(*layers, layer_init(nn.Linear(size, self.width)), nn.ReLU())

    def prepared(self, x):
        if self.is_picture:
            x = x.permute(0, 3, 1, 2) if x.shape[3] < x.shape[1] else x
            return x.contiguous(memory_format=torch.channels_last) / 255
        if isinstance(self.space, spaces.MultiDiscrete):
            x = nn.functional.one_hot(x, int(self.space.nvec.max()))
        return x.flatten(1).float()

    def forward(self, x):
        return self.layers(self.prepared(x))


class Agent(nn.Module):
    def __init__(self, envs):
        super().__init__()
        self.names = list(envs.single_observation_space)
        self.encoders = nn.ModuleList(map(Encoder, envs.single_observation_space.values()))
        width = sum(encoder.width for encoder in self.encoders)
        self.trunk = nn.Sequential(layer_init(nn.Linear(width, 256)), nn.ReLU())
        self.actor = layer_init(nn.Linear(256, envs.single_action_space.n), std=0.01)
        self.critic = layer_init(nn.Linear(256, 1), std=1)

    def forward(self, obs):
        parts = [encode(obs[name]) for name, encode in zip(self.names, self.encoders, strict=True)]
        hidden = self.trunk(torch.cat(parts, 1))
        return Categorical(logits=self.actor(hidden)), self.critic(hidden)[:, 0]


def tensor(array):
    return torch.as_tensor(array, device=args.device)


def tensors(obs):
    return {name: tensor(part) for name, part in obs.items()}


def ended_episodes(infos):
    """Each one's return and metrics."""
    final = infos["final_info"]
    figures = {name: it for name, it in final["summary"].items() if not name.startswith("_")}
    figures["success"] = final["success"]
    rows = np.flatnonzero(infos["_final_info"])
    return [{name: float(it[row]) for name, it in figures.items()} for row in rows]


torch.manual_seed(args.seed)
has_own = gbcore.envs.load_pack(args.game).task(args.task).spec.observation
envs = gymnasium.make_vec(
    f"gbcore/{args.game}-v0",
    args.num_envs,
    task=args.task,
    obs_type="own" if has_own else {"screen": {"type": "grey", "downscale": 2, "frame_stack": 2}},
    max_steps=args.max_steps,
    split="train",
    failure="terminate",
    autoreset_mode="SameStep",
)
agent = Agent(envs).to(args.device)
optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5)
batch_size, threads = args.num_envs * args.num_steps, torch.get_num_threads()
iterations, began = max(args.total_steps // batch_size, 1), time.time()
obs = tensors(envs.reset(seed=args.seed)[0])

for iteration in range(iterations):
    optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / iterations)

    # Play. PyTorch's idle threads would spin on the cores that the consoles need.
    torch.set_num_threads(1)
    rollout, episodes = [], []
    with torch.no_grad():
        for _ in range(args.num_steps):
            policy, value = agent(obs)
            action = policy.sample()
            next_obs, reward, terminated, truncated, infos = envs.step(action.cpu().numpy())
            reward = tensor(reward).float()
            if truncated.any():  # a time limit is no end, so what would have followed counts
                last = infos["final_obs"][truncated]
                last = tensors({name: np.stack([it[name] for it in last]) for name in obs})
                reward[tensor(truncated)] += args.gamma * agent(last)[1]
            episodes += ended_episodes(infos) if "final_info" in infos else []
            goes_on = tensor(~(terminated | truncated))
            rollout.append((obs, action, policy.log_prob(action), value, reward, goes_on))
            obs = tensors(next_obs)

        # Generalised advantage estimation.
        next_value, advantage, advantages = agent(obs)[1], 0, []
        for *_, value, reward, goes_on in reversed(rollout):
            delta = reward + args.gamma * next_value * goes_on - value
            advantage = delta + args.gamma * args.gae_lambda * goes_on * advantage
            advantages.insert(0, advantage)
            next_value = value

    # Learn.
    torch.set_num_threads(threads)
    seen, *columns, _, _ = zip(*rollout, strict=True)
    b_obs = {name: torch.cat([it[name] for it in seen]) for name in obs}
    b_actions, b_logprobs, b_values, b_advantages = map(torch.cat, (*columns, advantages))
    b_returns = b_advantages + b_values
    for _ in range(args.update_epochs):
        for rows in torch.randperm(batch_size, device=args.device).split(args.minibatch_size):
            policy, value = agent({name: part[rows] for name, part in b_obs.items()})
            ratio = (policy.log_prob(b_actions[rows]) - b_logprobs[rows]).exp()
            gain = (b_advantages[rows] - b_advantages[rows].mean()) / (
                b_advantages[rows].std() + 1e-8
            )
            clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
            loss = -torch.min(gain * ratio, gain * clipped).mean()
            loss += 0.25 * (value - b_returns[rows]).square().mean()
            loss -= args.ent_coef * policy.entropy().mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimizer.step()

    steps = (iteration + 1) * batch_size
    if episodes:
        means = (f"{name} {np.mean([it[name] for it in episodes]):.2f}" for name in episodes[0])
        print(f"{steps:,} steps, {steps / (time.time() - began):,.0f} a second:", ", ".join(means))
    if args.log:
        with args.log.open("a") as log:
            log.writelines(f"{json.dumps({'steps': steps, **it})}\n" for it in episodes)
