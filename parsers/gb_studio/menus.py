"""A menu is some text, and a list of places for the cursor. Which words are whose is inferred."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..maps import Tile
from ..scenes import Menu

ITEM_SIZE = 6
_WAYS = ("left", "right", "up", "down")

Runs = Sequence[tuple[Tile, str]]


class Item(NamedTuple):
    tile: Tile
    moves: dict[str, int]


def items_in(data: bytes) -> Iterator[Item]:
    """Each has its column and row, and then the item from 1 that each direction leads to."""
    count = len(data) // ITEM_SIZE
    for at in range(0, count * ITEM_SIZE, ITEM_SIZE):
        x, y, *targets = data[at : at + ITEM_SIZE]
        moves = {way: to - 1 for way, to in zip(_WAYS, targets, strict=True) if 0 < to <= count}
        yield Item((x, y), moves)


def _shared(left: int, words: str, columns: Sequence[int]) -> list[str]:
    """One run of text among several cursors. Letters may be narrower than a tile."""
    if len(apart := re.split(" {2,}", words.strip())) == len(columns):
        return apart
    cuts = [0, *(it - left for it in columns[1:]), len(words)]
    is_between_words = all(words[it : it + 1] == " " for it in cuts[1:-1])
    return [words[a:b] * is_between_words for a, b in pairwise(cuts)]


def menu_of(items: Sequence[Item], cursor: int, runs: Runs) -> tuple[Menu, str]:
    """And the text that is no option. An item that the cursor cannot get to is only a label."""
    reached = [cursor]
    for at in reached:
        reached += [it for it in dict.fromkeys(items[at].moves.values()) if it not in reached]
    options, rest = dict.fromkeys(sorted(reached), ""), []
    for (left, y), words in runs:
        x = left + len(words) - len(words.lstrip())
        row = sorted((items[at].tile[0], at) for at in options if items[at].tile[1] == y)
        starts = [start for (start, line), _ in runs if line == y and start > left]
        # The nearest cursor on its left, and those that follow and have no run of their own.
        owners = [it for it in row if it[0] <= x][-1:]
        owners += [it for it in row if x < it[0] < min(starts, default=255) - 1] if owners else []
        owners = [it for it in owners if it[0] < left + len(words)]
        columns = [column for column, _ in owners]
        parts = _shared(left, words, columns) if len(owners) > 1 else [words]
        for (_, at), part in zip(owners, parts, strict=False):
            options[at] += f" {part}"
        rest += [] if owners else words.split()
    places = {at: place for place, at in enumerate(options)}
    names = [" ".join(it.split()) or f"option {places[at] + 1}" for at, it in options.items()]
    moves = [{way: places[to] for way, to in items[at].moves.items()} for at in options]
    return Menu(names, places[cursor], moves=moves), " ".join(rest)
