"""`gbcore dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from .shared import (
    Json,
    Options,
    PackRom,
    named_values,
    print_json,
    progress_bar,
    progress_line,
    say,
)


def dataset(
    dataset_id: Annotated[str, typer.Argument(metavar="ID", help="Such as starfall/human-v0.")],
    movies: Annotated[list[Path], typer.Argument(help="Movies, or folders that hold them.")],
    game: Annotated[str | None, typer.Option(help="A pack. Default: the movies' own.")] = None,
    task: Annotated[str | None, typer.Option(help="For rewards. Default: the movies' own.")] = None,
    rom: PackRom = None,
    option: Options = None,
    as_json: Json = False,
) -> None:
    """Export input movies as a Minari data set."""
    from gbcore.envs.datasets import export

    options = named_values("--option", option) | ({"rom": rom} if rom else {})
    with progress_bar() as bar:
        progress = progress_line(bar, dataset_id)
        made = export(dataset_id, movies, game, task, progress, **options)
    episodes, steps, folder = made.total_episodes, int(made.total_steps), str(made.spec.data_path)
    if as_json:
        print_json({"id": dataset_id, "episodes": episodes, "steps": steps, "folder": folder})
    else:
        say(f"Wrote {episodes:,} episodes, of {steps:,} steps in all, to {folder}")
