"""The decoders, on memory images and a ROM that are made here."""

import pytest

from gbcore import CartridgeWarning
from gbcore.envs import load_pack
from gbcore.envs.packs.matching import doubts_about
from gbcore.parsers.routines import rom_offset
from tests.support.roms import fix_checksum, make_rom

CALL = 0xCD


class Game:
    """A console with a pack's header, and only the tables that a test puts in its ROM."""

    def __init__(self, name, title, **tables):
        self.pack = load_pack(name)
        self.symbols, self.font = (
            self.pack.engine.usual_symbols(),
            self.pack.parser.charmaps["font"],
        )
        self.symbols |= self.pack.parser.symbols
        rom = bytearray(
            make_rom(kind=0x1B, banks=128, ram_code=3, title=title, color="crystal" in name)
        )
        for symbol, data in tables.items():
            data = data(self) if callable(data) else data
            start = rom_offset(self.symbols[symbol.replace("__", ".")])
            rom[start : start + len(data)] = data
        with pytest.warns(CartridgeWarning, match="but not its hash"):
            self.gb = self.pack.gameboy(fix_checksum(rom))
        self.gb.memory[0xC000:0xE000] = self.gb.memory[0xFF80:0xFFFF] = 0
        self.facts = self.pack.read(self.gb)

    def text(self, words, size=None):
        return self.font.encode(words, size or len(words) + 1)

    def put(self, offset=0, **values):
        for symbol, data in values.items():
            data, start = (
                [data] if isinstance(data, int) else data,
                self.symbols[symbol].address + offset,
            )
            self.gb.memory[start : start + len(data)] = data

    def pointer(self, symbol, offset=0):
        return (self.symbols[symbol].address + offset).to_bytes(2, "little")

    def called_from(self, top, *words):
        """The innermost first."""
        self.gb.registers.sp = sp = self.symbols[top].address - 2 * len(words)
        self.gb.memory[sp : sp + 2 * len(words)] = b"".join(words)

    @property
    def scene(self):
        return self.pack.engine.scene(self.facts)


def red(**tables):
    return Game("pokemon-red", "POKEMON RED", **tables)


def test_a_rom_with_the_header_but_not_the_hash_is_warned_of():
    (doubt,) = doubts_about(red().gb.cartridge)
    assert "Pokémon Red" in doubt


def test_reds_party_bag_and_money_are_named_from_the_rom():
    game = red(
        MonsterNames=lambda it: it.text("AARDVARK", 10) + it.text("BADGER", 10),
        MoveNames=lambda it: it.text("POKE") + it.text("PROD"),
        ItemNames=lambda it: it.text("HAT") + it.text("OLD BOOT"),
    )
    member = bytearray(44)
    member[0:5], member[8:10], member[29:31], member[33:36] = (
        [2, 1, 4, 0, 8],
        [2, 1],
        [0xC5, 9],
        [50, 1, 44],
    )
    game.put(wPartyCount=1, wPartyMons=member, wPartyMonNicks=game.text("BO"))
    game.put(
        wNumBagItems=2, wBagItems=[2, 3, 0xCA, 1], wPlayerMoney=[0, 0x31, 0x75], wObtainedBadges=5
    )
    game.put(wPokedexOwned=[0, 0x80])
    assert game.facts["team"] == "BO (BADGER) L50 260/300 poisoned: PROD 5, POKE 9"
    assert game.facts["items"] == "OLD BOOT x3, TM02 x1"
    assert [game.facts[it] for it in ("money", "badges", "pokedex")] == [
        3175,
        ["boulder", "thunder"],
        [16],
    ]


def test_what_a_player_cannot_see_is_hidden():
    for name in ("pokemon-red", "pokemon-crystal"):
        assert {"foe", "story", "pc"} <= load_pack(name).parser.hidden


def test_a_menu_is_known_by_the_stack_and_read_from_the_screen():
    game = red(**{"HandleMenuInput_.loop2": bytes([CALL])})
    game.put(
        wTileMap=[0x7F] * 360, wTopMenuItemX=1, wTopMenuItemY=2, wMaxMenuItem=1, wCurrentMenuItem=1
    )
    game.put(2 * 20 + 2, wTileMap=game.text("TEA", 3) + b"\x7c" + game.text("NO", 2))
    game.put(4 * 20 + 2, wTileMap=game.text("CAKE", 4))
    game.put(12 * 20, wTileMap=0x79)
    game.put(14 * 20 + 1, wTileMap=game.text("Which?", 6))
    assert (game.scene.mode, game.scene.waiting) == ("dialogue", None)
    game.called_from("wStack", game.pointer("HandleMenuInput_.loop2", 3))
    scene = game.scene
    assert (scene.mode, scene.text, scene.menu.options, scene.menu.cursor) == (
        "choice",
        "Which?",
        ["TEA", "CAKE"],
        1,
    )


def test_a_banked_return_address_is_believed_only_with_its_bank():
    game = red(DisplayTownMap=bytes([CALL]))
    way_back, bank = game.pointer("DisplayTownMap", 3), game.symbols["DisplayTownMap"].bank
    game.called_from("wStack", way_back)
    assert game.scene.mode == "cutscene"
    game.called_from("wStack", bytes([0, bank]), way_back)
    assert game.scene.mode == "town_map"


def test_reds_map_has_ledges_grass_people_and_an_edge():
    floor, grass, ledge = 0x2C, 0x52, 0x37
    blocks = (
        bytes(16)
        + bytes([floor] * 16)
        + bytes([0] * 4 + [ledge, 0, 9, 0] + [0] * 4 + [grass, 0, floor, 0])
    )
    game = red(
        ItemNames=blocks,
        TextCommand_BCD=bytes([floor, grass, 0xFF]),
        LedgeTiles=bytes([0, floor, ledge, 0x80, 0xFF]),
        TilePairCollisionsLand=b"\xff",
    )
    game.put(
        wCurMapWidth=1,
        wCurMapHeight=2,
        wGrassTile=grass,
        wTilesetBank=game.symbols["ItemNames"].bank,
    )
    game.put(
        wTilesetBlocksPtr=game.pointer("ItemNames"),
        wTilesetCollisionPtr=game.pointer("TextCommand_BCD"),
    )
    game.put(wTilesetTalkingOverTiles=[0xFF] * 3, wCurMapConnections=8, wNorthConnectedMap=12)
    for row, block in ((2, 1), (3, 1), (4, 2)):
        game.put(7 * row + 3, wOverworldMap=block)
    game.put(wNumSprites=1, wToggleableObjectList=0xFF)
    game.put(16, wSpriteStateData1=1, wSpriteStateData2=[0, 0, 0, 0, 7, 5])
    level = game.pack.engine.map(game.facts)
    assert level.terrain == ["..", "..", "v#", '".']
    assert (level.step((0, 1), "down"), level.step((0, 3), "up"), level.step((0, 3), "right")) == (
        (0, 3),
        None,
        None,
    )
    assert [(door.name[-3:], door.tile, door.push) for door in level.doors] == [
        ("#12", (0, 0), "up"),
        ("#12", (1, 0), "up"),
    ]
    game.put(wToggleableObjectList=[1, 9, 0xFF], wToggleableObjectFlags=[0, 2])
    assert game.pack.engine.map(game.facts).things == []


def test_crystals_map_has_ledges_side_walls_carpets_and_no_hidden_items():
    hop_down, wall, right_wall, carpet = 0xA3, 0x07, 0xB0, 0x70
    permissions = bytearray(256)
    permissions[wall] = permissions[0xFF] = 0x0F
    game = Game(
        "pokemon-crystal",
        "PM_CRYSTAL",
        CollisionPermissionTable=permissions,
        ItemNames=bytes([0] * 4 + [right_wall, 0, hop_down, 0] + [wall, 0x18, 0, carpet]),
        MoveNames=bytes([*(3, 1, 1, 24, 4), *(2, 0, 0, 0, 0), *(1, 1, 7, 0, 0)]),
    )
    game.put(wMapWidth=1, wMapHeight=2, wTilesetCollisionBank=game.symbols["ItemNames"].bank)
    game.put(
        wTilesetCollisionAddress=game.pointer("ItemNames"),
        wMapScriptsBank=game.symbols["MoveNames"].bank,
    )
    game.put(wCurMapWarpEventCount=1, wCurMapWarpEventsPointer=game.pointer("MoveNames"))
    game.put(
        wCurMapBGEventCount=2, wCurMapBGEventsPointer=game.pointer("MoveNames", 5), wTimeOfDay=2
    )
    for row, block in ((3, 1), (4, 2)):
        game.put(7 * row + 3, wOverworldMapBlocks=block)
    level = game.pack.engine.map(game.facts)
    assert level.terrain == ["..", "..", 'v"', ".."]
    assert (
        level.step((0, 1), "down"),
        level.step((0, 0), "right"),
        level.step((0, 0), "down"),
    ) == ((0, 3), None, (0, 1))
    assert [(door.name[-5:], door.tile, door.push) for door in level.doors] == [
        ("#2404", (1, 3), "down")
    ]
    assert ([thing.tile for thing in level.things], game.facts["time_of_day"]) == (
        [(0, 2)],
        "night",
    )
