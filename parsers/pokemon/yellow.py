"""Pokémon Yellow: where it differs from Red and Blue."""

from types import MappingProxyType

from ..maps import Thing
from ..scenes import CHOICE, TEXT
from ..terrain import PERSON
from .grid import SPRITE_OFFSET
from .red import CLUES, MODES, WAITS, RedEngine, RedMoment, RedTables
from .red_things import OBJECTS, PEOPLE
from .yellow_addresses import ADDRESSES

FOLLOWER, STAYS_PUT, OUT_OF_SIGHT = 15, 0x02, 0x08  # its sprite's slot; its flags

# Their pictures come between Red's people and its objects.
_NEWCOMERS = (
    *("yellow creature", "policewoman", "scaly creature", "leafy creature"),
    *("creature with a bulb", "round creature", "small creature", "creature with an egg"),
    *("long-haired Rocket", "short-haired Rocket"),
)
LOOKS = dict(enumerate([*PEOPLE, *_NEWCOMERS, *OBJECTS], 1))
_WAITS = {
    **WAITS,
    "the options": (
        CHOICE,
        "DisplayOptionMenu_.optionMenuLoop",
        "DisplayOptionMenu_.exitOptionMenu",
    ),
    "the title": (
        TEXT,
        "DisplayTitleScreen.titleScreenLoop",
        "DisplayTitleScreen.go_to_main_menu",
    ),
    "a portrait": (TEXT, "ExecutePikaPicAnimScript", "PikaPicAnimTimerAndJoypad"),
}
_MODES = {
    **MODES,
    # Only its first call: the way back from a later one is also how one bank is saved on the stack.
    "party": ("HandlePartyMenuInput", "HandlePartyMenuInput+16"),
    "options": ("DisplayOptionMenu_", "GetOptionPointer"),
    "title": ("DisplayTitleScreen", "TitleScreenCopyTileMapToVRAM"),
}


class YellowTables(RedTables):
    looks = LOOKS


class YellowMoment(RedMoment):
    tables, clues = YellowTables, CLUES._replace(waits=_WAITS, modes=_MODES)
    picture_screens = MappingProxyType({"a portrait": "a picture of Pikachu"})

    def things(self) -> list[Thing]:
        """Pikachu makes way while it follows the player, and is a thing only where it stays put."""
        found = super().things()
        if self.ram["wPikachuOverworldStateFlags"] & (STAYS_PUT | OUT_OF_SIGHT) == STAYS_PUT:
            y, x = self.ram.bytes_of("wSpriteStateData2", 2, 16 * FOLLOWER + 4)
            tile = x - SPRITE_OFFSET, y - SPRITE_OFFSET
            found.append(Thing(f"{_NEWCOMERS[0]} #{FOLLOWER}", PERSON, tile))
        return found


class YellowEngine(RedEngine):
    kind, addresses = YellowMoment, ADDRESSES
