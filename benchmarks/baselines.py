"""Writes the page of baselines from the packs' audits.

python benchmarks/baselines.py > docs/baselines.md
"""

from collections.abc import Iterator
from itertools import groupby

from gbcore.envs.packs import catalog
from gbcore.envs.packs.audits import SEEDS, UNAUDITED
from gbcore.envs.packs.listing import Listed, listed_tasks
from gbcore.envs.packs.suites import SUITES

HEADING = """# Baselines

Random buttons and the solution, on each task of version 1. `python benchmarks/baselines.py` writes
this page from the packs' [audits](benchmark.md#tasks-that-count). A score is the share of
successes, or in a score task the mean return. Random play has 20 test seeds, unless a row gives
fewer, and the solution has 10 where the start varies. In `hall_of_fame`, random play stops after
40,000 of the million steps. Presses are the most button steps that the solution took to succeed.
[Benchmark](benchmark.md#ppo) has PPO's scores.
"""
TIERS = "short", "medium", "long", "warm-up", UNAUDITED


def tier_of(task: Listed) -> str:
    return task.audit.tier if task.audit else UNAUDITED


def counts(name: str, tasks: list[Listed]) -> str:
    each = [sum(tier_of(it) == tier for it in tasks) for tier in TIERS]
    return f"| {name} | {sum(each[:3])} | {' | '.join(map(str, each))} |"


def row_of(task: Listed) -> str:
    assert task.audit
    form = "z,.1f" if task.spec.game_over else ".0%"
    found = task.audit
    luck = f"{found.random_score:{form}}"
    luck += f" ({found.random_seeds} seeds)" * (found.random_seeds != SEEDS)
    scores = f"{luck} | {found.solution_score:{form}}"
    return f"| `{task.name}` | {found.tier} | {scores} | {found.presses:,} |"


def lines() -> Iterator[str]:
    tasks = listed_tasks([*filter(catalog.is_built_in, catalog.ids())], 1)
    games = {game: list(own) for game, own in groupby(tasks, lambda it: it.game)}
    yield HEADING
    yield f"| Game | Counted | {' | '.join(it.capitalize() for it in TIERS)} |"
    yield "|---|" + "--:|" * (1 + len(TIERS))
    yield counts("All", tasks)
    yield counts("The free games", [it for it in tasks if SUITES["free"].has_game(it.game)])
    yield from (counts(f"`{game}`", own) for game, own in games.items())
    for game, own in games.items():
        if audited := [it for it in own if it.audit]:
            yield f"\n## {game}\n\n| Task | Tier | Random | Solution | Presses |"
            yield "|---|---|--:|--:|--:|"
            yield from map(row_of, audited)


if __name__ == "__main__":
    print("\n".join(lines()))
