"""What is written from a run's log as it closes: its movie, and a table of its steps."""

import copy
from collections.abc import Iterator

from gbcore import state_file
from gbcore.cartridges.files import write_atomically
from gbcore.movie import SUFFIX, Inputs, Movie

from ..spreadsheets import as_csv
from .actions import CHEATS, JUMPS
from .folder import START, Folder, RunError
from .game import Game

TABLE = "steps.csv"
_COLUMNS = ("step", "by", "action", "status", "detail", "frames", "where", "reasoning", "seconds")


def movie_name(part: int) -> str:
    return f"movie{f'-{part}' if part > 1 else ''}{SUFFIX}"


def _movies(folder: Folder, game: Game) -> Iterator[Movie]:
    """Buttons cannot repeat a load or a write, so a new movie begins after each."""
    twin, inputs = copy.copy(game), Inputs()
    gb = twin.gameboy = copy.copy(game.gameboy)
    twin.slots = {}
    gb.load_state(folder.path / START)
    start, played = state_file.encode(gb._console), 0
    notes = {"game": game.pack.id, "task": game.task.name}
    for line in folder.lines():
        for step in line.get("inputs", ()):
            inputs += map(tuple, step)
        if line["kind"] == "action" and line["name"] in CHEATS:
            for buttons, frames in inputs[played:]:
                gb.hold(buttons)
                gb.run(frames)
            if line["name"] in JUMPS:
                yield Movie.of_play(copy.copy(gb), start, inputs, **notes)
            CHEATS[line["name"]].run(twin, *line["arguments"])
            if line["name"] in JUMPS:
                start, inputs = state_file.encode(gb._console), []
            played = len(inputs)
    yield Movie.of_play(gb, start, inputs, **notes)


def write(folder: Folder, game: Game) -> None:
    actions = (line for line in folder.lines() if line["kind"] == "action")
    rows = ([*map(line.get, _COLUMNS), " ".join(line["said"])] for line in actions)
    write_atomically(folder.path / TABLE, as_csv([*_COLUMNS, "said"], rows), RunError)
    for part, movie in enumerate(_movies(folder, game), 1):
        movie.save(folder.path / movie_name(part))
