"""States: saving, browsing and loading them, and making recipes."""

import time
from pathlib import Path

from pygame_gui import UI_FILE_DIALOG_PATH_PICKED
from pygame_gui.windows import UIFileDialog

from gbcore.errors import Error
from gbcore.media.display import pygame

from .drawing import ACCENT, FAINT, TEXT, surface_of, well, write
from .panel import Button, Entry, Panel

NAME, UNTIL = "state's name", "then wait until (optional condition)"
COLUMNS, THUMBNAIL, CARD = 4, 0.8, (138, 142)
PATIENT_SECONDS = 3  # spent building states unasked


class StatesPanel(Panel):
    title = "States"

    def build(self) -> None:
        self.row(
            Entry(NAME, self._keep_recipe, 2),
            Button(
                "Keep as recipe",
                self._keep_recipe,
                "Makes a start for tasks, of what you have played since the last load.",
                1.3,
            ),
            Button("Save", self.save, "Saves a state file in the pack's states folder. F5", 0.7),
        )
        self.row(
            Entry(UNTIL, self._keep_recipe, 2.8),
            Button(
                "Import a save",
                self._ask_for_save,
                "Makes a state of any emulator's battery save. Or drop one on the window.",
                1.2,
            ),
        )
        self._caption, self._shelf = self.space(18), self.space()
        self._thumbnails: dict[str, pygame.Surface | str] = {}  # or why there is none
        self._cards: list[tuple[pygame.Rect, str]] = []
        self._first_row, self._shown_for = 0, self.session.pack
        self._scratch = self.session.bench.gameboy()
        self.latest, self._building_seconds = "power_on", 0.0

    def _name(self, stem: str) -> str:
        taken = self.session.bench.state_names()
        unused = (
            name for count in range(1, len(taken) + 2) if (name := f"{stem}_{count}") not in taken
        )
        return self.text(NAME) or next(unused)

    def _made(self, name: str, news: str) -> None:
        self.latest, self._first_row = name, 0
        self.set_text(NAME, "")
        self.say(news)

    def save(self) -> None:
        name = self._name("saved")
        self._made(name, f"Wrote {self.session.bench.save_state(name, self.session.gb)}.")

    def _keep_recipe(self) -> None:
        self.session.keep_recipe(name := self._name("start"), self.text(UNTIL))
        self.set_text(UNTIL, "")
        self._made(name, f"The pack now has the state {name}, for tasks to start from.")

    def load(self, name: str) -> None:
        self.session.load(name)
        self.latest = name
        self._thumbnails = {
            it: each for it, each in self._thumbnails.items() if not isinstance(each, str)
        }
        self.say(f"Loaded {name}.")

    def _ask_for_save(self) -> None:
        place = self.area.inflate(-20, -160)
        dialog = UIFileDialog(
            place,
            self.studio.manager,
            "A battery save",
            initial_file_path=str(Path.cwd()),
            allow_existing_files_only=True,
        )
        dialog.delete_button.visible = False  # it is for picking a file, not for losing one

    def import_save(self, path: Path) -> None:
        name = self.session.bench.import_save(path, self.text(NAME) or None)
        self.session.load(name)
        self._made(name, f"The pack now has the state {name}: power-on, with that save.")

    def handle(self, event: pygame.Event) -> None:
        super().handle(event)
        if event.type == UI_FILE_DIALOG_PATH_PICKED:
            self.import_save(Path(event.text))
        elif event.type == pygame.MOUSEWHEEL and self._shelf.collidepoint(pygame.mouse.get_pos()):
            self._first_row = max(self._first_row - event.y, 0)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            for card, name in self._cards:
                if card.collidepoint(event.pos):
                    self.load(name)

    def _make_one_thumbnail(self, names: list[str]) -> None:
        """One in a frame, since a recipe may take a moment to build."""
        if (
            self._shown_for.play_digest != self.session.pack.play_digest
            or self._shown_for.spec.states != self.session.pack.spec.states
        ):
            self._thumbnails.clear()
        self._shown_for = self.session.pack
        for name in [it for it in names if it not in self._thumbnails][:1]:
            bench, began = self.session.bench, time.monotonic()
            try:
                if not (step := bench.next_to_build(name)):
                    self._scratch.restore(bench.snapshot(name))
                    self._thumbnails[name] = surface_of(self._scratch.screen, THUMBNAIL)
                elif self._building_seconds > PATIENT_SECONDS:
                    self._thumbnails[name] = "Not built yet. A click builds it, in a while."
                else:
                    bench.snapshot(step)
                    self._building_seconds += time.monotonic() - began
            except Error as error:
                self._thumbnails[name] = str(error).rpartition("]: ")[2]

    def draw(self, surface: pygame.Surface) -> None:
        session, take = self.session, self.session.take
        since = next(iter((take.origin or {"": "the last jump"}).values()))
        presses = sum(bool(change.what) for change in take.changes)
        frames = session.gb.frame - take.changes[0].frame
        caption = (
            f"Played since {since}: {frames:,} frames, {presses} presses. Click a state to load it."
        )
        write(surface, caption, self._caption.topleft, FAINT, fixed=False)
        well(surface, self._shelf)
        names, rows = session.bench.state_names()[::-1], self._shelf.height // CARD[1]
        self._first_row = max(min(self._first_row, -(-len(names) // COLUMNS) - rows), 0)
        shown = names[COLUMNS * self._first_row :][: COLUMNS * rows]
        self._make_one_thumbnail(shown)
        self._cards = []
        for index, name in enumerate(shown):
            row, column = divmod(index, COLUMNS)
            card = pygame.Rect(
                self._shelf.x + 9 + column * CARD[0], self._shelf.y + 8 + row * CARD[1], 128, 115
            )
            self._cards.append((card, name))
            surface.set_clip(card.inflate(6, 50))
            if isinstance(thumbnail := self._thumbnails.get(name, ""), str):
                write(surface, thumbnail, card.topleft, FAINT, False, card.width)
            else:
                surface.blit(thumbnail, card)
            if name == self.latest or card.collidepoint(pygame.mouse.get_pos()):
                pygame.draw.rect(
                    surface, ACCENT if name == self.latest else TEXT, card.inflate(4, 4), 2
                )
            is_recipe = name in session.pack.recipes
            write(
                surface,
                name if is_recipe else f"{name} (file)",
                (card.x, card.bottom + 3),
                TEXT if is_recipe else FAINT,
                False,
            )
        surface.set_clip(None)
        if more := len(names) - len(shown):
            write(
                surface,
                f"Scroll for {more} more.",
                (self._shelf.x + 9, self._shelf.bottom - 26),
                FAINT,
                False,
            )
