"""What each object of a room looks like. Two that look alike get the same mark."""

from ..terrain import FLOOR, GRASS, UNSEEN, WALL, WATER

WIDTH, HEIGHT = 10, 8

SHALLOWS, PIT, SPIKES, STEPS, LADDER, RAIL, BUTTON = ",O!=H+_"
CRUMBLING = ":"
BUSH, ROCK, POT, CRYSTAL, BLOCK, CRACKED = "*ou&B%"
LOCKED, BOSS_DOOR, SHUT, KEYHOLE = "LNXK"
TORCH, LIT_TORCH, RAISED, LOWERED = "tTRr"
CHEST, OPEN_CHEST, SIGNPOST, DOORWAY, STAIRS = "CcSDU"
LEDGES = {"right": ">", "left": "<", "up": "^", "down": "v"}

LEGEND = {
    FLOOR: "floor",
    WALL: "wall",
    GRASS: "grass",
    WATER: "deep water",
    SHALLOWS: "shallow water",
    PIT: "pit",
    SPIKES: "spikes",
    CRUMBLING: "cracked floor",
    UNSEEN: "too dark to see",
    STEPS: "steps",
    LADDER: "ladder",
    RAIL: "partly solid",
    BUTTON: "floor switch",
    BUSH: "bush",
    ROCK: "rock",
    POT: "pot",
    CRYSTAL: "crystal",
    BLOCK: "block",
    CRACKED: "cracked stone",
    LOCKED: "locked door",
    BOSS_DOOR: "door with a great lock",
    SHUT: "shut door",
    KEYHOLE: "keyhole",
    TORCH: "unlit torch",
    LIT_TORCH: "lit torch",
    RAISED: "raised block",
    LOWERED: "lowered block",
    CHEST: "chest",
    OPEN_CHEST: "open chest",
    SIGNPOST: "sign",
    DOORWAY: "door",
    STAIRS: "stairs",
} | {mark: f"ledge to jump {way}" for way, mark in LEDGES.items()}

PARTLY_SOLID = range(0x7C, 0x90)
FIRST_LEDGE = 0xD0

_BY_PHYSICS = {
    **dict.fromkeys([0x00, 0x08, 0x09, 0x0A, 0xFF, *range(0xF0, 0xF8), *range(0x7C, 0x80)], FLOOR),
    **dict.fromkeys(range(0x80, 0x90), RAIL),
    **dict.fromkeys(range(0x90, 0x94), LOCKED),
    **dict(enumerate(LEDGES.values(), FIRST_LEDGE)),
    0x02: STEPS,
    0x03: DOORWAY,
    0x05: SHALLOWS,
    0x06: GRASS,
    0x07: WATER,
    0x0B: PIT,
    0x10: LEDGES["down"],
    0x50: PIT,
    0x51: PIT,
    0x98: BOSS_DOOR,
    0xB0: WATER,
    0xB1: LADDER,
    0xC0: KEYHOLE,
    0xE0: SPIKES,
}
_ANYWHERE = {0xA0: CHEST, 0xA1: OPEN_CHEST}
_OUTDOORS = _ANYWHERE | {
    0x20: ROCK,
    0x5C: BUSH,
    0xD3: BUSH,  # with stairs beneath
    0x6F: SIGNPOST,
    0xD4: SIGNPOST,
    0xBA: CRACKED,
    0xC2: SHUT,
    0xC6: STAIRS,
}
_INDOORS = _ANYWHERE | {
    **dict.fromkeys(range(0x35, 0x3D), SHUT),
    **dict.fromkeys([*range(0x3F, 0x43), 0xA9], CRACKED),
    0x03: WALL,  # the blank beyond the walls
    0x20: POT,
    0x8E: POT,  # with a switch beneath
    **dict.fromkeys([0x9A, 0xCD, 0xD3], RAIL),  # counters
    0xA6: BLOCK,
    0xA7: BLOCK,  # that can be pushed
    0xAA: BUTTON,
    0xAB: TORCH,
    0xAC: LIT_TORCH,
    0xBE: STAIRS,
    0xCB: STAIRS,
    0xDB: LOWERED,
    0xDC: RAISED,
    0xDD: CRYSTAL,
    0xDE: KEYHOLE,
    0xDF: CRUMBLING,
}
_SWITCHED = {LOWERED: RAISED, RAISED: LOWERED}


def mark_of(number: int, physics: int, indoors: bool, switched: bool) -> str:
    mark = (_INDOORS if indoors else _OUTDOORS).get(number) or _BY_PHYSICS.get(physics, WALL)
    return _SWITCHED.get(mark, mark) if switched else mark
