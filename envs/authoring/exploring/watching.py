"""Follows a crew from look to look. A pack's own `map`, `x`, `y` and `text` come before guesses."""

from collections.abc import Sequence

import numpy as np

from gbcore.machines import Mask
from gbcore.parsers.reading import Reading
from gbcore.parsers.terms import NUMBER, TEXT, Term, Values

from ...packs.pack import Pack
from ..positions import wrapped
from .crew import Crew
from .fonts import Font
from .moments import Look, Moment
from .sight import Sight
from .views import NOWHERE, Backgrounds, Views
from .writing import Number, Site, Writing, is_a_menu

STRIDE = 2  # steps from one look to the next
_KNOWN = {"map": NUMBER, "x": NUMBER, "y": NUMBER, "text": TEXT, "waiting_for": NUMBER}


def known_terms(pack: Pack) -> dict[str, Term]:
    terms = pack.parser.terms
    found = {name: terms[name] for name in _KNOWN if name in terms}
    return {name: it for name, it in found.items() if it.kind == _KNOWN[name] and not it.shape}


class Watcher:
    def __init__(self, pack: Pack, crew: Crew) -> None:
        self._crew, self.font, self._views = crew, Font(), Views()
        self.known, self._reading = known_terms(pack), Reading(pack.parser, crew.machines)
        self.axes = [self.known.get("x"), self.known.get("y")]
        self.spans = [1 << 32, 1 << 32]  # at which each axis wraps
        self.begin([])

    def begin(self, moments: Sequence[Moment]) -> None:
        """The first machines have just been put at these moments."""
        looks = [it.look for it in moments] + [Look()] * (self._crew.count - len(moments))
        self._reading.refresh()
        sight = Sight(self._crew.machines)
        self._background = Backgrounds.of(sight, Writing(self.font, sight).cells)
        self._view = np.array([it.view for it in looks])
        self._lines = [it.lines for it in looks]
        self._numbers = [it.numbers for it in looks]
        self._position, self._stored = np.array([it.position for it in looks]), self._stored_now()
        is_stale = (
            self._position - self._stored
        ) % self.spans != 0  # from before the axis was found
        self._position[is_stale] = self._stored[is_stale]

    def _stored_now(self) -> Values:
        nothing = np.zeros(self._crew.count, np.int64)
        return np.stack([self._reading.array(it) if it else nothing for it in self.axes], 1)

    def stored_position(self, machine: int) -> tuple[int, int]:
        self._reading.refresh()
        x, y = self._stored_now()[machine].tolist()
        return x, y

    def _texts(self) -> list[tuple[str, ...]]:
        texts = self._reading["text"]
        if "text" in (getattr(self.known.get("waiting_for"), "labels", None) or {}).values():
            texts = np.where(self._reading["waiting_for in ('text', 'step')"], texts, "")
        return [(it,) if it.strip() else () for it in texts.tolist()]

    def look(self, which: Mask) -> dict[int, Look]:
        self._reading.refresh()
        sight = Sight(self._crew.machines)
        writing = Writing(self.font, sight)
        background = Backgrounds.of(sight, writing.cells)
        views = self._views.place(sight, background, self._background, self._view, which)
        for machine in np.flatnonzero((views != self._view) & (views != NOWHERE) & which).tolist():
            self.font.learn(sight, machine)
        rooms = np.array([*self._views.rooms, NOWHERE])[views]
        if "map" in self.known:
            rooms = np.where(views == NOWHERE, NOWHERE, self._reading.array(self.known["map"]))
        stored, spans = self._stored_now(), np.array(self.spans)
        moved = self._position + wrapped(stored - self._stored, spans)
        self._position = np.where((self._view == NOWHERE)[:, None], stored, moved)
        self._background, self._view, self._stored = background, views, stored
        texts, looks = self._texts() if "text" in self.known else None, {}
        for machine in np.flatnonzero(which).tolist():
            written = writing.lines(machine)
            steady = self._steady(
                machine, texts[machine] if texts else written, writing.numbers(machine)
            )
            x, y = self._position[machine].tolist()
            looks[machine] = Look(
                int(views[machine]), int(rooms[machine]), *steady, (x, y), is_a_menu(written)
            )
        return looks

    def study_windows(self) -> None:
        sight = Sight(self._crew.machines)
        for machine in range(self._crew.count) if "text" not in self.known else ():
            self.font.learn_from_rom(sight, machine, self._crew.batch.cartridge.data)

    def _steady(
        self, machine: int, lines: tuple[str, ...], numbers: dict[Site, Number]
    ) -> tuple[tuple[str, ...], dict[Site, Number]]:
        """What was there at the last look too, so that it is neither half written nor behind."""
        old_lines, old = self._lines[machine], self._numbers[machine]
        self._lines[machine], self._numbers[machine] = lines, numbers
        kept = {site: it for site, it in numbers.items() if old.get(site) == it}
        return (lines if lines == old_lines else ()), kept
