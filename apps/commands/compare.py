"""`gbcore compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .evaluate import shown
from .shared import Json, print_json, say, table, terminal


def compare(
    folders: Annotated[list[Path], typer.Argument(help="Folders that `gbcore evaluate` wrote.")],
    as_json: Json = False,
) -> None:
    """Set evaluations side by side, on the tasks that all of them played."""
    from gbcore.envs import benchmark

    found = benchmark.compare(folders)
    if as_json:
        print_json(asdict(found))
        return
    columns = found.evaluations
    listing = table("", numbers=tuple(it.folder for it in columns))
    listing.add_row("Agent", *(it.agent for it in columns))
    listing.add_row(
        "Episodes", *(f"{it.all.episodes:,}, {it.all.distinct:,} different" for it in columns)
    )
    listing.add_row("Success", *(shown(it.all.success, ".0%") for it in columns))
    if aggregates := [it.normalised for it in columns if it.normalised]:
        title = f"IQM of {aggregates[0].tasks} task{'s' * (aggregates[0].tasks > 1)}"
        listing.add_row(title, *(shown(it.iqm, "z.2f") for it in aggregates))
        listing.add_row("Their mean", *(shown(it.mean, "z.2f") for it in aggregates))
    listing.add_section()
    for name in columns[0].tasks:
        cells = []
        for it in columns:
            score = it.scores[name]
            cells.append(
                f"{it.tasks[name].success.mean:.0%}{'' if score is None else f', {score:z.2f}'}"
            )
        listing.add_row(name, *cells)
    terminal().print(listing)
    say("For each task: success, and the score from random play (0) to the solution (1).")
    if found.left_out:
        say(f"{len(found.left_out)} tasks are left out, since not all played them.", "yellow")
    for caution in found.cautions:
        say(caution, "yellow")
