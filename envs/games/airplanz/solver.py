"""Places planes by chance, and fires where a cockpit is likeliest, given only what is shown."""

from functools import cache
from itertools import permutations, product

import numpy as np

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

SIDE = 10
UNKNOWN, HIT, MISS, POINTER = 0xDD, 0xDE, 0xDF, 0xFF
# One that flies up, as rows and columns, with its cockpit first.
UPRIGHT = [(0, 2), *((1, it) for it in range(5)), (2, 2), *((3, it) for it in range(1, 4))]
SHAPES = [
    UPRIGHT,
    [(x, 3 - y) for y, x in UPRIGHT],
    [(3 - y, x) for y, x in UPRIGHT],
    [(x, y) for y, x in UPRIGHT],
]

Plane = tuple[int, int, int]  # its top row, its left column and its quarter turns
PLANES: dict[Plane, list[int]] = {
    (top, left, turns): [(top + y) * SIDE + left + x for y, x in shape]
    for turns, shape in enumerate(SHAPES)
    for top, left in product(range(7 - turns % 2), range(6 + turns % 2))
}
COCKPITS = np.array([it[0] for it in PLANES.values()])
COVERS = np.array([np.isin(range(SIDE * SIDE), it) for it in PLANES.values()])


@cache
def _fleets() -> np.ndarray:
    """Every three planes that do not overlap, by their numbers."""
    apart = np.triu(~(COVERS @ COVERS.T))
    return np.argwhere(apart[:, :, None] & apart[:, None, :] & apart[None, :, :])


def _planes(control: Control) -> list[Plane]:
    planes = control.facts[f"fleet_{control.facts['board']}"]
    return [(it["top"] // 8, it["left"] // 8, it["turned"] // 40) for it in planes]


def _fire(control: Control, at: int) -> Steps[None]:
    board = control.facts["board"]
    for button in ["right"] * (at % SIDE) + ["down"] * (at // SIDE) + ["a"]:
        yield f"press {button}"
    while not (
        control.facts["is_won"] or (control.facts["may_fire"] and control.facts["board"] != board)
    ):
        yield "press none"


def fire(control: Control) -> Steps[None]:
    facts = control.facts
    tiles = np.ravel(facts[f"squares_{facts['board']}"])
    tiles[tiles == POINTER] = facts["under_pointer"]
    is_down = facts[f"downed_{facts['board']}"]
    wrecks = [
        list(PLANES).index(it) for it, down in zip(_planes(control), is_down, strict=True) if down
    ]
    fits = ~COVERS[:, tiles == MISS].any(axis=1) & (tiles[COCKPITS] == UNKNOWN)
    fits[wrecks] = True
    fleets = _fleets()[fits[_fleets()].all(axis=1)]
    for wreck in wrecks:
        fleets = fleets[(fleets == wreck).any(axis=1)]
    for at in np.flatnonzero(tiles == HIT):
        fleets = fleets[COVERS[fleets, at].any(axis=1)]
    chances = np.bincount(COCKPITS[fleets].ravel(), minlength=SIDE * SIDE)
    yield from _fire(control, int(np.argmax(chances * (tiles == UNKNOWN))))


def graze(control: Control) -> Steps[None]:
    """Hits the first plane, anywhere new but its cockpit."""
    tiles = np.ravel(control.facts[f"squares_{control.facts['board']}"])
    squares = [it for it in PLANES[_planes(control)[0]][1:] if tiles[it] == UNKNOWN]
    yield from _fire(control, control.draws.choice(squares))


def _move(control: Control, fleet: list[Plane]) -> Steps[None]:
    for number, (top, left, turns) in enumerate(fleet):
        while control.facts["plane"] != number:
            yield "press a" if control.facts["plane"] < number else "press b"
        while (now := _planes(control)[number]) != (top, left, turns):
            if now[2] != turns:
                yield "press select"
            elif now[0] != top:
                yield "press down" if now[0] < top else "press up"
            else:
                yield "press right" if now[1] < left else "press left"


def deploy(control: Control) -> Steps[None]:
    numbers = _fleets()[control.draws.randrange(len(_fleets()))]
    fleet = [list(PLANES)[it] for it in numbers]
    control.draws.shuffle(fleet)
    yield from _move(control, fleet)


def line_up(control: Control, turns: int) -> Steps[None]:
    """Moves the planes to the nearest fleet in which all face one way."""
    planes, now = list(PLANES), _planes(control)
    is_turned = np.array([it[2] == turns for it in planes])
    fleets = ([planes[it] for it in row] for row in _fleets()[is_turned[_fleets()].all(axis=1)])

    def travel(fleet: tuple[Plane, ...]) -> int:
        return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in zip(fleet, now, strict=True))

    yield from _move(control, list(min((it for f in fleets for it in permutations(f)), key=travel)))


def extend(pack: Pack) -> None:
    for macro in fire, graze, deploy, line_up:
        pack.add_macro(macro)
