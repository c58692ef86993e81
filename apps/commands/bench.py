"""`gbcore bench`."""

from statistics import geometric_mean
from typing import Annotated, Any

import typer

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import UsageError, suggestion

from .shared import Json, print_json, progress_bar, say, table, terminal


def bench(
    roms: Annotated[
        list[str] | None,
        typer.Argument(help="ROMs or library ids. Default: the benchmark's eight."),
    ] = None,
    mode: Annotated[
        list[str] | None,
        typer.Option(help="agent, picture or play. May be repeated. Default: all."),
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Timed steps of 24 frames.")] = 250,
    warm_up: Annotated[int, typer.Option(min=0, help="Steps before the timing starts.")] = 400,
    seed: Annotated[int, typer.Option(help="Chooses the buttons.")] = 0,
    as_json: Json = False,
) -> None:
    """Measure speed, beside PyBoy and Gambatte if they are installed."""
    from ..bench.emulators import PEERS, gbcore_step
    from ..bench.timing import frames_per_second

    modes = mode or list(PEERS)
    for each in modes:
        if each not in PEERS:
            raise UsageError(f"There is no mode {each!r}. {suggestion(each, PEERS)}")
    cartridges = {rom: load_cartridge(rom) for rom in roms or _benchmark_games()}
    report = {}
    with progress_bar() as bar:
        task = bar.add_task("", total=len(modes) * len(cartridges))
        for each in modes:
            peer, rows = PEERS[each], []
            for name, cartridge in cartridges.items():
                bar.update(task, description=f"{each}: {name}")
                starts = [gbcore_step, peer.start] if peer.version else [gbcore_step]
                emulators = [start(cartridge, each) for start in starts]
                ours, *theirs = frames_per_second(emulators, warm_up, steps, seed)
                rows.append({"game": name, **_figures(ours, theirs[0] if theirs else None)})
                bar.advance(task)
            means = (_mean([row[key] for row in rows]) for key in ("gbcore_fps", "peer_fps"))
            about = {"peer": peer.name, "package": peer.package, "peer_version": peer.version}
            report[each] = {**about, "games": rows, "geometric_mean": _figures(*means)}
            if not as_json:
                _print_mode(each, report[each])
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
    return {"gbcore_fps": ours, "peer_fps": theirs, "ratio": theirs and ours / theirs}


def _print_mode(mode: str, figures: dict[str, Any]) -> None:
    listing = table(f"{mode.title()} mode, frames/s", numbers=("gbcore", figures["peer"], "Ratio"))
    for row in (*figures["games"], {"game": "Geometric mean", **figures["geometric_mean"]}):
        peer = (f"{row['peer_fps']:,.0f}", f"{row['ratio']:.2f}x") if row["ratio"] else ("-", "-")
        listing.add_row(row["game"], f"{row['gbcore_fps']:,.0f}", *peer)
    terminal().print(listing)
    if not figures["peer_version"]:
        say(f"To compare with {figures['peer']}: pip install {figures['package']}")
    say("")
