"""`gbcore match`."""

from contextlib import nullcontext
from typing import Annotated

import typer

from .shared import Json, PackRom, print_json, progress_bar, progress_line, table, terminal


def match(
    players: Annotated[
        list[str],
        typer.Argument(help="Two or more of: random, human, a bot, a checkpoint, module:callable."),
    ],
    game: Annotated[str, typer.Option(help="A pack's id or folder.")] = "demo",
    name: Annotated[str | None, typer.Option("--match", help="Default: the pack's first.")] = None,
    rom: PackRom = None,
    games: Annotated[int, typer.Option(min=1, help="For each two players.")] = 100,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Let players play each other on linked consoles, from both sides, and rate them."""
    from gbcore.envs import load_pack
    from gbcore.envs.matches import play

    rules, bar = load_pack(game).match(name), progress_bar()
    progress = progress_line(bar, rules.name)
    with nullcontext() if "human" in players else bar:
        rows = play(rules, players, games, seed, progress, rom=rom).rows()
    if as_json:
        print_json(rows)
        return
    listing = table("Player", numbers=("Rating", "Wins", "Draws", "Losses", *rules.players))
    for row in rows:
        totals = (str(row[key]) for key in ("player", "rating", "wins", "draws", "losses"))
        listing.add_row(*totals, *("-".join(map(str, row[side])) for side in ("first", "second")))
    terminal().print(listing)
