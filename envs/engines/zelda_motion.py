"""Moving Link by pixels, in a world that does not wait for him."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from gbcore.parsers.maps import DIRECTIONS, WATER, beside
from gbcore.parsers.scenes import STEP
from gbcore.parsers.zelda import terrain
from gbcore.parsers.zelda.ground import DOORS, HALF, TOOLS, WALKABLE, Pixel, Spot, pixel_of, spot_of
from gbcore.parsers.zelda.rooms import ALL_TOOLS, Room

from ..skills.adventure import map_of, scene_of, situation
from ..skills.control import Blocked, Control, Interrupted
from ..skills.plays import Play, Plays

Goals = Callable[[Room], Collection[Spot]]

FALLING = 6  # a value of `motion`
STILL_FRAMES = 40  # of getting nowhere, after which the way counts as blocked
LONGEST_WALK = 1500  # frames
SWING_FRAMES, PULL_FRAMES, THROW_FRAMES, LONGEST_JUMP = 18, 40, 12, 120
LEDGE_FRAMES = 32  # of walking against one, which is more than Link takes to jump


def room_of(control: Control) -> Room:
    room = map_of(control)
    assert isinstance(room, Room)
    return room


def pixel_now(control: Control) -> Pixel:
    return control.facts["pixel_x"], control.facts["pixel_y"]


def button_of(control: Control, *items: str) -> str | None:
    return next((it for it in "ab" if control.facts[f"on_{it}"] in items), None)


class Outing:
    """One skill's time in a room. It ends if Link is hurt, or if the game takes over."""

    def __init__(self, control: Control) -> None:
        self.control, facts = control, control.facts
        self._map, self._health, self._frames = facts["map"], facts["health"], control.frames_left

    @property
    def has_left(self) -> bool:
        return bool(self.control.facts["map"] != self._map)

    @property
    def frames(self) -> int:
        return self._frames - self.control.frames_left

    def hold(self, buttons: str | int, frames: int) -> Plays[None]:
        """The buttons stay down, so that Link keeps going from one call to the next."""
        yield Play(buttons, frames)
        facts = self.control.facts
        if facts["motion"] == FALLING:  # some pits lead to another room, and do no harm
            raise Interrupted(f"Link fell; {(yield from self.rest())}")
        if facts["waiting_for"] != STEP:
            yield Play.settle()
        if facts["health"] < self._health:
            yield Play.settle()
            raise Interrupted(f"Link was hurt; {situation(self.control)}")
        self._health = facts["health"]
        if facts["waiting_for"] != STEP and not self.has_left:
            raise Interrupted(situation(self.control))

    def stay(self, buttons: str | int, frames: int) -> Plays[None]:
        """Likewise, for what must happen in this room."""
        yield from self.hold(buttons, frames)
        if self.has_left:
            raise Interrupted(situation(self.control))

    def rest(self) -> Plays[str]:
        yield Play.settle()
        return situation(self.control)

    def turn(self, direction: str) -> Plays[None]:
        for _ in range(SWING_FRAMES):  # he cannot turn during a swing
            if self.control.facts["facing"] == direction:
                return
            yield from self.stay(direction, 1)

    def tap(self, buttons: str, then_frames: int) -> Plays[None]:
        if set(buttons.split("+")) & set(self.control.gameboy.held):
            yield from self.stay(0, 1)
        yield from self.stay(buttons, 2)
        yield from self.stay(0, then_frames)

    def pull(self, direction: str, button: str) -> Plays[bool]:
        """Lifts what Link faces, by taking hold of it and leaning back."""
        back = next(it for it in DIRECTIONS if beside(beside((0, 0), it), direction) == (0, 0))
        yield from self.stay(direction, 6)
        yield from self.stay(button, 4)
        for _ in range(PULL_FRAMES // 2):
            if self.control.facts["carrying"]:
                break
            yield from self.stay(f"{button}+{back}", 2)
        yield from self.stay(0, 2 * THROW_FRAMES)
        return bool(self.control.facts["carrying"])

    def leap(self, direction: str, button: str) -> Plays[None]:
        yield from self.hold(f"{direction}+{button}" if direction else button, 2)
        for _ in range(LONGEST_JUMP // 2):
            if self.has_left or not self.control.facts["airborne"]:
                return
            yield from self.hold(direction or 0, 2)

    def head_for(self, pixel: Pixel, most_frames: int = HALF) -> Plays[None]:
        (x, y), (to_x, to_y) = pixel_now(self.control), pixel
        gaps = {"right": to_x - x, "left": x - to_x, "down": to_y - y, "up": y - to_y}
        widest = max(gaps.values())
        ways = [way for way, gap in gaps.items() if gap > 1 or gap == widest > 0]
        frames = min((gaps[way] for way in ways), default=1)
        yield from self.hold("+".join(ways) or 0, min(frames, most_frames))

    def _is_at(self, spot: Spot, slack: int) -> bool:
        pairs = zip(pixel_now(self.control), pixel_of(spot), strict=True)
        return all(abs(here - there) <= slack for here, there in pairs)

    def _edge_towards(self, pixel: Pixel, direction: str) -> Plays[None]:
        """Sideways, in a doorway that is between two obstacles."""
        x, y = pixel_now(self.control)
        to_x, to_y = (x, pixel[1]) if direction in ("left", "right") else (pixel[0], y)
        if abs(to_x - x) + abs(to_y - y) > HALF // 2:
            yield from self.head_for((to_x, to_y), HALF // 2)

    def _clear(self, mark: str, direction: str) -> Plays[None]:
        control = self.control
        yield from self.turn(direction)
        if control.facts["carrying"]:
            yield from self.tap(button_of(control, "bracelet") or "a", THROW_FRAMES)
        elif "sword" in TOOLS[mark] and (button := button_of(control, "sword")):
            yield from self.tap(button, SWING_FRAMES)
        elif (button := button_of(control, "bracelet")) and (
            yield from self.pull(direction, button)
        ):
            yield from self.tap(button, THROW_FRAMES)

    def _advance(self, room: Room, direction: str, most_frames: int) -> Plays[None]:
        target = room.ground.step(room.here, direction)
        assert target
        under = room.ground.under(beside(room.here, direction))
        obstacle = min(set(under.values()) - WALKABLE - DOORS - {WATER}, default=None)
        if obstacle is None:
            yield from self.head_for(pixel_of(target), most_frames)
        elif not self._is_at(room.here, 2):
            yield from self.head_for(pixel_of(room.here))
        elif obstacle == terrain.PIT:
            yield from self.hold(direction, 3)  # a jump carries as far as its run-up was fast
            yield from self.leap(direction, button_of(self.control, "feather") or "a")
        elif obstacle in TOOLS:
            tile = next(tile for tile, mark in under.items() if mark == obstacle)
            yield from self._edge_towards(pixel_of(spot_of(tile)), direction)
            yield from self._clear(obstacle, direction)
        else:
            yield from self.hold(direction, LEDGE_FRAMES)

    def walk(
        self, goals: Goals, is_there: Callable[[Room], object] | None = None, stride: int = HALF
    ) -> Plays[None]:
        """Plans again at every stride, until at a goal, or `is_there`, or out of the room."""
        control, began, moved = self.control, self.frames, self.frames
        while not self.has_left:
            room = room_of(control)
            path = room.ways.path(goals(room))
            is_stopped_short = path == () and self.frames - moved > HALF
            if is_there(room) if is_there else path == () and self._is_at(room.here, 1):
                return
            if is_stopped_short and not is_there:
                return
            if self.frames - moved > STILL_FRAMES or self.frames - began > LONGEST_WALK:
                why = "something is in the way" if path is not None else "the way has closed"
                raise Blocked(f"{why}; {(yield from self.rest())}")
            if path:
                yield from self._advance(room, path[0], stride)
            elif path is None:
                yield from self.hold(0, HALF)
            else:
                yield from self.head_for(pixel_of(room.here), stride)
            if pixel_now(control) != room.player or room_of(control).terrain != room.terrain:
                moved = self.frames


def why_not_walking(control: Control) -> str | None:
    return None if scene_of(control).waiting == STEP else situation(control)


def way_to(room: Room, goals: Goals, what: str) -> bool | str:
    """True, or why there is none: which is the lack of a tool, if one would make a way."""
    if room.ways.path(goals(room)) is not None:
        return True
    lacking = ({it} for it in sorted(ALL_TOOLS - room.tools, reverse=True))
    for tools in (set[str](), *lacking, ALL_TOOLS):
        ideal = replace(room, tools=room.tools | tools, actors=())
        if (path := ideal.ways.path(goals(room))) is not None:
            met = dict.fromkeys(_obstacles(room, ideal, path))
            return f"the way to {what} is blocked by: {', '.join(met)}"
    lowered = tuple(row.replace(terrain.RAISED, terrain.LOWERED) for row in room.quarters)
    if replace(room, quarters=lowered, actors=()).ways.path(goals(room)) is not None:
        return f"the way to {what} is blocked by: {terrain.LEGEND[terrain.RAISED]}"
    return f"there is no way to {what} from here{' without a jump' * room.is_side_view}"


def _obstacles(room: Room, ideal: Room, path: Collection[str]) -> Iterator[str]:
    spot = ideal.here
    for direction in path:
        for mark in ideal.ground.under(beside(spot, direction)).values():
            if mark in TOOLS and not room.tools.intersection(TOOLS[mark]):
                yield terrain.LEGEND[mark]
        spot = ideal.ground.step(spot, direction) or spot
        yield from (it.name for it in room.actors if spot in it.body)
