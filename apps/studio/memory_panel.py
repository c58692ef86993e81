"""Memory: a hex view, and what writes to a byte."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gbcore.cartridges.symbols import Location
from gbcore.errors import UsageError
from gbcore.media.display import pygame
from gbcore.parsers.numbers import locate
from gbcore.parsers.search import Candidate, Encoding

from .drawing import ACCENT, BAD, FAINT, INFO, TEXT, write
from .panel import Button, Entry, Panel
from .rows import Cell, Row

ADDRESS, VALUE, FIELD = "address, symbol or field", "value", "field's name"
WIDTH, GLOW_FRAMES = 16, 30


def place_named(panel: Panel, text: str) -> Location:
    """Here a bare C0A0 is taken as hex."""
    parser = panel.session.pack.parser
    symbols = {**panel.session.gb.symbols, **parser.symbols}
    if text in parser.names and text not in symbols:
        return Location(*parser.place_of(text)[:2])
    is_bare = text and text not in symbols and not text.strip("0123456789abcdefABCDEF")
    bank, address = locate(f"${text}" if is_bare else text, symbols)
    return Location(bank or None, address)


class MemoryPanel(Panel):
    title = "Memory"

    def build(self) -> None:
        self.row(
            Entry(ADDRESS, self._go, 2.2),
            Button(
                "What writes this?",
                self._trace,
                "Lists the instructions that write the chosen byte, as the game runs on.",
                1.5,
            ),
        )
        self.row(
            Entry(VALUE, self._write, 0.9),
            Button("Write", self._write, None, 0.7),
            Entry(FIELD, self._add_field, 1.3),
            Button("Make a field", self._add_field, None, 1),
        )
        self._hex, self._caption = self.view(16 * 20 + 8), self.space(18)
        self._writers = self.view(empty="Choose a byte, click “What writes this?”, and play.")
        self._top_address, self.chosen = 0xC000, Location(None, 0xC000)
        self._traced: Location | None = None
        self._seen: tuple[int, np.ndarray, np.ndarray] | None = (
            None  # from where, bytes, their ages
        )

    def look_at(self, address: int, bank: int | None = None) -> None:
        self.chosen = Location(bank, address)
        self._scroll_to(address - 4 * WIDTH)
        self.studio.show_panel(self.title)

    def _scroll_to(self, address: int) -> None:
        self._top_address = min(max(address & -WIDTH, 0), 0x10000 - WIDTH * self._hex.capacity)

    def _choose(self, address: int) -> None:
        self.chosen = Location(None, address)

    def _go(self) -> None:
        bank, address = place_named(self, self.text(ADDRESS))
        self.look_at(address, bank)

    def _write(self) -> None:
        if not 0 <= (value := self.number(VALUE)) <= 0xFF:
            raise UsageError("A byte is from 0 to 255.")
        self.session.write(self.chosen, value)

    def _add_field(self) -> None:
        self.session.bench.add_field(name := self.text(FIELD), Candidate(*self.chosen, Encoding()))
        self.set_text(FIELD, "")
        self.say(f"The pack now has the field {name}.")

    def _trace(self) -> None:
        self._traced = None if self._traced == self.chosen else self.chosen
        self.session.debugger.trace_writes(self._traced)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEWHEEL and self._hex.area.collidepoint(pygame.mouse.get_pos()):
            self._scroll_to(self._top_address - 4 * WIDTH * event.y)
        super().handle(event)

    def _hex_rows(self) -> Iterator[Row]:
        top = self._top_address
        data = np.frombuffer(
            self.session.gb.memory[top : top + WIDTH * self._hex.capacity], np.uint8
        )
        ages = np.full(len(data), GLOW_FRAMES)
        if self._seen and self._seen[0] == top:
            ages = (self._seen[2] + (not self.session.paused)) * (data == self._seen[1])
        self._seen = top, data, ages
        for start in range(0, len(data), WIDTH):
            cells = [Cell(0, f"{top + start:04X}", INFO)]
            for offset in range(WIDTH):
                at = start + offset
                color = BAD if ages[at] < GLOW_FRAMES else TEXT if data[at] else FAINT
                is_chosen = top + at == self.chosen.address
                text = f"[{data[at]:02X}]" if is_chosen else f"{data[at]:02X}"
                column = 6 + 3 * offset + offset // 4 - is_chosen
                cells.append(
                    Cell(
                        column,
                        text,
                        ACCENT if is_chosen else color,
                        partial(self._choose, top + at),
                    )
                )
            yield Row(cells)

    def _writer_rows(self) -> Iterator[Row]:
        debugger = self.session.debugger
        for place, count in debugger.writers.most_common(50):
            where = Candidate(*place, Encoding()).place
            cells = [
                Cell(0, where, INFO),
                Cell(9, (debugger.name_of(place) or "")[:23]),
                Cell(33, debugger.instruction_at(place).text, FAINT),
            ]
            yield Row(
                [*cells, Cell(58, f"{count:>6,}x", ACCENT)],
                partial(self.studio.code.look_at, place.address),
            )

    def draw(self, surface: pygame.Surface) -> None:
        self._hex.draw(surface, list(self._hex_rows()))
        chosen, debugger = self.chosen, self.session.debugger
        place, name = Candidate(*chosen, Encoding()).place, debugger.name_of(chosen) or ""
        caption = f"{place} is {self.session.gb.memory[chosen.bank, chosen.address]}   {name}"
        write(surface, caption, self._caption.move(8, 0).topleft, ACCENT)
        self.light("What writes this?", self._traced == chosen)
        self._writers.draw(surface, list(self._writer_rows()))
