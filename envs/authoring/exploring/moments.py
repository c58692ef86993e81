"""A moment of play, and the buttons that led to it."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gbcore.state.snapshot import Snapshot

from .views import NOWHERE
from .writing import Number, Site


class Look(NamedTuple):
    """What the game showed."""

    view: int = NOWHERE
    room: int = NOWHERE
    lines: tuple[str, ...] = ()  # of text, once it has stopped changing
    numbers: Mapping[Site, Number] = {}  # likewise
    position: tuple[int, int] = (0, 0)  # in the game's units, counted on past 255
    is_a_menu: bool = False  # by its words


@dataclass(eq=False)
class Moment:
    parent: Moment | None
    buttons: bytes  # of each step since the parent
    look: Look
    packed: bytes = field(default=b"", repr=False)  # the snapshot, while anything needs it
    is_over: bool = False  # the game has been lost, or is back at its title
    left: Look | None = None  # the last in the room before, if it has just come from there

    def __post_init__(self) -> None:
        self.steps: int = len(self.buttons) + (self.parent.steps if self.parent else 0)
        is_staying = self.parent and self.parent.look.room == self.look.room
        self.entered: int = self.parent.entered if self.parent and is_staying else self.steps
        self._holders = 0

    def hold(self) -> None:
        self._holders += 1

    def let_go(self) -> None:
        self._holders -= 1
        if not self._holders:
            self.packed = b""

    @staticmethod
    def pack(snapshot: Snapshot) -> bytes:
        return zlib.compress(pickle.dumps(snapshot), 1)

    @property
    def snapshot(self) -> Snapshot:
        snapshot: Snapshot = pickle.loads(zlib.decompress(self.packed))
        return snapshot

    def lineage(self) -> Iterator[Moment]:
        """Itself, and then back to the first."""
        moment: Moment | None = self
        while moment:
            yield moment
            moment = moment.parent

    def since(self, ancestor: Moment | None = None) -> bytes:
        """The buttons from an ancestor, or from power-on."""
        whole = b"".join(reversed([it.buttons for it in self.lineage()]))
        return whole[ancestor.steps if ancestor else 0 :]
