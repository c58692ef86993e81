"""`gbcore/GameBoy-v0`: any ROM as a Gymnasium environment."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gbcore.cartridges.files import PathLike
from gbcore.cartridges.rom_file import RomSource
from gbcore.console import Bytes
from gbcore.errors import UsageError, suggestion
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.registers import checked
from gbcore.snapshot import Snapshot

from .actions import Actions, action_masks, action_name

if TYPE_CHECKING:
    from .viewer import Viewer

# Each kind of observation, and the property of GameBoy that gives it.
OBSERVATIONS = {"rgb": "screen", "grey": "grey_screen", "ram": "work_ram"}
OTHER_SPELLINGS = {"gray": "grey", "grayscale": "grey", "greyscale": "grey"}
RENDER_MODES = ["rgb_array", "human"]


class GameBoyEnv(gymnasium.Env[Bytes, int]):
    """Any ROM, with no reward and no end unless you give it them.

    Args:
        rom: A path, the ROM's bytes, or an id in the ROM library.
        obs_type: "rgb" (144, 160, 3), "grey" (144, 160), or "ram" (all work RAM, then high RAM).
        actions: "buttons" for no button and each one alone, or a list of combinations such as
            `["none", "left", "right+a"]`.
        frame_skip: Frames in a step.
        hold: For how many of them the buttons are down. By default, all.
        sticky_actions: The chance that a step repeats the last action instead of taking its own.
        start_state: A state file or a snapshot for `reset` to return to. By default, power-on.
        reward: Called with the GameBoy after each step. If it has a `reset` method, that is called
            with the GameBoy at each reset.
        terminated: Likewise; the episode ends when it returns true.
        console: `model`, `patch`, `symbols`, `boot_rom` and `mapper`, as for GameBoy.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAME_RATE / 4}  # noqa: RUF012

    def __init__(
        self,
        rom: RomSource = "demo",
        *,
        obs_type: str = "rgb",
        actions: Actions = "buttons",
        frame_skip: int = 4,
        hold: int | None = None,
        sticky_actions: float = 0.0,
        start_state: PathLike | Snapshot | None = None,
        reward: Callable[[GameBoy], float] | None = None,
        terminated: Callable[[GameBoy], bool] | None = None,
        render_mode: str | None = None,
        **console: Any,
    ) -> None:
        obs_type = OTHER_SPELLINGS.get(obs_type, obs_type)
        _check_choice("obs_type", obs_type, list(OBSERVATIONS))
        if render_mode is not None:
            _check_choice("render_mode", render_mode, RENDER_MODES)
        for option in console:
            _check_choice("option", option, _OPTIONS)
        for name, function in (("reward", reward), ("terminated", terminated)):
            if function is not None and not callable(function):
                raise UsageError(f"{name} must be a function that takes the GameBoy.")
        if checked(frame_skip, 1_000_000, "frame_skip") == 0:
            raise UsageError("frame_skip must be at least 1.")
        if not 0 <= sticky_actions <= 1:
            raise UsageError(f"sticky_actions is a probability, from 0 to 1, not {sticky_actions}.")
        self.obs_type, self.render_mode = obs_type, render_mode
        self.frame_skip, self.sticky_actions = frame_skip, sticky_actions
        self.hold = frame_skip if hold is None else checked(hold, frame_skip, "hold")
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / frame_skip}
        self._masks = action_masks(actions)
        self._reward, self._terminated = reward, terminated
        self._last_mask = 0
        self._viewer: Viewer | None = None

        self.gameboy = GameBoy(rom, **console)
        if start_state is not None:
            self._load(start_state)
        self._start = self.gameboy.snapshot()
        self.action_space = spaces.Discrete(len(self._masks))  # type: ignore[assignment]
        self.observation_space = spaces.Box(0, 255, self._observe().shape, np.uint8)

    @property
    def action_names(self) -> list[str]:
        return [action_name(mask) for mask in self._masks]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """`options={"start_state": ...}` starts this one episode elsewhere."""
        super().reset(seed=seed)
        for option in options or {}:
            _check_choice("option of reset", option, ["start_state"])
        self._load((options or {}).get("start_state") or self._start)
        self._last_mask = 0
        for function in (self._reward, self._terminated):
            if start_episode := getattr(function, "reset", None):
                start_episode(self.gameboy)
        self._show()
        return self._observe(), {"frame": self.gameboy.frame}

    def step(self, action: int) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        gb = self.gameboy
        mask = self._masks[checked(action, len(self._masks) - 1, "The action")]
        if self.sticky_actions and self.np_random.random() < self.sticky_actions:
            mask = self._last_mask
        self._last_mask = mask
        draw = self.obs_type != "ram" or self.render_mode is not None
        gb.hold(mask)
        gb.run(self.hold, render=draw and self.hold == self.frame_skip)
        if self.hold < self.frame_skip:
            gb.release()
            gb.run(self.frame_skip - self.hold, render=draw)
        reward = float(self._reward(gb)) if self._reward else 0.0
        terminated = bool(self._terminated(gb)) if self._terminated else False
        self._show()
        return self._observe(), reward, terminated, False, {"frame": gb.frame}

    def render(self) -> Any:
        return self.gameboy.screen if self.render_mode == "rgb_array" else self._show()

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same step, and opens a window of its own."""
        return {**vars(self), "_viewer": None}

    def _load(self, state: PathLike | Snapshot) -> None:
        if isinstance(state, Snapshot):
            self.gameboy.restore(state)
        else:
            self.gameboy.load_state(state)

    def _observe(self) -> Bytes:
        observation: Bytes = getattr(self.gameboy, OBSERVATIONS[self.obs_type])
        return observation

    def _show(self) -> None:
        if self.render_mode != "human":
            return
        if not self._viewer:
            from .viewer import Viewer

            self._viewer = Viewer(self.gameboy.cartridge.title, self.frame_skip / FRAME_RATE)
        self._viewer.show(self.gameboy.screen)


_CONSOLE_OPTIONS = ("model", "patch", "symbols", "boot_rom", "mapper")
_OPTIONS = [*(GameBoyEnv.__init__.__kwdefaults__ or ()), *_CONSOLE_OPTIONS]


def _check_choice(what: str, value: str, choices: list[str]) -> None:
    if value not in choices:
        raise UsageError(f"There is no {what} {value!r}. {suggestion(value, choices)}")
