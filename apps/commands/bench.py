"""`gbcore bench`."""

from __future__ import annotations

from statistics import geometric_mean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import check_choice

from .compile import REHEARSAL_MINUTES
from .shared import Json, print_json, progress_bar, say, table, terminal

if TYPE_CHECKING:
    from ..bench.measures import Measure

MODES = (
    "agent, picture, play, walking, vector, task, fields, skills, link, threads, scale, snapshot, "
    "restore, memory or watches"
)
NEEDS = {"walking": "your own Pokémon Red", "skills": "a game whose pack has an engine"}


def bench(
    roms: Annotated[
        list[str] | None,
        typer.Argument(help="ROMs or library ids. Default: the benchmark's eight."),
    ] = None,
    mode: Annotated[
        list[str] | None, typer.Option(help=f"{MODES}. May be repeated. Default: all.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Timed steps of 24 frames.")] = 250,
    warm_up: Annotated[int, typer.Option(min=0, help="Steps before the timing starts.")] = 400,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the buttons.")] = 0,
    rehearse_for: Annotated[
        float,
        typer.Option(
            "--rehearse", min=0, max=10_000, help="Minutes for `gbcore compile` to play first."
        ),
    ] = REHEARSAL_MINUTES,
    as_json: Json = False,
) -> None:
    """Measure speed, beside PyBoy and Gambatte if they are installed."""
    from ..bench.measures import MEASURES
    from ..bench.timing import Plan
    from ..bench.walking import red_from_library
    from ..rehearsal import rehearse

    modes, plan = mode or list(MEASURES), Plan(warm_up, steps, seed)
    for each in modes:
        check_choice("mode", each, MEASURES)
    cartridges = {rom: load_cartridge(rom) for rom in roms or _benchmark_games()}
    red = red_from_library() if {"walking", "fields", "skills"} & {*modes} and not roms else {}
    adventures = {library.DEMO: load_cartridge(library.DEMO)} | red
    own_games = {} if roms else {"walking": red, "fields": cartridges | red, "skills": adventures}
    with progress_bar() as bar:
        for cartridge in bar.track((cartridges | red).values(), description="translating"):
            rehearse(cartridge, rehearse_for)
    report = {}
    for each in modes:
        measure, rows = MEASURES[each], []
        with progress_bar() as bar:
            games = own_games.get(each) or cartridges
            for name, cartridge in bar.track(games.items(), description=each):
                if taken := measure.take(cartridge, plan):
                    rows.append({"game": name, **_figures(*taken)})
        if not rows:
            needed = NEEDS.get(each, "a game with a pack")
            if mode or not roms:
                terminal(stderr=True).print(f"The {each} mode needs {needed}.")
            continue
        means = (_mean([row[key] for row in rows]) for key in ("ours", "theirs"))
        report[each] = {
            "measure": measure.heading,
            "labels": {"ours": measure.ours, "theirs": measure.theirs},
            "peer_version": measure.peer and measure.peer.version,
            "games": rows,
            "geometric_mean": _figures(*means),
        }
        if not as_json:
            _print_measure(measure, report[each])
    if as_json:
        print_json(report)


def _benchmark_games() -> list[str]:
    wanted = [game for game in library.games().values() if game.benchmark]
    present = [game.id for game in wanted if library.read(game.file.sha256)]
    if len(present) < len(wanted):
        terminal(stderr=True).print(
            f"The library has {len(present)} of the benchmark's {len(wanted)} games, so these are "
            f"not the standard figures. `{library.FETCH_COMMAND}` gets the rest."
        )
    return present or [library.DEMO]


def _mean(values: list[Any]) -> Any:
    return None if None in values else geometric_mean(values)


def _figures(ours: float, theirs: float | None) -> dict[str, Any]:
    return {"ours": ours, "theirs": theirs, "ratio": theirs and ours / theirs}


def _print_measure(measure: Measure, figures: dict[str, Any]) -> None:
    compared = figures["geometric_mean"]["ratio"]
    columns = (measure.ours, measure.theirs, "Ratio") if compared else (measure.ours,)
    listing = table(measure.heading, numbers=columns)
    for row in (*figures["games"], {"game": "Geometric mean", **figures["geometric_mean"]}):
        rest = (f"{row['theirs']:,.0f}", f"{row['ratio']:,.2f}x") if compared else ()
        listing.add_row(row["game"], f"{row['ours']:,.0f}", *rest)
    terminal().print(listing)
    if measure.peer and not measure.peer.version:
        say(f"To compare with {measure.peer.name}: pip install {measure.peer.package}")
    say("")
