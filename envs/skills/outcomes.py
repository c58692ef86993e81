"""How a skill can end, and the report that it leaves."""

from dataclasses import dataclass

DONE, BLOCKED, INTERRUPTED, ILLEGAL, TIMED_OUT = (
    "done",
    "blocked",
    "interrupted",
    "illegal",
    "timed_out",
)
LONGEST_SKILL = 20_000  # frames


class Stopped(Exception):
    status = ""


class Blocked(Stopped):
    """The game would not let the skill go on."""

    status = BLOCKED


class Interrupted(Stopped):
    """Something else began to happen."""

    status = INTERRUPTED


class TimedOut(Stopped):
    status = TIMED_OUT

    def __str__(self) -> str:
        return super().__str__() or f"a skill has at most {LONGEST_SKILL:,} frames"


@dataclass(frozen=True)
class Report:
    call: str
    status: str
    detail: str = ""
    frames: int = 0
    said: tuple[str, ...] = ()  # the text that the game showed meanwhile

    def __str__(self) -> str:
        return f"{self.call}: {self.status}{f', {self.detail}' if self.detail else ''}"
