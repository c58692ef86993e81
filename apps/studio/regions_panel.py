"""Regions: naming a rectangle, and capturing what it shows."""

import re
from collections.abc import Iterator
from functools import partial

from gbcore.errors import UsageError
from gbcore.machines import Machines
from gbcore.media.display import pygame
from gbcore.parsers.regions import NO_MATCH

from .drawing import ACCENT, BAD, FAINT, GOOD, INFO, TEXT, surface_of, well, write
from .panel import Button, Entry, Panel
from .rows import Cell, Row

REGION, TARGETS, TOLERANCE = (
    "region's name",
    "capture's name, or several",
    "tolerance, to keep a picture",
)


class RegionsPanel(Panel):
    title = "Regions"

    def build(self) -> None:
        self.row(
            Entry(REGION, self._set_region, 3),
            Button("Set region", self._set_region, "Gives this name to the dragged rectangle."),
        )
        self.row(
            Entry(TARGETS, self._capture, 3),
            Button("Capture", self._capture, "Keeps what the region shows now under each name."),
        )
        self.row(
            Entry(TOLERANCE, self._capture, 3),
            Button("Capture later", self._expect, "Lists these names as still missing."),
        )
        self._preview = self.space(150)
        self._list = self.view(
            empty="Drag a rectangle on the game, name it, and capture what it shows."
        )
        self._machines = Machines(self.session.gb)

    def _set_region(self) -> str:
        name, selection = self.text(REGION), self.studio.screen.selection
        known = self.session.pack.regions.get(name)
        if not selection and not known:
            raise UsageError("Drag a rectangle on the game first.")
        if selection and (not known or known.area != selection):
            self.session.bench.set_region(name, selection)
            self.say(f"The region {name} is {list(selection)}.")
        return name

    def _targets(self) -> list[str]:
        if not (names := re.findall(r"[^\s,]+", self.text(TARGETS))):
            raise UsageError("Give the capture a name, such as game_over.")
        return names

    def _capture(self) -> None:
        targets, tolerance = (
            self._targets(),
            self.number(TOLERANCE) if self.text(TOLERANCE) else None,
        )
        self.session.bench.capture(
            region := self._set_region(), targets, self.session.gb, tolerance
        )
        self.set_text(TARGETS, "")
        self.say(f"Captured. In a condition: {region} == '{targets[0]}'")

    def _expect(self) -> None:
        targets = self._targets()
        self.session.bench.expect(self._set_region(), targets)
        self.set_text(TARGETS, "")

    def _select(self, region: str, target: str = "") -> None:
        self.studio.screen.selection = self.session.pack.regions[region].area
        self.set_text(REGION, region)
        self.set_text(TARGETS, target)

    def _rows(self) -> Iterator[Row]:
        for name, region in self.session.pack.regions.items():
            cells = [Cell(0, name), Cell(28, str(list(region.area)), FAINT)]
            yield Row(cells, partial(self._select, name), name == self.text(REGION))
            matches = region.matches(self._machines)
            for target, forms in region.captures.items():
                status = (
                    Cell(28, "matches", GOOD)
                    if matches[target][0]
                    else Cell(28, "does not match", FAINT)
                )
                status = status if forms else Cell(28, "missing: click, then Capture", BAD)
                yield Row(
                    [Cell(2, target, status.color if forms else TEXT), status],
                    partial(self._select, name, target),
                )

    def draw(self, surface: pygame.Surface) -> None:
        screen, session = self.studio.screen, self.session
        for name, region in session.pack.regions.items():
            value = session.facts[name]
            label = name if value == NO_MATCH else f"{name}: {value}"
            screen.outline(surface, region.area, INFO if value == NO_MATCH else GOOD, label)
        well(surface, self._preview)
        if area := screen.selection:
            room = self._preview.inflate(-12, -6)
            zoom = max(min(room.width // area.width, room.height // area.height, 12), 1)
            part = surface_of(area.of(session.gb.screen[None])[0], zoom)
            pygame.draw.rect(
                surface,
                ACCENT,
                surface.blit(part, part.get_rect(center=room.center)).inflate(2, 2),
                1,
            )
        else:
            write(
                surface,
                "The dragged rectangle is shown here, enlarged.",
                self._preview.move(8, 8).topleft,
                FAINT,
                False,
            )
        self._list.draw(surface, list(self._rows()))
