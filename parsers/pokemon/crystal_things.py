"""The people and things of the second generation's maps, and what each looks like."""

from collections.abc import Iterator, Mapping

from ..maps import Thing, Tile
from ..terrain import BOULDER, ITEM, PERSON, ROCK, SIGN
from .crystal_layouts import Sprite, events_in_memory, header_of
from .grid import SPRITE_OFFSET
from .memory import Ram, Rom

OBJECT_STRUCT, MAP_OBJECT, MAP_OBJECTS, OBJECT_STRUCTS = 40, 16, 16, 13
FIRST_STILL_SPRITE, LAST_STILL_SPRITE, FIRST_CREATURE_SPRITE, FIRST_VARIABLE = (
    0x54,
    0x5F,
    0x80,
    0xF0,
)
HIDDEN_ITEM, NO_FLAG = 7, 0xFFFF
FRONTS = {1: "up", 2: "down", 3: "right", 4: "left"}  # by a sign's kind
_BY_MOVEMENT = {0x18: ROCK, 0x19: BOULDER}

_LOOKS = """boy in a cap, cyclist, boy with a Game Boy, rival, professor, boy in a cap,
spiky-haired man, young man, elder, ninja girl, old man, mother, bald man, mother, young woman,
professor, masked man, young man, girl with pigtails, boy with a net, man in a headband, strongman,
young woman, old man, caped woman, young man, long-haired woman, strongman, girl, caped man,
soldier, woman in a kimono, ninja, long-haired woman, young man, young woman, bug catcher,
little girl, youngster, lass, teacher, beauty, nerd, rocker, stout man, woman, old man, old woman,
swimmer, swimmer, huge sleeping creature, surfing creature, Rocket, Rocket, nurse, receptionist,
clerk, fisherman, fishing guru, scientist, kimono girl, sage, man, gentleman, black belt,
receptionist, officer, boy in a cap, creature, captain, big doll, guide, sailor, biker,
man in dark glasses, monster, small creature, bird, dragon, big doll, console, odd tree,
sea creature, item ball, book, paper, console, receptionist, rock, boulder, console, console,
fruit tree, trophy, trophy, girl in a cap, cyclist, old man, beast, beast, beast, youngster"""
LOOKS = {at: name.strip() for at, name in enumerate(_LOOKS.split(","), 1)}


def _thing(ram: Ram, sprite: Sprite, looks: Mapping[int, str]) -> Thing:
    if (picture := sprite.picture) >= FIRST_VARIABLE:
        picture = ram.bytes_of("wVariableSprites", 1, picture - FIRST_VARIABLE)[0]
    look = looks.get(picture, "creature" if picture >= FIRST_CREATURE_SPRITE else PERSON)
    is_still = FIRST_STILL_SPRITE <= picture <= LAST_STILL_SPRITE
    kind = _BY_MOVEMENT.get(sprite.movement, ITEM if is_still else PERSON)
    return Thing(f"{look} #{sprite.slot}", kind, sprite.tile)


def signs(rom: Rom, ram: Ram) -> Iterator[tuple[Thing, str | None]]:
    """Each with the way to face it, if that matters. Hidden items are not among them."""
    events = events_in_memory(rom, ram, "wCurMapBGEventCount", "wCurMapBGEventsPointer")
    for number, (y, x, kind, _, _) in enumerate(events, MAP_OBJECTS):
        if kind != HIDDEN_ITEM:
            yield Thing(f"{SIGN} #{number}", SIGN, (x, y)), FRONTS.get(kind)


def things_in_memory(rom: Rom, ram: Ram, looks: Mapping[int, str]) -> Iterator[Thing]:
    masks = ram.bytes_of("wObjectMasks", MAP_OBJECTS)
    placed = ram.records("wMapObjects", MAP_OBJECT, MAP_OBJECTS)
    first = (rom.symbols["wMap1Object"].address - rom.symbols["wMapObjects"].address) // MAP_OBJECT
    for slot, at in enumerate(range(first, MAP_OBJECTS)[: ram["wCurMapObjectEventCount"]], 1):
        struct, picture, y, x, movement = placed[at][:5]
        if struct < OBJECT_STRUCTS:  # it is near enough to be moving
            x, y = ram.bytes_of("wObjectStructs", 2, OBJECT_STRUCT * struct + 16)
        elif masks[at] or not picture:
            continue
        tile: Tile = x - SPRITE_OFFSET, y - SPRITE_OFFSET
        yield _thing(ram, Sprite(slot, picture, tile, movement), looks)
    yield from (sign for sign, _ in signs(rom, ram))


def things_in_rom(rom: Rom, ram: Ram, number: int, looks: Mapping[int, str]) -> Iterator[Thing]:
    """Where they will be if the player goes there now, but for those who keep hours."""
    for it in header_of(rom, number).sprites:
        is_hidden = it.flag != NO_FLAG and ram.bit("wEventFlags", it.flag)
        if not (is_hidden or it.keeps_hours):
            yield _thing(ram, it, looks)
