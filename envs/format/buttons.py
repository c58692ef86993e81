"""Buttons: their names, the text of several presses, and how long a step holds them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from gbcore.buttons import BUTTONS, button_mask, button_names
from gbcore.errors import UsageError
from gbcore.parsers.specs import Mistake, under

if TYPE_CHECKING:
    from gbcore.console import Bytes
    from gbcore.machines import Machines, Mask

    from .specs import StepSpec

NOTHING = "none"

Actions = str | Sequence[str | Iterable[str]]

_PRESS = re.compile(r"([^*]+)(?:\*(\d{1,6}))?")


def action_masks(actions: Actions) -> list[int]:
    """`"buttons"` is no button and then each one alone; a list gives the combinations itself."""
    if isinstance(actions, np.ndarray):
        actions = actions.tolist()
    if isinstance(actions, str) and actions == "buttons":
        actions = [NOTHING, *BUTTONS]
    if isinstance(actions, str) or not isinstance(actions, Sequence) or not actions:
        raise UsageError(
            f'actions must be "buttons" or a list such as ["none", "right+b"], not {actions!r}.'
        )
    is_nothing = (str(action).lower() in (NOTHING, "noop") for action in actions)
    return [
        0 if empty else button_mask(each) for each, empty in zip(actions, is_nothing, strict=True)
    ]


def action_name(mask: int) -> str:
    return "+".join(button_names(mask)) or NOTHING


@lru_cache(1024)
def mask_of(buttons: str) -> int:
    return action_masks([buttons])[0]


def button_index(action: str, masks: Sequence[int]) -> int:
    """Of a button action, by a name such as `right+a`."""
    if (mask := mask_of(action)) not in masks:
        names = ", ".join(map(action_name, masks))
        raise UsageError(f"{action!r} is not one of this environment's actions: {names}.")
    return masks.index(mask)


def combination(text: str) -> str:
    """Buttons in their one spelling."""
    return action_name(mask_of(text))


def presses(text: str) -> list[tuple[str, int]]:
    """`up*2 a right+b`: each combination in turn, and how many times it is pressed."""
    found = []
    for word in re.findall(r"[^\s,]+", re.sub(r" ?([+*]) ?", r"\1", " ".join(text.split()))):
        if not (match := _PRESS.fullmatch(word)):
            raise UsageError(f"expected the likes of `right+a` or `up*3`, not {word!r:.40}.")
        found.append((combination(match[1]), int(match[2] or 1)))
    return found


@dataclass(frozen=True)
class Pace:
    """What one step of the button actions is. Buttons held for all of it stay down after it."""

    buttons: tuple[str, ...] = (NOTHING, *BUTTONS)
    frame_skip: int = 4
    frames_held: int = 4

    def changed_by(self, spec: StepSpec) -> Pace:
        with under("buttons"):
            buttons = tuple(map(action_name, action_masks(spec.buttons or self.buttons)))
        with under("hold"):
            return Pace(buttons, *self.timing(spec.frame_skip, spec.hold))

    def timing(self, frame_skip: int | None, hold: int | None) -> tuple[int, int]:
        """Given only a new length of step, buttons are held for the same share of it."""
        frames = self.frame_skip if frame_skip is None else frame_skip
        held = max(frames * self.frames_held // self.frame_skip, 1) if hold is None else hold
        if held > frames >= 1:
            raise Mistake(f"buttons cannot be held for {held} frames of a step of {frames}.")
        return frames, held

    @property
    def release(self) -> int | None:
        """After how many frames the buttons are let go, if they are."""
        return self.frames_held if self.frames_held < self.frame_skip else None

    def held_at(self, frame: int, buttons: int) -> int:
        """What is down in one frame of a step, for those who run a frame at a time."""
        return buttons if frame < self.frames_held else 0

    def step(
        self,
        machines: Machines,
        buttons: Bytes,
        draw: bool,
        which: Mask | None,
        before_last_frame: Callable[[Mask | None], None] | None = None,
    ) -> None:
        held, first = self.frames_held, self.frame_skip - 1
        if not before_last_frame:
            machines.run(self.frame_skip, buttons, held, draw, which)
            return
        if first:
            machines.run(first, buttons, min(held, first), draw, which)
        before_last_frame(which)
        machines.run(1, buttons * (held >= first), int(held > first), draw, which)
