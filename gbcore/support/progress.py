"""Progress bars, on a terminal only."""

from functools import cache

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


@cache
def _console() -> Console:
    """Bars that share one can be shown together."""
    return Console(stderr=True, markup=False, highlight=False, emoji=False)


def progress_bar() -> Progress:
    label = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), label
    return Progress(
        *columns, console=_console(), transient=True, disable=not _console().is_terminal
    )
