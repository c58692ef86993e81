"""What single and vector environments alike show of their episodes."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

from gbcore.batch import Batch
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.support.locks import synchronized

from ..packs.pack import Pack
from ..stepping.base import BaseEpisodes
from ..stepping.episodes import Episodes
from ..stepping.mixture import Mixture
from ..stepping.options import Options, PackOptions, is_many
from ..tasks.task import Task

Value = TypeVar("Value")


class assignable(Generic[Value]):
    """A property that an instance can also set for itself, as a subclass may."""

    def __init__(self, get: Callable[[Any], Value]) -> None:
        self._get, self.__doc__ = get, get.__doc__

    def __get__(self, face: Any, owner: type | None = None) -> Value:
        return cast(Value, self) if face is None else self._get(face)


class NoSuchAttributeError(UsageError, AttributeError):
    pass


class WithEpisodes:
    _all: BaseEpisodes | Mixture
    _reset_options: tuple[str, ...] = ("start_state",)
    _check_received: Callable[[], None]

    @assignable
    def settings(self) -> Options:
        """The options that it was made with."""
        return self._all.options

    @synchronized
    def set_weights(self, tasks: Any = None, starts: Any = None) -> None:
        """How likely each listed task or start is at later resets: as `task_weights` takes them."""
        self._check_received()
        self._all.set_weights(tasks, starts)


class WithTask(WithEpisodes):
    _all: Episodes | Mixture

    def _set_up(
        self,
        options: dict[str, Any],
        consoles_for: Callable[[PackOptions], GameBoy | Batch],
        draws: bool,
        copy: bool = True,
        max_steps: int = 0,
    ) -> None:
        if is_many(options.get("task")):
            self._all = Mixture(options, consoles_for, draws, copy, max_steps)
            self._reset_options = (*self._reset_options, "task")
            return
        (given := PackOptions.of(options)).limit_steps(max_steps)
        self._all = Episodes(given, consoles_for(given), None, draws, copy)

    def _game_of(self, index: int) -> Episodes:
        return self._all.game_of(index) if isinstance(self._all, Mixture) else self._all

    def _task_of(self, index: int) -> Task:
        return self.tasks[self._all.task_numbers[index]]  # type: ignore[no-any-return]

    @assignable
    def episodes(self) -> Episodes:
        """What steps and judges its episodes, if all play one game."""
        if isinstance(self._all, Mixture) and len(self._all.games) > 1 and len(self._all) > 1:
            raise NoSuchAttributeError(
                'These environments play several games. Ask each, as with `call("facts")`.'
            )
        return self._game_of(0)

    @assignable
    def pack(self) -> Pack:
        """Its pack, if all play one game."""
        return self.episodes.pack  # type: ignore[no-any-return]

    @assignable
    def tasks(self) -> list[Task]:
        """In the order of `info["task_index"]`."""
        return list(self._all.tasks)

    @assignable
    def task(self) -> Task:
        """Its task, if all play the same one."""
        if len(self.tasks) > 1 and len(self._all) > 1:
            raise NoSuchAttributeError('These have several tasks. Use `tasks` or `call("task")`.')
        return self._task_of(0)
