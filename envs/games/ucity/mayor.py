"""Macros that choose sites on the map, and steer the cursor and the tools to them."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.parsers.reading import Reading

Tile = tuple[int, int]
Grid = NDArray[np.bool_]

SIDE = 64
FIELD, FOREST, WATER, HOUSING, SHOPS, PLANT, FIRE = 0, 1, 2, 3, 5, 19, 20
INDUSTRY, POLICE, SCHOOL = 4, 6, 11
SERVICES = {POLICE: "police", 7: "fire_department", 8: "hospital", SCHOOL: "school"}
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


def build_anywhere(control: Control, tool: str, size: int) -> Steps[None]:
    yield from take(control, tool)
    fits = _counts(_free(control), size, size) == size * size
    yield from _use(control, _nearest(control, _tiles(fits)))
    yield "press none"


def build_what_is_missing(control: Control) -> Steps[None]:
    missing = next(tool for kind, tool in SERVICES.items() if kind not in _ground(control))
    yield from build_anywhere(control, missing, 3)


def _spread(first: Grid, through: Grid) -> list[Grid]:
    """The tiles that are each number of steps from the first ones."""
    waves, reached = [first & through], first & through
    while (wave := _beside(waves[-1]) & through & ~reached).any():
        waves.append(wave)
        reached = reached | wave
    return waves


def link_by_road(control: Control) -> Steps[None]:
    ground, way = _ground(control), list[Tile]()
    wanted = _beside(ground == SCHOOL)
    waves = _spread(_beside(ground == POLICE), _free(control))
    if (last := next((at for at, it in enumerate(waves) if (it & wanted).any()), None)) is None:
        raise Blocked("there is water in between")
    for wave in waves[last::-1]:
        way.append(tile := _tiles(wave & wanted)[0])
        wanted = np.zeros_like(wanted)
        wanted[tile[::-1]] = True
        wanted = _beside(wanted)
    yield from take(control, "road")
    yield from _use_on_all(control, way)


def zone_a_block(control: Control) -> Steps[None]:
    left, top = _site(control, 3, _ground(control) == ROAD)
    yield from take(control, "residential")
    yield from _use_on_all(control, [(left + x, top + y) for x in range(3) for y in range(3)])


@lru_cache(256)
def _is_linked(cells: bytes) -> bool:
    ground = np.frombuffer(cells, np.uint8).reshape(SIDE, SIDE)
    school = _beside(ground == SCHOOL)
    return any((it & school).any() for it in _spread(_beside(ground == POLICE), ground >= ROAD))


@lru_cache(256)
def _has_a_block(cells: bytes) -> bool:
    ground = np.frombuffer(cells, np.uint8).reshape(SIDE, SIDE)
    is_whole = _counts(ground == HOUSING, 3, 3) == 9
    return bool((is_whole & (_counts(_beside(ground >= ROAD), 3, 3) > 0)).any())


def is_linked(reading: Reading) -> list[bool]:
    """Whether one road touches both a police station and a school."""
    return [_is_linked(it.astype(np.uint8).tobytes()) for it in reading["ground"]]


def has_a_block(reading: Reading) -> list[bool]:
    """Whether a square of nine tiles of housing touches a road."""
    return [_has_a_block(it.astype(np.uint8).tobytes()) for it in reading["ground"]]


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


def load(control: Control, name: str) -> Steps[None]:
    """From the list of saves."""
    letters = bytes(0x4C + ord(it) - 65 if it.isupper() else 0x66 + ord(it) - 97 for it in name)
    memory = control.gameboy.memory
    page, row = divmod(next(it for it in range(16) if letters in memory[it, 0xA000:0xA040]), 4)
    while off := page - control.facts["slot_page"]:
        yield "press right" if off > 0 else "press left"
        yield "wait 24"
    while off := row - control.facts["slot_row"]:
        yield "press down" if off > 0 else "press up"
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


def lose_a_service(control: Control) -> Steps[None]:
    yield from demolish_all(control, control.draws.choice(list(SERVICES)))
    yield from sweep(control)


def build_outposts(control: Control) -> Steps[None]:
    """A police station and a school, near enough to be seen together."""
    sites = _tiles(_counts(_free(control), 3, 3) == 9)
    x, y = _nearest(control, sites)
    apart = [it for it in sites if 9 <= abs(it[0] - x) + abs(it[1] - y) <= 13]
    if not apart:
        raise Blocked("there is too little land")
    other = control.draws.choice(apart)
    for tool, site in ("police", (x, y)), ("school", other):
        yield from take(control, tool)
        yield from _use(control, site)
        yield "press none"
    ground = _ground(control)
    waves = _spread(_beside(ground == POLICE), _free(control))
    if not any((it & _beside(ground == SCHOOL)).any() for it in waves[:20]):
        raise Blocked("there is water in between")
    yield from _point(control, (x + other[0]) // 2, (y + other[1]) // 2)


def lay_a_road(control: Control) -> Steps[None]:
    left, top = _nearest(control, _tiles(_counts(_free(control), 6, 6) == 36))
    is_across, line = control.draws.random() < 0.5, control.draws.choice([0, 5])
    yield from take(control, "road")
    for along in range(6):
        x, y = (along, line) if is_across else (line, along)
        yield from _use(control, (left + x, top + y))


def shuffle_saves(control: Control) -> Steps[None]:
    """Each slot is a bank of the cartridge's memory, and the first four are in use."""
    memory = control.gameboy.memory
    banks = [memory[it, 0xA000:0xC000] for it in range(16)]
    for bank, cells in enumerate(control.draws.sample(banks, len(banks))):
        memory[bank, 0xA000:0xC000] = cells
    yield "wait 1"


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
        *(build_anywhere, build_what_is_missing, link_by_road, zone_a_block, load),
        *(lose_a_service, build_outposts, lay_a_road, shuffle_saves),
    ):
        pack.add_macro(macro)
    for field in is_linked, has_a_block:
        pack.add_field(field.__name__, field, type="bool", hidden=True)
