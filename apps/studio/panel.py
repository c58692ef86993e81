"""What the studio's panels share: rows of widgets, each with what it does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from pygame_gui import UI_BUTTON_PRESSED, UI_TEXT_ENTRY_FINISHED
from pygame_gui.core import UIContainer
from pygame_gui.elements import UIButton, UITextEntryLine, UITooltip

from gbcore.errors import UsageError
from gbcore.media.display import pygame
from gbcore.parsers.numbers import as_number

from .drawing import FAINT, font, write
from .rows import Rows

if TYPE_CHECKING:
    from .window import Studio

Action = Callable[[], object]

HEIGHT, GAP = 30, 6


class Button(NamedTuple):
    label: str
    action: Action
    tip: str | None = None
    weight: float = 1


class Entry(NamedTuple):
    label: str  # shown while it is empty
    action: Action | None = None  # on Return
    weight: float = 2


class Panel:
    title = ""

    def __init__(self, studio: Studio, area: pygame.Rect) -> None:
        self.studio, self.session, self.area = studio, studio.session, area
        self.container = UIContainer(area, studio.manager)
        self.widgets: dict[str, Any] = {}  # by label
        self.views: list[Rows] = []
        self._actions: dict[object, Action] = {}
        self._top, self._bottom = 0, area.height
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def draw(self, surface: pygame.Surface) -> None:
        raise NotImplementedError

    def row(self, *items: Button | Entry, at_bottom: bool = False) -> None:
        """Widgets side by side, which share the width by weight."""
        if at_bottom:
            self._bottom -= HEIGHT + GAP
        y = self._bottom + GAP if at_bottom else self._top
        self._top += 0 if at_bottom else HEIGHT + GAP
        unit, left = (self.area.width + GAP) / sum(item.weight for item in items), 0.0
        for item in items:
            place = pygame.Rect(round(left), y, round(unit * item.weight) - GAP, HEIGHT)
            left += unit * item.weight
            where = {"manager": self.studio.manager, "container": self.container}
            widget: Any
            if isinstance(item, Button):
                widget = UIButton(place, item.label, tool_tip_text=item.tip, **where)  # type: ignore[arg-type]
            else:
                widget = UITextEntryLine(place, **where)  # type: ignore[arg-type]
            self.widgets[item.label] = widget
            if item.action:
                self._actions[widget] = item.action

    def space(self, height: int | None = None) -> pygame.Rect:
        """Room to draw in: so many pixels, or all that is left."""
        height = height or self._bottom - self._top
        place = pygame.Rect(self.area.x, self.area.y + self._top, self.area.width, height)
        self._top += height + GAP
        return place

    def view(self, height: int | None = None, empty: str = "") -> Rows:
        self.views.append(Rows(self.space(height), empty))
        return self.views[-1]

    def draw_labels(self, surface: pygame.Surface) -> None:
        """Over the entries: the library's own placeholders look like text that was typed."""
        sprites = self.studio.manager.get_sprite_group().sprites()
        tips = [it.text_block.rect for it in sprites if isinstance(it, UITooltip) and it.text_block]
        for label, widget in self.widgets.items():
            if isinstance(widget, UITextEntryLine):
                room, typed = widget.rect.inflate(-20, -10), widget.get_text()
                width, used = (font(fixed=False).size(it)[0] for it in (label, typed))
                is_covered = widget.rect.collidelist(tips) >= 0
                if not is_covered and (not typed or used + width + 30 < room.width):
                    write(
                        surface,
                        label,
                        (room.right - width if typed else room.x, room.y),
                        FAINT,
                        False,
                    )

    def text(self, label: str) -> str:
        return str(self.widgets[label].get_text()).strip()

    def set_text(self, label: str, text: str) -> None:
        self.widgets[label].set_text(text)

    def number(self, label: str) -> int:
        if (found := as_number(self.text(label))) is None:
            raise UsageError(f"Type a whole number into “{label}” first.")
        return found

    def light(self, label: str, is_on: bool) -> None:
        """Shows a button as switched on or off."""
        widget = self.widgets[label]
        if widget.is_selected != is_on:
            (widget.select if is_on else widget.unselect)()

    def say(self, text: str) -> None:
        self.session.news.append(text)

    def handle(self, event: pygame.Event) -> None:
        is_used = event.type in (UI_BUTTON_PRESSED, UI_TEXT_ENTRY_FINISHED)
        if is_used and event.ui_element in self._actions:
            self._actions[event.ui_element]()
        for view in self.views:
            view.handle(event)
