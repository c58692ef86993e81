"""The named sets of tasks that scores are quoted for."""

from dataclasses import dataclass

from gbcore.cartridges import library
from gbcore.errors import check_choice

from . import catalog

SEEDS = 10

# Random buttons never pass these, so their baselines hold under a shorter limit too.
QUICK_TASKS = (
    *("demo/reach_pond", "demo/meet_everyone", "demo/buy_lantern", "demo/beat_rook"),
    *("2048gb/make_room", "airaki/set_off_a_bomb", "big2small/feed_the_elephant"),
    *("crossconnect/join_the_twos", "crossconnect/rub_out_the_twos", "flooder/top_row"),
    *("gb-corp/fire_one_model", "gb-wordyl/find_the_word", "gb-wordyl/last_two_guesses"),
    *("gbhack/drink_healing", "gbhack/lift_the_curse", "geometrix/line_of_five"),
    *("shock-lobster/unlock_a_pair", "shock-lobster/choose_a_loadout"),
    *("ucity/take_a_loan", "ucity/find_the_library"),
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
