"""What `gymnasium.make_vec` returns: many environments on one `Batch`, with no subprocesses."""

import inspect
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike, NDArray

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.console import Bytes
from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE
from gbcore.hardware.observe import AGAIN, FILL, PUSH, SKIP
from gbcore.support.arguments import LARGEST, as_array, flag, limit_of, seed_of
from gbcore.support.locks import Lock, synchronized

from ..format.buttons import Stickiness, action_name
from ..stepping.options import Settings, StartState, as_reward, given_start, row_of, start_snapshot
from ..tasks.spaces import batched
from .resets import Seeds, chosen_to_reset, reset_options, seeds_for

Mask = NDArray[np.bool_]
Infos = dict[str, Any]


class GameBoyVectorEnv(VectorEnv[Any, Any, Any]):
    """Gives exactly what `num_envs` single environments would.

    It takes their options, except that `reward` and `terminated` are called with the whole Batch
    and return an array, and their `reset` methods are called with the Batch and a mask.

    Args:
        threads: By default, one for each core.
        copy: If false, every step returns the same observation array, filled anew.
    """

    def __init__(
        self,
        rom: RomSource | Cartridge = "demo",
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode for a vector environment", render_mode, ["rgb_array"])
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.settings, console = Settings.split(options)
        _check_listeners(self.settings)
        self.batch = Batch(rom, num_envs, threads, **console)
        self.num_envs = num_envs = len(self.batch)
        self.render_mode, self.copy, self._lock = render_mode, flag(copy, "copy"), Lock()
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": ["rgb_array"],
            "render_fps": FRAME_RATE / self.settings.frame_skip,
        }
        self._step_limit = limit_of(max_episode_steps, "max_episode_steps") or LARGEST
        self._start = start_snapshot(self.batch._template, self.settings.start_state)
        self._masks = np.array(self.settings.masks, np.uint8)
        self._observer = self.settings.observer(num_envs, self.batch.model)
        self._stickiness = Stickiness(num_envs, self.settings.sticky_actions)
        self._draws = self._observer.needs_pictures or render_mode is not None
        self._reused = None if copy else self._observer.new_array()
        self._episode_steps = np.zeros(num_envs, np.int64)
        self._ended = np.zeros(num_envs, np.bool_)
        self._started = np.zeros(num_envs, np.bool_)
        self.single_action_space = spaces.Discrete(len(self._masks))
        self.single_observation_space = spaces.Box(0, 255, self._observer.shape, np.uint8)
        self.action_space = batched(self.single_action_space, num_envs)
        self.observation_space = batched(self.single_observation_space, num_envs)

    @property
    def action_names(self) -> list[str]:
        return [action_name(mask) for mask in self.settings.masks]

    @synchronized
    def reset(
        self,
        *,
        seed: Seeds = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Infos]:
        """The options are `start_state`, and `reset_mask` to reset only some environments."""
        options = reset_options(options, "start_state", "reset_mask")
        which = chosen_to_reset(options, self._started)
        seeds = seeds_for(seed, which)
        start = self._chosen_start(given_start(options.get("start_state")))
        if not np.iterable(seed):
            super().reset(seed=seed_of(seed))
        for index, each in enumerate(seeds):
            if each is not None:
                self._seed_one(index, each)
        self._start_episodes(which, start)
        return self._observe(np.where(which, FILL, AGAIN)), self._infos(which)

    def _seed_one(self, index: int, seed: int) -> None:
        self._stickiness.seed(index, seed)

    @synchronized
    def step(self, actions: ArrayLike) -> tuple[Any, NDArray[np.float64], Mask, Mask, Infos]:
        resetting = self._ended.copy()
        is_resetting = resetting.any()
        if not self._started.all() or (
            self.autoreset_mode == AutoresetMode.DISABLED and is_resetting
        ):
            raise UsageError("An environment must be reset before it is stepped.")
        self._act(actions, ~resetting)
        rewards, terminated, truncated = self._judge()
        if is_resetting:
            # An environment that ended last time ran with the rest, but that step is thrown away.
            rewards[resetting] = terminated[resetting] = truncated[resetting] = 0
            self._start_episodes(resetting, self._chosen_start(None))
        observations = self._observe(np.where(resetting, FILL, PUSH))
        self._ended = terminated | truncated
        final: Infos = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            observations, final = self._reset_at_once(observations, self._ended.copy())
        return observations, rewards, terminated, truncated, self._infos(self._started) | final

    def _act(self, actions: ArrayLike, stepping: Mask) -> None:
        settings = self.settings
        masks = self._stickiness.apply(self._button_masks(actions), stepping)
        self.batch.run(settings.frame_skip, masks, settings.frames_held, render=self._draws)

    def _judge(self) -> tuple[NDArray[np.float64], Mask, Mask]:
        self._episode_steps += 1
        rewards, terminated = self._ask("reward", np.float64), self._ask("terminated", np.bool_)
        return rewards, terminated, self._episode_steps >= self._step_limit

    @synchronized
    def render(self) -> Any:
        return tuple(self.batch.screens) if self.render_mode else None

    def _button_masks(self, actions: ArrayLike) -> Bytes:
        given, highest = as_array(actions, "The actions"), len(self._masks) - 1
        fits = given.shape == (self.num_envs,) and given.dtype.kind in "iu"
        if not fits or given.min() < 0 or given.max() > highest:
            raise UsageError(f"The actions must be {self.num_envs} integers from 0 to {highest}.")
        masks: Bytes = self._masks[given]
        return masks

    def _ask(self, name: str, dtype: type) -> NDArray[Any]:
        function = getattr(self.settings, name)
        given = as_array(function(self.batch) if function else 0, f"What {name} returns")
        if name == "reward" and given.dtype.kind not in "biuf":
            given = np.reshape([as_reward(each) for each in given.ravel().tolist()], given.shape)
        answer: NDArray[Any] = given.astype(dtype)
        if answer.shape not in ((), (self.num_envs,)):
            raise UsageError(
                f"{name} must return {self.num_envs} values, not shape {answer.shape}."
            )
        return np.full(self.num_envs, answer)

    def _chosen_start(self, state: StartState | None) -> Any:
        return start_snapshot(self.batch._template, state) if state else self._start

    def _start_episodes(self, which: Mask, start: Any) -> None:
        if which.any():
            self._begin(which, start)
            self._episode_steps[which] = self._stickiness.last[which] = 0
            self._ended[which], self._started[which] = False, True

    def _begin(self, which: Mask, start: Any) -> None:
        self.batch.restore(start, which)
        for listener in self.settings.episode_listeners():
            listener(self.batch, which)

    def _reset_at_once(self, observations: Any, ended: Mask) -> tuple[Any, Infos]:
        last = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            last[index] = deepcopy(row_of(observations, int(index)))
        final = {"final_obs": last, "final_info": self._infos(ended)}
        self._start_episodes(ended, self._chosen_start(None))
        observations = self._observe(np.where(ended, FILL, SKIP), observations)
        return observations, final | {"_final_obs": ended.copy(), "_final_info": ended.copy()}

    def _observe(self, steps: NDArray[Any], out: Any = None) -> Any:
        if out is None:
            out = self._observer.new_array() if self._reused is None else self._reused
        batch = self.batch
        return self._observer.fill(out, batch._machines, steps.astype(np.uint8), batch._workers)

    def _infos(self, which: Mask) -> Infos:
        return {"frame": self.batch.frame * which, "_frame": which.copy()}


def _check_listeners(settings: Settings) -> None:
    for listener in settings.episode_listeners():
        try:
            inspect.signature(listener).bind(None, None)
        except TypeError:
            raise UsageError(
                "In a vector environment, a reward's `reset` takes the Batch and a mask of the "
                "machines that were reset. For one written for a single GameBoy, pass "
                'vectorization_mode="sync".'
            ) from None
