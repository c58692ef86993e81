"""An observation in words and as a picture."""

import base64
import io
from collections.abc import Iterator, Sequence

from PIL import Image

from gbcore.gameboy import GameBoy

from ..tasks.description import in_words, scene_lines
from .actions import offer_in_words
from .messages import Level, Notes, Offer, Sight
from .metrics import STUCK_AFTER
from .notebook import note_lines

ENLARGEMENT = 3  # models miss the letters of a picture as small as the screen

_SEEING = {
    "pixels": "You see only the screen.",
    "player": "You see the screen, and in words what a player could see.",
    "everything": "You see the screen, and in words all that is known of the game's memory.",
}
_NO_TEXT = "You see only the screen. None of its text is given in words: read it from the picture."
_RECOGNISED = (
    "Text marked as recognised was read from the picture by a program, which can misread or miss "
    "some: where they differ, trust the picture."
)


def _seeing(level: Level, is_unknown: bool, recognises: bool) -> str:
    if not recognises:
        return _NO_TEXT if is_unknown and level != "pixels" else _SEEING[level]
    return f"{'You see the screen and its text.' if is_unknown else _SEEING[level]} {_RECOGNISED}"


def default_prompt(
    title: str, level: Level, is_unknown: bool = False, recognises: bool = False, about: str = ""
) -> str:
    """`is_unknown` is for a game with neither a pack nor an engine."""
    seeing = f"{' '.join(about.split())} {_seeing(level, is_unknown, recognises)}".strip()
    return (
        f"You are playing {title} on a Game Boy. {seeing} The game stands still until you "
        "act. Take one action at a time, from those that are legal now. Old history is shortened, "
        "so keep what matters with note, assume and set_objectives. On a map, x grows to the "
        "right and y downwards."
    )


def png(gb: GameBoy) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(gb.screen).save(buffer, "png", compress_level=3)
    return buffer.getvalue()


def enlarged(screen: str) -> bytes:
    """From an observation's `screen`."""
    picture, buffer = Image.open(io.BytesIO(base64.b64decode(screen))), io.BytesIO()
    size = ENLARGEMENT * picture.width, ENLARGEMENT * picture.height
    picture.resize(size, Image.Resampling.NEAREST).save(buffer, "png", compress_level=3)
    return buffer.getvalue()


def sight_lines(sight: Sight) -> Iterator[str]:
    yield from (f"{name}: {in_words(value)}" for name, value in sight.state.items())
    if sight.scene:
        yield from scene_lines(sight.scene, sight.map)
    if sight.recognised_text is not None:
        rows = sight.recognised_text.splitlines()
        yield f"Text recognised on the screen:{'' if rows else ' none'}"
        yield from (f"  {row}" for row in rows)


def legal_line(offers: Sequence[Offer]) -> str:
    return f"Legal now: {'; '.join(map(offer_in_words, offers))}"


def in_text(
    step: int,
    goal: str,
    notes: Notes,
    history: str,
    sight: Sight,
    offers: Sequence[Offer],
    stuck_for: int,
    ending: str | None,
    markers: Sequence[str] = (),
) -> str:
    now = [f"Observation {step}", *sight_lines(sight), *markers]
    if stuck_for >= STUCK_AFTER:
        now.append(f"Your last {stuck_for} actions have led to nothing new.")
    last = f"The run is over: {ending.replace('_', ' ')}." if ending else legal_line(offers)
    parts = "\n".join([f"Goal: {goal}", *note_lines(notes)]), history, "\n".join(now), last
    return "\n\n".join(filter(None, parts))
