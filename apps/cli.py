"""The `gbcore` command."""

import sys
import warnings
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gbcore import __version__
from gbcore.errors import CartridgeWarning, Error, PackWarning

from .commands import (
    agents,
    audit,
    authoring,
    bench,
    compare,
    compile,
    dataset,
    evaluate,
    exploring,
    info,
    match,
    pack,
    play,
    roms,
    run,
    tasks,
    test_roms,
    train,
)


class Commands(TyperGroup):
    """Lists the commands by purpose, and shows no type beside a flag."""

    def __init__(self, **parts: Any) -> None:
        super().__init__(**parts)
        _hide_types_of_flags(self)

    def list_commands(self, context: Any) -> list[str]:
        return [name for commands in _BY_PURPOSE.values() for name in commands]


def _hide_types_of_flags(command: Any) -> None:
    own_help = command.get_help_option

    def get_help_option(context: Any) -> Any:
        if option := own_help(context):
            option.metavar = ""
        return option

    command.get_help_option = get_help_option
    for parameter in command.params:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _hide_types_of_flags(each)


tasks.app.command()(audit.audit)
for command in (authoring.states, authoring.capture, authoring.search, authoring.find):
    pack.app.command()(command)
pack.app.command()(exploring.explore)

_BY_PURPOSE: dict[str, dict[str, Any]] = {
    "Play": {"play": play.play, "run": run.run, "info": info.info, "roms": roms.app},
    "Let a language model play": {
        "agent": agents.agent,
        "serve": agents.serve,
        "mcp": agents.mcp,
        "view": agents.view,
    },
    "Train and score agents": {
        "train": train.train,
        "evaluate": evaluate.evaluate,
        "compare": compare.compare,
        "match": match.match,
        "dataset": dataset.dataset,
    },
    "Find and make tasks": {"tasks": tasks.app, "pack": pack.app},
    "Check and tune the emulator": {
        "test-roms": test_roms.run_test_roms,
        "bench": bench.bench,
        "compile": compile.compile_ahead,
    },
}

app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for purpose, commands in _BY_PURPOSE.items():
    for name, each in commands.items():
        if isinstance(each, typer.Typer):
            app.add_typer(each, name=name, rich_help_panel=purpose)
        else:
            app.command(name, rich_help_panel=purpose)(each)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gbcore {__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A Game Boy and Game Boy Color emulator for training and testing agents, or for playing."""


def main() -> None:
    default_format = warnings.formatwarning

    def format_warning(message, category, *place):  # type: ignore[no-untyped-def]
        if issubclass(category, CartridgeWarning | PackWarning):
            return f"warning: {message}\n"
        return default_format(message, category, *place)

    warnings.formatwarning = format_warning
    # A file's name need not fit the terminal's encoding.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        app(prog_name="gbcore")
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(2)
