"""The studio's searches, captures and states, as `gbcore pack` commands."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gbcore.errors import UsageError, check_choice

from .pack import PackName
from .shared import Json, PackRom, print_json, say, table, terminal

if TYPE_CHECKING:
    from gbcore.envs.authoring import Workbench
    from gbcore.gameboy import GameBoy
    from gbcore.parsers.search import Candidate
    from gbcore.parsers.text_search import TextCandidate

MOST_LISTED = 40
Add = Annotated[
    str | None, typer.Option(help="Write the first result into the pack, by this name.")
]


def _bench(pack: str, rom: str | None) -> Workbench:
    from gbcore.envs.authoring import Workbench

    return Workbench(pack, rom)


def _moments(bench: Workbench, arguments: list[str]) -> list[tuple[GameBoy, str | int]]:
    """Each `STATE=WHAT` as a console in that state, and the number or word."""
    from gbcore.parsers.numbers import as_number

    moments: list[tuple[GameBoy, str | int]] = []
    for argument in arguments:
        state, equals, what = argument.rpartition("=")
        number = as_number(what) if equals else None
        label = what if equals else ""
        moments.append((bench.gameboy(state or what), label if number is None else number))
    return moments


def _as_json(found: Candidate | TextCandidate, gb: GameBoy) -> dict[str, object]:
    charmaps = {"charmaps": {"it": own}} if (own := found.own_charmap()) else {}
    return {"fields": found.fields("it"), **charmaps, "value": found.value(gb), "note": found.note}


def _report(
    found: Sequence[Candidate | TextCandidate], count: int, gb: GameBoy, as_json: bool
) -> None:
    if as_json:
        print_json([_as_json(it, gb) for it in found])
    elif found:
        listing = table("Place", "Stored as", "", numbers=("Last value",))
        for it in found:
            listing.add_row(it.place, it.form, it.note, str(it.value(gb)))
        terminal().print(listing)
        if count > len(found):
            say(f"And {count - len(found):,} more.")
    else:
        say("Nothing fits.")
    if not found:
        raise typer.Exit(1)


def _add(bench: Workbench, name: str, found: Sequence[Candidate | TextCandidate]) -> None:
    bench.add_field(name, best := found[0])
    others = [it.place for it in found[1:] if (it.form, it.note) == (best.form, best.note)]
    message = f"Added {name} to the pack: {best.form} at {best.place}."
    if others:
        message = (
            f"warning: added {name} at {best.place}, but other places fit as well, such as "
            f"{others[0]}. Give another state to tell them apart."
        )
    terminal(stderr=True).print(message, soft_wrap=True)


def states(
    pack: PackName = ".",
    pictures: Annotated[
        Path | None, typer.Option(help="Save each one's screen in this folder.")
    ] = None,
    rom: PackRom = None,
    as_json: Json = False,
) -> None:
    """List a pack's states and its saved state files."""
    from gbcore.media.recording import save_picture

    bench, rows = _bench(pack, rom), []
    if pictures and not pictures.is_dir():
        raise UsageError(f"{pictures}: no such folder.")
    listing = table("State", "Kind", "From", numbers=("Frame",))
    for name in bench.state_names():
        gb, recipe = bench.gameboy(name), bench.pack.recipes.get(name)
        source = (
            (recipe.file or recipe.save or recipe.parent) if recipe else bench.saved_states()[name]
        )
        kind, origin = "recipe" if recipe else "file", getattr(source, "name", source or "")
        rows.append({"state": name, "kind": kind, "from": origin, "frame": gb.frame})
        listing.add_row(name, kind, str(origin), f"{gb.frame:,}")
        if pictures:
            save_picture(gb.screen, pictures / f"{Path(name).name}.png")
    if as_json:
        print_json(rows)
    else:
        terminal().print(listing)


def capture(
    pack: PackName,
    region: Annotated[str, typer.Argument(help="The region's name.")],
    targets: Annotated[list[str], typer.Argument(help="The names to capture it under.")],
    state: Annotated[str, typer.Option(help="A state of the pack, or a state file.")],
    area: Annotated[
        tuple[int, int, int, int] | None, typer.Option(help="X Y WIDTH HEIGHT, for a new region.")
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(min=0, max=255, help="Keep a picture, in place of a hash.")
    ] = None,
    rom: PackRom = None,
) -> None:
    """Write what a region shows in a state into the pack."""
    bench = _bench(pack, rom)
    gb = bench.gameboy(state)
    if area:
        bench.set_region(region, area)
    bench.capture(region, targets, gb, tolerance)
    say(f"Captured. In a condition: {region} == '{targets[0]}'")


def _search_for_text(bench: Workbench, moments: list[str], add: str | None, as_json: bool) -> None:
    from gbcore.envs.authoring import find_text

    pairs = [it.partition("=")[::2] for it in moments]
    if not all(text for _, text in pairs):
        raise UsageError("Give each state its text, as home=NOVA.")
    labelled = [(bench.gameboy(state), text) for state, text in pairs]
    found = find_text(labelled)
    _report(found[:MOST_LISTED], len(found), labelled[-1][0], as_json)
    if add:
        _add(bench, add, found)


def search(
    pack: PackName,
    moments: Annotated[
        list[str],
        typer.Argument(
            help="STATE, or STATE= and a number, changed, unchanged, rose or fell; or STATE=TEXT."
        ),
    ],
    kind: Annotated[str, typer.Option(help="any, bytes, words, bcd, digits or text.")] = "any",
    add: Add = None,
    rom: PackRom = None,
    as_json: Json = False,
) -> None:
    """Narrow down where a value is, across states: start=3 hurt=fell healed=rose."""
    from gbcore.envs.authoring import Search
    from gbcore.parsers.search import KINDS

    check_choice("kind of value", kind, [*KINDS, "text"])
    bench = _bench(pack, rom)
    if kind == "text":
        _search_for_text(bench, moments, add, as_json)
        return
    steps = _moments(bench, moments)
    if isinstance(steps[0][1], str) and steps[0][1]:
        raise UsageError(
            "The first state has nothing before it to compare with. Give it a number, or nothing."
            " For text, add --kind text."
        )
    narrowed = Search(steps[0][0], kind)
    for gb, test in steps:
        if test != "":
            narrowed.narrow(gb, test)
    found = list(islice(narrowed, MOST_LISTED))
    _report(found, len(narrowed), steps[-1][0], as_json)
    if add:
        bench.add_field(add, found[0])


def find(
    pack: PackName,
    moments: Annotated[
        list[str],
        typer.Argument(help="Several STATE=NUMBER; or one STATE, to find the player's position."),
    ],
    add: Add = None,
    rom: PackRom = None,
    as_json: Json = False,
) -> None:
    """Propose the address and encoding of a number on the screen, or of the player's position."""
    from gbcore.envs.authoring import find_number, find_position

    bench = _bench(pack, rom)
    steps = _moments(bench, moments)
    labelled = [(gb, number) for gb, number in steps if isinstance(number, int)]
    if len(steps) == 1 and steps[0][1] == "":
        by_name = {f"{add}_{axis}": it for axis, it in find_position(steps[0][0]).items()}
    elif len(labelled) == len(steps):
        by_name = {str(add): find_number(labelled)}
    else:
        raise UsageError(
            "Give each state its number, as start=0 later=250; or give just one state."
        )
    found = [it for candidates in by_name.values() for it in candidates]
    _report(found[:MOST_LISTED], len(found), steps[-1][0], as_json)
    for name, candidates in by_name.items():
        if add and candidates:
            _add(bench, name, candidates)
