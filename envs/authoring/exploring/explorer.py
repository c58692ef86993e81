"""`explore`: from a ROM to a pack with verified tasks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gbcore.cartridges.cartridge import Cartridge, load_cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import PackError, UsageError, check_choice
from gbcore.support.arguments import checked, of_type, positive, real
from gbcore.support.files import PathLike, as_path, blaming, write_atomically
from gbcore.support.public import public

from ...packs import catalog
from ...packs.new import default_folder, write_pack
from ...packs.pack import Pack
from ...tasks.task import POWER_ON
from ..starting import start_pack
from ..verify import verify
from ..workbench import Workbench
from .budget import Budget
from .crew import BUTTONS
from .drafting import HEADING, with_tasks
from .planning import Plan, plan
from .selection import Chosen
from .sheet import contact_sheet
from .survey import survey
from .trials import RANDOM_RUNS

SHEET = "contact-sheet.png"
SECONDS = 60
PACE = {"buttons": BUTTONS, "frame_skip": 8, "hold": 8}  # held throughout, for runs and high jumps


@dataclass(frozen=True)
class DraftTask:
    """A task that `explore` wrote and verified."""

    name: str
    goal: str
    category: str
    steps: int  # of its solution
    chance: float  # the share of random runs that succeeded


@dataclass(frozen=True)
class Exploration:
    """What `explore` found, and where it wrote it."""

    folder: Path
    steps: int  # that were played in exploring, by all machines
    found_play: bool  # whether it got to where the player is free
    fields: dict[str, str]  # each one's evidence
    tasks: list[DraftTask]  # all are verified
    left_out: list[str]  # milestones that made no task, and why
    sheet: Path | None


def _check_is_free(folder: Path) -> None:
    """Before the long work, as well as after it."""
    with blaming(folder, "read", PackError):
        if folder.exists() and any(folder.iterdir()):
            raise PackError(f"{folder}: not empty. Choose another folder.")
        nearest = next(it for it in (folder, *folder.resolve().parents) if it.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise PackError(f"{folder}: cannot be written. Choose another folder.")


def _drop_unverified(pack: Pack, cartridge: Cartridge, start: str | None, planned: Plan) -> None:
    drafted = Pack.draft(pack.folder, with_tasks(pack, start, planned.chosen))
    for it in list(planned.chosen):
        name = it.milestone.name
        if problems := drafted.mistakes or verify(drafted.tasks[name], cartridge).problems:
            planned.left_out.append(f"{name}: {problems[0]}")
            planned.chosen.remove(it)


def _task(it: Chosen) -> DraftTask:
    words = it.milestone.name, it.milestone.goal, it.milestone.category
    return DraftTask(*words, len(it.solution), it.by_chance / RANDOM_RUNS)


@public
def explore(
    rom: RomSource | Cartridge,
    folder: PathLike | None = None,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    most_tasks: int = 12,
    extends: str | None = None,
    start: str | None = None,
    threads: int | None = None,
    progress: Callable[[float], Any] | None = None,
) -> Exploration:
    """Plays a game, and writes a pack of what it found into a new or empty folder.

    Args:
        seconds: How long to play: by default a minute, unless `steps` is given. Making the tasks
            comes after that.
        steps: How many to play, on all machines together. With no `seconds`, a seed then always
            gives the same pack.
        extends: A pack for this ROM, whose fields and pace are then used.
        start: A state of that pack, to explore from in place of power-on.
        progress: Is told what share of the play is done.
    """
    cartridge = rom if isinstance(rom, Cartridge) else load_cartridge(rom)
    _check_is_free(path := default_folder(cartridge) if folder is None else as_path(folder))
    steps = None if steps is None else positive(steps, "steps")
    if seconds is not None or steps is None:
        seconds = real(SECONDS if seconds is None else seconds, 0.001, 1e9, "seconds")
    seed, most_tasks = checked(seed, 1 << 62, "The seed"), positive(most_tasks, "most_tasks", 1000)
    if progress is not None and not callable(progress):
        raise UsageError(f"progress must be a function, not {progress!r:.60}.")
    if extends is not None and of_type(extends, str, "extends") not in catalog.ids():
        extends = str(catalog.find(extends).resolve())
    # Nothing is written to the user's folder until all is done.
    with TemporaryDirectory() as scratch:
        start_pack(cartridge, draft := Path(scratch, path.resolve().name or "pack"), extends)
        bench = Workbench(draft, cartridge)
        if not extends:
            bench.edit({("controls", key): value for key, value in PACE.items()})
        check_choice("state", POWER_ON if start is None else start, bench.pack.recipes)
        origin = bench.snapshot(start or POWER_ON)
        cartridge, budget = bench.pack.cartridge(cartridge), Budget(seconds, steps, progress)
        surveyed = survey(bench.pack, cartridge, origin, budget, seed, threads)
        played = budget.steps_taken
        planned = plan(bench, surveyed, most_tasks) if surveyed.moments else Plan()
        _drop_unverified(bench.pack, cartridge, start, planned)
        text = with_tasks(bench.pack, start, chosen := planned.chosen)
        sheet = contact_sheet(bench.gameboy(), bench.pack.pace, chosen) if chosen else None
    _check_is_free(path)
    write_pack(cartridge, path, HEADING.format(sheet=SHEET) + text if sheet else text)
    if sheet:
        write_atomically(path / SHEET, sheet, PackError)
    tasks, found_play = list(map(_task, chosen)), len(surveyed.rooms) > surveyed.opening.is_a_choice
    sheet_path = path / SHEET if sheet else None
    return Exploration(
        path, played, found_play, planned.fields, tasks, planned.left_out, sheet_path
    )
