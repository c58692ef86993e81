"""`gbcore pack explore`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .shared import Json, Rom, print_json, progress_bar, say, table, terminal


def explore(
    rom: Rom,
    folder: Annotated[Path | None, typer.Argument(help="Default: named after the ROM.")] = None,
    seconds: Annotated[
        float | None, typer.Option(help="How long to play. Default: 60, unless --steps is given.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="How many steps to play. A seed then repeats exactly.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For the random buttons.")] = 0,
    most_tasks: Annotated[int, typer.Option(help="Stop at this many.")] = 12,
    extends: Annotated[
        str | None, typer.Option(help="A pack for this ROM, whose fields are then used.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(help="A state of that pack to explore from. Default: power-on.")
    ] = None,
    threads: Annotated[int | None, typer.Option(help="Default: one for each core.")] = None,
    as_json: Json = False,
) -> None:
    """Play a ROM, and draft a pack in a new folder: fields, verified tasks and a contact sheet."""
    from gbcore.envs import authoring

    with progress_bar() as bar:
        line = bar.add_task("exploring", total=100)

        def show(share: float) -> None:
            stage = "exploring" if share < 1 else "making tasks"
            bar.update(line, completed=int(100 * share), description=stage)

        found = authoring.explore(
            rom,
            folder,
            seconds=seconds,
            steps=steps,
            seed=seed,
            most_tasks=most_tasks,
            extends=extends,
            start=start,
            threads=threads,
            progress=show,
        )
    if as_json:
        print_json(
            asdict(found) | {"folder": str(found.folder), "sheet": found.sheet and str(found.sheet)}
        )
        return
    fields, tasks = (
        table("Field", "Evidence"),
        table("Task", "Goal", numbers=("Steps", "By chance")),
    )
    for name, evidence in found.fields.items():
        fields.add_row(name, evidence)
    for it in found.tasks:
        tasks.add_row(it.name, it.goal, f"{it.steps:,}", f"{it.chance:.0%}")
    for listing in (it for it in (fields, tasks) if it.rows):
        terminal().print(listing)
    for reason in found.left_out:
        say(f"Left out {reason}", "dim")
    if not found.found_play:
        say("No screen was found on which the player is free. Try for longer.", "yellow")
    say(f"Wrote {found.folder}, after {found.steps:,} steps. Verified tasks: {len(found.tasks)}.")
    if found.sheet:
        say(f"Review them by {found.sheet}.")
