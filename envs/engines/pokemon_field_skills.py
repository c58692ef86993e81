"""Pokémon's skills for the moves that are used on the map."""

from functools import partial

from gbcore.parsers.maps import Thing
from gbcore.parsers.pushing import pushes
from gbcore.parsers.scenes import CHOICE, STEP
from gbcore.parsers.terrain import BOULDER, HOLE

from ..skills.adventure import choose, open_menu
from ..skills.basics import is_waiting_for, map_of, options_of, pause, pick, scene_of, situation
from ..skills.control import Blocked, Control, Interrupted
from ..skills.plays import Plays, yields_plays
from ..skills.skill import Free, Skill
from ..skills.walking import can_see_the_way, here, map_in_sight, read_on, step, walk
from .pokemon_skills import back_out, moment_of

FLY = 19
# Cut, Fly, Surf, Strength, Dig, Teleport, Waterfall, Flash; and from the second generation,
# Headbutt, Sweet Scent, Rock Smash and Whirlpool.
FIELD_MOVES = (15, FLY, 57, 70, 91, 100, 127, 148, 29, 230, 249, 250)
FALL_FRAMES = 60  # the player can walk again before a boulder has slid into its hole
LONGEST_PUSH = 8  # tries at one step


def _known(control: Control) -> dict[str, int]:
    """The party's moves for the map, each with the place of the first Pokémon that has it."""
    now, party = moment_of(control), control.facts["party.moves"]
    usable = [it for it in FIELD_MOVES if it not in now.battle_only_moves]
    known = ((it, place) for place, moves in enumerate(party, 1) for it in moves if it in usable)
    return {now.rom.moves[move]: place for move, place in reversed([*known])}


def _can_use(control: Control, move: str) -> bool | str:
    if (legal := is_waiting_for([STEP], control)) is not True:
        return legal
    names = [*_known(control)]
    is_known = not move.isdecimal() and pick(move, names) is not None
    return is_known or f"the party's moves for the map are: {', '.join(names) or 'none'}"


@yields_plays
def use_move(control: Control, move: str) -> Plays[str]:
    """Uses a move such as CUT, SURF or FLASH where the player stands and faces."""
    known = _known(control)
    name = [*known][pick(move, [*known]) or 0]
    heard = len(control.said)
    yield from open_menu.plays(control, "pokemon")
    yield from choose.plays(control, str(known[name]))
    prompts, control.said = control.said[heard:], control.said[:heard]
    yield from choose.plays(control, name)
    if scene_of(control).waiting == CHOICE and name in options_of(control):
        yield from choose.plays(control, name)  # Crystal's menu can miss a press as it opens
    yield from read_on(control)
    control.said = [it for it in control.said if it not in prompts]
    if scene_of(control).waiting == CHOICE and scene_of(control).mode in ("party", "start_menu"):
        reason = Blocked(*control.said[heard : heard + 1])
        yield from back_out(control, "party", "start_menu")
        raise reason
    return situation(control)


@yields_plays
def fly(control: Control, town: str) -> Plays[str]:
    """Flies to a town that the player has been to."""
    yield from use_move.plays(control, moment_of(control).rom.moves[FLY])
    if pick(town, towns := options_of(control)) is None:
        yield from back_out(control, "town_map", "party", "start_menu")
        raise Blocked(f"the towns are: {', '.join(towns)}")
    yield from choose.plays(control, town)
    return situation(control)


def _can_fly(control: Control, town: str) -> bool | str:
    return _can_use(control, moment_of(control).rom.moves.get(FLY, "?"))


def _towns(control: Control) -> list[str]:
    return moment_of(control).towns() if _can_fly(control, "") is True else []


def _boulders(control: Control) -> list[Thing]:
    return [it for it in map_in_sight(control).things if it.kind == BOULDER]


def _boulder(control: Control, name: str) -> Thing | None:
    index = pick(name, [it.name for it in _boulders(control)])
    return None if index is None else _boulders(control)[index]


def _can_push(control: Control, boulder: str, x: int, y: int) -> bool | str:
    if (legal := can_see_the_way(control)) is not True:
        return legal
    if not (found := _boulder(control, boulder)):
        return f"the boulders are: {', '.join(it.name for it in _boulders(control)) or 'none'}"
    if not moment_of(control).can_use(BOULDER):
        return "it needs STRENGTH, and its badge"
    is_possible = pushes(map_of(control), scene_of(control).position, found, (x, y)) is not None
    return (
        is_possible or f"{found.name} cannot be pushed to {(x, y)} with the others where they are"
    )


@yields_plays
def push(control: Control, boulder: str, x: int, y: int) -> Plays[str]:
    """Uses STRENGTH if need be, and pushes one boulder to a tile, a switch or a hole."""
    now, found = moment_of(control), _boulder(control, boulder)
    assert found
    name, failures = found.name, 0
    if not now.is_strong:
        yield from use_move.plays(control, now.rom.moves[now.field_moves[BOULDER][0]])
    plan = pushes(map_of(control), scene_of(control).position, found, (x, y))
    while plan and failures < LONGEST_PUSH:
        spot, direction = plan[0]
        yield from walk(control, lambda level, spot=spot: {spot})  # type: ignore[misc]
        before = _boulder(control, name)
        yield from step(control, direction)
        if (after := _boulder(control, name)) and map_of(control)[after.tile] == HOLE:
            yield pause(control, FALL_FRAMES)
            yield from read_on(control)
        if (after := _boulder(control, name)) is None:
            return f"{name} has fallen; {situation(control)}"
        failures = failures + 1 if after == before else 0
        plan = plan if failures else plan[1:]
    if scene_of(control).waiting != STEP:
        raise Interrupted(situation(control))
    if plan != []:
        raise Blocked(f"{name} would not move; {situation(control)}")
    return f"pushed {name} to {(x, y)}; {situation(control)}"


def _boulder_names(control: Control) -> list[str]:
    return [it.name for it in _boulders(control)]


def _is_worth_offering(control: Control, boulder: str, x: int, y: int) -> bool | str:
    """The player's own tile stands for any, when legal calls are listed."""
    if (x, y) == scene_of(control).position and _boulder(control, boulder):
        return moment_of(control).can_use(BOULDER) or "it needs STRENGTH, and its badge"
    return _can_push(control, boulder, x, y)


def field_skills() -> list[Skill]:
    """None has numbered calls, so the numbered actions are the same with them as without."""
    x, y = (Free(int, now=partial(here, axis)) for axis in (0, 1))
    return [
        Skill.of(use_move, _can_use, move=Free(now=lambda control: [*_known(control)])),
        Skill.of(fly, _can_fly, town=Free(now=_towns)),
        Skill.of(push, _is_worth_offering, boulder=Free(now=_boulder_names), x=x, y=y),
    ]
