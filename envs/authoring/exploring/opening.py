"""Gets from power-on into the game as a person would: by waiting, START, A, and trying to move."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle, repeat

import numpy as np

from gbcore.state.snapshot import Snapshot

from .budget import Budget
from .crew import DIRECTIONS, START, A, B, Crew
from .freedom import Freedom, Standard
from .moments import Look, Moment
from .views import NOWHERE
from .watching import STRIDE, Watcher

TURN_FRAMES = 64  # from one press to the next
IDLE_TURNS, MOST_TURNS = 16, 200
PATIENCE = 40  # turns spent looking past what may be a menu
# Of the budget, at most: by the end of the first try, of the others, and of the last.
SHARE, SECOND_SHARE, CHOICE_SHARE = 0.4, 0.55, 0.7


@dataclass
class Opening:
    freedom: Freedom
    power_on: Moment
    start: Moment | None  # where the player is first free
    idle: list[Moment]  # what the game shows by itself
    is_a_choice: bool = False  # the start is only a menu, as play was not found

    def _elsewhere(self, moments: Iterable[Moment]) -> list[Moment]:
        room = self.start and self.start.look.room
        return [it for it in moments if it.look.room not in (room, NOWHERE)]

    @cached_property
    def before_play(self) -> list[Moment]:
        if not self.start or not any(self.start.since()):
            return [self.power_on]
        way = self._elsewhere(self.start.lineage())
        return list(dict.fromkeys([self.power_on, *self.idle, *way]))

    @property
    def titles(self) -> set[int]:
        """The rooms to which a game that has ended goes back."""
        return {it.look.room for it in self._elsewhere(self.idle)}


def _habits(random: np.random.Generator) -> list[Iterator[int]]:
    """A button for each turn. The first only waits; the last are for menus that need a choice."""
    down, anything = DIRECTIONS["down"], [START, START, A, A, A, B, *DIRECTIONS.values()]
    ways = [[START], [A], [START, A, A], [down, A, START], [down, down, START, A]]
    at_random = (random.choice(anything, MOST_TURNS).tolist() for _ in range(3))
    return [repeat(0), *(chain([0], cycle(it)) for it in (*ways, *at_random))]


class _Opener:
    def __init__(self, crew: Crew, watcher: Watcher, budget: Budget) -> None:
        self._crew, self._watcher, self._budget = crew, watcher, budget
        self._has_run = bool(crew.batch.frame[0])  # so it may be in play already
        self.played: list[list[Moment]] = []  # by turn and habit

    def _turn(self, moments: list[Moment], presses: list[int]) -> list[Moment]:
        crew, steps = self._crew, TURN_FRAMES // self._crew.pace.frame_skip
        crew.restore([it.snapshot for it in moments])
        self._watcher.begin(moments)
        which = np.arange(crew.count) < len(moments)
        buttons = np.zeros((max(steps // STRIDE, 2) * STRIDE, crew.count), np.uint8)
        buttons[0, which] = presses
        for step, pressed in enumerate(buttons, 1):
            crew.step(pressed, step % STRIDE == 0, which)
            if step % STRIDE == 0:
                looks = self._watcher.look(which)
        return [
            Moment(it, buttons[:, at].tobytes(), looks[at], Moment.pack(crew.batch.snapshot(at)))
            for at, it in enumerate(moments)
        ]

    def turns(self, power_on: Moment, habits: list[Iterator[int]]) -> Iterator[list[Moment]]:
        moments = [power_on] * len(habits)
        while len(self.played) < MOST_TURNS and self._budget.used < SHARE:
            self.played.append(moments := self._turn(moments, [next(it) for it in habits]))
            yield moments

    def first_where(
        self, test: Callable[[Snapshot], bool], turns: Iterable[list[Moment]], share: float
    ) -> Moment | None:
        """What has a menu's words, or comes with no button, serves only if nothing else does."""
        doubtful, patience, tried, unasked = None, MOST_TURNS, set[object](), set[int]()
        for turn, moments in enumerate(turns):
            unasked |= {moments[0].look.room} if turn < IDLE_TURNS and not self._has_run else set()
            for moment in moments:
                look = moment.look
                # The same screen is tried again only now and then. START may have paused it.
                key = look.view, look.lines, moment.buttons[0] == START, turn // 2
                is_doubtful = look.is_a_menu or look.room in unasked
                if look.view == NOWHERE or key in tried or (doubtful and is_doubtful):
                    continue
                tried.add(key)
                if test(moment.snapshot):
                    if not is_doubtful:
                        return moment
                    doubtful, patience = moment, turn + PATIENCE
            if turn > patience or self._budget.used > share:
                break
        return doubtful

    def past_choosing(self, freedom: Freedom, start: Moment) -> Moment:
        """A grid of levels or heroes is as free as a game, but A leaves it at once."""
        pressed, waited = start, start
        for press in (A, 0, 0, 0):
            pressed, waited = self._turn([pressed, waited], [press, 0])
            is_elsewhere = pressed.look.room not in (start.look.room, waited.look.room, NOWHERE)
            if is_elsewhere and not pressed.look.is_a_menu and freedom.holds_at(pressed.snapshot):
                return pressed
        return start


def open_game(crew: Crew, watcher: Watcher, random: np.random.Generator, budget: Budget) -> Opening:
    """From where the crew is, which serves as power-on even if it is a state of the user's."""
    power_on = Moment(None, b"", Look(), Moment.pack(crew.batch.snapshot(0)))
    opener = _Opener(crew, watcher, budget)
    turns: Iterable[list[Moment]] = opener.turns(power_on, _habits(random))
    for standard in list(Standard)[not any(watcher.axes) :]:
        freedom = Freedom(crew, watcher, standard)
        start = opener.first_where(freedom.holds_at, turns, SECOND_SHARE)
        idle, turns = [it[0] for it in opener.played[:IDLE_TURNS]], opener.played[:PATIENCE]
        if start:
            return Opening(freedom, power_on, opener.past_choosing(freedom, start), idle)
    # A story of choices has no play, and another game may have it behind many menus.
    freedom = Freedom(crew, watcher, Standard.STEERING)
    start = opener.first_where(freedom.responds_at, opener.played, CHOICE_SHARE)
    return Opening(freedom, power_on, start, idle, is_a_choice=True)
