"""The game's picture, enlarged, with a grid, a rectangle to drag, and the buttons under it."""

from collections.abc import Iterable
from functools import cached_property, partial

from gbcore.media.display import SIZE, pygame
from gbcore.media.movie import SUFFIX
from gbcore.media.recording import save_picture
from gbcore.parsers.regions import Area

from .drawing import ACCENT, BAD, FAINT, GOOD, WELL, Color, font, surface_of, write
from .panel import Button, Panel

ZOOM, TILE = 4, 8
RECORDINGS = {"GIF": ".gif", "MP4": ".mp4", "Movie": SUFFIX}


class ScreenView(Panel):
    def build(self) -> None:
        self.picture = self.space(ZOOM * SIZE[1])
        self._status = self.space(14)
        self.selection: Area | None = None
        self.shows_grid = False
        self._anchor: tuple[int, int] | None = None
        studio = self.studio
        self.row(
            Button("Pause", partial(studio.perform, "pause"), "P"),
            Button("Frame", partial(studio.perform, "frame_step"), "Runs one frame. N"),
            Button("Rewind", lambda: None, "Hold this, or R."),
            Button(
                "Grid", self._toggle_grid, "Shows the tiles, and snaps a dragged rectangle to them."
            ),
            Button("Picture", self.screenshot, "Saves a screenshot. F12"),
            *(
                Button(
                    label,
                    partial(self._toggle_recording, suffix),
                    f"Starts or stops a {suffix} recording.",
                )
                for label, suffix in RECORDINGS.items()
            ),
        )

    @property
    def is_dragging(self) -> bool:
        return self._anchor is not None

    def _toggle_grid(self) -> None:
        self.shows_grid = not self.shows_grid

    def screenshot(self) -> None:
        save_picture(self.session.gb.screen, path := self.session.output_path(".png"))
        self.say(f"Wrote {path}.")

    def _toggle_recording(self, suffix: str) -> None:
        if self.session.recording and self.session.recording[0].suffix == suffix:
            self.session.stop_recording()
        else:
            self.session.start_recording(suffix)

    def _pixel(self, position: tuple[int, int]) -> tuple[int, int]:
        x, y = (
            (at - edge) // ZOOM for at, edge in zip(position, self.picture.topleft, strict=True)
        )
        return min(max(x, 0), SIZE[0] - 1), min(max(y, 0), SIZE[1] - 1)

    def handle(self, event: pygame.Event) -> None:
        super().handle(event)
        is_left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        if (
            event.type == pygame.MOUSEBUTTONDOWN
            and is_left
            and self.picture.collidepoint(event.pos)
        ):
            self._anchor, self.selection = self._pixel(event.pos), None
        elif self._anchor and event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
            corner, unit = self._pixel(event.pos), TILE if self.shows_grid else 1
            if corner != self._anchor:
                (left, right), (top, bottom) = (
                    sorted(it // unit for it in ends)
                    for ends in zip(self._anchor, corner, strict=True)
                )
                self.selection = Area(
                    *(unit * it for it in (left, top, right - left + 1, bottom - top + 1))
                )
            if event.type == pygame.MOUSEBUTTONUP:
                self._anchor = None
                if self.selection:
                    self.studio.show_panel("Regions")

    @cached_property
    def _grid(self) -> pygame.Surface:
        grid = pygame.Surface(self.picture.size, pygame.SRCALPHA)
        for at in range(0, grid.width, ZOOM * TILE):
            grid.fill((128, 128, 160, 130), (at, 0, 1, grid.height))
            grid.fill((128, 128, 160, 130), (0, at, grid.width, 1))
        return grid

    def outline(self, surface: pygame.Surface, area: Area, color: Color, label: str = "") -> None:
        box = pygame.Rect([ZOOM * it for it in area]).move(self.picture.topleft)
        pygame.draw.rect(surface, WELL, box.inflate(4, 4), 4)
        pygame.draw.rect(surface, color, box.inflate(2, 2), 2)
        if label:
            x = min(box.x + 2, self.picture.right - font().size(label)[0] - 3)
            at = x, box.y - 19 if area.y > 5 else box.bottom + 3
            pygame.draw.rect(surface, WELL, write(surface, label, at).inflate(6, 2))
            write(surface, label, at, color)

    def draw(self, surface: pygame.Surface) -> None:
        session = self.session
        surface.blit(surface_of(session.gb.screen, ZOOM), self.picture)
        if self.shows_grid:
            surface.blit(self._grid, self.picture)
        if self.selection:
            self.outline(surface, self.selection, ACCENT)
        x = self._status.x
        for text, color in self._readouts():
            x = write(surface, text, (x, self._status.y - 1), color).right + 18
        self.light("Pause", session.paused)
        self.light("Grid", self.shows_grid)
        for label, suffix in RECORDINGS.items():
            self.light(label, bool(session.recording and session.recording[0].suffix == suffix))

    def _readouts(self) -> Iterable[tuple[str, Color]]:
        session, mouse = self.session, pygame.mouse.get_pos()
        yield f"frame {session.gb.frame}", FAINT
        if session.gb.locked:
            yield "crashed", BAD
        if session.attempt:
            yield session.attempt.task.name, GOOD
        if self.picture.collidepoint(mouse):
            x, y = self._pixel(mouse)
            tile = session.facts[f"tiles[{y // TILE}][{x // TILE}]"]
            yield f"pixel {x},{y}  tile {x // TILE},{y // TILE} is ${tile:02X}", FAINT
        if self.selection:
            yield str(list(self.selection)), ACCENT
