"""Drives to the nearest order, a tile at a time, since a rival may take it on the way."""

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.parsers.maps import Map

Tile = tuple[int, int]

AROUND = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
WARDS = {1: range(10, 20), 2: range(20, 30)}  # their columns
ORDERS = 1, 3  # which actors are those of the first ward
FIRST_ROW = 10


def _town(control: Control) -> Map:
    """Without the cars and orders, which stop nobody."""
    assert control.game.engine
    found = control.game.engine.map(control.facts)
    return Map(found.name, found.terrain, (), (), found.barriers)


def _drive(control: Control, town: Map, goals: set[Tile]) -> Steps[None]:
    here = control.facts["x"], control.facts["y"]
    way = (
        ["a"] if control.facts["waiting_for"] == "text" else town.path(here, sorted(goals - {here}))
    )
    yield f"press {way[0] if way else 'none'}"


def deliver(control: Control, money: int) -> Steps[None]:
    """Until there is so much money, in tens of dollars."""
    town = _town(control)
    while control.facts["tens"] < money:
        if control.facts["tens"] <= 0:
            raise Blocked("the game is over")
        actors = control.facts["actors"]
        orders = [(actors[it]["x"] >> 8, actors[it]["y"] >> 8) for it in ORDERS]
        beside = {(x + a, y + b) for x, y in orders if y >= FIRST_ROW for a, b in AROUND}
        yield from _drive(control, town, beside)


def enter_ward(control: Control, ward: int) -> Steps[None]:
    goals = {(WARDS[ward][2], y) for y in range(FIRST_ROW, 26)}
    town = _town(control)
    while control.facts["x"] < WARDS[ward][2]:
        yield from _drive(control, town, goals)


def cruise(control: Control) -> Steps[None]:
    """For a start: somewhere else in this ward."""
    goal = control.draws.choice(WARDS[control.facts["ward"]][2:-1]), control.draws.randint(10, 25)
    town = _town(control)
    for _ in range(control.draws.randint(4, 20)):
        yield from _drive(control, town, {(goal[0] + a, goal[1] + b) for a, b in AROUND})


def extend(pack: Pack) -> None:
    for macro in (deliver, enter_ward, cruise):
        pack.add_macro(macro)
