"""Go-Explore: goes back by snapshot to what has been tried least, and presses at random there."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gbcore.parsers.terms import Values

from .archive import Archive, Cell
from .crew import START, A, Crew, wandering
from .freedom import Freedom
from .moments import Look, Moment
from .views import NOWHERE
from .watching import STRIDE, Watcher
from .writing import is_failure

RUN = 40  # steps
TIME_CELL, LONGEST_CUTSCENE = 24, 400  # steps
SAMPLES, ENDINGS = 1000, 100  # that are kept as evidence, whether or not they are new
START_IN_PLAY = 0.01  # it mostly pauses


class Roamer:
    def __init__(
        self,
        crew: Crew,
        watcher: Watcher,
        freedom: Freedom,
        masks: Sequence[int],
        random: np.random.Generator,
    ) -> None:
        self._crew, self._watcher, self._freedom = crew, watcher, freedom
        self._masks, self._random = sorted({*masks, START}), random
        self.archive, self.cell_sizes = Archive(random), [1.0, 1.0]
        self.free: set[int] = set()  # the rooms where the player has been seen to be
        self.titles: set[int] = set()
        self.samples: list[Moment] = []
        self.endings: list[Moment] = []
        self.looks, self.exits = Counter[int](), Counter[int]()  # by room
        self._visits, self._runs = Counter[int](), 0

    def _cells(self, moment: Moment) -> Iterator[Cell]:
        look, stay = moment.look, moment.steps - moment.entered
        yield Cell("view", None, look.view)
        if look.lines:
            yield Cell("words", None, look.lines)
        if look.room in self.free or stay < LONGEST_CUTSCENE:
            yield Cell("time", None, stay // TIME_CELL)
        if look.room in self.free:
            yield from (Cell("number", site, it.value) for site, it in look.numbers.items())
            if any(self._watcher.axes):
                (x, y), (width, height) = look.position, self.cell_sizes
                yield Cell("place", None, (x // width, y // height))

    def add(self, moment: Moment) -> None:
        moment.hold()
        for cell in self._cells(moment):
            self.archive.keep(moment.look.room, cell, moment)

    def _sample(self, moment: Moment) -> None:
        kept, most = (self.endings, ENDINGS) if moment.is_over else (self.samples, SAMPLES)
        moment.hold()
        kept.append(moment)
        if len(kept) > most:
            kept.pop(self._random.integers(most)).let_go()

    def _note(self, machine: int, moment: Moment, is_last: bool) -> bool:
        """Keeps it, if it is new or wanted as evidence."""
        room = moment.look.room
        moment.is_over = room in self.titles or is_failure(moment.look.lines)
        cells = () if moment.is_over else self._cells(moment)
        new = [it for it in cells if self.archive.wants(room, it, moment.steps)]
        is_sample = moment.is_over or (is_last and self._random.random() * self._runs < SAMPLES)
        if new or is_sample:
            moment.packed = Moment.pack(self._crew.batch.snapshot(machine))
        for cell in new:
            self.archive.keep(room, cell, moment)
        if is_sample:
            self._sample(moment)
        return bool(moment.packed)

    def _buttons(self, look: Look) -> Values:
        is_free = look.room in self.free
        buttons = wandering(self._random, self._masks, RUN, START_IN_PLAY if is_free else 1)
        is_talk = not is_free or (look.lines and "text" in self._watcher.known)
        if is_talk and self._random.random() < 0.5:
            reading = self._random.integers(RUN // 4, RUN) & ~1
            buttons[:reading] = [0, A] * (reading // 2)
        return buttons

    def run(self) -> None:
        """Every machine, once."""
        crew, self._runs = self._crew, self._runs + self._crew.count
        lasts = self.archive.choose(crew.count, self.free)
        crew.restore([it.snapshot for it in lasts])
        self._watcher.begin(lasts)
        buttons = np.stack([self._buttons(it.look) for it in lasts])
        began, settled = [it.steps for it in lasts], [it.look for it in lasts]
        is_playing = np.ones(crew.count, np.bool_)
        for step in range(1, RUN + 1):
            crew.step(buttons[:, step - 1], step % STRIDE == 0, is_playing)
            looks = self._watcher.look(is_playing) if step % STRIDE == 0 else {}
            for machine, look in looks.items():
                if look.view == NOWHERE:
                    continue
                last, before, settled[machine] = lasts[machine], settled[machine], look
                since = buttons[machine, last.steps - began[machine] : step].tobytes()
                moment = Moment(
                    last, since, look, left=None if look.room == before.room else before
                )
                if self._note(machine, moment, step == RUN) or moment.left:
                    lasts[machine] = moment
                self.looks[look.room] += 1
                self.exits[before.room] += bool(moment.left)
                is_playing[machine] = not moment.is_over
        self._watcher.study_windows()
        self._try_rooms(looks)

    def _try_rooms(self, looks: dict[int, Look]) -> None:
        """Ever more rarely, for a room where the player has not been free yet."""
        settled, is_read = self.free | self.titles | {NOWHERE}, "text" not in self._watcher.known
        ends = [
            (look.room, self._crew.batch.snapshot(machine))
            for machine, look in looks.items()
            if look.room not in settled and not look.is_a_menu and (is_read or not look.lines)
        ]
        for room, snapshot in ends:
            self._visits[room] += 1
            is_due = self._visits[room].bit_count() == 1 or self._visits[room] % 8 == 0
            if is_due and room not in self.free and self._freedom.holds_at(snapshot):
                self.free.add(room)
