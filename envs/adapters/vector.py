"""What `gymnasium.make_vec` returns: many environments on one `Batch`, with no subprocesses."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE
from gbcore.machines import Mask
from gbcore.parsers.reading import Reading
from gbcore.support.arguments import flag, limit_of, seed_of
from gbcore.support.locks import Lock, synchronized

from ..stepping.episodes import Episodes
from ..stepping.infos import Infos, row_of
from ..stepping.options import EnvOptions, PackOptions
from ..stepping.rng import Seeds, seeds_for
from ..stepping.rom_episodes import RomEpisodes
from ..stepping.stepper import Stepper
from ..tasks.referee import Rewards
from ..tasks.spaces import batched
from .faces import WithEpisodes, WithTask
from .resets import NOT_RESET, chosen_to_reset, reset_options, start_in

Autoreset = AutoresetMode | str


class BatchEnv(VectorEnv[Any, Any, Any]):
    """Over any `Stepper`. It gives exactly what `num_envs` single environments would."""

    _reset_options: tuple[str, ...] = ()

    def __init__(
        self, stepper: Stepper, mode: Autoreset, render_mode: str | None, frame_skip: int = 4
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode for a vector environment", render_mode, ["rgb_array"])
        if not isinstance(mode, AutoresetMode):
            check_choice("autoreset_mode", mode, [each.value for each in AutoresetMode])
        self._stepper, self.render_mode, self._lock = stepper, render_mode, Lock()
        self.num_envs, self.autoreset_mode = len(stepper), AutoresetMode(mode)
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": ["rgb_array"],
            "render_fps": FRAME_RATE / frame_skip,
        }
        self._ended, self._started = np.zeros((2, self.num_envs), np.bool_)
        self.single_action_space = spaces.Discrete(len(stepper.action_names))
        self.single_observation_space = stepper.observation_space
        self.action_space = batched(self.single_action_space, self.num_envs)
        self.observation_space = batched(self.single_observation_space, self.num_envs)

    @property
    def action_names(self) -> list[str]:
        return list(self._stepper.action_names)

    @synchronized
    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """The options are `start_state`, and `reset_mask` to reset only some environments."""
        options = reset_options(options, *self._reset_options, "reset_mask")
        which, start = chosen_to_reset(options, self._started), start_in(options)
        self._stepper.seed(seeds_for(seed, which))
        if not np.iterable(seed):
            super().reset(seed=seed_of(seed))
        self._begin(which, **start)
        return self._stepper.observe(), self._stepper.infos(which)

    @synchronized
    def step(self, actions: ArrayLike) -> tuple[Any, Rewards, Mask, Mask, Infos]:
        stepper, mode, resetting = self._stepper, self.autoreset_mode, self._ended
        is_resetting = np.count_nonzero(resetting)
        if not self._started[0] or (is_resetting and mode == AutoresetMode.DISABLED):
            raise UsageError(NOT_RESET)
        stepper.step(actions, ~resetting if is_resetting else None)
        rewards, terminated, truncated = stepper.verdict
        if is_resetting:
            self._begin(resetting.copy())
        observations, final = stepper.observe(), Infos()
        self._ended = terminated | truncated
        if mode == AutoresetMode.SAME_STEP and (ended := self._ended.copy()).any():
            last = np.full(self.num_envs, None, object)
            for index in np.flatnonzero(ended).tolist():
                last[index] = deepcopy(row_of(observations, index))
            final = {"final_obs": last, "final_info": stepper.infos(ended)}
            final |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
            self._begin(ended)
            observations = stepper.observe(observations)
        return observations, rewards, terminated, truncated, stepper.infos(self._started) | final

    def _begin(self, which: Mask, **start: Any) -> None:
        if which.any():
            self._stepper.reset(which, **start)
            self._ended[which], self._started[which] = False, True

    @synchronized
    def render(self) -> Any:
        screens = (self._stepper.console(index).screen for index in range(self.num_envs))
        return tuple(screens) if self.render_mode else None


class GameBoyVectorEnv(WithEpisodes, BatchEnv):
    """It takes the options of `GameBoyEnv`, but `reward` and `terminated` are called with the whole
    Batch and return an array, and their `reset` methods are called with the Batch and a mask.

    Args:
        threads: By default, one for each core.
        copy: If false, every step returns the same observation array, filled anew.
    """

    _reset_options = ("start_state",)

    def __init__(
        self,
        rom: RomSource | Cartridge = "demo",
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: Autoreset = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        given, limit = EnvOptions.of(options), limit_of(max_episode_steps, "max_episode_steps")
        self.batch, self.copy = Batch(rom, num_envs, threads, **given.console), flag(copy, "copy")
        episodes = RomEpisodes(given, self.batch, render_mode is not None, self.copy, limit)
        self.episodes = episodes
        super().__init__(episodes, autoreset_mode, render_mode, given.pace.frame_skip)


class PackVectorEnv(WithTask, GameBoyVectorEnv):
    """Buttons, fields and conditions take no Python for each machine. Skills and text take some."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: Autoreset = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        given = PackOptions.of(options)
        if limit := limit_of(max_episode_steps, "max_episode_steps"):
            given.max_steps = min(limit, given.max_steps or given.find_task().spec.max_steps)
        self.batch = Batch(given.cartridge(), num_envs, threads, **given.console)
        self.copy = flag(copy, "copy")
        self.episodes = Episodes(given, self.batch, None, render_mode is not None, self.copy)
        BatchEnv.__init__(self, self.episodes, autoreset_mode, render_mode, given.pace.frame_skip)

    @property
    def reading(self) -> Reading:
        """Every field, hidden or not, and any expression, as of the last step."""
        return self.episodes.reading

    @synchronized
    def action_masks(self) -> Mask:
        """Which of the numbered actions are legal now, with a row for each environment."""
        return self.episodes.action_masks()
