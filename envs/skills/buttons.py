"""The skills that every game has: buttons, and time."""

from ..format.buttons import combination, mask_of, presses
from .control import Control
from .plays import Play, Plays, yields_plays
from .skill import Free, Skill, by_scene


def _pressing(text: str) -> str:
    """Words are pressed together, unless one has a count: then they are pressed in turn."""
    if "*" not in text:
        return combination(text)
    return " ".join(f"{buttons}*{times}" for buttons, times in presses(text))


@yields_plays
def press(control: Control, buttons: str) -> Plays[None]:
    """Presses buttons, such as `a` or `right+b`, for one step."""
    for each, times in presses(buttons) if "*" in buttons else [(buttons, 1)]:
        for _ in range(times):
            yield Play.step(mask_of(each), control.pace)


@yields_plays
def hold(control: Control, buttons: str, frames: int) -> Plays[None]:
    """Holds buttons down for a number of frames."""
    yield Play(mask_of(buttons), frames, frames, draw=True)


@yields_plays
def wait(control: Control, frames: int = 0) -> Plays[None]:
    """Does nothing for one step, or for a number of frames."""
    yield Play(0, frames or control.pace.frame_skip, draw=True)


@by_scene
def _is_possible(control: Control, *arguments: str | int) -> bool | str:
    return int(arguments[-1]) >= 0 or "frames cannot be negative"


def button_skills() -> list[Skill]:
    return [
        Skill.of(wait, _is_possible),
        Skill.of(press, buttons=Free(_pressing)),
        Skill.of(hold, _is_possible, buttons=Free(combination)),
    ]
