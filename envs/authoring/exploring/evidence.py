"""Memory at the moments of a survey, and the bytes that tell some of them from the rest."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from gbcore.machines import Machines, Mask
from gbcore.parsers.search import Candidate, Encoding, Image
from gbcore.parsers.terms import Values

from .moments import Moment
from .sight import Sight
from .survey import Survey

MOST_MOMENTS = 2500
TRACED = 400  # steps
DOOMED = 40  # steps. Play that was not seen to go on for this long may already be lost


class Evidence:
    """Each array has a row for each of `moments`: those of play, the endings, and the opening."""

    def __init__(self, survey: Survey) -> None:
        self.survey, played = survey, survey.moments
        spread = np.linspace(0, len(played) - 1, min(len(played), MOST_MOMENTS)).astype(int)
        firsts = {it.look.room: it for it in reversed(played)}.values()
        played = list(dict.fromkeys([*(played[at] for at in spread), *firsts]))
        self.moments = [*played, *survey.endings, *survey.opening.before_play]
        self.rows = {moment: row for row, moment in enumerate(self.moments)}
        self.memory = self.memory_at(self.moments)
        self._image = Image(survey.crew.batch[0])
        self.places = [self._image.place(at) for at in range(self.memory.shape[1])]
        self._columns = {place: at for at, place in enumerate(self.places)}

        self.rooms = np.array([it.look.room for it in self.moments])
        self.steps = np.array([it.steps for it in self.moments])
        self.is_played, self.is_over = self._among(played), self._among(survey.endings)
        self.is_free = self.is_played & np.isin(self.rooms, list(survey.rooms))
        self.goes_on = self._reach() >= self.steps + DOOMED
        self.parents = np.array([self._parent(it) for it in self.moments])  # rows, or -1

    @cached_property
    def free(self) -> list[Moment]:
        return list(compress(self.moments, self.is_free))

    def _among(self, moments: Iterable[Moment]) -> Mask:
        mask = np.zeros(len(self.moments), np.bool_)
        mask[[self.rows[it] for it in moments]] = True
        return mask

    def _parent(self, moment: Moment) -> int:
        ancestors = (self.rows.get(it) for it in moment.lineage() if it is not moment)
        return next((it for it in ancestors if it is not None), -1)

    def _reach(self) -> Values:
        """To how many steps each moment's play was seen to go on."""
        reach: dict[Moment, int] = {}
        for last in reversed(self.survey.moments):
            for moment in last.lineage() if last.look.room in self.survey.rooms else ():
                if reach.setdefault(moment, last.steps) > last.steps:
                    break
        return np.array([reach.get(it, 0) for it in self.moments])

    def _gathered(self, moments: Sequence[Moment], read: Callable[[Machines], Values]) -> Values:
        crew, parts = self.survey.crew, []
        for at in range(0, len(moments), crew.count):
            crew.restore(snapshots := [it.snapshot for it in moments[at : at + crew.count]])
            parts.append(read(crew.machines)[: len(snapshots)])
        return np.concatenate(parts)

    def memory_at(self, moments: Sequence[Moment]) -> Values:
        return self._gathered(moments, lambda it: Image(it).rows)

    @cached_property
    def scroll(self) -> Values:
        return self._gathered(self.moments, lambda it: Sight(it).scroll).astype(np.uint8)

    def image(self, moment: Moment) -> Image:
        self.survey.crew.restore([moment.snapshot])
        return Image(self.survey.crew.batch[0])

    def values(self, it: Candidate, memory: Values | None = None) -> Values:
        """-1 where the bytes cannot be such a number."""
        at, rows = self._columns[it.bank, it.address], self.memory if memory is None else memory
        stored = it.encoding.decode(rows[:, at : at + it.encoding.size])
        return np.where(stored < 0, -1, stored * it.times + it.plus)

    def byte(self, column: int) -> Candidate:
        return Candidate(*self.places[column], Encoding())

    def doubt(self, column: int) -> int:
        """A variable is a sounder witness than a tile. The stack and the objects are none."""
        address = self.places[column][1]
        return 2 * self.survey.scratch.holds(address) + (address < 0xA000)

    def usual(self, rows: Mask) -> tuple[Values, Values]:
        """Each byte's value in most of these rows, if it has one, and the share that have it."""
        memory = self.memory[rows]
        sample = np.sort(memory[:: max(len(memory) // 15, 1)], 0)
        value = sample[len(sample) // 2]
        return value, (memory == value).mean(0)

    def sign_of(
        self, rows: Mask, never: Values, seldom: Mask | None = None
    ) -> tuple[Candidate, int] | None:
        """A byte with one value in nearly all these rows, and never in that other memory."""
        if not rows.any() or not len(never):
            return None
        value, share = self.usual(rows)
        columns = np.flatnonzero(share >= 0.97)
        columns = columns[(never[:, columns] != value[columns]).all(0)]
        others = never if seldom is None else self.memory[seldom]
        strays = (others[:, columns] == value[columns]).mean(0)
        variety = (never[:, columns] != never[0, columns]).mean(0)
        ranked = [
            (self.doubt(it), -share[it], round(stray, 2), round(varied, 1), int(value[it]), it)
            for it, stray, varied in zip(columns.tolist(), strays, variety, strict=True)
            if stray <= 0.1 and self.doubt(it) < 2
        ]
        return (self.byte(min(ranked)[-1]), min(ranked)[-2]) if ranked else None

    def trace(self, start: Moment, buttons: bytes) -> Values:
        """Memory after each step."""
        crew, rows = self.survey.crew, [self.memory[:0]]
        crew.restore([start.snapshot])
        alone = Machines(crew.batch[0])
        for mask in buttons:
            crew.step(mask, False, np.arange(crew.count) == 0)
            rows.append(Image(alone).rows)
        return np.concatenate(rows)

    @cached_property
    def idle(self) -> Values:
        """Memory at each step from the start, with no buttons."""
        return self.trace(self.moments[0], bytes(TRACED))

    def long_plays(self) -> Values:
        """Memory at every step of a few, to catch what is true only now and then."""
        start, longest = self.moments[0], np.flatnonzero(self.is_free)[::-1][:60:20]
        ways = (self.moments[it].since(start)[:-DOOMED][:TRACED] for it in longest)
        return np.concatenate([self.trace(start, it) for it in ways])
