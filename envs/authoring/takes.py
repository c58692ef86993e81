"""A take: what has been played since some start, kept so that it can become a recipe."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gbcore.gameboy import GameBoy
from gbcore.state.snapshot import Snapshot

from ..format.buttons import action_name
from ..skills.control import LONGEST_SKILL


class Change(NamedTuple):
    frame: int
    what: int | str  # the buttons that are held from then on, or a skill's call


@dataclass
class Take:
    start: Snapshot
    origin: dict[str, str] | None  # the keys with which a state starts there, if any does
    changes: list[Change] = field(default_factory=list)

    @classmethod
    def begin(cls, gb: GameBoy, origin: dict[str, str] | None) -> "Take":
        return cls(gb.snapshot(), origin, [Change(gb.frame, 0)])

    def hold(self, gb: GameBoy, buttons: int) -> None:
        """Lets go first, as a script does between two holds, so that the game sees the same."""
        if self.changes[-1].what != buttons:
            self.changes.append(Change(gb.frame, buttons))
            gb.release()
        gb.hold(buttons)

    def cut_to(self, frame: int) -> None:
        while len(self.changes) > 1 and self.changes[-1].frame >= frame:
            self.changes.pop()

    def steps(self, end: int) -> list[str]:
        """A script that repeats the play exactly, up to a frame."""
        steps, ends = [], [change.frame for change in self.changes[1:]] + [end]
        for (frame, what), stop in zip(self.changes, ends, strict=True):
            if isinstance(what, str):
                steps.append(what)
                continue
            for at in range(frame, stop, LONGEST_SKILL):
                frames = min(stop - at, LONGEST_SKILL)
                steps.append(f"hold {action_name(what)} {frames}" if what else f"wait {frames}")
        return steps
