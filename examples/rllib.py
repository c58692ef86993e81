"""A few iterations of RLlib's PPO. Needs `pip install "ray[rllib]" torch`.

python examples/rllib.py [ITERATIONS]
"""

import sys

import gymnasium
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.tune import register_env


def make(config):
    """The module's name in the id makes each worker import it."""
    return gymnasium.make("gbcore.envs:gbcore/demo-v0", task="leave_home", obs_type="features")


ray.init(include_dashboard=False)
register_env("starfall", make)
algorithm = (
    PPOConfig()
    .environment("starfall")
    .env_runners(num_env_runners=1, num_envs_per_env_runner=8)
    .training(train_batch_size_per_learner=2000, minibatch_size=250, num_epochs=4, lr=1e-3)
    .build_algo()
)
for iteration in range(int(sys.argv[1]) if sys.argv[1:] else 8):
    episodes = algorithm.train()["env_runners"]
    success, length = episodes["episode_return_mean"], episodes["episode_len_mean"]
    print(f"Iteration {iteration + 1}: success {success:.0%}, in {length:.0f} steps")
algorithm.stop()
