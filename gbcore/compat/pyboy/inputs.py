"""Events that wait for their frame."""

from heapq import heappop, heappush
from itertools import count
from typing import Any

from gbcore.buttons import BUTTONS

from .utils import PyBoyInvalidInputException, WindowEvent, lacking


def _event(action: str, button: str) -> WindowEvent:
    kind = "BUTTON" if BUTTONS.index(button) < 4 else "ARROW"
    return WindowEvent[f"{action}_{kind}_{button.upper()}"]


PRESSES = {button: _event("PRESS", button) for button in BUTTONS}
RELEASES = {button: _event("RELEASE", button) for button in BUTTONS}
# The bits that each holds, and those that it lets go of.
EFFECTS = {PRESSES[button]: (1 << bit, 0) for bit, button in enumerate(BUTTONS)}
EFFECTS |= {RELEASES[button]: (0, 1 << bit) for bit, button in enumerate(BUTTONS)}

_OF_PLUGINS = ("SCREEN", "REWIND", "FOCUS")
_KNOWN = {int(it): it for it in WindowEvent if not any(part in it.name for part in _OF_PLUGINS)}


def event_for(events: dict[str, WindowEvent], button: str) -> WindowEvent:
    if (event := events.get(str(button).lower())) is None:
        raise PyBoyInvalidInputException(f"No button is called {button!r}.")
    return event


def _number(value: Any, what: str) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise PyBoyInvalidInputException(f"{what} is a number, not {value!r:.60}.") from None


class EventQueue:
    """In one frame, those that were delayed come first, so a new press outlasts an old release."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, int, WindowEvent]] = []
        self._order = count(len(WindowEvent) + 64)

    def add(self, given: int, now: int, delay: int) -> None:
        if (event := _KNOWN.get(_number(given, "A WindowEvent"))) is None:
            raise lacking(f"WindowEvent {given}")
        if (delay := _number(delay, "A delay")) < 0:
            raise PyBoyInvalidInputException(f"A delay cannot be {delay} frames.")
        heappush(self._waiting, (now + delay, event if delay else next(self._order), event))

    def due(self, now: int) -> list[WindowEvent]:
        return [event for frame, _, event in sorted(self._waiting) if frame <= now]

    def take_due(self, now: int) -> list[WindowEvent]:
        waiting, due = self._waiting, []
        while waiting and waiting[0][0] <= now:
            due.append(heappop(waiting)[2])
        return due

    def quiet_frames(self, now: int, most: int) -> int:
        return min(self._waiting[0][0] - now, most) if self._waiting else most
