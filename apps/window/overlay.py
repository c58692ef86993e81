"""What the window draws over the game: messages, the help page and prompts."""

import time
from functools import cache

from gbcore.media.display import pygame

from .bindings import SECOND, Bindings

TEXT, ACCENT, SHADE = (240, 240, 245), (255, 214, 92), (12, 12, 24, 225)

HELP = {
    "Move": ("up", "down", "left", "right"),
    "A": ("a",),
    "B": ("b",),
    "Start": ("start",),
    "Select": ("select",),
    "Pause": ("pause",),
    "Step one frame": ("frame_step",),
    "Fast-forward (hold)": ("fast_forward",),
    "Rewind (hold)": ("rewind",),
    "Save state": ("save_state",),
    "Load state": ("load_state",),
    "Choose state slot": tuple(f"slot_{slot}" for slot in range(1, 10)),
    "Screenshot": ("screenshot",),
    "Colours, blending, cheats": ("colors", "blend", "cheats"),
    "Mute": ("mute",),
    "Full screen": ("fullscreen",),
    "Change the buttons": ("rebind",),
    "Quit": ("quit",),
}
_OF_THE_SECOND = {
    "Second player: move": tuple(SECOND + it for it in HELP["Move"]),
    "A, B, Start, Select": tuple(SECOND + it for it in ("a", "b", "start", "select")),
}


@cache
def _font(size: int) -> pygame.font.Font:
    return pygame.font.Font(None, size)


def _font_for(surface: pygame.Surface) -> pygame.font.Font:
    if not pygame.font.get_init():
        pygame.font.init()
        _font.cache_clear()
    return _font(max(min(surface.height // 22, surface.width // 24), 11))


def _shade(surface: pygame.Surface, area: pygame.Rect) -> None:
    panel = pygame.Surface(area.size, pygame.SRCALPHA)
    panel.fill(SHADE)
    surface.blit(panel, area)


def draw_label(surface: pygame.Surface, text: str, anchor: str) -> None:
    """`anchor` is a point of a pygame Rect, such as "topright" or "center"."""
    font = _font_for(surface)
    margin = font.get_height() // 2
    printable = text.encode(errors="replace").decode().replace("\0", "")
    longest = max(font.size(line)[0] for line in printable.split("\n")) + margin
    words = font.render(printable, True, TEXT, wraplength=min(longest, surface.width - 4 * margin))
    area = words.get_rect().inflate(2 * margin, margin)
    setattr(area, anchor, getattr(surface.get_rect().inflate(-margin, -margin), anchor))
    _shade(surface, area)
    surface.blit(words, words.get_rect(center=area.center))


def draw_help(surface: pygame.Surface, bindings: Bindings, is_linked: bool = False) -> None:
    rows = HELP | (_OF_THE_SECOND if is_linked else {})
    font = _font_for(surface)
    _shade(surface, surface.get_rect())
    pitch = min(font.get_height() * 3 // 2, surface.height // (len(rows) + 3))
    middle, gap = surface.width // 2, font.get_height() // 2
    y = (surface.height - pitch * (len(rows) + 2)) // 2
    for label, actions in rows.items():
        keys = (bindings.describe(action) for action in actions)
        left = font.render(label, True, TEXT)
        surface.blit(left, left.get_rect(topright=(middle - gap, y)))
        surface.blit(font.render(" ".join(keys), True, ACCENT), (middle + gap, y))
        y += pitch
    footer = font.render("" if is_linked else "Drop a ROM on this window to play it", True, TEXT)
    surface.blit(footer, footer.get_rect(midtop=(middle, y + pitch)))


class Messages:
    """The latest message, for as long as it takes to read."""

    def __init__(self) -> None:
        self._text = ""
        self._until = 0.0

    def show(self, text: str) -> None:
        self._text = text
        self._until = time.monotonic() + 1.5 + len(text) / 20

    def draw(self, surface: pygame.Surface) -> None:
        if time.monotonic() < self._until:
            draw_label(surface, self._text, "bottomleft")
