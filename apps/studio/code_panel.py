"""Code: a disassembly, with breakpoints and single steps."""

from collections.abc import Iterator
from functools import partial

from gbcore.media.display import pygame

from .drawing import ACCENT, BAD, FAINT, INFO, TEXT
from .memory_panel import place_named
from .panel import Button, Entry, Panel
from .rows import Cell, Row, plain

ADDRESS = "address or symbol"
LINES_ABOVE = 6


class CodePanel(Panel):
    title = "Code"

    def build(self) -> None:
        step = self._step
        self.row(
            Button("Step", partial(step, False), "Runs one instruction."),
            Button("Step over", partial(step, True), "The same, but runs a whole call."),
            Button("Continue", self._continue),
            Button("Clear breakpoints", self._clear, None, 1.5),
        )
        self.row(
            Entry(ADDRESS, self._go, 3), Button("Break there", self._break, "Or click a line.")
        )
        self._registers, self._listing = self.view(48), self.view()
        self._top_address: int | None = None  # None follows the CPU
        self._was_stopped = False

    def look_at(self, address: int) -> None:
        self._top_address = self.session.debugger.start_before(address, LINES_ABOVE)
        self._was_stopped = self.session.is_mid_frame
        self.studio.show_panel(self.title)

    def _step(self, over_calls: bool) -> None:
        self.session.step_instruction(over_calls)
        self._top_address = None

    def _continue(self) -> None:
        self.session.paused = False

    def _clear(self) -> None:
        for place in list(self.session.debugger.breakpoints):
            self.session.debugger.toggle_breakpoint(place)

    def _go(self) -> None:
        self.look_at(place_named(self, self.text(ADDRESS)).address)

    def _break(self) -> None:
        place, debugger = place_named(self, self.text(ADDRESS)), self.session.debugger
        debugger.toggle_breakpoint(place if place.bank else debugger.located(place.address))
        self.look_at(place.address)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEWHEEL and self._listing.area.collidepoint(
            pygame.mouse.get_pos()
        ):
            top, debugger = self._first_address(), self.session.debugger
            self._top_address = (
                debugger.start_before(top, 3)
                if event.y > 0
                else debugger.listing(top, 4)[-1].address
            )
        else:
            super().handle(event)

    def _first_address(self) -> int:
        if self._top_address is not None:
            return self._top_address
        return self.session.debugger.start_before(self.session.gb.registers.pc, LINES_ABOVE)

    def _rows(self) -> Iterator[Row]:
        debugger, pc = self.session.debugger, self.session.gb.registers.pc
        for it in debugger.listing(self._first_address(), self._listing.capacity):
            place = debugger.located(it.address)
            if label := debugger.name_of(place, exactly=True):
                yield plain(f"{label}:", INFO)
            cells = [
                Cell(0, "●" if place in debugger.breakpoints else "", BAD),
                Cell(2, f"{it.address:04X}", FAINT),
                Cell(8, it.code.hex(" ").upper(), FAINT),
                Cell(19, it.text, ACCENT if it.address == pc else TEXT),
            ]
            yield Row(cells, partial(debugger.toggle_breakpoint, place), it.address == pc)

    def draw(self, surface: pygame.Surface) -> None:
        session, registers = self.session, self.session.gb.registers
        if session.is_mid_frame and not self._was_stopped:
            self._top_address = None
        self._was_stopped = session.is_mid_frame
        pairs = "  ".join(
            f"{it.upper()} {getattr(registers, it):04X}"
            for it in ("af", "bc", "de", "hl", "sp", "pc")
        )
        flags = "".join(
            name if registers.f & 0x80 >> bit else "-" for bit, name in enumerate("ZNHC")
        )
        place = session.debugger.located(registers.pc)
        where = (
            f"{f'bank {place.bank}  ' if place.bank else ''}{session.debugger.name_of(place) or ''}"
        )
        self._registers.draw(surface, [plain(f"{pairs}  {flags}"), plain(where, INFO)])
        self._listing.draw(surface, list(self._rows())[: self._listing.capacity])
