"""`gbcore evaluate`."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gbcore.errors import UsageError

from .shared import (
    Category,
    Games,
    Json,
    PackRom,
    TaskList,
    Tasks,
    print_json,
    progress_bar,
    say,
    table,
    terminal,
)
from .tasks import chosen, playable

if TYPE_CHECKING:
    from gbcore.envs.benchmark.statistics import Estimate


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--option {text}: expected the likes of obs_type=grey or frame_stack=4.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value


def _shown(estimate: Estimate | None, form: str) -> str:
    if not estimate:
        return ""
    mean, low, high = (each if each is None else format(each, form) for each in estimate)
    return f"{mean} ({low} to {high})" if low else str(mean)


def evaluate(
    agent: Annotated[str, typer.Argument(help="random, solutions, or your own module:callable.")],
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    seeds: Annotated[int, typer.Option(min=1, help="Episodes for each task.")] = 10,
    out: Annotated[
        Path | None, typer.Option(help="The folder for results. Default: evaluation-AGENT.")
    ] = None,
    actions: Annotated[str | None, typer.Option(help="minimal, buttons or skills.")] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(help="An option of the environment, as obs_type=grey. May be repeated."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core.")] = None,
    videos: Annotated[int, typer.Option(min=0, help="Episodes of each task to film.")] = 1,
    as_json: Json = False,
) -> None:
    """Score an agent over tasks and seeds. Run it again to go on after a stop."""
    from gbcore.envs import benchmark
    from gbcore.envs.benchmark.report import PAGE
    from gbcore.envs.benchmark.statistics import summaries

    options = dict(map(_option, option or ())) | ({"actions": actions} if actions else {})
    out = out or Path("-".join(["evaluation", *re.findall(r"\w+", agent)]))
    entries = playable(chosen(game, task, category, task_list), rom, bool(game or task_list))
    with progress_bar() as bar:
        line = bar.add_task(agent, total=None)

        def progress(done: int, total: int) -> None:
            bar.update(line, completed=done, total=total)

        records = benchmark.evaluate(
            agent, entries, out, seeds, options, rom, jobs, videos, progress
        )
    found, errors = summaries(records), [record for record in records if record["error"]]
    if as_json:
        by = {name: {key: asdict(it) for key, it in group.items()} for name, group in found.items()}
        print_json({"folder": str(out), "errors": len(errors), **by, "all": by["all"]["all"]})
    else:
        for grouping in ("game", "category"):
            listing = table(grouping.title(), numbers=("Episodes", "Success", "Subgoals", "Steps"))
            for name, it in found[grouping].items():
                shares = (_shown(each, ".0%") for each in (it.success, it.subgoals))
                listing.add_row(name, str(it.episodes), *shares, _shown(it.steps, ",.0f"))
            terminal().print(listing, "")
        say(f"Success: {_shown(found['all']['all'].success, '.0%')}. The report is {out / PAGE}.")
    if errors:
        first = errors[0]
        terminal(stderr=True).print(
            f"{len(errors)} episodes ended in an error. The same command tries them again. "
            f"In {first['game']}/{first['task']}, seed {first['seed']}:\n{first['error']}",
            soft_wrap=True,
        )
        raise typer.Exit(1)
