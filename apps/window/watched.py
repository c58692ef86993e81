"""An agent in the window. It plays a step ahead, unseen, and its buttons are shown in real time."""

from pathlib import Path

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.benchmark.agents import begin_episode, find_agent, game_of, make_agent
from gbcore.envs.packs.matching import pack_of
from gbcore.errors import UsageError
from gbcore.media.movie import ButtonLog, by_frame

from .controls import Controls
from .game import Launch, LoadedGame
from .rewind import Rewind

FRAMES_BETWEEN_EPISODES = 90


class WatchedGame(LoadedGame):
    def __init__(self, agent: str, rom: str | None, pack: Path | None, task: str | None) -> None:
        found = find_agent(agent)
        game = pack or (pack_of(load_cartridge(rom)) if rom else game_of(found)) or "demo"
        options = {"obs_type": "rgb"} | getattr(found, "options", {})
        self._agent = make_agent(found)
        self._env = PackEnv(
            pack=game, task=task or getattr(found, "task", None), rom=rom, **options
        )
        ahead = self._env.gameboy
        super().__init__(Launch(str(game), ahead.model, keep_saves=False), ahead.cartridge)
        self._episodes = self._successes = 0
        self._begin()

    def _begin(self) -> None:
        env = self._env
        self._observation, self._info = env.reset(seed=self._episodes)
        begin_episode(self._agent, env, self._episodes)
        self.gb.restore(env.gameboy.snapshot())
        self.rewind, self._first_frame = Rewind(self.gb), self.gb.frame
        self._buttons: list[int] = []
        self.status = None

    def _think(self) -> None:
        env, log = self._env, ButtonLog(self._env.gameboy)
        context = {"goal": env.task.goal, "actions": env.action_names}
        action = self._agent(self._observation, self._info | context)
        self._observation, *_, self._info = env.step(action)
        self._buttons += by_frame(log.stop())

    def run(self, controls: Controls, frames: int) -> None:
        for _ in range(frames):
            at = self.gb.frame - self._first_frame
            while at >= len(self._buttons) and "reason" not in self._info:
                self._think()
            is_over = at >= len(self._buttons)
            self.gb.hold(0 if is_over else self._buttons[at])
            self.gb.run(1)
            self.status = self._verdict() if is_over else None
            if at >= len(self._buttons) + FRAMES_BETWEEN_EPISODES:
                self._episodes += 1
                self._successes += self._info["success"]
                self._begin()

    def _verdict(self) -> str:
        info = self._info
        ending = f"{info['reason'].replace('_', ' ').capitalize()} at step {info['steps']}"
        tally = f"{self._successes + info['success']} of {self._episodes + 1} succeeded"
        return f"{ending}\nReturn {info['summary']['return']:.4g}\n{tally}"

    def load_state(self, path: Path) -> None:
        raise UsageError("An agent plays from its task's start, so no state can be loaded.")
