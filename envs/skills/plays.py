"""What a skill yields, so that the skills of a whole batch can advance together."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from enum import Enum
from functools import wraps
from numbers import Integral
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar, cast

from gbcore.errors import UsageError
from gbcore.support.public import public

from ..format.buttons import Pace

Result = TypeVar("Result", covariant=True)
Arguments = ParamSpec("Arguments")
Buttons = int | str | Iterable[str]


class Until(Enum):
    SETTLED = "the buttons are let go, and the game has been ready for `ready_frames`"
    READY = "the same, but the buttons stay down"


class Play(NamedTuple):
    """Presses buttons, runs `frames`, and then runs on until a condition holds."""

    buttons: Buttons | None = None  # by default, those that are down stay down
    frames: int = 0
    hold: int | None = None  # after how many of the frames to let go
    until: str | Callable[[], object] | Until | None = None
    draw: bool = False  # the last of the frames

    def timing(self) -> tuple[int, int]:
        """Its frames, and for how many of them the buttons are down."""
        hold = self.frames if self.hold is None else self.hold
        if (
            not (isinstance(self.frames, Integral) and isinstance(hold, Integral))
            or hold > self.frames
        ):
            raise UsageError(f"{self!r:.120}: frames must be whole, and hold some of them.")
        return max(self.frames, 0), max(hold, 0)

    @classmethod
    @public
    def step(cls, buttons: Buttons, pace: Pace) -> Play:
        """Exactly what one step of the button actions does."""
        return cls(buttons, pace.frame_skip, pace.release, draw=True)

    @classmethod
    def tap(cls, buttons: Buttons, frames: int = 2) -> Play:
        """Holds buttons for some frames, lets go, and runs until the game is ready."""
        return cls(buttons, frames, frames, Until.SETTLED)

    @classmethod
    def settle(cls, frames: int = 0) -> Play:
        """After some frames."""
        return cls(None, frames, frames, Until.SETTLED)


Plays = Generator[Play, None, Result]


class Blocking(Protocol[Arguments, Result]):
    __name__: str

    def __call__(self, *args: Arguments.args, **keywords: Arguments.kwargs) -> Result: ...

    def plays(self, *args: Arguments.args, **keywords: Arguments.kwargs) -> Plays[Result]: ...


def yields_plays(plays: Callable[Arguments, Plays[Result]]) -> Blocking[Arguments, Result]:
    """A call returns once the plays are done. Another generator can `yield from it.plays(...)`."""

    @wraps(plays)
    def blocking(control: Any, *arguments: Any, **keywords: Any) -> Any:
        return control.carry_out(cast(Any, plays)(control, *arguments, **keywords))

    vars(blocking)["plays"] = plays
    return cast(Blocking[Arguments, Result], blocking)
