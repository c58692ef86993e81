"""What `gymnasium.make_vec` returns: many environments on one `Batch`, with no subprocesses."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike

from gbcore.batch import Batch, Which, rows_of
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE
from gbcore.machines import Mask
from gbcore.parsers.reading import Reading
from gbcore.support.arguments import as_array, flag, limit_of, of_type, seed_of
from gbcore.support.locks import Lock, synchronized

from ..stepping.infos import Infos, row_of
from ..stepping.options import EnvOptions, PackOptions
from ..stepping.rng import Seeds, seeds_for
from ..stepping.rom_episodes import RomEpisodes
from ..stepping.snapshots import EpisodeSnapshot
from ..stepping.stepper import Stepper
from ..tasks.referee import Rewards
from ..tasks.spaces import batched
from .faces import NoSuchAttributeError, WithEpisodes, WithTask, assignable
from .resets import NO_EPISODE, NOT_RESET, chosen_to_reset, reset_options, start_in

Autoreset = AutoresetMode | str
Step = tuple[Any, Rewards, Mask, Mask, Infos]

_FOR_EACH = ("action_masks", "render", "snapshot")  # methods that give a row for each environment


class BatchEnv(VectorEnv[Any, Any, Any]):
    """Over any `Stepper`. It gives exactly what `num_envs` single environments would."""

    _reset_options: tuple[str, ...] = ()
    _sent: Future[Step] | None = None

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

    @assignable
    def action_names(self) -> list[str]:
        """Each numbered action's name."""
        return list(self._stepper.action_names)

    @synchronized
    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """The options are `start_state` and `task`, each one or a list, and `reset_mask`."""
        self._check_received()
        options = reset_options(options, *self._reset_options, "reset_mask")
        which, start = chosen_to_reset(options, self._started), start_in(options)
        self._stepper.seed(seeds_for(seed, which))
        if not np.iterable(seed):
            super().reset(seed=seed_of(seed))
        self._begin(which, **start)
        return self._stepper.observe(), self._stepper.infos(which)

    @synchronized
    def step(self, actions: ArrayLike) -> Step:
        """Takes an action for each environment. It returns what Gymnasium defines."""
        self._check_received()
        return self._step(actions)

    @synchronized
    def send(self, actions: ArrayLike) -> None:
        """Begins a step on another thread. `recv` waits for it."""
        self._check_received()
        own = [*actions] if isinstance(actions, list) else as_array(actions, "The actions").copy()
        thread = ThreadPoolExecutor(1, "gbcore")
        self._sent = thread.submit(self._step, own)
        thread.shutdown(wait=False)

    def recv(self) -> Step:
        """What `step` would have returned, or raised, for the actions that were sent."""
        if not (sent := self._sent):
            raise UsageError("No actions have been sent.")
        sent.exception()  # Ctrl-C while waiting leaves it to be received
        self._sent = None
        return sent.result()

    def _check_received(self) -> None:
        if self._sent:
            raise UsageError("Actions have been sent. Call `recv` first.")

    def __getstate__(self) -> dict[str, Any]:
        self._check_received()
        return vars(self)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """A method's result or an attribute, for each environment. A method is called once."""
        self._check_received()
        of_type(name, str, "The name")
        if one := self._of_each().get(name):
            return tuple(map(one, range(self.num_envs)))
        own = f"single_{name}" if name in ("action_space", "observation_space") else name
        if name in ("step", "reset", "close") or not hasattr(self, own):
            raise NoSuchAttributeError(
                f"The environments of a batch have no {name!r} of their own."
            )
        found = getattr(self, own)
        found = found(*args, **kwargs) if callable(found) else found
        return tuple(found) if name in _FOR_EACH and found is not None else (found,) * self.num_envs

    def _of_each(self) -> dict[str, Callable[[int], Any]]:
        """The attributes that differ between environments."""
        return {"gameboy": self._stepper.console}

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute's value for each environment."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """The environments share their attributes, so a list must hold the same for each."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs or not all(data_equivalence(it, each[0]) for it in each):
            raise UsageError(f"Expected one value, or the same {self.num_envs} times.")
        setattr(self, of_type(name, str, "The name"), each[0])

    @synchronized
    def _step(self, actions: ArrayLike) -> Step:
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
        """Each environment's screen, with `render_mode="rgb_array"`."""
        screens = (self._stepper.console(index).screen for index in range(self.num_envs))
        return tuple(screens) if self.render_mode else None


class GameBoyVectorEnv(WithEpisodes, BatchEnv):
    """It takes the options of `GameBoyEnv`, but `reward` and `terminated` are called with the whole
    Batch and return an array, and their `reset` methods are called with the Batch and a mask.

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
        autoreset_mode: Autoreset = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        given, limit = EnvOptions.of(options), limit_of(max_episode_steps, "max_episode_steps")
        self._batch, self.copy = Batch(rom, num_envs, threads, **given.console), flag(copy, "copy")
        self._all = RomEpisodes(given, self._batch, render_mode is not None, self.copy, limit)
        super().__init__(self._all, autoreset_mode, render_mode, given.pace.frame_skip)

    @assignable
    def batch(self) -> Batch:
        """The consoles themselves."""
        return self._batch

    def _rows(self, which: Which) -> list[int]:
        self._check_received()
        if not self._started[0]:
            raise UsageError(NO_EPISODE)
        return rows_of(which, self.num_envs).tolist()  # type: ignore[no-any-return]

    @synchronized
    def snapshot(self, which: Which = None) -> list[EpisodeSnapshot]:
        """Of the whole episode in each environment that a NumPy index picks."""
        return self._all.snapshot(self._rows(which))

    @synchronized
    def restore(
        self, snapshots: EpisodeSnapshot | Sequence[EpisodeSnapshot], which: Which = None
    ) -> tuple[Any, Infos]:
        """One each, or the same into all. Returns the observations and infos, as `reset` does."""
        rows = self._rows(which)
        each: Any = snapshots if isinstance(snapshots, list | tuple) else [snapshots]
        if len(each) not in (1, len(rows)) or len({*rows}) < len(rows):
            raise UsageError(f"Expected a snapshot for each of {len(rows)} different environments.")
        self._all.restore(each * len(rows) if len(each) == 1 else each, rows)
        self._ended[rows] = self._all.ended[rows]
        return self._all.observe(), self._stepper.infos(self._started)

    def clone(self, source: Which, which: Which = None) -> tuple[Any, Infos]:
        """Copies one episode into the chosen environments, or each of several into its own."""
        return self.restore(self.snapshot(source), which)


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
        def batch_for(given: PackOptions) -> Batch:
            return Batch(given.cartridge(), num_envs, threads, **given.console)

        self.copy, limit = flag(copy, "copy"), limit_of(max_episode_steps, "max_episode_steps")
        self._set_up(options, batch_for, render_mode is not None, self.copy, limit)
        frame_skip = self.settings.pace.frame_skip
        BatchEnv.__init__(self, self._all, autoreset_mode, render_mode, frame_skip)

    def _of_each(self) -> dict[str, Callable[[int], Any]]:
        return super()._of_each() | {
            "facts": lambda index: self._game_of(index).reading.of(index),
            "pack": lambda index: self._game_of(index).pack,
            "task": self._task_of,
        }

    @assignable
    def batch(self) -> Batch:
        """The consoles themselves, if all play one game."""
        return self.episodes.machines.target  # type: ignore[return-value]

    @assignable
    def reading(self) -> Reading:
        """Every field, hidden or not, and any expression, as of the last step."""
        return self.episodes.reading

    @synchronized
    def action_masks(self) -> Mask:
        """Which of the numbered actions are legal now, with a row for each environment."""
        return self._all.action_masks()
