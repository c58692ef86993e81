"""What a map is made of: a character for each tile, and the things that stand on them."""

from collections.abc import Iterable

FLOOR, WALL, GRASS, WATER, COUNTER = '.#"~='
TREE, GATE, ICE, HOLE, PAD, SWITCH, WHIRLPOOL, WATERFALL, UNSEEN = "TG*o&x%|?"
LEDGES = {"down": "v", "left": "<", "right": ">"}  # a map's `jumps` say where they can be jumped
SPINNERS = {"up": "u", "down": "d", "left": "l", "right": "r"}  # and its `carries`, where to

DRY = frozenset((FLOOR, GRASS, ICE, HOLE, PAD, SWITCH, *SPINNERS.values()))  # can be walked on
WET = frozenset((WATER, WHIRLPOOL, WATERFALL))

PERSON, SIGN, ITEM = "person", "sign", "item"
TOUCHY = "touchy"  # someone who answers to being walked into, and not to A
BOULDER, ROCK, FIXTURE = "boulder", "rock", "fixture"
MARKS = {PERSON: "P", SIGN: "S", ITEM: "I", BOULDER: "B", ROCK: "R", FIXTURE: "F"}

USUAL_LEGEND = (
    '@ you, P person, S sign, I item, D door, . floor, " grass, # wall, ~ water, = counter, '
    "v < > ledge"
)
NAMES = {
    TREE: "tree to cut",
    GATE: "locked gate",
    ICE: "ice",
    HOLE: "hole",
    PAD: "teleport pad",
    SWITCH: "floor switch",
    WHIRLPOOL: "whirlpool",
    WATERFALL: "waterfall",
    UNSEEN: "too dark to see",
    **{mark: f"spinner {way}" for way, mark in SPINNERS.items()},
    MARKS[BOULDER]: "boulder",
    MARKS[ROCK]: "cracked rock",
    MARKS[FIXTURE]: "fixture to use",
}


def legend(rows: Iterable[str]) -> str:
    """The usual marks, and any others that a drawing has."""
    shown = {*"".join(rows)}
    return ", ".join([USUAL_LEGEND, *(f"{it} {name}" for it, name in NAMES.items() if it in shown)])
