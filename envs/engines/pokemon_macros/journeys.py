"""Getting to anywhere from anywhere, whatever happens on the way."""

from collections import Counter
from collections.abc import Collection

from gbcore.parsers.maps import DIRECTIONS, Map, Thing, Tile
from gbcore.parsers.pokemon.atlas import Atlas, Crossing, Goals, anywhere
from gbcore.parsers.scenes import STEP

from ...skills.basics import map_of, pick, scene_of
from ...skills.control import DONE, Blocked, Control
from ...skills.script import Steps
from ...skills.walking import MOVED_ON
from ..pokemon_skills import moment_of
from .battles import POISONED, Wild, bag_of, finish, potion_for

FLASH = 148
TIRED, FEW_ATTACKS = 0.55, 10  # of the leader's health; PP
MOST_SETBACKS = 3  # at one spot on the way to a door, before it is taken to be shut
WAIT_FRAMES = 45  # for someone to get out of the way
MOST_MISSES, WAITS_FOR_A_LOOK = 40, 4  # plans that find no way; and of those, for each look around
MOST_LEGS = 3000


def _run(control: Control) -> str:
    return "run"


def _wait() -> Steps[None]:
    yield f"wait {WAIT_FRAMES}"


def _is_tired(control: Control) -> bool:
    if not control.facts["party_count"]:
        return False
    rom, it = moment_of(control).rom, control.facts["party[0]"]
    known = zip(it["moves"], it["pp"], strict=False)
    attacks = sum(pp for move, pp in known if rom.move(move).power > 1)
    return bool(it["hp"] < TIRED * it["max_hp"] or it["status"] or attacks < FEW_ATTACKS)


def _first_aid(control: Control) -> Steps[None]:
    it, bag = control.facts["party[0]"], bag_of(control)
    cures = ["ANTIDOTE"] * bool(it["status"] & POISONED) + ["FULL HEAL", "FULL RESTORE"]
    if it["hp"] and it["status"] and (cure := next(filter(bag.get, cures), None)):
        yield f'use_item "{cure}" 1'
    if 0 < it["hp"] < TIRED * it["max_hp"] and (potion := potion_for(control, it)):
        yield f'use_item "{potion}" 1'


def _nurse(level: Map) -> Thing | None:
    return next((it for it in level.things if it.name.startswith("nurse")), None)


def _at_a_nurse(number: int, level: Map) -> Collection[Tile]:
    return level.spots(nurse) if (nurse := _nurse(level)) else ()


class Traveller:
    def __init__(self, control: Control, wild: Wild = _run) -> None:
        self._control, self._wild, self._atlas = control, wild, Atlas()
        self._setbacks = Counter[tuple[Crossing, Tile]]()

    def be_ready(self, is_urgent: bool = False) -> Steps[None]:
        """To walk, and to see the way."""
        control = self._control
        yield from finish(control, [], _run if is_urgent else self._wild)
        if map_of(control).is_dark:
            yield f"use_move {moment_of(control).rom.moves[FLASH]}"

    def keep_fit(self) -> Steps[None]:
        yield from self.be_ready()
        if _is_tired(self._control):
            yield from _first_aid(self._control)
            yield from self.be_ready()
        if (
            _is_tired(self._control)
            and self._atlas.plan(moment_of(self._control), _at_a_nurse) is not None
        ):
            yield from self.rest()

    def rest(self) -> Steps[None]:
        control = self._control
        for _ in range(MOST_MISSES):
            yield from self.go(_at_a_nurse, "a nurse", is_urgent=True)
            if (nurse := _nurse(map_of(control))) and (yield f"talk {nurse.name}").status == DONE:
                yield from finish(control, ["1"])
                return

    def _cross(self, way: Crossing) -> Steps[None]:
        control = self._control
        level, (x, y) = map_of(control), way.tile
        if scene_of(control).position == way.tile and not way.push:  # it must be stepped onto
            doors = {it.tile for it in level.doors if not it.push}
            if free := [it for it in DIRECTIONS if level.step(way.tile, it) not in (None, *doors)]:
                yield f"move {free[0]}"
                return
        elif scene_of(control).position != way.tile:
            yield f"walk_to {x} {y}"
        is_there = control.facts["map"] == way.map and scene_of(control).position == way.tile
        if way.push and is_there and scene_of(control).waiting == STEP:
            yield f"move {way.push}"
        has_fought = control.facts["battle"] != "none"
        while scene_of(control).waiting in ("text", None):
            yield "pass_dialogue"
            has_fought |= control.facts["battle"] != "none"
        if control.facts["map"] == way.map and not has_fought:
            self._setbacks[key := (way, scene_of(control).position)] += 1
            if self._setbacks[key] >= MOST_SETBACKS:
                self._atlas.closed.add((way.map, way.to_map, way.tile))

    def _still_holds(self, way: Crossing) -> bool:
        control = self._control
        is_open = (way.map, way.to_map, way.tile) not in self._atlas.closed
        is_here = way.map == control.facts["map"]
        return (
            is_open and is_here and way.tile in map_of(control).routes(scene_of(control).position)
        )

    def go(self, goals: Goals, what: str, is_urgent: bool = False) -> Steps[None]:
        """Until one of the goals can be walked to."""
        control, atlas, misses, plan = self._control, self._atlas, 0, None
        for _ in range(MOST_LEGS):
            yield from self.be_ready(True) if is_urgent else self.keep_fit()
            plan = plan[1:] if plan and plan[0].to_map == control.facts["map"] else plan
            if not (plan and self._still_holds(plan[0])):
                plan = atlas.plan(moment_of(control), goals)
            if plan == []:
                return
            if not plan and (misses := misses + 1) > MOST_MISSES:
                break
            if not plan and misses % WAITS_FOR_A_LOOK == 0:
                # A map's script may have opened what is shut in the ROM.
                plan = atlas.plan(moment_of(control), atlas.unseen)
            yield from self._cross(plan[0]) if plan else _wait()
        scene = scene_of(control)
        raise Blocked(f"there is no way to {what} from {scene.position} in {scene.map_name}")

    def go_to(self, number: int, tile: Tile | None = None) -> Steps[None]:
        control = self._control

        def goals(at: int, level: Map) -> Collection[Tile]:
            if at != number:
                return ()
            return [level.carries.get(tile, tile)] if tile else anywhere(level)

        for _ in range(MOST_LEGS):
            yield from self.go(goals, f"map {number}{f' at {tile}' if tile else ''}")
            if not tile:
                return
            report = yield f"walk_to {tile[0]} {tile[1]}"
            is_there = (control.facts["map"], scene_of(control).position) == (number, tile)
            if is_there or report.status == DONE or report.detail.startswith(MOVED_ON):
                return
        raise Blocked(f"the way to {tile} keeps being barred")


def journey(control: Control, map: int, x: int = -1, y: int = -1) -> Steps[None]:
    """Goes to a map, or a tile of it. It fights trainers, runs from the rest, and heals as needed.

    It ends as the tile is reached, whatever that sets off.
    """
    yield from Traveller(control).go_to(map, (x, y) if x >= 0 else None)


def _find(level: Map, who: str) -> Thing | None:
    index = pick(who, [it.name for it in level.things])
    return None if index is None else level.things[index]


def approach(control: Control, map: int, who: str) -> Steps[None]:
    """Goes to someone or something, and presses A. They may speak first, and leave."""
    traveller, has_met = Traveller(control), False

    def goals(at: int, level: Map) -> Collection[Tile]:
        if at != map:
            return ()
        if thing := _find(level, who):
            return level.spots(thing)
        return anywhere(level)

    for _ in range(MOST_LEGS):
        yield from traveller.go(goals, f"{who} on map {map}")
        if not (thing := _find(map_of(control), who)):
            if has_met:
                return
            raise Blocked(f"map {map} has no {who}")
        has_met = True
        if map_of(control).path(scene_of(control).position, map_of(control).spots(thing)) is None:
            continue
        if (yield f"talk {thing.name}").status == DONE:
            return
    raise Blocked(f"{who} keeps out of reach")


def visit(control: Control, map: int, who: str, answers: str = "") -> Steps[None]:
    """Goes to talk to someone, or pick something up, and sees that through.

    `answers` are for the questions that come, with `+` between. A wild Pokémon is fought.
    """
    yield from approach(control, map, who)
    yield from finish(control, [it for it in answers.split("+") if it], lambda control: "fight")


def shove(control: Control, boulder: str, x: int, y: int) -> Steps[None]:
    """Pushes a boulder of this map to a tile, through any interruptions."""
    for _ in range(MOST_LEGS):
        yield from Traveller(control).be_ready()
        if not (found := _find(map_of(control), boulder)) or found.tile == (x, y):
            return
        yield from _first_aid(control)
        yield f"push {boulder} {x} {y}"


def rest(control: Control) -> Steps[None]:
    """Has the party healed by the nearest nurse."""
    yield from Traveller(control).rest()
