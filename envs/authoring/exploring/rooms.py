"""Finds the byte that says which room the player is in."""

from statistics import mode
from typing import NamedTuple

import numpy as np

from gbcore.parsers.search import Candidate

from .evidence import Evidence

FEWEST_MOMENTS = 4
STEADY = 0.99  # of the moments in one stay. It may change a little before the picture does
SMALL = 64  # rooms are mostly numbered from 0, and a larger value may be part of an address


class RoomByte(NamedTuple):
    candidate: Candidate
    values: dict[int, int]  # by the survey's rooms
    evidence: str
    is_sure: bool


def find_room_byte(evidence: Evidence) -> RoomByte | None:
    """It stays as it is through each stay in a room, and differs between as many as can be.

    Rooms that look alike are one to a survey, so a room may have a few values.
    """
    each = {it: evidence.is_free & (evidence.rooms == it) for it in sorted(evidence.survey.rooms)}
    rooms = {room: rows for room, rows in each.items() if rows.sum() >= FEWEST_MOMENTS}
    if len(rooms) < 2:
        return None
    values, shares = map(np.array, zip(*map(evidence.usual, rooms.values()), strict=True))
    columns = np.flatnonzero((values != values[0]).any(0) & (shares.min(0) >= 0.4))
    entered, parents = np.array([it.entered for it in evidence.moments]), evidence.parents
    stays = np.flatnonzero(evidence.is_free & (parents >= 0) & (entered == entered[parents]))
    memory, ranked = evidence.memory[:, columns], []
    steadiness = (memory[stays] == memory[parents[stays]]).sum(0) / max(len(stays), 1)
    sizes = np.array([rows.sum() for rows in rooms.values()])
    for column, steady in zip(columns.tolist(), steadiness.tolist(), strict=True):
        usual, kept = values[:, column], sizes @ shares[:, column] / sizes.sum()
        if steady < STEADY or kept < 0.75 or evidence.doubt(column):
            continue
        # A room's value must not turn up in the others, as that of the last room's door would.
        strays = sum(
            np.isin(evidence.memory[rows, column], usual[usual != own]).sum()
            for own, rows in zip(usual, rooms.values(), strict=True)
        )
        if strays <= 0.02 * sizes.sum():
            told = len({*usual}) * (1 if usual.max() < SMALL else 0.7)
            ranked.append((-told, int(usual.max()), -kept, column, steady))
    if not ranked:
        return None
    *_, column, steady = min(ranked)
    found = {room: mode(evidence.memory[rows, column].tolist()) for room, rows in rooms.items()}
    count = len({*found.values()})
    about = (
        f"Has {count} values for the {len(rooms)} backgrounds on which the player was free, and "
        f"kept its value through {steady:.1%} of {len(stays)} spells of play on one."
    )
    return RoomByte(evidence.byte(column), found, about, count == len(rooms) > 2)
