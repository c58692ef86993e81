"""Everything that is wrong or unfinished in a pack."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import Error, PackError
from gbcore.parsers.specs import Keys

from ..tasks.starts import Starts
from . import catalog
from .document import LATEST_VERSION, VERSION_FILE
from .pack import MistakesError, Pack
from .roms import MissingRomError


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)  # each begins with its place
    notes: list[str] = field(default_factory=list)
    pack: Pack | None = None  # if it loads


def unfinished(pack: Pack) -> Iterator[tuple[Keys, str]]:
    for name, region in pack.spec.regions.items():
        if not region.captures and name not in pack.parser.pictured:
            yield ("regions", name), "this region has no captures."
        for capture, forms in region.captures.items():
            if not any(form.hash or form.picture for form in forms):
                yield ("regions", name, "captures", capture), "this has not been captured yet."
    for name, task in pack.spec.tasks.items():
        if not (task.solution or task.reaches) and (task.success is not None or task.subgoals):
            yield ("tasks", name), "this task has no solution."


def _on_the_console(pack: Pack, rom: RomSource | None) -> Iterator[str]:
    gb = pack.gameboy(rom)
    facts, starts = pack.read(gb), Starts(pack, gb)
    for name in pack.parser.names:
        try:
            facts[name]
        except Error as cause:
            section = next(
                (it for it in pack.parser.SECTIONS if name in getattr(pack.spec, it)), ""
            )
            yield f"{pack.document.place((section, name) if section else ('python',))}: {cause}"
    for name in pack.recipes:
        try:
            starts.snapshot(name)
        except Error as cause:
            yield str(cause)
    for match in pack.matches.values():
        try:
            match.link(rom)
        except Error as cause:
            yield str(cause)


def check_pack(folder: Path, rom: RomSource | None = None) -> Findings:
    """With the ROM, it also reads each field and builds each state."""
    found = _check(folder, rom, 0)
    if not found.problems and (folder / VERSION_FILE).is_file():
        found.problems = _check(folder, rom, LATEST_VERSION).problems
    return found


def _check(folder: Path, rom: RomSource | None, version: int) -> Findings:
    try:
        pack = Pack.draft(folder, version=version)
    except MistakesError as error:
        return Findings(error.lines)
    except PackError as error:
        return Findings([str(error)])
    place = pack.document.place
    found = Findings([*pack.mistakes, *(f"{place(keys)}: {it}" for keys, it in unfinished(pack))])
    for name, task in pack.spec.tasks.items():
        for game in sorted(set(task.transfer) - set(catalog.ids())):
            found.notes.append(f"{place(('tasks', name, 'transfer'))}: no pack here is {game!r}.")
    if not pack.mistakes:
        found.pack = pack
        try:
            found.problems += dict.fromkeys(_on_the_console(pack, rom))
        except MissingRomError as error:
            found.notes.append(f"Fields and states were not tried. {error}")
    return found
