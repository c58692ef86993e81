"""The people and things of Red and Blue's maps, and what each looks like."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ..maps import Thing, Tile
from ..terrain import BOULDER, FIXTURE, ITEM, PERSON, SIGN
from .grid import SPRITE_OFFSET
from .memory import LIST_END, Ram, Rom
from .red_layouts import MOST_SIGNS, MOST_SPRITES, Sprite, header_of

FIRST_FIXTURE = MOST_SPRITES + MOST_SIGNS + 1
EVENT = 6  # bytes

_PEOPLE = """boy in a cap, rival, professor, youngster, monster, young woman, young man,
little girl, bird, man, old man, nerd, girl, hiker, beauty, gentleman, sister, biker, sailor, cook,
shopkeeper, old gentleman, boss, Rocket, channeler, waiter, woman in a suit, woman, girl, caped man,
scientist, scientist, rocker, swimmer, ranger, guide, old man, clerk, fisherman, old woman, nurse,
receptionist, president, man in a suit, warden, captain, stout man, ninja, guard, guard, mother,
balding man, little boy, boy with a Game Boy, boy with a Game Boy, small creature, old woman,
strongman, woman in glasses, sea creature"""
_OBJECTS = """item ball, fossil, boulder, paper, book, clipboard, huge sleeping creature, amber,
amber, sleeping man, sleeping man, sleeping man"""
PEOPLE, OBJECTS = ([name.strip() for name in it.split(",")] for it in (_PEOPLE, _OBJECTS))

_LABELLED = {
    "PokeBall": "item ball",
    "Pokedex": "book",
    "Snorlax": "huge sleeping creature",
    "OldAmber": "amber",
    "GamblerAsleep": "sleeping man",
}

# What answers to A from inside the scenery, by the routine that it runs; and the way to face it.
_FIXTURES = {
    "OpenPokemonCenterPC": ("PC", "up"),
    "OpenRedsPC": ("PC", "up"),
    "BillsHousePC": ("PC", "up"),
    "GymStatues": ("statue", "up"),
    **{f"Mansion{floor}Script_Switches": ("statue", "up") for floor in range(1, 5)},
    "PrintCinnabarQuiz": ("quiz machine", "up"),
    "GymTrashScript": ("bin", None),
    "PrintTrashText": ("bin", None),
    "StartSlotMachine": ("slot machine", None),
}


def looks_by_label(rom: Rom) -> dict[int, str]:
    """A hack may renumber its sprites, so each is named after the label of its pictures."""
    labels = {rom.at(it): it.removesuffix("Sprite") for it in rom.symbols if it.endswith("Sprite")}
    found = {}
    for number in range(1, 256):
        entry = rom.read(rom.at("SpriteSheetPointerTable") + 4 * (number - 1), 4)
        if not (label := labels.get(rom.banked(entry[3], entry[:2]))):
            break
        found[number] = _LABELLED.get(label) or re.sub(r"\B(?=[A-Z])", " ", label).lower()
    return found


def _thing(sprite: Sprite, looks: Mapping[int, str]) -> Thing:
    look = looks.get(sprite.picture, PERSON)
    kind = BOULDER if look == BOULDER else ITEM if look in OBJECTS else PERSON
    return Thing(f"{look} #{sprite.slot}", kind, sprite.tile)


def _is_hidden(ram: Ram, slot: int) -> bool:
    for sprite, flag in ram.records("wToggleableObjectList", 2, MOST_SPRITES + 1):
        if sprite in (slot, LIST_END):
            return sprite == slot and ram.bit("wToggleableObjectFlags", flag)
    return False


def _events_of(rom: Rom, number: int) -> Iterator[bytes]:
    table = "HiddenEventMaps"
    has_pointers_apart = "HiddenEventPointers" in rom.symbols
    for index, entry in enumerate(rom.entries(rom.at(table), 1 if has_pointers_apart else 3)):
        if entry[0] == number:
            pointer = rom.at(table) + 3 * index + 1
            if has_pointers_apart:
                pointer = rom.pointer_table("HiddenEventPointers", index)
            return rom.entries(rom.pointed(pointer, table), EVENT)
    return iter(())


@lru_cache(1024)
def fixtures(rom: Rom, number: int) -> tuple[list[Thing], dict[Tile, str]]:
    """With the way to face those that have a front. Hidden items are not among them."""
    known = {rom.at(routine): it for routine, it in _FIXTURES.items()}
    found, fronts = list[Thing](), dict[Tile, str]()
    for y, x, _, bank, *pointer in _events_of(rom, number):
        if fixture := known.get(rom.banked(bank, bytes(pointer))):
            found.append(Thing(f"{fixture[0]} #{FIRST_FIXTURE + len(found)}", FIXTURE, (x, y)))
            fronts |= {(x, y): fixture[1]} if fixture[1] else {}
    return found, fronts


def has_gym_statues(rom: Rom, number: int) -> bool:
    routines = (rom.banked(it[3], it[4:]) for it in _events_of(rom, number))
    return rom.at("GymStatues") in routines


def things_in_memory(ram: Ram, looks: Mapping[int, str]) -> Iterator[Thing]:
    for slot in range(1, min(ram["wNumSprites"], MOST_SPRITES) + 1):
        picture = ram.bytes_of("wSpriteStateData1", 1, 16 * slot)[0]
        y, x = ram.bytes_of("wSpriteStateData2", 2, 16 * slot + 4)
        if picture and not _is_hidden(ram, slot):
            yield _thing(Sprite(slot, picture, (x - SPRITE_OFFSET, y - SPRITE_OFFSET)), looks)
    signs = ram.records("wSignCoords", 2, min(ram["wNumSigns"], MOST_SIGNS))
    for number, (y, x) in enumerate(signs, MOST_SPRITES + 1):
        yield Thing(f"{SIGN} #{number}", SIGN, (x, y))


@lru_cache(16)
def _toggles(rom: Rom) -> dict[tuple[int, int], int]:
    """The flag that hides a sprite, by its map and slot."""
    entries = rom.entries(rom.at("ToggleableObjectStates"), 3)
    return {(number, slot): flag for flag, (number, slot, _) in enumerate(entries)}


def things_in_rom(rom: Rom, ram: Ram, number: int, looks: Mapping[int, str]) -> Iterator[Thing]:
    """Where they will be if the player goes there now."""
    for sprite in header_of(rom, number).sprites:
        flag = _toggles(rom).get((number, sprite.slot))
        if flag is None or not ram.bit("wToggleableObjectFlags", flag):
            yield _thing(sprite, looks)
