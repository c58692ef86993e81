"""Shopping, teaching, training and catching."""

from collections.abc import Callable, Collection
from random import Random

from gbcore.parsers.maps import DIRECTIONS, Map, Tile
from gbcore.parsers.scenes import CHOICE, STEP
from gbcore.parsers.terrain import FLOOR, GRASS, WATER

from ...skills.basics import map_of, options_of, pick, scene_of
from ...skills.control import DONE, Blocked, Control
from ...skills.script import Steps
from ..pokemon_skills import moment_of
from .battles import Wild, bag_of, best_ball, finish
from .journeys import MOST_LEGS, Traveller, approach

Test = Callable[[], bool]

EASY_TO_CATCH, MOST_FRUITLESS = 120, 40  # a catch rate; battles in a row


def _read_on(control: Control) -> Steps[None]:
    while scene_of(control).waiting not in (STEP, CHOICE):
        yield "pass_dialogue"


def restock(control: Control, map: int, item: str, count: int, clerk: str = "clerk") -> Steps[None]:
    """Buys an item until the bag has so many, or the money is spent."""
    bag = bag_of(control)
    index = pick(item, [*bag])
    if (wanted := count - (0 if index is None else [*bag.values()][index])) <= 0:
        return
    yield from approach(control, map, clerk)
    yield from _read_on(control)
    while wanted and (yield f'buy "{item}" {wanted}').status != DONE:
        wanted = wanted * 2 // 3
    yield from finish(control, [])


def ride_lift(control: Control, map: int, floor: str) -> Steps[None]:
    """Goes to a lift, takes it to a floor, and steps out."""
    yield from approach(control, map, "sign")
    yield from finish(control, [floor])
    while control.facts["map"] == map:
        yield "go_to 1"
        yield from finish(control, [])


def teach(control: Control, machine: str, pupil: str = "") -> Steps[None]:
    """Teaches a TM or an HM: by default to the last of the party that can learn it."""
    yield from Traveller(control).be_ready()
    yield f"use_item {machine}"
    yield from _read_on(control)
    if scene_of(control).mode != "party":
        yield "choose yes"
        yield from _read_on(control)
    menu = scene_of(control).menu
    able = [at for at, it in enumerate(menu.details if menu else (), 1) if "NOT" not in it]
    if not able:
        raise Blocked(f"none of these can learn it: {', '.join(options_of(control))}")
    yield f"choose {pupil or able[-1]}"
    yield from finish(control, ["learn"])


def _lairs(level: Map, where: str) -> Collection[Tile]:
    """Its water; or its grass, or in a cave its floor."""
    tiles = [((x, y), it) for y, row in enumerate(level.terrain) for x, it in enumerate(row)]
    kind = GRASS if any(it == GRASS for _, it in tiles) else FLOOR
    kind = WATER if where == "water" else kind
    doors = {it.tile for it in level.doors}
    lairs = {tile for tile, it in tiles if it == kind} - doors
    return {it for it in lairs if any(level.step(it, way) in lairs for way in DIRECTIONS)}


def _prowl(
    control: Control, map: int, wild: Wild, is_done: Callable[[], bool], where: str = "land"
) -> Steps[None]:
    traveller, lairs = (
        Traveller(control, wild),
        _lairs(moment_of(control).survey(map).ground, where),
    )
    dice = Random(0)
    for _ in range(10 * MOST_LEGS):
        yield from traveller.be_ready()
        if is_done():
            return
        yield from traveller.keep_fit()
        level, here = map_of(control), scene_of(control).position
        ways = [it for it in DIRECTIONS if level.step(here, it) in lairs]
        if control.facts["map"] == map and here in lairs and ways:
            yield f"move {dice.choice(ways)}"  # some tiles of grass hold nothing
            continue
        yield from traveller.go(lambda at, level: lairs if at == map else (), f"map {map}")
        routes = map_of(control).routes(here := scene_of(control).position)
        x, y = min((it for it in sorted(lairs) if it in routes and it != here), key=routes.cost)
        yield f"walk_to {x} {y}"


def level_up(control: Control, map: int, level: int) -> Steps[None]:
    """Fights a map's wild Pokémon until the leader has a level."""
    yield from _prowl(
        control, map, lambda control: "fight", lambda: control.facts["party[0].level"] >= level
    )


def _hunt(
    control: Control, map: int, wanted: Test, is_done: Test, where: str = "land"
) -> Steps[None]:
    """It ends too when the balls run out."""

    def aim(control: Control) -> str:
        return "catch" if wanted() else "run"

    yield from _prowl(control, map, aim, lambda: is_done() or not best_ball(control), where)


def capture(control: Control, map: int, species: str, where: str = "land") -> Steps[None]:
    """Catches one of a species on a map, by its name: on land, or in the water."""
    rom = moment_of(control).rom
    number = next((at for at, it in rom.species.items() if it == species.upper()), None)
    if number is None:
        raise Blocked(f"there is no species {species!r}")
    yield from _hunt(
        control,
        map,
        lambda: control.facts["foe.species"] == number,
        lambda: rom.pokedex_number(number) in control.facts["pokedex"],
        where,
    )


def collect(control: Control, map: int, count: int) -> Steps[None]:
    """Catches a map's easier new species, until the Pokédex has so many or no more turn up."""
    rom, facts, fruitless = moment_of(control).rom, control.facts, 0

    def is_wanted() -> bool:
        nonlocal fruitless
        is_new = rom.pokedex_number(facts["foe.species"]) not in facts["pokedex"]
        found = is_new and moment_of(control).catch_rate >= EASY_TO_CATCH
        fruitless = 0 if found else fruitless + 1
        return found

    yield from _hunt(
        control,
        map,
        is_wanted,
        lambda: len(facts["pokedex"]) >= count or fruitless > MOST_FRUITLESS,
    )
