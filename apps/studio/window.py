"""The studio's window: the game on the left, a panel on the right, and the news below."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pygame_gui import UIManager
from pygame_gui.elements import UITextEntryLine, UIWindow

from gbcore.buttons import BUTTONS
from gbcore.cartridges.sniff import SAVE_SUFFIXES
from gbcore.errors import DisplayError, Error, UsageError
from gbcore.gameboy import GameBoy
from gbcore.media.display import pygame
from gbcore.media.speaker import Speaker

from ..window.bindings import Bindings
from ..window.controls import Controls
from ..window.loop import WindowLoop
from ..window.player import FAST_FORWARD
from . import drawing
from .code_panel import CodePanel
from .memory_panel import MemoryPanel
from .panel import Button, Panel
from .regions_panel import RegionsPanel
from .screen_view import ScreenView
from .search_panels import FindPanel, SearchPanel
from .session import Session
from .states_panel import StatesPanel
from .tasks_panel import TasksPanel
from .video_panel import VideoPanel

SIZE = (1240, 712)
SCREEN, TABS = pygame.Rect(12, 12, 640, 632), pygame.Rect(668, 12, 560, 30)
PANEL, NEWS = pygame.Rect(668, 54, 560, 590), pygame.Rect(12, 654, 1216, 48)
RELOAD_SECONDS = 0.25
NEWS_SECONDS = 6  # for which it is shown in place of the pack's mistakes
PANELS = (
    StatesPanel,
    RegionsPanel,
    SearchPanel,
    FindPanel,
    TasksPanel,
    MemoryPanel,
    VideoPanel,
    CodePanel,
)


class Tabs(Panel):
    def build(self) -> None:
        show = self.studio.show_panel
        self.row(
            *(Button(it.title, partial(show, it.title), None, 3 + len(it.title)) for it in PANELS)
        )

    def draw(self, surface: pygame.Surface) -> None:
        for title in self.widgets:
            self.light(title, title == self.studio.panel.title)


class Studio(WindowLoop):
    def __init__(self, session: Session, bindings: Bindings, mute: bool = False) -> None:
        self.session, self.muted, self.running = session, mute, True
        try:
            pygame.display.set_mode(SIZE)
        except pygame.error as cause:
            raise DisplayError(f"A window cannot be opened: {cause}.") from cause
        pygame.font.init()
        drawing.forget_fonts()
        pygame.display.set_caption(f"{session.pack.title} - gbcore studio")
        self.manager = UIManager(SIZE, str(Path(__file__).with_name("theme.json")), False)
        self.controls, self.speaker = Controls(bindings), Speaker(GameBoy.sample_rate)
        self.screen, self.tabs = ScreenView(self, SCREEN), Tabs(self, TABS)
        self.panels = {kind.title: kind(self, PANEL) for kind in PANELS}
        self.states: StatesPanel = self.panels[StatesPanel.title]  # type: ignore[assignment]
        self.memory: MemoryPanel = self.panels[MemoryPanel.title]  # type: ignore[assignment]
        self.code: CodePanel = self.panels[CodePanel.title]  # type: ignore[assignment]
        self.show_panel(StatesPanel.title)
        keys = ", ".join(
            f"{it.title()} is {bindings.describe(it)}" for it in ("a", "b", "start", "select")
        )
        self._tell(f"Editing {session.bench.folder}. {keys}. The game waits while you type.")
        self._mistakes_seen: list[str] = []
        self._stepping, self._polled_at = False, time.monotonic()

    def show_panel(self, title: str) -> None:
        self.panel: Panel = self.panels[title]
        for panel in self.panels.values():
            (panel.container.show if panel is self.panel else panel.container.hide)()

    def close(self) -> None:
        try:
            self.session.stop_recording()
        finally:
            self.speaker.close()
            pygame.display.quit()

    def _play_and_draw(self) -> None:
        with self._reporting():
            if self.session.is_behind or time.monotonic() - self._polled_at > RELOAD_SECONDS:
                self._polled_at = time.monotonic()
                self.session.follow_pack()
        with self._reporting():
            self._advance()
        self.manager.update(self._seconds)
        self._draw()

    def _tell(self, text: str, is_error: bool = False) -> None:
        self.news, self.news_is_error, self._news_at = text, is_error, time.monotonic()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Nothing closes the window and loses the game: not even a fault in a pack's Python."""
        problem = None
        try:
            yield
        except Exception as error:
            problem = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            if problem != self.news and not isinstance(error, Error):
                sys.excepthook(type(error), error, error.__traceback__)
        if self.session.news:
            self._tell("  ".join(self.session.news[-2:]))
            self.session.news.clear()
        if problem:
            self._tell(problem, is_error=True)

    @property
    def _typing_in(self) -> UITextEntryLine | None:
        focused = self.manager.focused_set or ()
        return next(
            (it for it in focused if isinstance(it, UITextEntryLine) and it.is_focused), None
        )

    @property
    def _has_dialog(self) -> bool:
        return any(
            isinstance(it, UIWindow) for it in self.manager.get_window_stack().get_full_stack()
        )

    def _handle(self, event: pygame.Event) -> None:
        entry, key = self._typing_in, event.key if event.type == pygame.KEYDOWN else None
        is_covered = self._has_dialog and hasattr(event, "pos")
        self.manager.process_events(event)
        if event.type == pygame.QUIT:
            self.running = False
        elif event.type == pygame.DROPFILE:
            self._open(Path(event.file))
        elif entry and key is not None:
            if key == pygame.K_TAB:
                self._focus_after(entry)
            elif key in (pygame.K_ESCAPE, pygame.K_RETURN, pygame.K_KP_ENTER):
                self.manager.set_focus_set(None)
        elif (action := self.controls.handle(event)) and action not in BUTTONS:
            self.perform(action)
        elif not is_covered:
            for panel in (self.screen, self.tabs, self.panel):
                panel.handle(event)

    def _focus_after(self, entry: UITextEntryLine) -> None:
        entries = [it for it in self.panel.widgets.values() if isinstance(it, UITextEntryLine)]
        if entry in entries:
            self.manager.set_focus_set(entries[(entries.index(entry) + 1) % len(entries)])

    def _open(self, path: Path) -> None:
        if path.suffix.lower() in SAVE_SUFFIXES:
            self.states.import_save(path)
        elif path.suffix.lower() == ".state":
            self.session.load(str(path))
        else:
            raise UsageError(f"{path.name}: drop a battery save or a .state file here.")

    def perform(self, action: str) -> None:
        """What a key is bound to. Escape is too near the entries to close the studio."""
        session = self.session
        if action == "pause":
            session.paused = not session.paused
        elif action == "frame_step":
            session.paused = self._stepping = True
        elif action == "save_state":
            self.states.save()
        elif action == "load_state":
            self.states.load(self.states.latest)
        elif action == "screenshot":
            self.screen.screenshot()
        elif action == "mute":
            self.muted = not self.muted
        elif action == "quit":
            self.screen.selection = None

    def _advance(self) -> None:
        session, (stepping, self._stepping) = self.session, (self._stepping, False)
        if self._typing_in or self._has_dialog or self.screen.is_dragging:
            self.controls.release_all()
        elif self.controls.is_held("rewind") or self.screen.widgets["Rewind"].held:
            session.step_back()
            self._seconds *= session.attempt.task.pace.frame_skip / 2 if session.attempt else 1
        elif stepping or not session.paused:
            hurrying = self.controls.is_held("fast_forward") and not stepping
            buttons, was_stopped = self.controls.buttons_for_next_frame(), session.is_mid_frame
            for _ in range(FAST_FORWARD if hurrying else 1):
                session.run_frame(buttons)
                if session.paused:
                    break
            if session.is_mid_frame:
                self.show_panel(CodePanel.title)
            elif not (hurrying or stepping or was_stopped or self.muted):
                self.speaker.queue.add(session.gb.audio)

    def _draw(self) -> None:
        surface = pygame.display.get_surface()
        assert surface
        surface.fill(drawing.BACKGROUND)
        for panel in (self.screen, self.tabs, self.panel):
            with self._reporting():
                panel.draw(surface)
            surface.set_clip(None)
        text, color = self.news, drawing.BAD if self.news_is_error else drawing.TEXT
        mistakes = self.session.bench.mistakes
        if mistakes and (
            mistakes is not self._mistakes_seen or time.monotonic() - self._news_at > NEWS_SECONDS
        ):
            self._mistakes_seen, self._news_at = mistakes, 0.0
            more = f" And {len(mistakes) - 1} more." if len(mistakes) > 1 else ""
            text, color = mistakes[0] + more, drawing.BAD
        drawing.well(surface, NEWS)
        surface.set_clip(NEWS)
        drawing.write(
            surface,
            text.replace(f"{self.session.bench.folder}/", ""),
            NEWS.move(10, 4).topleft,
            color,
            False,
            NEWS.width - 20,
        )
        surface.set_clip(None)
        self.manager.draw_ui(surface)
        if not self._has_dialog:
            self.panel.draw_labels(surface)
        pygame.display.flip()
