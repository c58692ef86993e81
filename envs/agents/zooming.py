"""`zoom`: a part of the picture, enlarged, with or without a labelled grid."""

import base64
import io

from PIL import Image, ImageDraw, ImageFont

from gbcore.errors import UsageError
from gbcore.hardware.ppu.state import HEIGHT, WIDTH
from gbcore.support.arguments import checked

from ..skills import Skill

LONGER_SIDE, MOST_ENLARGED = 640, 32
FINEST_GRID = 4
MARGIN, LABEL_SIZE, LABEL_ROOM = 30, 14, 30  # pixels of the result
GRID_COLOR = (255, 0, 200, 150)


def zoom(
    screen: str, x: int = 0, y: int = 0, width: int = 0, height: int = 0, grid: int = 0
) -> bytes:
    """Shows a part of the screen enlarged, and takes no time in the game. The screen is 160 by 144
    pixels, with 0, 0 at the top left. Without a width or a height, the part reaches the edge.
    `grid` draws lines that many pixels apart, labelled with x and y: try 16, or 8 for tiles."""
    x, y = _within(x, WIDTH - 1, "x"), _within(y, HEIGHT - 1, "y")
    width = _within(width, WIDTH - x, f"From x = {x}, the width") or WIDTH - x
    height = _within(height, HEIGHT - y, f"From y = {y}, the height") or HEIGHT - y
    if 0 < (grid := _within(grid, WIDTH, "grid")) < FINEST_GRID:
        raise UsageError(f"grid must be at least {FINEST_GRID} pixels, or 0 for none.")
    scale = min(LONGER_SIDE // max(width, height), MOST_ENLARGED)
    part = Image.open(io.BytesIO(base64.b64decode(screen))).crop((x, y, x + width, y + height))
    picture = part.resize((scale * width, scale * height), Image.Resampling.NEAREST)
    if grid:
        picture = _with_grid(picture, _lines(x, width, grid, scale), _lines(y, height, grid, scale))
    picture.save(buffer := io.BytesIO(), "png", compress_level=3)
    return buffer.getvalue()


def _within(value: int, most: int, what: str) -> int:
    try:
        return checked(value, most, what)
    except UsageError:  # whose limit in hexadecimal suits an address
        raise UsageError(f"{what} must be from 0 to {most}, not {value!r:.20}.") from None


def _lines(start: int, size: int, grid: int, scale: int) -> dict[int, str]:
    """Each one's place in the result, and its label if there is room for one."""
    labelled = grid * -(-LABEL_ROOM // (grid * scale))
    on_screen = (it for it in range(start, start + size + 1) if it % grid == 0)
    return {MARGIN + scale * (it - start): "" if it % labelled else str(it) for it in on_screen}


def _with_grid(picture: Image.Image, columns: dict[int, str], rows: dict[int, str]) -> Image.Image:
    """The labels are in a margin, where they hide nothing."""
    right, bottom = MARGIN + picture.width, MARGIN + picture.height
    framed = Image.new("RGB", (right + MARGIN // 2, bottom + MARGIN // 2), "white")
    framed.paste(picture, (MARGIN, MARGIN))
    pen, font = ImageDraw.Draw(framed, "RGBA"), ImageFont.load_default(LABEL_SIZE)
    for at, label in columns.items():
        pen.line((at, MARGIN - 4, at, bottom), GRID_COLOR)
        pen.text((at, MARGIN - 6), label, "black", font, "ms")
    for at, label in rows.items():
        pen.line((MARGIN - 4, at, right, at), GRID_COLOR)
        pen.text((MARGIN - 5, at), label, "black", font, "rm")
    return framed


ZOOM = Skill.of(zoom)
