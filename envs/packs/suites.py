"""The named sets of tasks that scores are quoted for."""

from dataclasses import dataclass

from gbcore.cartridges import library
from gbcore.errors import check_choice

from . import catalog

SEEDS = 10

# Random buttons never pass these, so their baselines hold under a shorter limit too.
QUICK_TASKS = (
    "demo/reach_pond",
    "demo/buy_lantern",
)


@dataclass(frozen=True)
class Suite:
    """Of gbcore's own tasks that count."""

    is_free: bool = True  # whether `gbcore roms fetch` gets all its games
    only: tuple[str, ...] = ()
    seeds: int = SEEDS
    max_steps: int | None = None  # in place of each task's own

    def has_game(self, game: str) -> bool:
        return (
            catalog.is_built_in(game)
            and (not self.is_free or game in (library.DEMO, *library.games()))
            and (not self.only or any(it.startswith(f"{game}/") for it in self.only))
        )

    def has(self, game: str, task: str) -> bool:
        return self.has_game(game) and (not self.only or f"{game}/{task}" in self.only)


SUITES = {
    "quick": Suite(only=QUICK_TASKS, seeds=1, max_steps=25),
    "free": Suite(),
    "full": Suite(is_free=False),
}


def suite_called(name: str) -> Suite:
    check_choice("suite", name, SUITES)
    return SUITES[name]
