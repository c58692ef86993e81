"""Finding a value in memory: by narrowing a search, or from labels and trial moves."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from gbcore.envs.authoring import find_position
from gbcore.errors import UsageError
from gbcore.media.display import pygame
from gbcore.parsers.search import KINDS, TESTS, Candidate, Image, Search, find_number
from gbcore.parsers.text_search import TextCandidate, find_text

from .drawing import ACCENT, FAINT, GOOD, INFO, write
from .panel import Button, Entry, Panel
from .rows import Cell, Row

FIELD, NUMBER, SHOWN = "name for the new field", "number", "the number on the screen now"
WORDS = "some text that the game shows or keeps"
MOST_LISTED = 200


class ResultsPanel(Panel):
    """Candidates with their live values, each a click from being a field."""

    def build_results(self, empty: str) -> None:
        self.row(Entry(FIELD), at_bottom=True)
        self._caption_area = self.space(18)
        self._list = self.view(empty=empty)
        self.show([], "")

    def show(self, candidates: Sequence[Candidate | TextCandidate], caption: str) -> None:
        self.candidates, self.caption, self._list.first = candidates, caption, 0

    def _add_field(self, candidate: Candidate | TextCandidate) -> None:
        axis = candidate.note.partition(",")[0]
        unnamed = (
            axis
            if axis and axis not in self.session.pack.parser.names
            else f"at_{candidate.address:04x}"
        )
        self.session.bench.add_field(name := self.text(FIELD) or unnamed, candidate)
        self.set_text(FIELD, "")
        self.say(f"The pack now has the field {name}.")

    def _row(self, index: int, it: Candidate | TextCandidate) -> Row:
        if not 0 <= index - self._list.first < self._list.capacity:
            return Row([])
        value = it.value(self.session.gb)
        described = f"{it.form}  {it.note}"
        look = partial(self.studio.memory.look_at, it.address, it.bank)
        cells = [
            Cell(0, it.place, INFO, look),
            Cell(9, described[:40], FAINT),
            Cell(50, "" if value is None else str(value), ACCENT),
        ]
        return Row([*cells, Cell(59, "+ field", GOOD)], partial(self._add_field, it))

    def draw(self, surface: pygame.Surface) -> None:
        write(surface, self.caption, self._caption_area.topleft, FAINT, fixed=False)
        self._list.draw(surface, [self._row(*each) for each in enumerate(self.candidates)])


class SearchPanel(ResultsPanel):
    title = "Search"

    def build(self) -> None:
        tip = "Begins a search for this kind of value, from this moment."
        self.row(*(Button(f"New: {kind}", partial(self._begin, kind), tip) for kind in KINDS))
        self.row(
            Entry(NUMBER, self._equal, 1.2),
            Button("Equal", self._equal, "Keeps what has this value now.", 0.8),
            *(
                Button(
                    test.title(),
                    partial(self._narrow, test),
                    "Since the last test.",
                    0.5 + len(test) / 14,
                )
                for test in TESTS
            ),
        )
        self.build_results(
            "Begin a search. Then play, or load a state, and say how the value has moved."
        )
        self._search: Search | None = None

    def _begin(self, kind: str) -> Search:
        self._search, self._tests = Search(self.session.gb, kind), [kind]
        self.show([], f"{len(self._search):,} candidates.")
        return self._search

    def _equal(self) -> None:
        number = self.number(NUMBER)
        self._narrow(number, self._search or self._begin("any"))
        self.set_text(NUMBER, "")

    def _narrow(self, test: str | int, search: Search | None = None) -> None:
        if (search := search if search is not None else self._search) is None:
            raise UsageError("Begin a search first, so that there is something to compare with.")
        search.narrow(self.session.gb, test)
        self._tests.append(str(test))
        self.show(
            list(islice(search, MOST_LISTED)),
            f"{len(search):,} left after: {', '.join(self._tests[-8:])}",
        )


class FindPanel(ResultsPanel):
    title = "Find"

    def build(self) -> None:
        self.row(
            Entry(SHOWN, self._label, 2.4),
            Button(
                "Label", self._label, "Notes that the game shows this number at this moment.", 0.8
            ),
            Button("Clear labels", self._clear, None, 1.2),
        )
        self.row(
            Entry(WORDS, self._find_text, 2.4),
            Button("Find text", self._find_text, "Finds it however the game spells it.", 2),
        )
        self.row(
            Button(
                "Find the player's position",
                self._position,
                "Tries every direction from here, on copies of the game.",
            )
        )
        self.build_results(
            "To find a score or the like: type the number that the game shows and press Return. "
            "Play on, or load a state, and label another. A large number tells its size."
        )
        self._labelled: list[tuple[Image, int]] = []

    def _label(self) -> None:
        self._labelled.append((Image(self.session.gb), self.number(SHOWN)))
        self.set_text(SHOWN, "")
        numbers = [number for _, number in self._labelled]
        caption = f"Labelled {', '.join(map(str, numbers))}"
        if len(set(numbers)) < 2:
            self.show([], f"{caption}. Now label a moment with another number.")
            return
        found = find_number(self._labelled)
        hint = (
            "Click the right one."
            if found
            else "Was the number still counting up? Clear, and try again."
        )
        self.show(found[:MOST_LISTED], f"{caption}: {len(found)} fit. {hint}")

    def _clear(self) -> None:
        self._labelled = []
        self.show([], "")

    def _find_text(self) -> None:
        found = find_text([(self.session.gb, self.text(WORDS))])
        self.show(found[:MOST_LISTED], f"{len(found)} fit.")

    def _position(self) -> None:
        found = [it for axis in find_position(self.session.gb).values() for it in axis]
        hint = (
            "Move about, and watch which follow."
            if found
            else "Nothing moved. Is the player free to?"
        )
        self.show(found, hint)
