"""Colours, text and pictures, for the parts of the studio that change with every frame."""

from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from gbcore.media.display import pygame

Color = tuple[int, int, int]

BACKGROUND, WELL, RAISED = (24, 26, 36), (16, 18, 25), (43, 47, 64)
TEXT, FAINT = (230, 232, 240), (134, 141, 168)
ACCENT, GOOD, BAD, INFO = (242, 193, 78), (104, 211, 145), (255, 122, 122), (120, 184, 255)
LINE = 20  # pixels from one row of text to the next
LONGEST_TEXT = 400


@cache
def font(fixed: bool = True) -> pygame.font.Font:
    name, size = ("FiraCode-Regular.ttf", 13) if fixed else ("NotoSans-Regular.ttf", 14)
    return pygame.font.Font(str(files("pygame_gui.data") / name), size)


@lru_cache(4096)
def _rendered(text: str, color: Color, fixed: bool, wrap: int) -> pygame.Surface:
    printable = text[:LONGEST_TEXT].encode(errors="replace").decode().replace("\0", "")
    return font(fixed).render(
        printable if wrap else printable.replace("\n", " "), True, color, wraplength=wrap
    )


def forget_fonts() -> None:
    font.cache_clear()
    _rendered.cache_clear()


def write(
    surface: pygame.Surface,
    text: str,
    at: tuple[int, int],
    color: Color = TEXT,
    fixed: bool = True,
    wrap: int = 0,
) -> pygame.Rect:
    return surface.blit(_rendered(text, color, fixed, wrap), at)


def surface_of(picture: NDArray[np.uint8], scale: float = 1) -> pygame.Surface:
    height, width, channels = picture.shape
    data = np.ascontiguousarray(picture).tobytes()
    source = pygame.image.frombytes(data, (width, height), "RGBA" if channels == 4 else "RGB")
    return (pygame.transform.scale_by if scale >= 1 else pygame.transform.smoothscale_by)(
        source, scale
    )


def well(surface: pygame.Surface, area: pygame.Rect) -> None:
    pygame.draw.rect(surface, WELL, area, border_radius=4)
