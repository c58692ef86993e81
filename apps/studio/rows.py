"""A view of rows that are made anew for each frame, which the widget library is too slow for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gbcore.media.display import pygame

from .drawing import FAINT, LINE, RAISED, TEXT, Color, font, well, write

PADDING = 8


class Cell(NamedTuple):
    column: int  # in characters
    text: str
    color: Color = TEXT
    click: Callable[[], object] | None = None


class Row(NamedTuple):
    cells: Sequence[Cell]
    click: Callable[[], object] | None = None
    is_selected: bool = False


def plain(text: str, color: Color = TEXT) -> Row:
    return Row([Cell(0, text, color)])


class Rows:
    def __init__(self, area: pygame.Rect, empty: str = "") -> None:
        self.area, self.empty, self.first = area, empty, 0
        self.capacity = (area.height - PADDING) // LINE
        self._targets: list[tuple[pygame.Rect, Callable[[], object]]] = []

    def draw(self, surface: pygame.Surface, rows: Sequence[Row]) -> None:
        well(surface, self.area)
        surface.set_clip(self.area.inflate(-4, -2))
        self.first = max(min(self.first, len(rows) - self.capacity), 0)
        self._targets, mouse, advance = [], pygame.mouse.get_pos(), font().size("0")[0]
        left = self.area.x + PADDING
        if not rows:
            write(
                surface,
                self.empty,
                (left, self.area.y + PADDING),
                FAINT,
                False,
                self.area.width - 2 * PADDING,
            )
        for index, row in enumerate(rows[self.first : self.first + self.capacity]):
            line = pygame.Rect(
                self.area.x + 2,
                self.area.y + PADDING // 2 + index * LINE,
                self.area.width - 4,
                LINE,
            )
            if row.is_selected or (row.click and line.collidepoint(mouse)):
                pygame.draw.rect(surface, RAISED, line, border_radius=3)
            for cell in row.cells:
                drawn = write(
                    surface, cell.text, (left + cell.column * advance, line.y + 2), cell.color
                )
                if cell.click:
                    self._targets.append((drawn.inflate(6, 4), cell.click))
                    if drawn.inflate(6, 4).collidepoint(mouse):
                        pygame.draw.line(surface, cell.color, drawn.bottomleft, drawn.bottomright)
            if row.click:
                self._targets.append((line, row.click))
        if len(rows) > self.capacity:
            share = self.area.height / len(rows)
            thumb = (
                self.area.right - 6,
                self.area.y + self.first * share,
                3,
                max(self.capacity * share, 8),
            )
            pygame.draw.rect(surface, FAINT, thumb, border_radius=2)
        surface.set_clip(None)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEWHEEL and self.area.collidepoint(pygame.mouse.get_pos()):
            self.first = max(self.first - 3 * event.y, 0)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            hit = next(
                (click for area, click in self._targets if area.collidepoint(event.pos)), None
            )
            if hit:
                hit()
