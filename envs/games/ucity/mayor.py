"""Macros that choose sites on the map, and steer the cursor and the tools to them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps

Tile = tuple[int, int]
Grid = NDArray[np.bool_]

SIDE = 64
FIELD, FOREST, WATER, HOUSING, SHOPS, PLANT, FIRE = 0, 1, 2, 3, 5, 19, 20
LINE, ROAD = 32, 128
RUBBLE_ART = 33

TOOLS = [
    ["dynamite"],
    ["residential", "commercial", "industrial"],
    ["road", "track", "power_line"],
    ["police", "fire_department", "hospital"],
    ["small_park", "big_park", "stadium"],
    ["school", "high_school", "university"],
    ["museum", "library"],
    ["port", "airport"],
    ["coal", "oil", "nuclear"],
    ["wind", "solar", "fusion"],
]
SIZES = {"university": 5, "nuclear": 4, "solar": 4, "port": 3, "wind": 2}
VILLAGE = 15, 7  # its width and height
KEYS = ["ABCDEFGH  abcdefgh", "IJKLMNOP  ijklmnop", "QRSTUVWX  qrstuvwx"]


def _bank(control: Control, bank: int) -> NDArray[np.uint8]:
    cells = control.gameboy.memory[bank, 0xD000:0xE000]
    return np.frombuffer(cells, np.uint8).reshape(SIDE, SIDE)


def _ground(control: Control) -> NDArray[np.uint8]:
    return _bank(control, 3)


def _rubble(control: Control) -> Grid:
    found: Grid = np.logical_and(_ground(control) == FIELD, _bank(control, 1) == RUBBLE_ART)
    return found


def _free(control: Control) -> Grid:
    return (_ground(control) <= FOREST) & ~_rubble(control)


def _tiles(grid: Grid) -> list[Tile]:
    return [(x, y) for y, x in np.argwhere(grid).tolist()]


def _beside(grid: Grid) -> Grid:
    wide = np.pad(grid, 1)
    return wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]


def _counts(grid: Grid, width: int, height: int) -> NDArray[np.int64]:
    """How many cells are set in the rectangle that has each top left corner."""
    sums = np.pad(grid.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    rows = sums[height:] - sums[:-height]
    return np.asarray(rows[:, width:] - rows[:, :-width])


def _nearest(control: Control, tiles: Iterable[Tile]) -> Tile:
    x, y = control.facts["x"], control.facts["y"]
    if not (found := min(tiles, key=lambda it: abs(it[0] - x) + abs(it[1] - y), default=None)):
        raise Blocked("there is no such place")
    return found


def _site(control: Control, size: int, touching: Grid) -> Tile:
    fits = _counts(_free(control), size, size) == size * size
    return _nearest(control, _tiles(fits & (_counts(_beside(touching), size, size) > 0)))


def _point(control: Control, x: int, y: int) -> Steps[None]:
    for _ in range(4 * SIDE):
        across, down = x - control.facts["x"], y - control.facts["y"]
        if control.facts["mode"] == "message":
            yield "press b"
        elif across:
            yield "press right" if across > 0 else "press left"
        elif down:
            yield "press down" if down > 0 else "press up"
        else:
            return
    raise Blocked("the cursor cannot get there")


def _use(control: Control, tile: Tile) -> Steps[None]:
    yield from _point(control, *tile)
    yield "press a"


def _use_on_all(control: Control, tiles: Iterable[Tile]) -> Steps[None]:
    left = list(tiles)
    while left:
        left.remove(tile := _nearest(control, left))
        yield from _use(control, tile)


def _highlight(control: Control, row: int, column: int) -> Steps[None]:
    while (mode := control.facts["mode"]) != "tools":
        yield "press select" if mode in ("watch", "build") else "press b"
    while off := row - control.facts["tool_row"]:
        yield "press down" if off > 0 else "press up"
    while off := column - control.facts["tool_column"]:
        yield "press right" if off > 0 else "press left"


def take(control: Control, tool: str) -> Steps[None]:
    row = next(at for at, tools in enumerate(TOOLS) if tool in tools)
    yield from _highlight(control, row, TOOLS[row].index(tool))
    yield "press a"
    while control.facts["busy"] and control.facts["mode"] == "build":
        yield "press none"


def point_at(control: Control, kind: int) -> Steps[None]:
    yield from _point(control, *_nearest(control, _tiles(_ground(control) == kind)))


def demolish_all(control: Control, kind: int) -> Steps[None]:
    while tiles := _tiles(_ground(control) == kind):
        yield from _use(control, _nearest(control, tiles))
        yield "press none"


def sweep(control: Control) -> Steps[None]:
    yield from _use_on_all(control, _tiles(_rubble(control)))


def fell(control: Control, count: int) -> Steps[None]:
    for _ in range(count):
        yield from _use(control, _nearest(control, _tiles(_ground(control) == FOREST)))


def ring_the_fire(control: Control) -> Steps[None]:
    ground = _ground(control)
    yield from _use_on_all(control, _tiles((ground == FOREST) & _beside(ground == FIRE)))


def _rebuild(control: Control, tool: str) -> Steps[None]:
    gaps = _tiles(_rubble(control))
    yield from take(control, tool)
    yield from _use_on_all(control, gaps)


def mend_roads(control: Control) -> Steps[None]:
    yield from _rebuild(control, "road")


def mend_line(control: Control) -> Steps[None]:
    yield from _rebuild(control, "power_line")


def cross_a_road(control: Control) -> Steps[None]:
    art = _bank(control, 1)
    straight = (_ground(control) == ROAD) & (art >= 34) & (art <= 41)
    yield from take(control, "track")
    yield from _use(control, _nearest(control, _tiles(straight)))


def build_a_port(control: Control) -> Steps[None]:
    yield from take(control, "port")
    yield from _use(control, _site(control, SIZES["port"], _ground(control) == WATER))
    yield "press none"


def build_by_the_grid(control: Control, tool: str) -> Steps[None]:
    yield from take(control, tool)
    ground = _ground(control)
    live = (_bank(control, 5) & 1 > 0) & (ground >= HOUSING) & (ground < 18)
    yield from _use(control, _site(control, SIZES[tool], live | (ground == PLANT)))
    yield "press none"


def go_green(control: Control) -> Steps[None]:
    yield from take(control, "dynamite")
    yield from demolish_all(control, PLANT)
    yield from build_by_the_grid(control, "solar")


def build_a_bridge(control: Control) -> Steps[None]:
    """A bridge builds itself from the water beside the end of a road."""
    water, ends = _ground(control) == WATER, {}
    for is_across, grid in ((True, water), (False, water.T)):
        for x, y in _tiles(~grid[:, :-1] & grid[:, 1:]):
            if 4 <= grid[y, x + 1 :].argmin() <= 20:
                ends[(x, y) if is_across else (y, x)] = (x + 1, y) if is_across else (y, x + 1)
    yield from take(control, "road")
    yield from _use(control, bank := _nearest(control, ends))
    yield from _use(control, ends[bank])
    yield "wait 24"


def _village_site(control: Control) -> Tile:
    width, height = VILLAGE
    return _nearest(control, _tiles(_counts(_free(control), width, height) == width * height))


def found_a_village(control: Control) -> Steps[None]:
    """Zones pass power along, so they lie between the services and the road."""
    left, top = _village_site(control)
    plan = {
        "wind": [(0, 1), (8, 1)],
        "police": [(2, 0)],
        "school": [(5, 1)],
        "residential": [(x, y) for x in range(9) for y in range(3, 6)],
        "commercial": [(x, y) for x in range(9, 12) for y in range(3, 6)],
        "industrial": [(x, y) for x in range(12, 15) for y in range(3, 6)],
        "road": [(x, 6) for x in range(15)],
    }
    for tool, tiles in plan.items():
        yield from take(control, tool)
        yield from _use_on_all(control, [(left + x, top + y) for x, y in tiles])


def show_minimap(control: Control, number: int) -> Steps[None]:
    """The first press only brings up the row of icons."""
    for _ in range(1 + number - control.facts["minimap"]):
        yield "press right"
        yield "press none"
    yield "press a"
    yield "wait 240"


def spell(control: Control, name: str) -> Steps[None]:
    while control.facts["typed_length"]:
        yield "press b"
    for letter in name:
        row = next(at for at, keys in enumerate(KEYS) if letter in keys)
        while off := row - control.facts["key_y"]:
            yield "press down" if off > 0 else "press up"
        while off := KEYS[row].index(letter) - control.facts["key_x"]:
            yield "press right" if off > 0 else "press left"
        yield "press a"


# The rest draw by chance, for the starts.


def scribble(control: Control) -> Steps[None]:
    yield from spell(control, "".join(control.draws.sample("".join(KEYS).replace(" ", ""), 2)))
    yield f"press right*{control.draws.randint(1, 9)}"


def stray(control: Control, reach: int = 9) -> Steps[None]:
    """Leaves the cursor, and the choice in the tools, somewhere else."""
    x, y = (control.facts[it] + control.draws.randint(-reach, reach) for it in "xy")
    row = control.draws.randrange(len(TOOLS))
    yield from _highlight(control, row, control.draws.randrange(len(TOOLS[row])))
    yield "press b"
    yield from _point(control, min(max(x, 0), SIDE - 1), min(max(y, 0), SIDE - 1))


def check_the_land(control: Control) -> Steps[None]:
    _village_site(control)
    if min(np.bincount(_ground(control).ravel(), minlength=3)[[FOREST, WATER]]) < 150:
        raise Blocked("there is too little forest or water")
    yield "press none"


def _blow_up(control: Control, among: Grid, count: int) -> Steps[None]:
    x, y = control.draws.choice(_tiles(among))
    near = [it for it in _tiles(among) if abs(it[0] - x) <= 4 and abs(it[1] - y) <= 4]
    if len(near) < count:
        raise Blocked("there is too little here")
    yield from _use_on_all(control, control.draws.sample(near, count))
    yield "press none"


def break_roads(control: Control) -> Steps[None]:
    yield from _blow_up(control, _ground(control) == ROAD, 3)


def cut_the_line(control: Control) -> Steps[None]:
    lines = _ground(control) == LINE
    lines[:37] = False  # the spur to the north has a way round
    yield from _blow_up(control, lines, 2)
    yield from _point(control, 36, 32)


def wreck(control: Control) -> Steps[None]:
    ground = _ground(control)
    yield from _blow_up(control, (ground > SHOPS) & (ground < 16), 1)


def start_a_fire(control: Control) -> Steps[None]:
    """Ends with the tools open, which holds the fire still."""
    memory = control.gameboy.memory
    yield f"wait {control.draws.randint(1, 60)}"
    memory[0xC4C4], memory[0xC4CF] = 0, 1  # as Start Fire in the options does
    size = control.draws.randint(3, 7)
    for _ in range(150):
        if control.facts["flames"] >= size:
            break
        yield "press none" if control.facts["mode"] == "watch" else "press b"
    yield from _highlight(control, control.draws.randrange(len(TOOLS)), 0)
    while control.facts["busy"]:
        yield "press none"
    inland = (_ground(control)[3:-3, 3:-3] == FIRE).sum()
    if not (3 <= inland == control.facts["flames"] <= 14 and control.facts["trees_at_risk"] >= 8):
        raise Blocked("the fire has not taken hold")


def extend(pack: Pack) -> None:
    for macro in (
        *(take, point_at, demolish_all, sweep, fell, ring_the_fire, mend_roads, mend_line),
        *(cross_a_road, build_a_port, build_by_the_grid, go_green, build_a_bridge),
        *(found_a_village, show_minimap, spell, scribble, stray, check_the_land),
        *(break_roads, cut_the_line, wreck, start_a_fire),
    ):
        pack.add_macro(macro)
