"""The studio in this process, worked through its event queue."""

from pathlib import Path

from gbcore.apps.studio.session import Session
from gbcore.apps.studio.window import Studio
from gbcore.apps.window.bindings import Bindings
from gbcore.envs.authoring import Workbench
from gbcore.media.display import pygame


def open_studio(folder):
    pygame.display.init()
    return Studio(Session(Workbench(folder)), Bindings(Path(folder, "no-keys.toml")))


def widget(studio, label, panel=None):
    """By the start of its label, among the tabs, under the game or in a panel."""
    panels = studio.panels[panel] if panel else studio.panel, studio.screen, studio.tabs
    labelled = [(name, each) for panel in panels for name, each in panel.widgets.items()]
    return next(
        it
        for name, it in sorted(labelled, key=lambda pair: pair[0] != label)
        if name.startswith(label)
    )


def row_of(view, index):
    return view.area.centerx, view.area.y + 14 + 20 * index


class Hands:
    def __init__(self, studio, monkeypatch):
        self.studio, self.position = studio, (0, 0)
        monkeypatch.setattr(pygame.mouse, "get_pos", lambda: self.position)

    def wait(self, ticks):
        for _ in range(ticks):
            self.studio.tick()

    def post(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        self.wait(1)

    def drag(self, start, end):
        for kind, self.position in (
            (pygame.MOUSEMOTION, start),
            (pygame.MOUSEBUTTONDOWN, start),
            (pygame.MOUSEBUTTONUP, end),
        ):
            self.post(kind, pos=self.position, button=pygame.BUTTON_LEFT)
        self.wait(1)

    def click(self, *targets):
        for target in targets:
            place = widget(self.studio, target).rect.center if isinstance(target, str) else target
            self.drag(place, place)

    def key(self, key, ticks=1):
        self.post(pygame.KEYDOWN, key=key, mod=0, unicode="")
        self.wait(ticks - 1)
        self.post(pygame.KEYUP, key=key, mod=0, unicode="")

    def fill(self, label, text, enter=False):
        widget(self.studio, label).set_text("")
        self.click(label)
        self.post(pygame.TEXTINPUT, text=text)
        self.key(pygame.K_RETURN if enter else pygame.K_ESCAPE)
        self.wait(1)
