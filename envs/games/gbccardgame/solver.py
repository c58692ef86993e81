"""Plays with a perfect memory, and reads a card only once it has been turned."""

from itertools import combinations

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

RANKS, CARDS, ACE = 13, 52, 0


def _turn(control: Control, place: int, seen: dict[int, int]) -> Steps[None]:
    row, column = divmod(place, RANKS)
    while (across := column - control.facts["column"]) or row != control.facts["row"]:
        upright = "down" if row > control.facts["row"] else "up"
        yield f"press {'right' if across > 0 else 'left' if across else upright}"
    count = control.facts["count"]
    while control.facts["count"] == count:
        yield "press a"
    seen[place] = control.facts["cards"][place] % RANKS
    while control.facts["face_up"] == 2:
        yield "press none"


def _down(control: Control) -> list[int]:
    return [at for at, it in enumerate(control.facts["table"]) if it == "down"]


def remember(control: Control, sees_the_first: int = 1) -> Steps[None]:
    seen: dict[int, int] = {}
    while down := _down(control):
        known, new = [it for it in down if it in seen], [it for it in down if it not in seen]
        pair = next(((a, b) for a, b in combinations(known, 2) if seen[a] == seen[b]), None)
        first, second = pair or (new[0], (new[1:] or known)[0])
        yield from _turn(control, first, seen)
        if sees_the_first and not pair:
            second = next((it for it in known if seen[it] == seen[first]), second)
        yield from _turn(control, second, seen)


def hunt_aces(control: Control) -> Steps[None]:
    """Two new cards might match, so a new one goes with a known ace or a known odd card."""
    seen: dict[int, int] = {}
    while down := _down(control):
        new = [it for it in down if it not in seen]
        aces = [it for it in down if seen.get(it) == ACE]
        if aces:
            yield from _turn(control, aces[-1], seen)
            yield from _turn(control, (aces[:-1] or new)[0], seen)
            continue
        yield from _turn(control, new[0], seen)
        others = [it for it in down if it in seen and seen[it] != seen[new[0]]]
        yield from _turn(control, others[-1] if others else new[1], seen)


def save_up(control: Control, pairs: int) -> Steps[None]:
    """Turns only new cards until it knows of so many pairs, and then takes them."""
    seen: dict[int, int] = {}
    while True:
        down = _down(control)
        known = [[it for it in down if seen.get(it) == rank] for rank in range(RANKS)]
        ready = [it for alike in known for it in alike[: len(alike) // 2 * 2]]
        is_enough = len(ready) >= 2 * pairs
        for place in ready if is_enough else [it for it in down if it not in seen][:2]:
            yield from _turn(control, place, seen)
        if is_enough:
            return


def extend(pack: Pack) -> None:
    pack.add_macro(remember)
    pack.add_macro(hunt_aces)
    pack.add_macro(save_up)
