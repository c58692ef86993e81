"""`gbcore tasks`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gbcore.cartridges import outputs
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import RomError

from .shared import (
    Category,
    EnvVersion,
    Games,
    Json,
    PackRom,
    Suite,
    TaskList,
    Tasks,
    print_json,
    progress_bar,
    say,
    table,
    terminal,
)

if TYPE_CHECKING:
    from gbcore.envs.benchmark import Entry
    from gbcore.envs.packs.listing import Listed

app = typer.Typer(no_args_is_help=True, help="List, verify, audit and export the packs' tasks.")


def chosen(
    games: list[str] | None,
    tasks: list[str] | None,
    category: str | None,
    task_list: Path | None,
    version: int | None = None,
    suite: str | None = None,
) -> list[Entry]:
    from gbcore.envs.benchmark import select

    return select(games or (), tasks or (), category, task_list, version, suite)


def _latest(version: int | None, task_list: Path | None) -> int | None:
    """Unless there is a list, which says what version it was made from."""
    return 1 if version is None and not task_list else version


def playable(entries: list[Entry], rom: str | None, were_named: bool) -> list[Entry]:
    """Games that were not asked for by name are left out, aloud, if their ROM is not at hand."""
    packs = list(dict.fromkeys(entry.task.pack for entry in entries))
    cartridge, kept = load_cartridge(rom) if rom else None, []
    for pack in packs:
        try:
            pack.cartridge(cartridge)
            kept.append(pack)
        except RomError as cause:
            if were_named:
                raise
            if not cartridge:
                terminal(stderr=True).print(f"Skipping {pack.id}: {cause}", soft_wrap=True)
    if cartridge and not kept:
        raise RomError(f"{rom}: no pack with these tasks is for this ROM. Name one with --game.")
    return [entry for entry in entries if entry.task.pack in kept]


def _as_listed(entry: Entry) -> Listed:
    from gbcore.envs.packs.listing import Listed

    words = {"goal": entry.goal, "category": entry.category.split(", "), "transfer": entry.transfer}
    starts = {"start": entry.starts, "train_starts": entry.train_starts}
    return Listed(
        entry.game, entry.name, entry.task.spec.model_copy(update=words | starts), entry.audit
    )


def _row(task: Listed) -> dict[str, Any]:
    from gbcore.envs.packs.audits import UNAUDITED

    spec, audit = task.spec, task.audit
    return {
        "game": task.game,
        "task": task.name,
        "category": task.category,
        "goal": spec.goal,
        "kind": "score" if spec.game_over else "goal",
        "subgoals": [subgoal.name for subgoal in spec.subgoals],
        "max_steps": spec.max_steps,
        "starts": spec.starts,
        "train_starts": spec.starts_for_training,
        "transfer": spec.transfer,
        "template": spec.template,
        "version": spec.version,
        "tier": audit.tier if audit else UNAUDITED,
        "counted": bool(audit and audit.counted),
        "random_score": audit and audit.random_score,
        "solution_score": audit and audit.solution_score,
    }


@app.command("list")
def list_tasks(
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    as_json: Json = False,
    env_version: EnvVersion = None,
    suite: Suite = None,
) -> None:
    """List tasks, with their goals: by default, those of the -v1 environments."""
    from gbcore.envs.packs.listing import listed_tasks, narrowed

    version = _latest(env_version, task_list)
    if rom or task_list:
        entries = chosen(game, task, category, task_list, version, suite)
        tasks = [*map(_as_listed, playable(entries, rom, bool(game)) if rom else entries)]
    else:
        tasks = narrowed(listed_tasks(game or (), version or 0, suite), task or (), category, suite)
    rows = [*map(_row, tasks)]
    if as_json:
        print_json(rows)
    else:
        _print_columns(rows, "game", "task", "tier", "category", "goal")


def _print_columns(rows: list[dict[str, Any]], *names: str) -> None:
    """A line each, since rich takes seconds to lay out a table of hundreds."""
    lines = [
        [it.title() for it in names],
        *([" ".join(row[it].split()) for it in names] for row in rows),
    ]
    widths = [max(len(line[at]) for line in lines) for at in range(len(names) - 1)]
    padded = ("  ".join([*map(str.ljust, line, widths), line[-1]]) for line in lines)
    print("\n".join("".join(filter(str.isprintable, it)) for it in padded))


@app.command()
def verify(
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    as_json: Json = False,
    env_version: EnvVersion = None,
    suite: Suite = None,
) -> None:
    """Check that each task's solution succeeds, and that doing nothing does not."""
    from gbcore.envs.authoring.verify import verify as verify_task

    asked = chosen(game, task, category, task_list, _latest(env_version, task_list), suite)
    entries, results = playable(asked, rom, bool(game)), []
    with progress_bar() as bar:
        for it in bar.track(entries, description="verifying"):
            starts = list(dict.fromkeys(it.starts + it.train_starts))
            results.append(verify_task(it.task, it.task.pack.cartridge(rom), starts))
    failed = [result for result in results if result.problems]
    if as_json:
        print_json([{**asdict(result), "passed": not result.problems} for result in results])
    else:
        listing = table("Game", "Task", "Result", numbers=("Steps", "As buttons"))
        for result in results:
            verdict = "FAILED" if result.problems else "passed"
            figures = f"{result.steps:,}", f"{result.button_steps:,}"
            style = "red" if result.problems else None
            listing.add_row(result.game, result.task, verdict, *figures, style=style)
        terminal().print(listing)
        for result in failed:
            for problem in result.problems:
                say(f"{result.game}/{result.task}, {problem}", "red")
        skipped = 0 if rom else len(asked) - len(entries)
        more = f"; {skipped} more were skipped, for want of their ROMs" if skipped else ""
        say(f"{len(results) - len(failed)} of {len(results)} tasks passed{more}.")
    if failed or not results:
        raise typer.Exit(1)


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    env_version: EnvVersion = None,
    suite: Suite = None,
) -> None:
    """Write a task list as CSV. `--list` reads one back, here and in `evaluate`."""
    from gbcore.envs.benchmark.task_lists import as_list

    entries = chosen(game, task, category, task_list, env_version, suite)
    outputs.TASK_LIST.write(file, as_list(entries))
    say(f"Wrote {len(entries)} tasks to {file}.")
