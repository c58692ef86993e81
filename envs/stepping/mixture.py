"""`Mixture`: many tasks, of one game or of several, as one set of episodes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np

from gbcore.batch import Batch
from gbcore.errors import Error, StateError, UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Mask
from gbcore.support.arguments import as_array, checked, of_type

from ..tasks.referee import Verdict
from ..tasks.spaces import widest
from .episodes import Episodes
from .infos import Infos, add_infos, merged_infos
from .lineup import Lineup, action_names_of, options_for_each_task
from .options import PackOptions, for_each_machine
from .rng import Seeds, Weights
from .snapshots import EpisodeSnapshot, with_memory
from .stepper import chosen


@contextmanager
def _about(options: PackOptions) -> Iterator[None]:
    """An error inside names the game."""
    try:
        yield
    except Error as error:
        error.args = (f"{options.find_task().game.id}: {error}",)
        raise


class Mixture:
    """Each game has an `Episodes` with a machine for every row, and a row plays in one of them.

    Args:
        given: An environment's options, with a list as `task`.
        consoles_for: Makes one game's `GameBoy` or `Batch`.
    """

    verdict: Verdict

    def __init__(
        self,
        given: Mapping[str, Any],
        consoles_for: Callable[[PackOptions], GameBoy | Batch],
        draws: bool = False,
        copy: bool = True,
        max_steps: int = 0,
    ) -> None:
        each = options_for_each_task(given)
        tasks = [it.find_task() for it in each]
        self._labels = [f"{task.game.id}/{task.name}" for task in tasks]
        self.action_names = action_names_of(each)
        games = [id(task.game) for task in tasks]
        self._game_of_task = np.array([list(dict.fromkeys(games)).index(it) for it in games])
        self.games: list[Episodes] = []
        for game in range(len({*games})):
            own = np.flatnonzero(self._game_of_task == game).tolist()
            for number in own:
                each[number].limit_steps(max_steps)
            first = each[own[0]]
            if self.games:  # each game calls them with its own reading
                first.trackers = deepcopy(first.trackers)
                for name in ("reward", "extra_reward"):
                    if with_memory(function := getattr(first, name)):
                        setattr(first, name, deepcopy(function))
            lineup = Lineup(each, own, self.action_names)
            with _about(first) if len({*games}) > 1 else nullcontext():
                consoles = consoles_for(first)
                self.games.append(Episodes(first, consoles, None, draws, copy, lineup=lineup))
        for episodes in self.games:
            episodes.rng, episodes.sticky = self.games[0].rng, self.games[0].sticky
        self.observation_space = widest([it.observation_space for it in self.games])
        self.task_numbers = np.zeros(len(self), np.int64)
        self._weights = Weights(len(self), len(each), given.get("task_weights"), "task")

    def __len__(self) -> int:
        return len(self.games[0])

    @property
    def options(self) -> PackOptions:
        return self.games[0].options

    @property
    def tasks(self) -> Sequence[Any]:
        return self.games[0].tasks

    def game_of(self, index: int) -> Episodes:
        return self.games[self._game_of_task[self.task_numbers[index]]]  # type: ignore[no-any-return]

    def console(self, index: int) -> GameBoy:
        return self.game_of(index).console(index)

    def _shares(self, which: Any = True, numbers: Any = None) -> Iterator[tuple[Episodes, Mask]]:
        """Each game that any of the chosen rows is in, with those rows."""
        games = self._game_of_task[self.task_numbers if numbers is None else numbers]
        for game, episodes in enumerate(self.games):
            if (rows := (games == game) & which).any():
                yield episodes, rows

    def _gathered(self, array_of: Callable[[Episodes], Any]) -> Any:
        whole = array_of(self.games[0]).copy()
        for episodes, rows in self._shares():
            if episodes is not self.games[0]:
                whole[rows] = array_of(episodes)[rows]
        return whole

    def seed(self, seed: Seeds) -> None:
        self.games[0].seed(seed)

    def set_weights(self, tasks: Any = None, starts: Any = None) -> None:
        weights = self._weights if tasks is None else self._weights.changed_to(tasks)
        for episodes in self.games:
            episodes.set_weights(None, starts)
        self._weights = weights

    def _number_of(self, task: Any) -> int:
        if isinstance(task, EpisodeSnapshot):
            known = (it.task_number_for(task) for it in self.games)
            return next((it for it in known if it is not None), -1)
        if not isinstance(task, str):
            return checked(task, len(self._labels) - 1, "A task's index")
        found = [at for at, it in enumerate(self._labels) if task in (it, it.rpartition("/")[2])]
        if len(found) != 1:
            raise UsageError(f"{task!r} must name just one of {', '.join(self._labels)}.")
        return found[0]

    def reset(self, which: Mask | None = None, start: Any = None, task: Any = None) -> None:
        """An episode's snapshot as the start brings its task, if that is one of these."""
        which, numbers = chosen(which, len(self)), self.task_numbers.copy()
        starts = for_each_machine(start, len(self), "start_state")
        asked = np.full(len(self), -1)
        if start is not None or task is not None:
            for index, given in enumerate(for_each_machine(task, len(self), "task")):
                if given is not None or isinstance(starts[index], EpisodeSnapshot):
                    asked[index] = self._number_of(starts[index] if given is None else given)
        numbers[which] = self._weights.draw(self.games[0].rng, which)
        numbers = np.where(which & (asked >= 0), asked, numbers)
        shares = []
        for episodes, rows in self._shares(which, numbers):
            with _about(episodes.options):
                shares.append((episodes, rows, episodes.starts_in(starts, rows)))
        for episodes, rows, own_starts in shares:
            episodes.reset(rows, own_starts, numbers)
            self.task_numbers[rows] = numbers[rows]

    def step(self, actions: Any, which: Mask | None = None) -> None:
        if len(self.games) == 1:
            self.games[0].step(actions, which)
            self.verdict = self.games[0].verdict
            return
        stepping = chosen(which, len(self))
        if self.games[0].calls and as_array(actions, "The actions").shape == (len(self),):
            for index in np.flatnonzero(stepping).tolist():  # before any game has moved
                self.game_of(index).call_for(actions[index])
        self.verdict = Verdict(np.zeros(len(self)), *np.zeros((2, len(self)), np.bool_))
        for episodes, rows in self._shares(stepping):
            episodes.step(actions, rows)
            for whole, part in zip(self.verdict, episodes.verdict, strict=True):
                whole[rows] = part[rows]

    def observe(self, last: Any = None) -> Any:
        if len(self.games) == 1:
            return self.games[0].observe(last)
        games = self._game_of_task[self.task_numbers]
        for game, episodes in enumerate(self.games):
            if (rows := games == game).any() or last is None:
                last = episodes.observe(last, rows)
        return last

    def infos(self, which: Mask) -> Infos:
        infos = merged_infos([episodes.infos(rows) for episodes, rows in self._shares(which)])
        add_infos(infos, which, task_index=self.task_numbers)
        return infos

    @property
    def ended(self) -> Mask:
        return self._gathered(lambda it: it.ended)  # type: ignore[no-any-return]

    def action_masks(self) -> Mask:
        return self._gathered(Episodes.action_masks)  # type: ignore[no-any-return]

    def _by_game(self, numbers: Any) -> Iterator[tuple[Episodes, list[int]]]:
        """Each game with the places in `numbers` of its tasks."""
        for episodes, places in self._shares(numbers=np.asarray(numbers, np.int64)):
            yield episodes, np.flatnonzero(places).tolist()

    def snapshot(self, rows: list[int]) -> list[EpisodeSnapshot]:
        taken: dict[int, EpisodeSnapshot] = {}
        for episodes, places in self._by_game(self.task_numbers[rows]):
            taken.update(zip(places, episodes.snapshot([rows[at] for at in places]), strict=True))
        return [taken[at] for at in range(len(rows))]

    def restore(self, snapshots: Sequence[EpisodeSnapshot], rows: list[int]) -> None:
        what = "A snapshot of an episode"
        numbers = [self._number_of(of_type(it, EpisodeSnapshot, what)) for it in snapshots]
        if -1 in numbers:
            raise StateError("This snapshot is of an environment with another task.")
        shares = list(self._by_game(numbers))
        for episodes, places in shares[1:]:  # so that if any does not fit, nothing changes
            episodes.opened([snapshots[at] for at in places])
        for episodes, places in shares:
            episodes.restore([snapshots[at] for at in places], [rows[at] for at in places])
        self.task_numbers[rows] = numbers
