"""The `gbcore` command."""

import sys
import warnings
from typing import Annotated

import typer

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

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(play.play)
app.command()(run.run)
app.command()(info.info)
app.command("test-roms")(test_roms.run_test_roms)
app.command()(bench.bench)
app.command("compile")(compile.compile_ahead)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(train.train)
app.command()(dataset.dataset)
app.command()(match.match)
for command in (agents.agent, agents.serve, agents.mcp, agents.view):
    app.command()(command)
app.add_typer(roms.app, name="roms")
tasks.app.command()(audit.audit)
app.add_typer(tasks.app, name="tasks")
for command in (authoring.states, authoring.capture, authoring.search, authoring.find):
    pack.app.command()(command)
pack.app.command()(exploring.explore)
app.add_typer(pack.app, name="pack")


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
