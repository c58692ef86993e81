"""The skills that every game has: buttons, and time."""

from ..format.buttons import NOTHING, action_masks, action_name
from .control import Control
from .skill import Free, Skill


def combination(text: str) -> str:
    """Buttons in their one spelling."""
    return action_name(action_masks([text])[0])


def press(control: Control, buttons: str) -> None:
    """Presses buttons, such as `a` or `right+b`, for one step."""
    control.step(() if buttons == NOTHING else buttons)


def hold(control: Control, buttons: str, frames: int) -> None:
    """Holds buttons down for a number of frames."""
    control.gameboy.hold(() if buttons == NOTHING else buttons)
    control.run(frames, draw=True)
    control.gameboy.release()


def wait(control: Control, frames: int = 0) -> None:
    """Does nothing for one step, or for a number of frames."""
    control.gameboy.release()
    control.run(frames or control.pace.frame_skip, draw=True)


def _is_possible(control: Control, *arguments: str | int) -> bool | str:
    return int(arguments[-1]) >= 0 or "frames cannot be negative"


def button_skills() -> list[Skill]:
    return [
        Skill.of(wait, _is_possible),
        Skill.of(press, buttons=Free(combination)),
        Skill.of(hold, _is_possible, buttons=Free(combination)),
    ]
