"""`gbcore tasks`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gbcore.cartridges import outputs
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import RomError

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

if TYPE_CHECKING:
    from gbcore.envs.benchmark import Entry

app = typer.Typer(no_args_is_help=True, help="List, verify and export the packs' tasks.")


def chosen(
    games: list[str] | None, tasks: list[str] | None, category: str | None, task_list: Path | None
) -> list[Entry]:
    from gbcore.envs.benchmark import select

    return select(games or (), tasks or (), category, task_list)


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


@app.command("list")
def list_tasks(
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    as_json: Json = False,
) -> None:
    """List tasks, with their goals."""
    entries = chosen(game, task, category, task_list)
    if rom:
        entries = playable(entries, rom, bool(game))
    if as_json:
        print_json(
            [
                {
                    "game": it.game,
                    "task": it.task.name,
                    "category": it.category,
                    "goal": it.goal,
                    "kind": "score" if it.task.game_over else "goal",
                    "subgoals": [subgoal.name for subgoal in it.task.spec.subgoals],
                    "max_steps": it.task.spec.max_steps,
                    "starts": it.starts,
                    "train_starts": it.train_starts,
                    "transfer": it.transfer,
                }
                for it in entries
            ]
        )
        return
    listing = table("Game", "Task", "Category", "Goal")
    for column in listing.columns[:2]:
        column.no_wrap = True
    for it in entries:
        listing.add_row(it.game, it.task.name, it.category, it.goal)
    terminal().print(listing)


@app.command()
def verify(
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    as_json: Json = False,
) -> None:
    """Check that each task's solution succeeds, and that doing nothing does not."""
    from gbcore.envs.authoring.verify import verify as verify_task

    asked = chosen(game, task, category, task_list)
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
) -> None:
    """Write a task list as CSV. `--list` reads one back, here and in `evaluate`."""
    from gbcore.envs.benchmark.task_lists import as_list

    entries = chosen(game, task, category, task_list)
    outputs.TASK_LIST.write(file, as_list(entries))
    say(f"Wrote {len(entries)} tasks to {file}.")
