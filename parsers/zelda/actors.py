"""The people, enemies and items in a room, named by what they look like."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..maps import ITEM, PERSON, SIGN
from ..reading import Facts
from .ground import Pixel, Spot, spots_near
from .tables import Tables

ENEMY, HAZARD, OBJECT = "enemy", "hazard", "object"

ACTIVE, STUNNED = 5, 6
UNDRAWN = 0xFF
HARMLESS = 0x80
BODY = 12  # pixels from its middle to Link's, when they touch
FIXED = -1  # the slot of what is part of the room, and is used from below
SHOPKEEPER, GAME_KEEPER, GENIE = 0x4D, 0x4F, 0x5C
TARIN, CARD_SOLDIER, ALLIGATOR, MOBLINS = 0x3F, 0x90, 0xCD, (0x0B, 0x14)
SHELVES = (32, 56), (64, 56), (96, 56), (128, 56)

_NAMES = {
    PERSON: {
        0x3E: "Marin", 0x3F: "Tarin", 0x40: "witch", 0x41: "owl", 0x4D: "shopkeeper",
        0x4F: "game keeper", 0x54: "fisherman", 0x6A: "raftsman", 0x70: "boy", 0x71: "boy",
        0x72: "boy", 0x73: "boy", 0x74: "mother", 0x75: "old woman", 0x76: "writer",
        0x77: "old man", 0x78: "puppy", 0x79: "lady", 0x7B: "woman", 0x80: "telephone",
        0x84: "great fairy", 0x95: "nobleman", 0xAD: "monkey", 0xB4: "Tarin", 0xB5: "bear",
        0xB6: "father", 0xB7: "mermaid", 0xB8: "fisherman", 0xC1: "Marin", 0xC2: "Marin",
        0xC4: "walrus", 0xCD: "alligator", 0xFA: "photographer",
    },
    SIGN: {0x42: "owl statue", 0xDD: "book"},
    ITEM: {
        0x2D: "heart", 0x2E: "rupee", 0x2F: "fairy", 0x30: "key", 0x31: "sword",
        0x33: "piece of power", 0x34: "acorn", 0x35: "piece of heart", 0x36: "heart container",
        0x37: "arrows", 0x38: "bombs", 0x39: "instrument", 0x3A: "toadstool", 0x3B: "powder",
        0x3C: "key", 0x3D: "seashell", 0x86: "winged item", 0xE5: "winged item",
    },
    OBJECT: {
        0x02: "bomb", 0x06: "block", 0x61: "portal", 0x66: "crystal switch", 0x6C: "chicken",
        0x6D: "BowWow", 0x6E: "butterfly", 0x6F: "dog", 0x85: "bird", 0xA3: "platform",
        0xA4: "platform", 0xA5: "platform", 0xA6: "platform", 0xD6: "pot",
        0xE1: "rat",
    },
    HAZARD: {
        0x0A: "stone", 0x0C: "arrow", 0x15: "bubble", 0x16: "spark", 0x17: "spark",
        0x22: "fireball", 0x27: "blade trap", 0x58: "fireball", 0x7D: "fireball", 0x82: "roller",
        0x52: "vacuum", 0x53: "vacuum",
    },
    ENEMY: {
        0x09: "octorok", 0x0B: "moblin", 0x0D: "tektite", 0x0E: "leever", 0x0F: "armos",
        0x10: "one-eyed ghost", 0x11: "giant ghost", 0x12: "one-eyed ghost", 0x14: "sword moblin",
        0x18: "rabbit", 0x19: "bat", 0x1A: "skeleton", 0x1B: "slime", 0x1C: "small slime",
        0x1E: "skeleton", 0x1F: "gibdo", 0x20: "hardhat beetle", 0x21: "wizzrobe",
        0x23: "like like", 0x24: "iron mask", 0x28: "mimic", 0x29: "mini moldorm",
        0x2C: "spiked beetle", 0x50: "ghost", 0x59: "Moldorm", 0x5C: "Genie", 0x7A: "crow",
        0x7C: "giant swamp flower", 0x7E: "swamp flower", 0x81: "Rolling Bones", 0x89: "cyclops",
        0x8F: "masked mimic", 0x90: "card soldier", 0x99: "water tektite", 0x9B: "slime",
        0x9F: "goomba", 0xA0: "peahat", 0xA1: "snake", 0xA2: "piranha plant",
        0xAE: "winged octorok", 0xB0: "pincer", 0xB9: "buzz blob", 0xBA: "flying mushroom",
        0xBF: "zombie", 0xC5: "urchin", 0xC6: "crab", 0xCB: "zora", 0xCC: "fish",
        0xE0: "monkey", 0xE3: "pokey", 0xE4: "moblin chief",
    },
}  # fmt: skip
_LOOKS = {number: (name, kind) for kind, names in _NAMES.items() for number, name in names.items()}
# Link's own shots, what he holds up, and a statue's spitting.
_NOT_THINGS = frozenset({0x00, 0x01, 0x03, 0x04, 0x05, 0x07, 0x08, 0x9E, 0xAF, 0xC9, 0xDF})
_PASSABLE = frozenset({"puppy", "owl", "great fairy"})
_IN_THE_WAY = frozenset({"crystal switch", "urchin", "swamp flower", "giant swamp flower"})
_SUITS = "hearts", "diamonds", "spades", "clubs"
_PRIZES = {0: "doll", 2: "rupee", 3: "powder", 4: "shield", 5: "heart"}
_GENIE_PARTS = {0: ("bottle", ENEMY), 1: ("Genie", ENEMY), 2: ("smoke", OBJECT)}
_WARES = dict(enumerate(["shovel", "hearts", "shield", "bombs", "bow", "arrows"], 1))
RACCOON_STATES = 1


class Actor(NamedTuple):
    name: str
    kind: str
    pixel: Pixel
    slot: int  # which stays the same while it moves
    look: str = ""  # what about it may change

    @property
    def title(self) -> str:
        return f"{self.name} {self.look}".strip()

    @property
    def is_pickup(self) -> bool:
        return self.kind == ITEM and self.slot != FIXED

    @property
    def body(self) -> list[Spot]:
        """The spots that it keeps Link from. Fixtures are in the terrain already."""
        is_solid = self.name not in _PASSABLE if self.kind == PERSON else self.name in _IN_THE_WAY
        return list(spots_near(self.pixel, BODY, BODY)) if is_solid else []


def numbers_of(name: str) -> list[int]:
    """The game's numbers for the enemies with a name, or with none for all of them."""
    return [number for number, it in _NAMES[ENEMY].items() if name in (it, "")]


def _name_and_kind(actor: Mapping[str, int], facts: Facts) -> tuple[str, str]:
    """The game uses some numbers for several things."""
    number = actor["kind"]
    if number == GENIE:
        return _GENIE_PARTS.get(actor["role"], ("fireball", HAZARD))
    if number == GAME_KEEPER and actor["role"]:
        return _PRIZES.get(actor["pose"], "prize"), ITEM
    if number == TARIN and not facts["indoors"] and actor["state"] <= RACCOON_STATES:
        return "raccoon", PERSON
    if number == ALLIGATOR and not facts["indoors"]:
        return "bananas", OBJECT
    if number in MOBLINS and facts["in_dungeon"]:
        return "hooded skeleton", ENEMY
    unknown = ("figure", OBJECT) if actor["traits"] & HARMLESS else ("monster", ENEMY)
    return _LOOKS.get(number, unknown)


def actors_in(facts: Facts, tables: Tables) -> Iterator[Actor]:
    """Only those that are drawn, so nothing that is buried or has yet to appear."""
    sprites = [(it["x"], it["y"]) for it in facts["sprites"] if 0 < it["y"] < 160]
    for slot, it in enumerate(facts["actors"]):
        number, x, y = it["kind"], it["x"], it["y"]
        if it["status"] not in (ACTIVE, STUNNED) or it["pose"] == UNDRAWN or number in _NOT_THINGS:
            continue
        if not any(abs(x + 4 - left) <= 8 and abs(y - it["z"] - top) <= 8 for left, top in sprites):
            continue
        look = "stunned" if it["status"] == STUNNED else ""
        if number == CARD_SOLDIER:
            look = f"showing {_SUITS[it['pose'] // 2 % 4]}"
        yield Actor(*_name_and_kind(it, facts), (x, y), slot, look)
        if number == SHOPKEEPER:
            for ware, pixel in zip(facts["shelves"], SHELVES, strict=True):
                if ware in _WARES:
                    yield Actor(f"{_WARES[ware]} for {tables.price(ware)}", ITEM, pixel, FIXED)
