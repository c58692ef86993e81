"""`gbcore evaluate`."""

from __future__ import annotations

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gbcore.errors import UsageError

from .models import Briefing, ModelChoice
from .option_groups import with_groups
from .shared import (
    Category,
    EnvVersion,
    Games,
    Json,
    Options,
    PackRom,
    Ray,
    Suite,
    TaskList,
    Tasks,
    named_values,
    print_json,
    progress_bar,
    progress_line,
    resumable,
    say,
    table,
    terminal,
)
from .tasks import chosen, playable

if TYPE_CHECKING:
    from gbcore.envs.benchmark.evaluation import Records
    from gbcore.envs.benchmark.statistics import Estimate, Summary


def shown(estimate: Estimate | None, form: str) -> str:
    if not estimate:
        return ""
    mean, low, high = (each if each is None else format(each, form) for each in estimate)
    return f"{mean} ({low} to {high})" if low else str(mean)


def _print_results(records: Records, found: dict[str, dict[str, Summary]], out: Path) -> None:
    from gbcore.envs.benchmark.report import PAGE

    for grouping in ("game", "category"):
        listing = table(
            grouping.title(), numbers=("Episodes", "Success", "Subgoals", "Steps", "Return")
        )
        for name, it in found[grouping].items():
            forms = {".0%": (it.success, it.subgoals), ",.0f": (it.steps,), "z,.2f": (it.reward,)}
            cells = (shown(each, form) for form, figures in forms.items() for each in figures)
            listing.add_row(name, str(it.episodes), *(c.replace(" (", "\n(") for c in cells))
        terminal().print(listing, "")
    say(records.tally)
    if (overall := found["all"]["all"]).distinct < overall.episodes:
        say(f"Only {overall.distinct:,} of them differ, and the intervals go by those.")
    if records.spending:
        say(records.spending)
    if scores := records.normalised:
        say(
            f"From random play (0) to the solution (1), over {scores.tasks} counted "
            f"task{'s' * (scores.tasks > 1)}: "
            f"IQM {shown(scores.iqm, 'z.2f')}, mean {shown(scores.mean, 'z.2f')}."
        )
    say(f"Success: {shown(overall.success, '.0%')}. The report is {out / PAGE}.")


@with_groups
def evaluate(
    model: ModelChoice,
    briefing: Briefing,
    agent: Annotated[
        str | None,
        typer.Argument(
            help="random, solutions, a training's folder or module:callable. "
            "Or give --model or --command."
        ),
    ] = None,
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    task_list: TaskList = None,
    rom: PackRom = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, help="Episodes for each task. Default: 10, or 1 in the quick suite."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for results. Default: evaluation-AGENT.")
    ] = None,
    actions: Annotated[str | None, typer.Option(help="minimal, buttons or skills.")] = None,
    option: Options = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core.")] = None,
    videos: Annotated[
        int, typer.Option(min=0, help="Episodes, and failures, of each task to film.")
    ] = 1,
    ray: Ray = None,
    as_json: Json = False,
    env_version: EnvVersion = None,
    suite: Suite = None,
) -> None:
    """Score an agent over tasks and seeds. Run it again to go on after a stop."""
    from gbcore.envs import benchmark
    from gbcore.envs.benchmark.agents import find_agent, game_of
    from gbcore.envs.benchmark.episode import finished
    from gbcore.envs.benchmark.statistics import summaries

    if bool(agent) == ((model, briefing) != (ModelChoice(), Briefing())):
        hint = " For an AGENT's limit, write --option max_steps=N." * bool(
            agent and model.max_steps
        )
        raise UsageError(f"Give either an AGENT, or --model or --command with their options.{hint}")
    player = agent or model.agent(briefing)
    name = str(player)
    options = named_values("--option", option)
    options |= {"actions": actions} if actions else {}
    out = out or Path("-".join(["evaluation", *re.findall(r"\w+", name)]))
    own = find_agent(agent) if agent else None
    if isinstance(own_task := getattr(own, "task", None), str) and not (
        category or task_list or suite
    ):
        game, task = game or [*filter(None, [game_of(own)])], task or [own_task]
    if env_version is None and not suite:
        env_version = options.pop("version", getattr(own, "options", {}).get("version"))
    asked = chosen(game, task, category, task_list, env_version, suite)
    entries = playable(asked, rom, bool(game or task_list or suite))
    with resumable(), progress_bar() as bar:
        progress = progress_line(bar, name)
        records = benchmark.evaluate(
            player, entries, out, seeds, options, rom, jobs, videos, progress, ray
        )
    found, errors = summaries(finished(records)), [it for it in records if it["error"]]
    if as_json:
        by = {name: {key: asdict(it) for key, it in group.items()} for name, group in found.items()}
        counts = {"played": records.played, "reused": records.reused, "errors": len(errors)}
        counts["unfinished"] = records.unplayed + len(records) - len(finished(records))
        overall = {
            "all": by["all"].get("all"),
            "normalised": records.normalised and asdict(records.normalised),
        }
        spent = {"spent": records.spent} if records.spent else {}
        print_json({"folder": str(out), **counts, **by, **overall, **spent})
    elif found["all"]:
        _print_results(records, found, out)
    else:
        say(records.tally)
    if errors:
        first = errors[0]
        terminal(stderr=True).print(
            f"{len(errors)} episodes ended in an error. The same command tries them again. "
            f"In {first['game']}/{first['task']}, seed {first['seed']}:\n{first['error']}",
            soft_wrap=True,
        )
        raise typer.Exit(1)
