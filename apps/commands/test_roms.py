"""`gbcore test-roms`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gbcore.cartridges.library import FETCH_COMMAND
from gbcore.errors import UsageError
from gbcore.test_roms import manifest

from .shared import Json, print_json, progress_bar, say, table, terminal

if TYPE_CHECKING:
    from gbcore.test_roms.result import Result

MOST_IN_ONE_PROCESS = 300

Job = Callable[[], "Result"]


def run_test_roms(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SUITE or FILE]...",
            help="Such as blargg, dmg-acid2, docboy, a ROM or a folder. Default: all but docboy.",
        ),
    ] = None,
    pictures: Annotated[Path, typer.Option(help="Where to put a picture of each failure.")] = Path(
        "test-rom-failures"
    ),
    html: Annotated[Path | None, typer.Option(help="Also write the scoreboard as a page.")] = None,
    model: Annotated[str, typer.Option(help="For files: auto, dmg or cgb.")] = "auto",
    seconds: Annotated[
        float, typer.Option(min=0, help="For files: emulated time to wait for a verdict.")
    ] = 120,
    as_json: Json = False,
) -> None:
    """Run public test ROMs. Exits 1 if any is not run or has an unexpected result."""
    from gbcore.test_roms import scoreboard
    from gbcore.test_roms.result import FAIL

    jobs = _jobs(targets or [], model, seconds)
    results = []
    with progress_bar() as bar:
        task = bar.add_task("", total=len(jobs))
        for result in _run(list(jobs.values())):
            bar.update(task, advance=1, description=result.name)
            results.append(result)
    failures = (result for result in results if result.status == FAIL)
    paths = {result.name: str(scoreboard.write_picture(result, pictures)) for result in failures}
    if html:
        scoreboard.write_html(results, html)
    if as_json:
        keys = "name", "suite", "status", "detail", "known_cause"
        rows = ({key: getattr(result, key) for key in keys} for result in results)
        print_json([{**row, "picture": paths.get(row["name"])} for row in rows])
    else:
        _print_results(results, paths)
    if not all(result.as_expected for result in results):
        raise typer.Exit(1)


def _run(jobs: list[Job]) -> Iterator[Result]:
    from gbcore.hardware import entries
    from gbcore.support.workers import available_cores

    if len(jobs) <= MOST_IN_ONE_PROCESS:
        yield from map(call, jobs)
        return
    entries.load()
    with ProcessPoolExecutor(available_cores()) as pool:
        yield from pool.map(call, jobs, chunksize=32)


def _jobs(targets: list[str], model: str, seconds: float) -> dict[str, Job]:
    from gbcore.test_roms import docboy_runner, gambatte
    from gbcore.test_roms.runner import run_case, run_file

    cases: list[Any] = [] if targets else list(manifest.cases())
    files = []
    for target in targets:
        path = Path(target)
        if path.is_file():
            files.append(path)
            continue
        try:
            cases += manifest.select(target)
        except UsageError:
            roms = sorted(
                each for each in path.rglob("*") if each.suffix.lower() in (".gb", ".gbc")
            )
            if not roms:
                raise
            # Gambatte's folders also have ROMs that give no verdict.
            files += list(filter(gambatte.is_one, roms)) or roms
    jobs: dict[str, Job] = {
        it.name: partial(run_case if isinstance(it, manifest.Case) else docboy_runner.run_case, it)
        for it in cases
    }
    for path in files:
        if not gambatte.is_one(path):
            jobs[str(path)] = partial(run_file, path, model, seconds)
        for case in gambatte.cases_in(path):
            if model in ("auto", case.model):
                jobs[case.name] = partial(gambatte.run_case, case)
    return jobs


def _print_results(results: list[Result], paths: dict[str, str]) -> None:
    from gbcore.test_roms.result import FAIL, NOT_RUN, PASS
    from gbcore.test_roms.scoreboard import STATUSES, counts

    for result in results:
        if result.status == FAIL:
            label, style = ("known failure", "yellow") if result.known_cause else ("FAIL", "red")
            say(f"{label}: {result.name}: {result.known_cause or result.detail}", style)
            say(f"  {paths[result.name]}", "dim")
        elif result.status == PASS and result.known_cause:
            say(f"PASS, but listed as a known failure: {result.name}", "red")
    board = table("Suite", numbers=("Cases", "Pass", "Fail", "Not run"))
    for suite, count in counts(results).items():
        board.add_row(suite, str(count.total()), *(str(count[status]) for status in STATUSES))
    terminal().print(board)
    passed, failed, not_run = (
        sum(each.status == status for each in results) for status in STATUSES
    )
    summary = f"\n{passed} of {len(results)} passed, {failed} failed, {not_run} {NOT_RUN}."
    say(summary, "green" if passed == len(results) else None)
    if not_run:
        say(f"The missing ROMs come with `{FETCH_COMMAND}`.", "yellow")
