"""The options and the ways of printing that several commands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from gbcore.errors import UsageError
from gbcore.support.progress import progress_bar as progress_bar

Rom = Annotated[str, typer.Argument(help="A ROM file, a zip, or an id from `gbcore roms list`.")]
Model = Annotated[str, typer.Option(help="auto, dmg (the original) or cgb (the Color).")]
Patches = Annotated[
    list[Path] | None, typer.Option("--patch", help="An IPS, BPS or UPS patch. May be repeated.")
]
Mapper = Annotated[str | None, typer.Option(help="Use this mapper, whatever the header says.")]
BootRom = Annotated[Path | None, typer.Option(help="Your own boot ROM, to run before the game.")]
State = Annotated[Path | None, typer.Option(help="Start from this state file.")]
Camera = Annotated[Path | None, typer.Option(help="A picture for a Pocket Camera to see.")]
Games = Annotated[
    list[str] | None,
    typer.Option("--game", help="A pack's id or folder. May be repeated. Default: all."),
]
Tasks = Annotated[
    list[str] | None, typer.Option("--task", help="A task's name. May be repeated. Default: all.")
]
Category = Annotated[str | None, typer.Option(help="Only the tasks of this category.")]
TaskList = Annotated[Path | None, typer.Option("--list", help="Take the tasks from this CSV file.")]
EnvVersion = Annotated[
    int | None, typer.Option(min=0, max=1, help="That of the environments: 0 for -v0, or 1.")
]
Suite = Annotated[
    str | None, typer.Option(help="Only the tasks that count in: quick, free or full.")
]
PackRom = Annotated[str | None, typer.Option("--rom", help="The ROM, if it is not in the library.")]
Options = Annotated[
    list[str] | None,
    typer.Option(
        "--option", help="An option of the environment, as obs_type=grey. May be repeated."
    ),
]
Ray = Annotated[
    str | None,
    typer.Option(help="Run on the Ray cluster at this address: HOST:PORT, auto or local."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _named_value(flag: str, text: str) -> tuple[str, Any]:
    """`name=value`, where the value is JSON or else text."""
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"{flag} {text}: expected NAME=VALUE.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value


def named_values(flag: str, texts: list[str] | None) -> dict[str, Any]:
    return dict(_named_value(flag, text) for text in texts or ())


def terminal(stderr: bool = False) -> Console:
    # Names and titles come from users' files, and must not be read as markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str, style: str | None = None) -> None:
    terminal().print(text, style=style, soft_wrap=True)


@contextmanager
def resumable() -> Iterator[None]:
    """For work that is kept as it goes."""
    try:
        yield
    except KeyboardInterrupt:
        terminal(stderr=True).print("Stopped. Run the same command to continue.")
        raise


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def table(*left: str, numbers: tuple[str, ...] = ()) -> Table:
    made = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in left:
        made.add_column(heading, overflow="fold")
    for heading in numbers:
        made.add_column(heading, justify="right")
    return made


def progress_line(bar: Progress, label: str) -> Callable[[int, int], None]:
    """Adds a line, and gives the function that is told how many are done, and of how many."""
    line = bar.add_task(label, total=None)
    return lambda done, total: bar.update(line, completed=done, total=total)
