"""`gbcore/GameBoy-v0`: any ROM as a Gymnasium environment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import check_choice
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.hardware.observe import FILL, PUSH
from gbcore.support.arguments import checked, seed_of
from gbcore.support.locks import Lock, synchronized

from ..format.buttons import Stickiness, action_name
from ..stepping.options import (
    Settings,
    StartState,
    as_reward,
    given_start,
    load_start,
    start_snapshot,
)
from .resets import reset_options

if TYPE_CHECKING:
    from gbcore.media.viewer import Viewer

RENDER_MODES = ["rgb_array", "human"]


class GameBoyEnv(gymnasium.Env[Any, Any]):
    """Any ROM, with no reward and no end unless you give it them.

    Args:
        rom: A path, the ROM's bytes, or an id in the ROM library.
        options: The fields of `Settings`, and GameBoy's `model`, `patch`, `symbols`, `boot_rom`,
            `mapper` and `recompile`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAME_RATE / 4}  # noqa: RUF012

    def __init__(
        self, rom: RomSource | Cartridge = "demo", *, render_mode: str | None = None, **options: Any
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, RENDER_MODES)
        self.render_mode = render_mode
        self.settings, console = Settings.split(options)
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / self.settings.frame_skip}
        self.gameboy = GameBoy(rom, **console)
        self._lock = Lock()
        self._start = start_snapshot(self.gameboy, self.settings.start_state)
        self._observer = self.settings.observer(1, self.gameboy.model)
        self._stickiness = Stickiness(1, self.settings.sticky_actions)
        self._draws = self._observer.needs_pictures or render_mode is not None
        self._viewer: Viewer | None = None
        self.action_space = spaces.Discrete(len(self.settings.masks))
        self.observation_space = spaces.Box(0, 255, self._observer.shape, np.uint8)

    @property
    def action_names(self) -> list[str]:
        return [action_name(mask) for mask in self.settings.masks]

    @synchronized
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"start_state": ...}` starts this one episode elsewhere."""
        seed, options = seed_of(seed), reset_options(options, "start_state")
        super().reset(seed=seed)
        self._begin(seed, given_start(options.get("start_state")))
        if seed is not None:
            self._stickiness.seed(0, seed)
        self._stickiness.last[:] = 0
        self._show()
        return self._observe(FILL), self._info()

    @synchronized
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._act(action)
        reward, terminated, truncated = self._judge()
        self._show()
        return self._observe(PUSH), reward, terminated, truncated, self._info()

    def _begin(self, seed: int | None, start: StartState | None) -> None:
        load_start(self.gameboy, start or self._start)
        for listener in self.settings.episode_listeners():
            listener(self.gameboy)

    def _act(self, action: Any) -> None:
        gb, settings = self.gameboy, self.settings
        mask = settings.masks[checked(action, len(settings.masks) - 1, "The action")]
        if settings.sticky_actions:
            mask = self._stickiness.apply(np.array([mask], np.uint8))[0]
        released = settings.frame_skip - settings.frames_held
        gb.hold(mask)
        gb.run(settings.frames_held, render=self._draws and not released)
        if released:
            gb.release()
            gb.run(released, render=self._draws)

    def _judge(self) -> tuple[float, bool, bool]:
        gb, settings = self.gameboy, self.settings
        reward = as_reward(settings.reward(gb)) if settings.reward else 0.0
        return reward, bool(settings.terminated(gb)) if settings.terminated else False, False

    def _info(self) -> dict[str, Any]:
        return {"frame": self.gameboy.frame}

    @synchronized
    def render(self) -> Any:
        return self.gameboy.screen if self.render_mode == "rgb_array" else self._show()

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same step, and opens a window of its own."""
        return {**vars(self), "_viewer": None}

    def _observe(self, step: int) -> Any:
        out, steps = self._observer.new_array(), np.array([step], np.uint8)
        return self._observer.fill(out, self.gameboy._console.machines, steps).reshape(
            out.shape[1:]
        )

    def _show(self) -> None:
        if self.render_mode != "human":
            return
        if not self._viewer:
            from gbcore.media.viewer import Viewer

            self._viewer = Viewer(self.gameboy.cartridge.title, 1 / self.metadata["render_fps"])
        self._viewer.show(self.gameboy.screen)
