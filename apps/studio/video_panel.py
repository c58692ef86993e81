"""Video memory: tiles, maps, objects and palettes."""

from functools import partial

from gbcore.media.display import SIZE, pygame
from gbcore.parsers.regions import Area
from gbcore.parsers.video import SHEET_COLUMNS, VideoMemory

from .drawing import ACCENT, FAINT, RAISED, TEXT, surface_of, well, write
from .panel import Button, Panel

VIEWS = ("Tiles", "Background", "Window", "Objects", "Palettes")
ZOOM = 2


class VideoPanel(Panel):
    title = "Video"

    def build(self) -> None:
        self.row(*(Button(name, partial(setattr, self, "shown", name)) for name in VIEWS))
        self._caption, self._canvas, self.shown = self.space(18), self.space(), VIEWS[0]

    def draw(self, surface: pygame.Surface) -> None:
        for name in VIEWS:
            self.light(name, name == self.shown)
        well(surface, self._canvas)
        views = (
            self._tiles,
            partial(self._map, "background"),
            partial(self._map, "window"),
            self._objects,
            self._palettes,
        )
        caption = views[VIEWS.index(self.shown)](surface, VideoMemory(self.session.gb))
        surface.set_clip(None)
        write(
            surface,
            caption or "Point at something to read it.",
            self._caption.topleft,
            TEXT if caption else FAINT,
        )

    def _sheet(
        self, surface: pygame.Surface, picture: pygame.Surface
    ) -> tuple[pygame.Rect, tuple[int, int] | None]:
        """Where it was drawn, and the column and row of any tile under the mouse."""
        place, side = surface.blit(picture, picture.get_rect(center=self._canvas.center)), 8 * ZOOM
        if not place.collidepoint(mouse := pygame.mouse.get_pos()):
            return place, None
        column, row = (mouse[0] - place.x) // side, (mouse[1] - place.y) // side
        pygame.draw.rect(
            surface,
            ACCENT,
            (place.x + side * column - 1, place.y + side * row - 1, side + 2, side + 2),
            2,
        )
        return place, (column, row)

    def _tiles(self, surface: pygame.Surface, video: VideoMemory) -> str:
        _, cell = self._sheet(surface, surface_of(video.tiles(), ZOOM))
        if not cell:
            return ""
        bank, column = divmod(cell[0], SHEET_COLUMNS)
        index = cell[1] * SHEET_COLUMNS + column
        return f"tile ${index & 0xFF:02X}, at {bank:02X}:{0x8000 + 16 * index:04X}"

    def _map(self, layer: str, surface: pygame.Surface, video: VideoMemory) -> str:
        place, cell = self._sheet(surface, surface_of(video.tile_map(layer), ZOOM))
        surface.set_clip(place)
        x, y, width, height = video.register("scx"), video.register("scy"), *SIZE
        if layer == "window":
            x, y, width, height = (
                0,
                0,
                width + 7 - video.register("wx"),
                height - video.register("wy"),
            )
        for left, top in ((x, y), (x - 256, y), (x, y - 256), (x - 256, y - 256)):
            if width > 0 and height > 0:
                shown = pygame.Rect([ZOOM * it for it in (left, top, width, height)])
                pygame.draw.rect(surface, ACCENT, shown.move(place.topleft), 1)
        if not cell:
            return ""
        number, attributes = (it[cell[::-1]] for it in video.map_entries(layer))
        address = video.map_start(layer) + 32 * cell[1] + cell[0]
        entry = f"tile ${number:02X}, attributes ${attributes:02X}"
        return f"{cell[0]},{cell[1]} at ${address:04X}: {entry}"

    def _objects(self, surface: pygame.Surface, video: VideoMemory) -> str:
        caption = ""
        for index, (picture, (y, x, tile, attributes)) in enumerate(
            zip(video.objects(), video.oam, strict=True)
        ):
            box = pygame.Rect(8 + index % 8 * 69, 10 + index // 8 * 106, 62, 72).move(
                self._canvas.topleft
            )
            pygame.draw.rect(surface, RAISED, box, border_radius=4)
            sprite = surface_of(picture, 4)
            surface.blit(sprite, sprite.get_rect(center=box.center))
            is_shown = 0 < y < SIZE[1] + 16 and 0 < x < SIZE[0] + 8
            write(
                surface,
                f"{x - 8},{y - 16}" if is_shown else "off",
                (box.x + 2, box.bottom + 4),
                TEXT if is_shown else FAINT,
            )
            if box.collidepoint(pygame.mouse.get_pos()):
                caption = f"object {index}: tile ${tile:02X}, attributes ${attributes:02X}"
                if is_shown:
                    self.studio.screen.outline(
                        surface, Area(x - 8, y - 16, 8, len(picture)), ACCENT
                    )
        return caption

    def _palettes(self, surface: pygame.Surface, video: VideoMemory) -> str:
        caption = ""
        for side, (name, palettes) in enumerate(
            zip(("Background", "Objects"), video.palettes(), strict=True)
        ):
            left = self._canvas.x + 24 + 276 * side
            write(surface, name, (left, self._canvas.y + 14), FAINT, fixed=False)
            for number, colors in enumerate(palettes if video.is_color or side else palettes[:1]):
                for index, color in enumerate(colors.tolist()):
                    box = pygame.Rect(left + 60 * index, self._canvas.y + 44 + 60 * number, 54, 54)
                    pygame.draw.rect(surface, color, box, border_radius=4)
                    pygame.draw.rect(surface, RAISED, box, 1, border_radius=4)
                    if box.collidepoint(pygame.mouse.get_pos()):
                        caption = f"palette {number}, colour {index}: #{bytes(color).hex().upper()}"
        return caption
