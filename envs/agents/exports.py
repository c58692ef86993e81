"""What is written from a run's log as it closes: its movies, and a table of its steps."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gbcore.media.movie import SUFFIX, Inputs, Movie
from gbcore.state.snapshot import Snapshot
from gbcore.support.files import write_atomically
from gbcore.support.spreadsheets import as_csv

from .actions import JUMPS
from .folder import START, Folder, RunError
from .history import Line
from .playthrough import Playthrough
from .resuming import cheat_again, stored_state

TABLE = "steps.csv"
_COLUMNS = ("step", "by", "action", "status", "detail", "frames", "where", "reasoning", "seconds")


def movie_name(part: int) -> str:
    return f"movie{f'-{part}' if part > 1 else ''}{SUFFIX}"


@dataclass
class _Part:
    name: str
    start: Snapshot
    inputs: Inputs = field(default_factory=list)
    is_whole: bool = True  # or else it ends before a step that plays differently now


class _Editor:
    """Cuts a log into movies that hold only what really happened.

    Buttons cannot repeat a load or a write, so a new movie begins after each. Nor may they repeat
    what a release with other timing played, so one also begins where such a run was resumed.
    """

    def __init__(self, folder: Folder, game: Playthrough) -> None:
        self._folder, self._game = folder, copy.copy(game)
        self._game.slots = {}
        self.gb = self._game.gameboy = copy.copy(game.gameboy)
        self.gb.load_state(folder.path / START)
        self._parts = [_Part(movie_name(1), self.gb.snapshot())]
        self._numbers = {line["step"]: count for count, line in enumerate(self._jumps(), 2)}

    def _jumps(self) -> Iterator[Line]:
        return (line for line in self._folder.lines() if line.get("name") in JUMPS)

    def parts(self) -> list[_Part]:
        last = self._folder.steps - 1
        cuts = [0, *(step for step in self._folder.stored_steps() if 0 < step < last), last]
        for before, end in pairwise(cuts):
            *done, begun = self._parts
            so_far = replace(begun, inputs=[*begun.inputs])
            if begun.is_whole and self._play(before + 1, end):
                continue
            if before and (state := stored_state(self._folder, self._game, before)):
                state.restore_console(self._game)
                so_far.is_whole, name = False, f"movie-after-{before}{SUFFIX}"
                self._parts = [*done, so_far, _Part(name, state.console)]
                self._play(before + 1, end)
        return self._parts

    def _play(self, first: int, last: int) -> bool:
        for line in self._folder.steps_from(first, last):
            inputs = [(mask, frames) for step in line["inputs"] for mask, frames in step]
            for buttons, frames in inputs:
                self.gb.hold(buttons)
                self.gb.run(frames)
            cheat_again(self._game, line)
            if self._game.check != line["check"]:
                self._parts[-1].is_whole = False
                return False
            self._parts[-1].inputs += inputs
            if number := self._numbers.get(line["step"]):
                self._parts.append(_Part(movie_name(number), self.gb.snapshot()))
        return True


def write(folder: Folder, game: Playthrough) -> None:
    actions = (line for line in folder.lines() if line["kind"] == "action")
    rows = ([*map(line.get, _COLUMNS), " ".join(line["said"])] for line in actions)
    write_atomically(folder.path / TABLE, as_csv([*_COLUMNS, "said"], rows), RunError)
    editor, notes = _Editor(folder, game), {"game": game.pack.id, "task": game.task.name}
    notes |= {"env_version": game.pack.version} if getattr(game.pack, "version", 0) else {}
    for part in editor.parts():
        path = folder.path / part.name
        if part.is_whole or not path.exists():  # the release that played it could write it all
            editor.gb.restore(part.start)
            Movie.of_play(editor.gb, editor.gb.state_bytes(), part.inputs, **notes).save(path)
