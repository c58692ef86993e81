"""Brings a run's game to its last step: from a stored state, and else by pressing its buttons."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import repeat

from . import states
from .actions import CHEATS, PRESS, press
from .folder import START, Folder
from .history import Line
from .playthrough import Playthrough


def stored_state(folder: Folder, game: Playthrough, step: int) -> states.StoredState | None:
    line, data = folder.step(step), folder.state(step)
    return states.decode(data, game.gameboy, line) if line and data else None


def cheat_again(game: Playthrough, line: Line) -> None:
    if line["kind"] == "action" and line["name"] in CHEATS:
        CHEATS[line["name"]].run(game, *line["arguments"])


def resume(folder: Folder, game: Playthrough, seed: int) -> int | None:
    """Returns the first step that had to be replayed and did not play as it once had, if any.

    The buttons after that step are pressed too, which mostly keeps the game's progress, but not
    those that would now end a task that the log leaves unfinished.
    """
    diverged_at, last = None, folder.steps - 1
    for line in _replayed(folder, game, seed, last):
        if diverged_at is None and game.check != line["check"]:
            diverged_at = line["step"]
        if diverged_at is not None and game.ending and not line["standing"]["ending"]:
            for _ in _replayed(folder, game, seed, line["step"] - 1):
                pass
            break
    return diverged_at


def _calls(game: Playthrough, line: Line) -> Iterable[str]:
    """Of each of the task's steps in one action."""
    if line.get("name") == PRESS.name:
        return map(str, press(game, *line["arguments"]))
    return repeat(line.get("action", ""))


def _replayed(folder: Folder, game: Playthrough, seed: int, last: int) -> Iterator[Line]:
    for line in folder.steps_from(_restore_nearest(folder, game, seed, last) + 1, last):
        cheat_again(game, line)
        for inputs, call in zip(line.get("inputs", ()), _calls(game, line), strict=False):
            game.step_again(inputs, call)
        game.control.is_in_battle = line["in_battle"]
        yield line


def _restore_nearest(folder: Folder, game: Playthrough, seed: int, last: int) -> int:
    """Returns the step that the game is then after."""
    for step in reversed(folder.stored_steps()):
        if step <= last and (state := stored_state(folder, game, step)):
            game.begin(state.console, seed)
            with suppress(KeyError, TypeError, ValueError, OverflowError):  # of an edited task
                state.restore(game)
                return step
    game.begin(folder.path / START, seed)
    return -1
