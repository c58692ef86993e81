"""A list of tasks: the options of each, and the actions that they share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gbcore.errors import UsageError

from ..format.buttons import NOTHING
from ..packs.pack import load_pack
from ..skills import Call
from ..tasks.task import Task
from .options import PackOptions


class Lineup(NamedTuple):
    """All the tasks of an environment, of any game."""

    options: Sequence[PackOptions]
    own: Sequence[int]  # the numbers of those that are of one game
    action_names: Sequence[str]


def calls_of(options: PackOptions) -> list[Call]:
    skills = options.find_task().game.skills
    presses = (skills["press"].call(it) for it in options.pace.buttons if it != NOTHING)
    return [*(call for it in skills.values() for call in it.listed_calls()), *presses]


def own_actions(options: PackOptions) -> list[str]:
    return [*map(str, calls_of(options) if options.actions == "skills" else options.pace.buttons)]


def action_names_of(each: Sequence[PackOptions]) -> list[str]:
    """The first task's, and then any more that the others have."""
    first, *others = map(own_actions, each)
    return [*first, *dict.fromkeys(it for names in others for it in names if it not in first)]


def options_for_each_task(given: Mapping[str, Any]) -> list[PackOptions]:
    """Of an environment with a list as `task`, in which `game/task` is of another pack."""
    shared = {name: it for name, it in given.items() if name != "task_weights"}
    own = load_pack(given.get("pack", "demo"), given.get("version"))
    packs, each = {own.id: own}, list[PackOptions]()
    for task in given["task"]:
        pack = (task.game.pack if isinstance(task, Task) else None) or own
        if isinstance(task, str) and "/" in task:
            game, _, task = task.rpartition("/")
            pack = packs[game] = packs.get(game) or load_pack(game, given.get("version"))
        rom = given.get("rom")
        rom = rom.get(pack.id) if isinstance(rom, Mapping) else rom if pack is own else None
        each.append(PackOptions.of({**shared, "pack": pack, "task": task, "rom": rom}))
    known = {(it.game.id, it.name, repr(it.spec)) for it in map(PackOptions.find_task, each)}
    if not each or len(known) < len(each):
        raise UsageError(
            "A list of tasks needs at least one, and each only once. See task_weights."
        )
    if any(it.obs_type != each[0].obs_type for it in each):
        raise UsageError("These tasks have different observations of their own. Give an obs_type.")
    return each
