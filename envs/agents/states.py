"""The state that a run stores with a step: its console, kept slots, and what its task remembers."""

import io
import json
import zipfile
from dataclasses import dataclass
from typing import Any

from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.errors import StateError
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.state import state_file
from gbcore.state.snapshot import Snapshot

from .actions import MOST_SLOTS
from .history import Line
from .playthrough import Playthrough

VERSION = 1
SUMMARY, CONSOLE = "gbcore-run-state.json", "console.state"


def encode(game: Playthrough, line: Line) -> bytes:
    """`line` is the step's in the log."""
    summary = {"version": VERSION, "check": line["check"], "slots": [*game.slots]}
    summary |= {"in_battle": game.control.is_in_battle, "task": game.referee.past()}
    members = {SUMMARY: json.dumps(summary).encode(), CONSOLE: game.gameboy.state_bytes()}
    members |= {f"slot-{index}.state": data for index, data in enumerate(game.slots.values())}
    return state_file.zipped(members)


@dataclass(frozen=True)
class StoredState:
    console: Snapshot
    slots: dict[str, bytes]
    is_in_battle: bool
    task: dict[str, Any]

    def restore_console(self, game: Playthrough) -> None:
        game.gameboy.restore(self.console)
        game.slots = dict(self.slots)

    def restore(self, game: Playthrough) -> None:
        self.restore_console(game)
        game.control.is_in_battle = self.is_in_battle
        game.referee.resume(self.task)


def decode(data: bytes, gb: GameBoy, line: Line) -> StoredState | None:
    """None if it is damaged or is not that step's, since the log can stand in for it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def member(name: str) -> bytes:
                return state_file.member(archive, name, state_file.STATE_LIMIT)

            summary = json.loads(member(SUMMARY))
            if summary["version"] > VERSION or summary["check"] != line["check"]:
                return None
            names = enumerate(summary["slots"][:MOST_SLOTS])
            slots = {str(name): member(f"slot-{index}.state") for index, name in names}
            console = Machines(gb).decode_state(member(CONSOLE), CONSOLE)
            return StoredState(console, slots, bool(summary["in_battle"]), summary["task"])
    except (*ZIP_ERRORS, KeyError, TypeError, StateError):
        return None
