"""Turns the demo game into a task with a start, a reward and an end, and plays it at random."""

import gymnasium

import gbcore.envs  # noqa: F401 (registers the environments)
from gbcore import GameBoy


class ScoreChange:
    def reset(self, gb: GameBoy) -> None:
        self.score = 0

    def __call__(self, gb: GameBoy) -> float:
        before, self.score = self.score, gb.memory["score"]
        return self.score - before


gb = GameBoy("demo")
gb.run(30)
gb.press("start")
gb.run(30)

env = gymnasium.make(
    "gbcore/GameBoy-v0",
    rom="demo",
    actions=["none", "left", "right", "left+a", "right+a"],
    start_state=gb.snapshot(),
    reward=ScoreChange(),
    terminated=lambda gb: gb.memory["lives"] == 0,
)
env.action_space.seed(0)
for episode in range(3):
    env.reset(seed=episode)
    total, terminated = 0.0, False
    while not terminated:
        picture, reward, terminated, truncated, info = env.step(env.action_space.sample())
        total += float(reward)
    print(f"episode {episode}: {total:.0f} points by frame {info['frame']}")
