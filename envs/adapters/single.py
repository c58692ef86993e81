"""One Gymnasium environment over any `Stepper`, and the two that are registered for one player."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.machines import Mask
from gbcore.media.viewer import Viewer
from gbcore.parsers.reading import Facts
from gbcore.support import notebooks
from gbcore.support.arguments import seed_of
from gbcore.support.locks import Lock, synchronized

from ..stepping.infos import Infos, info_of, row_of
from ..stepping.options import EnvOptions
from ..stepping.rom_episodes import RomEpisodes
from ..stepping.snapshots import EpisodeSnapshot
from ..stepping.stepper import Stepper
from .faces import WithEpisodes, WithTask, assignable
from .resets import NO_EPISODE, NOT_RESET, reset_options, start_in

RENDER_MODES = ["rgb_array", "human"]

_THE_ONE = np.ones(1, np.bool_)


class SingleEnv(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAME_RATE / 4}  # noqa: RUF012
    _reset_options: tuple[str, ...] = ()
    _is_playing = False

    def __init__(self, stepper: Stepper, render_mode: str | None, frame_skip: int = 4) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        self._stepper, self.render_mode, self._lock = stepper, render_mode, Lock()
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / frame_skip}
        self._viewer = Viewer(stepper.console(0).cartridge.title, frame_skip / FRAME_RATE)
        self.action_space = spaces.Discrete(len(stepper.action_names))
        self.observation_space = stepper.observation_space

    @assignable
    def action_names(self) -> list[str]:
        """Each numbered action's name, which `step` takes too."""
        return list(self._stepper.action_names)

    @synchronized
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """`options={"start_state": ...}` starts this one episode elsewhere."""
        seed, start = seed_of(seed), start_in(reset_options(options, *self._reset_options))
        super().reset(seed=seed)
        self._stepper.seed(seed)
        self._stepper.reset(**start)
        self._is_playing = True
        return self._outcome()

    @synchronized
    def step(self, action: Any) -> tuple[Any, float, bool, bool, Infos]:
        """Takes an action by its number or its name. It returns what Gymnasium defines."""
        if not self._is_playing:
            raise UsageError(NOT_RESET)
        self._stepper.step([action])
        reward, terminated, truncated = self._stepper.verdict
        observation, info = self._outcome()
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def _outcome(self) -> tuple[Any, Infos]:
        self._show()
        return row_of(self._stepper.observe(), 0), info_of(self._stepper.infos(_THE_ONE), 0)

    @synchronized
    def render(self) -> Any:
        """The screen with `render_mode="rgb_array"`. With `"human"`, it updates the window."""
        return self._stepper.console(0).screen if self.render_mode == "rgb_array" else self._show()

    def _repr_png_(self) -> bytes:
        return notebooks.png_of(self._stepper.console(0).screen)

    def close(self) -> None:
        """Closes its window, if it has one."""
        self._viewer.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self._viewer.show(self._stepper.console(0).screen)


class GameBoyEnv(WithEpisodes, SingleEnv):
    """Any ROM, with no reward and no end unless you give it them.

    Args:
        rom: A path, the ROM's bytes, or an id in the ROM library.
        options: Those of `EnvOptions`.
    """

    def __init__(
        self, rom: RomSource | Cartridge = "demo", *, render_mode: str | None = None, **options: Any
    ) -> None:
        given = EnvOptions.of(options)
        self._all = RomEpisodes(given, GameBoy(rom, **given.console), render_mode is not None)
        super().__init__(self._all, render_mode, given.pace.frame_skip)
        self._is_playing = True  # it stands at its start already

    @assignable
    def gameboy(self) -> GameBoy:
        """The console itself."""
        return self._all.console(0)

    def _check_received(self) -> None:
        """It never steps in the background."""

    @synchronized
    def snapshot(self) -> EpisodeSnapshot:
        """Of the whole episode, and not only of the console."""
        if not self._is_playing:
            raise UsageError(NO_EPISODE)
        return self._all.snapshot([0])[0]

    @synchronized
    def restore(self, snapshot: EpisodeSnapshot) -> tuple[Any, Infos]:
        """Goes on from there. Returns the observation and `info`, as `reset` does."""
        if not self._is_playing:
            raise UsageError(NO_EPISODE)
        self._all.restore([snapshot], [0])
        return self._outcome()


class PackEnv(WithTask, GameBoyEnv):
    """A pack's task. It takes the options of `PackOptions`."""

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        draws = render_mode is not None
        self._set_up(options, lambda it: GameBoy(it.cartridge(), **it.console), draws)
        SingleEnv.__init__(self, self._all, render_mode, self.settings.pace.frame_skip)

    @assignable
    def facts(self) -> Facts:
        """Every field, hidden or not, and any expression, as of the last step."""
        return self.episodes.reading.of(0)

    @synchronized
    def action_masks(self) -> Mask:
        """Which of the numbered actions are legal now."""
        return self._all.action_masks()[0]  # type: ignore[no-any-return]
