"""The decoders, on memory images and a ROM that are made here."""

import pytest

from gbcore import GameBoy
from gbcore.envs import load_pack
from gbcore.envs.skills import Call, Control
from gbcore.envs.tasks.description import scene_lines, surroundings
from gbcore.parsers.routines import rom_offset
from tests.support.roms import fix_checksum, make_rom

# A mark for a test's picture of a room: the game's object, and its physics.
OBJECTS = {
    ".": (0x0D, 0x00),
    "#": (0x25, 0x01),
    "O": (0x01, 0x50),
    "u": (0x20, 0x30),
    "s": (0x8E, 0x30),  # a pot with a switch beneath
    "B": (0xA6, 0x60),
    "b": (0xA7, 0x60),  # a block that moves
    "%": (0x3F, 0x99),
    "h": (0x47, 0x99),  # a wall that a bomb would open
    "C": (0xA0, 0x60),
    "t": (0xAB, 0x01),
    "v": (0x21, 0xD3),
    "L": (0x2D, 0x90),
    "X": (0x35, 0xD3),
    "[": (0x43, 0x7C),  # the halves of an open door
    "]": (0x44, 0x7D),
    "R": (0xDC, 0x04),
    "H": (0x62, 0xB1),
}
MESSAGES = {
    0x056: "Level 1--       Damp Hole@",
    0x101: "Well met, #####!Would you like  a biscuit?          Sure Not now?",
}
SWORD, BRACELET, FEATHER, POWDER = 1, 3, 10, 12
PLAIN = ["##########", *["#........#"] * 6, "####[]####"]


@pytest.fixture(scope="module")
def pack():
    return load_pack("links-awakening-dx")


@pytest.fixture(scope="module")
def rom(pack):
    data, text_bank = bytearray(make_rom(kind=0x1B, banks=64, ram_code=3, color=True)), 9

    def put(symbol, offset, values):
        start = rom_offset(pack.parser.symbols[symbol]) + offset
        data[start : start + len(values)] = values

    for number, physics in OBJECTS.values():
        put("ObjectPhysics", 256 + number, [physics])
    put("QuarterShapes", 0, [1, 0, 1, 0, 0, 1, 0, 1])
    put("PricesLow", 2, [15])
    for place, (number, text) in enumerate(MESSAGES.items()):
        spelt = text[:-1].encode() + {"@": b"\xff", "?": b"\xfe"}[text[-1]]
        put("MessageBanks", number, [0x80 | text_bank])
        put("MessagePointers", 2 * number, [0, 0x40 + place])
        start = text_bank * 0x4000 + 256 * place
        data[start : start + len(spelt)] = spelt
    return fix_checksum(data)


class Game:
    """Link stands in a dungeon's room."""

    def __init__(self, pack, rom):
        self.pack, self.gb = pack, GameBoy(rom, model="cgb")
        self.memory, self.facts = self.gb.memory, pack.read(self.gb)
        self.memory[0xC000:0xE000] = self.memory[0xFF80:0xFFFF] = 0
        self.put({0xDB95: [11, 7], 0xDB5A: [20, 3], 0xDBA5: [1], 0xFFF6: [0x17]})
        self.room(PLAIN)
        self.stand(1, 1)

    def put(self, values):
        for address, data in values.items():
            self.memory[address : address + len(data)] = data

    def room(self, rows):
        self.put({0xD711 + 16 * y: [OBJECTS[it][0] for it in row] for y, row in enumerate(rows)})

    def stand(self, x, y):
        self.put({0xFF98: [16 * x + 8, 16 * y + 16]})

    def actor(self, slot, kind, x, y, is_drawn=True, pose=0):
        x, y = 16 * x + 8, 16 * y + 16
        tables = {0xC200: x, 0xC210: y, 0xC280: 5, 0xC3A0: kind, 0xC3B0: pose}
        self.put({table + slot: [value] for table, value in tables.items()})
        self.put({0xC030 + 4 * slot: [y, x]} if is_drawn else {})

    @property
    def scene(self):
        return self.pack.engine.scene(self.facts)

    @property
    def seen(self):
        return surroundings(self.pack.engine, self.facts)[1]

    def refusal(self, call):
        control = Control(self.pack, self.gb, self.pack.pace)
        return Call.parse(call, self.pack.skills).refusal(control)


@pytest.fixture
def game(pack, rom):
    return Game(pack, rom)


def across(row):
    return [*PLAIN[:3], row, *PLAIN[4:]]


def test_the_status_bar_and_the_place_are_read(game):
    game.put({0xDB00: [POWDER, SWORD, FEATHER], 0xDB4C: [0x19], 0xDB5D: [0x01, 0x23], 0xDBD0: [2]})
    names = "hearts", "rupees", "on_a", "on_b", "powder", "small_keys", "place"
    assert [game.facts[it] for it in names] == [
        2.5,
        123,
        "sword",
        "powder",
        19,
        2,
        "Damp Hole #279",
    ]
    assert game.facts["items"] == ["powder", "sword", "feather"]


def test_the_powders_slot_holds_the_toadstool_until_it_is_ground(game):
    game.put({0xDB00: [POWDER], 0xDB4B: [1]})
    assert game.facts["on_b"] == "toadstool"


def test_a_dungeons_keys_and_map_are_not_shown_outside_it(game):
    game.put({0xDBCC: [1, 0, 0, 0, 2], 0xDBA5: [0]})
    assert (game.facts["dungeon_map"], game.facts["small_keys"]) == (False, 0)


def test_a_message_is_shown_as_far_as_it_is_written_and_ends_in_its_choices(game):
    game.put({0xDB4F: [it + 1 for it in b"Ann"], 0xC112: [1], 0xC173: [1]})
    game.put({0xC19F: [0x89], 0xC1CC: [1], 0xC170: [32]})
    assert (game.scene.waiting, game.scene.text) == ("text", "Well met, Ann! Would you like")
    game.put({0xC19F: [0x8D], 0xC170: [64], 0xC177: [1]})
    scene = game.scene
    assert scene.text == "Well met, Ann! Would you like a biscuit?"
    assert (scene.waiting, scene.menu.options, scene.menu.cursor) == (
        "choice",
        ["Sure", "Not now"],
        1,
    )


def test_the_inventory_is_a_menu_of_what_is_on_neither_button(game):
    game.put({0xDB95: [12, 8], 0xDB00: [SWORD, 0, 0, FEATHER], 0xDBA3: [1]})
    menu = game.scene.menu
    assert (menu.options[:3], menu.cursor, menu.columns) == (["none", "feather", "none"], 1, 2)


@pytest.mark.parametrize("address", [0xC124, 0xC14F, 0xC1A9, 0xC10A])
def test_the_game_is_busy_while_it_scrolls_pauses_shows_an_item_or_leaps(game, address):
    assert game.scene.waiting == "step"
    game.put({address: [1]})
    assert game.scene.waiting is None


def test_what_looks_alike_is_drawn_alike(game):
    game.room(["##h##%####", "#.us.Bb.C#", *PLAIN[2:]])
    assert game.seen.rows[:2] == ["#####%####", "#@uu.BB.C#"]
    assert "u pot" in game.seen.legend
    assert [(it.name, it.use_from) for it in game.seen.things] == [("chest", [(8, 2)])]


def test_only_what_is_drawn_is_a_thing(game):
    game.actor(0, 0x90, 3, 3, pose=5)
    game.actor(1, 0x3D, 6, 5, is_drawn=False)
    game.actor(2, 0x9B, 3, 3, pose=0xFF)
    assert [(it.name, it.tile) for it in game.seen.things] == [
        ("card soldier showing spades", (3, 3))
    ]


def test_a_shops_wares_have_their_prices(game):
    game.actor(0, 0x4D, 7, 5)
    game.put({0xC505: [0, 2, 0, 0]})
    assert [it.name for it in game.seen.things] == ["shopkeeper", "hearts for 15"]


def test_a_dark_room_shows_only_torches_creatures_and_ways_out(game):
    game.room(across("#.tOO.C..#"))
    game.actor(0, 0x19, 8, 3)
    game.put({0xC3CD: [8]})
    assert game.seen.rows[3] == "??t?????E?"
    assert "chest" not in "\n".join(scene_lines(game.scene, game.seen))
    assert list(game.seen.doors) == ["south"]


@pytest.mark.parametrize(
    ("row", "tool", "obstacle"), [("#uuuuuuuu#", BRACELET, "pot"), ("#OOOOOOOO#", FEATHER, "pit")]
)
def test_a_way_needs_its_tool_on_a_button(game, row, tool, obstacle):
    game.room(across(row))
    game.put({0xDB02: [tool]})
    assert game.refusal("go_to south") == f"the way to south is blocked by: {obstacle}"
    game.put({0xDB01: [tool, 0]})
    assert game.refusal("go_to south") is None


def test_a_way_out_is_said_to_be_out_of_reach_until_link_can_get_there(game):
    game.room(across("#uuuuuuuu#"))
    assert [(it.name, it.is_in_reach) for it in game.seen.exits] == [("south", False)]
    assert game.pack.engine.map(game.facts).step((1, 2), "down") is None
    game.put({0xDB00: [BRACELET]})
    assert (game.seen.doors, list(game.seen.exits)) == ({"south": (5, 7)}, [])
    assert game.pack.engine.map(game.facts).step((1, 2), "down") == (1, 3)


def test_the_feather_does_not_clear_two_tiles(game):
    game.room([*PLAIN[:3], "#OOOOOOOO#", "#OOOOOOOO#", *PLAIN[5:]])
    game.put({0xDB00: [FEATHER]})
    assert game.refusal("go_to south") == "there is no way to south from here"


def test_a_ledge_is_one_way_and_a_wall_with_no_floor_behind_is_no_ledge(game):
    game.room(["#vvvvvvvv#", *across("#vvvvvvvv#")[1:]])
    assert (game.seen.rows[0], game.seen.rows[3]) == ("##########", "#vvvvvvvv#")
    assert game.refusal("walk_to 1 5") is None
    game.stand(1, 5)
    assert game.refusal("walk_to 1 1") == "there is no way to (1, 1) from here"


def test_a_door_may_be_locked_or_shut(game):
    game.room(["####LL####", *PLAIN[1:7], "####XX####"])
    assert game.refusal("go_to south") == "that door is shut"
    assert game.refusal("go_to north") == "the way to north is blocked by: locked door"
    game.put({0xDBD0: [1]})
    assert game.refusal("go_to north") is None


def test_raised_blocks_follow_the_switch_and_carry_one_who_is_on_them(game):
    game.room(across("#RRRRRRRR#"))
    assert game.refusal("go_to south")
    game.put({0xD6F9: [1]})
    assert game.refusal("go_to south") is None
    game.put({0xD6F9: [0, 0, 2]})
    assert (game.seen.rows[3], game.refusal("go_to south")) == ("#rrrrrrrr#", None)


def test_from_the_side_link_climbs_and_falls_but_does_not_fly(game):
    game.room(["##H#######", "#.H......#", "#.H..##..#", *["#.H......#"] * 4, "##########"])
    game.put({0xFFF9: [2]})
    game.stand(7, 6)
    assert game.refusal("go_to north") is None
    assert game.refusal("walk_to 5 1").endswith("without a jump")
    assert game.refusal("walk_to 3 4")


def test_a_skill_says_what_it_lacks(game):
    game.actor(0, 0x19, 5, 5)
    assert game.refusal("attack") == "Link has only: nothing"
    game.put({0xDB02: [SWORD]})
    assert game.refusal("attack") == "the sword is not on A or B: equip it"
    assert game.refusal("talk bat") == "the bat is not for talking to"
    assert game.refusal("throw up") == "Link is carrying nothing"
