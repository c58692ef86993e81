"""GB Studio's formats, on a ROM and memory that are made here. The facts are from GBVM's source."""

import random

import pytest

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.tasks.description import scene_lines, surroundings
from gbcore.parsers.gb_studio import text
from gbcore.parsers.gb_studio.bytecode import InstructionSet
from gbcore.parsers.gb_studio.finding import find_engine
from gbcore.parsers.gb_studio.machine_code import Function
from gbcore.parsers.gb_studio.menus import Item, menu_of
from tests.support import gb_studio as gbs
from tests.support.assembler import assemble
from tests.support.gb_studio import ACTIVE, DISABLED, HIDDEN, SOLID, YARD, Studio, change_scene
from tests.support.roms import make_rom

BOX_FOR_A, BOX_FOR_B, ANY_TIME_FOR_A = b"\x44\x07\x01", b"\x44\x0b\x01", b"\x44\x07\x00"
ROOM = ["........", "..#.....", "........", "...^^...", "........"]


def function(source):
    return Function(assemble(source, 0).ljust(0x8000, b"\0"), 0)


@pytest.mark.parametrize(
    "source",
    [
        "ld a, 8; ld [$C100], a; xor a; ld [$C101], a; ld a, [$C200]; ret",
        "ld hl, $C100; ld [hl], 8; inc hl; ld [hl], 0; ld hl, $C200; ld c, [hl]; ret",
        "ld hl, $C100; ld a, 8; ld [hl+], a; xor a; ld [hl], a; ld de, $C200; ld a, [de]; ret",
    ],
)
def test_a_function_touches_the_same_variables_however_it_was_compiled(source):
    assert function(source).accesses == [
        (0xC100, True, 8),
        (0xC101, True, 0),
        (0xC200, False, None),
    ]


def test_a_pointer_that_was_computed_is_no_variable():
    assert (
        function("ld hl, $C100; add hl, bc; ld a, [hl]; call $40; ld [hl], a; ret").accesses == []
    )


def test_the_size_of_an_actor_is_what_its_number_is_multiplied_by():
    times_52 = "add hl, hl; add hl, de; add hl, hl; add hl, hl; add hl, de; add hl, hl; add hl, hl"
    assert function(f"ld l, e; ld h, d; {times_52}; add hl, bc; ret").multiplier() == 52


def test_a_game_with_no_engine_has_no_finding_and_one_with_only_its_table_has_a_doubt():
    assert find_engine(make_rom()) is None
    found = find_engine(bytes(gbs.rom_with()))
    assert (found.layout, found.doubts) == (
        None,
        ["It has changed what a saved game holds, so nothing is read."],
    )


def test_a_script_leads_to_the_scenes_on_its_branches_and_not_to_the_next_scripts():
    looks_like_one = b"\x40\x00'\x03\x02text\0" + b"\x15\xfe\x00\x27\xff\x03\0"
    branch = b"\x1a\0\x50\x30" + bytes(5)
    script = (
        (looks_like_one + branch).ljust(0x30, b"\0") + change_scene(YARD) + change_scene(0x4999)
    )
    instructions = InstructionSet.of(bytes(gbs.rom_with(scripts=script)))
    assert list(instructions.destinations(0x15000)) == [0x10000 + YARD]
    assert list(instructions.destinations(0x1502F)) == []


def test_a_polling_loop_leaves_out_what_a_button_starts():
    read, test, back = b"\x1c\xc6\x3c\xff\xfc", b"\x1a\0\x50\x20" + bytes(5), b"\x18\x09\x50\x00"
    script = (read + test + back).ljust(0x20, b"\0") + BOX_FOR_A + b"\x09\x50\x00"
    instructions = InstructionSet.of(bytes(gbs.rom_with(scripts=script)))
    assert instructions.polling_loops(0xC63C) == [[0x5000, 0x5012]]
    assert instructions.polling_loops(0xC63D) == []


def test_before_the_engine_has_begun_noise_in_memory_is_not_read(tmp_path):
    game = Studio(tmp_path)
    for seed in range(20):
        game.gb.memory[0xC000:0xE000] = random.Random(seed).randbytes(0x2000)
        scene = game.scene
        assert (scene.map_name, scene.waiting, scene.text, scene.position) == (
            None,
            None,
            "",
            (0, 0),
        )
        assert game.facts["variables"] == []


def test_any_memory_in_a_known_scene_can_be_put_into_words(tmp_path):
    game, kinds = Studio(tmp_path, rows=ROOM, scripts=b"\x48\x02\0\0\0" + bytes(12)), set()
    sound, rng = bytes(game.gb.memory[0xC100:0xC900]), random.Random(0)
    for _ in range(300):
        game.gb.memory[0xC100:0xC900] = sound
        game.threads(*[(5, 0, 1)] * rng.randrange(2))
        for at in rng.sample([*range(0xC100, 0xC1D0), *range(0xC616, 0xC800)], 12):
            game.gb.memory[at] = rng.randrange(256)
        kinds.add(game.scene.waiting)
        assert list(scene_lines(*surroundings(game.pack.engine, game.facts)))
    assert kinds >= {None, "step", "choice", "steering", "button"}


def test_the_position_counts_steps_of_the_games_grid(tmp_path):
    game = Studio(tmp_path, rows=ROOM)
    game.actor(0, 32, 24)
    game.put("actors", [3], 5)
    assert game.facts["[x, y, pixel_x, pixel_y]"] == [4, 3, 32, 24]
    assert (game.scene.map_name, game.scene.facing, game.scene.mode) == ("hall", "left", "top_down")
    game.put("topdown_grid", [16])
    assert (game.scene.position, game.scene.waiting) == ((2, 1), "step")


def test_variables_are_hidden_and_end_with_the_last_that_is_set(tmp_path):
    game = Studio(tmp_path)
    game.put("script_memory", b"\5\0\0\0\xff\xff")
    assert (game.facts["variables"], game.facts["variables[40]"]) == ([5, 0, -1], 0)
    assert "variables" in game.pack.parser.hidden


@pytest.mark.parametrize(
    ("script", "threads", "typed", "waiting"),
    [
        (BOX_FOR_A, [(3, 0, 1)], None, "text"),
        (BOX_FOR_A, [(9, 1, 0), (3, 0, 0)], None, "text"),
        (BOX_FOR_A, [(3, 0, 1)], 2, None),
        (BOX_FOR_A + b"\x0d", [(3, 1, 1)], None, None),  # it is past the box, in a pause
        (BOX_FOR_B, [(3, 0, 1)], None, "button"),
        (ANY_TIME_FOR_A, [(0, 1, 0)], None, "text"),
        (ANY_TIME_FOR_A, [(0, 1, 0)], 2, None),
        (ANY_TIME_FOR_A, [(0, 1, 0), (9, 1, 1)], None, None),  # another thread has the lock
        (b"\x52\x30", [(0, 1, 1)], None, "text"),
        (b"\x52\x80", [(0, 1, 1)], None, "button"),
        (b"\x52\x80", [(0, 1, 0)], None, "step"),
        (b"\x52\x03", [(0, 1, 0)], None, "steering"),
        (b"", [(gbs.POLLING_LOOP - gbs.SCRIPTS + 4, 1, 1)], None, "button"),
    ],
)
def test_what_is_awaited_follows_from_where_scripts_stand(
    tmp_path, script, threads, typed, waiting
):
    game = Studio(tmp_path, scripts=script)
    game.threads(*threads)
    game.show(b"Hello", typed)
    assert (game.scene.waiting, game.scene.text) == (waiting, "Hello"[:typed])


@pytest.mark.parametrize(
    ("change", "waiting"),
    [
        (lambda it: it.put("player_moving", [1]), None),
        (lambda it: it.put("fade_running", [1]), None),
        (lambda it: (it.put("vm_exception_code", [2]), it.put("fade_running", [5], 2)), None),
        (lambda it: it.put("vm_exception_code", [2]), "step"),
        (lambda it: it.actor(0, 0, 0, ACTIVE | HIDDEN), "button"),
        (lambda it: it.actor(0, 0, 0, sprite=gbs.BLANK_SPRITE), "button"),
        (lambda it: it.put("win_pos_x", [0, 0, 0, 0]), "button"),
        (lambda it: it.actor(0, 0, 0, speed=48), "steering"),  # which overshoots the grid
        (lambda it: it.actor(0, 3, 0), "steering"),
        (lambda it: it.put("input_slots", [0x81], 2), "steering"),
        (lambda it: it.put("input_slots", [0x81], 7), "step"),
    ],
)
def test_the_player_can_walk_only_where_the_map_holds(tmp_path, change, waiting):
    change(game := Studio(tmp_path))
    assert game.scene.waiting == waiting


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (b"Two\nlines", "Two lines"),
        (b"\x01\x02Sl\x01\x06\x02\x01ow\x06\x30 now\x03\x41\x41there", "Slow now there"),
        (b"\x01\x01\x02\x04DE\nFG\x01\x03\x04\x01\xff\x02\x01Hi!", "Hi!"),  # a portrait
        (b"Caf\xe9 \xc9 3", "Café □ 3"),
    ],
)
def test_text_is_without_its_control_codes(tmp_path, data, shown):
    game = Studio(tmp_path, letters="é")
    game.show(data)
    assert game.scene.text == shown


def test_text_that_stays_in_the_buffer_is_gone_with_its_box_or_its_letters(tmp_path):
    game = Studio(tmp_path)
    game.show(b"Old")
    game.put("win_pos_x", [0, 0, 144, 144])
    assert game.scene.text == ""
    game.show(b"Old")
    game.gb.memory[0x9C22] = 0xC9
    assert game.scene.text == ""


def test_a_pause_inside_a_text_waits_for_its_button(tmp_path):
    game = Studio(tmp_path, scripts=BOX_FOR_A)
    game.threads((3, 0, 1))
    game.show(b"Well\x06\x30 then", typed=4)
    assert (game.scene.waiting, game.scene.text) == ("text", "Well")


def test_a_code_above_ascii_is_a_letter_only_if_it_stands_in_words():
    assert text.western_letters(b"caf\xe9 \xe0 \xe9t\xe9 \xc9: 3 \xd0\xd1\xd2") == "àé"
    assert text.western_letters(b"\xe0\xe1 \xe8\xe9") == ""


def test_a_menu_has_its_question_its_options_and_its_cursor(tmp_path):
    items = bytes([1, 2, 0, 0, 0, 2, 1, 3, 0, 0, 1, 0])
    game = Studio(tmp_path, scripts=b"\x48\x02\0\0\0" + items)
    game.threads((5, 0, 1))
    game.show(b"Stay?\x03\x03\x03Yes\nNot now", cursor=(1, 3))
    scene = game.scene
    assert (scene.waiting, scene.text) == ("choice", "Stay?")
    assert (scene.menu.options, scene.menu.cursor) == (["Yes", "Not now"], 1)
    assert scene.menu.moves == [{"down": 1}, {"up": 0}]


@pytest.mark.parametrize(
    ("runs", "options"),
    [
        ([((2, 1), "Big axe"), ((11, 1), "Bow")], ["Big axe", "Bow"]),
        ([((2, 1), "A long thin axe   Bow")], ["A long thin axe", "Bow"]),
        ([((1, 1), " Broadaxe Bow")], ["Broadaxe", "Bow"]),
        ([((2, 1), "Broad halberd Bow")], ["option 1", "option 2"]),
    ],
)
def test_options_that_share_a_row_are_told_apart_or_only_numbered(runs, options):
    items = [Item((1, 1), {"right": 1}), Item((10, 1), {"left": 0}), Item((1, 4), {"up": 0})]
    menu, rest = menu_of(items, 0, [*runs, ((2, 4), "B to leave")])
    assert (menu.options, rest) == (options, "B to leave")


def test_the_map_shows_where_a_player_two_tiles_wide_can_be(tmp_path):
    script = change_scene(YARD) + b"\0"
    game = Studio(tmp_path, rows=ROOM, triggers=[(7, 0, 1, 1, 0), (0, 4, 1, 1, 6)], scripts=script)
    game.actor(1, 40, 16)
    game.actor(2, 0, 16, ACTIVE | SOLID | HIDDEN)
    game.actor(3, 48, 32, ACTIVE, group=2)
    assert game.local.rows == ["@.....D#", ".##....#", "##..+P+#", "..---..#", "t.....E#"]
    assert game.local.doors == {"yard": (6, 0)}
    assert [it.name for it in game.local.things] == ["actor #1", "actor #3"]
    level = game.map
    assert level.spots(level.things[0]) == {
        (3, 2): "right",
        **{(x, 1): "down" for x in (4, 5, 6)},
        **{(x, 3): "up" for x in (4, 5, 6)},
    }
    assert (level.step((3, 2), "down"), level.step((3, 4), "up")) == (None, (3, 3))
    assert level.path((0, 0), [(3, 2)]) == ("right",) * 3 + ("down",) * 2


def test_an_actor_beyond_the_screen_is_in_the_way_before_it_wakes(tmp_path):
    game = Studio(tmp_path, rows=["." * 40])
    game.actor(1, 24, 0, SOLID)
    game.actor(2, 160, 0, SOLID | DISABLED)
    game.actor(3, 240, 0, SOLID)
    assert max(game.map.reachable((0, 0))) == (28, 0)


def test_a_platform_scene_has_a_map_that_claims_no_paths(tmp_path):
    game = Studio(tmp_path, rows=["..H.", "^^H#"], kind=gbs.PLATFORM)
    game.actor(1, 24, 0)
    assert (game.scene.waiting, game.local.rows) == ("steering", ["@.HP", "--H#"])
    assert "In view: actor #1 (3, 0)" in game.local.lines()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("actors = ", "actor = ", "actors"),
        ("ui_text_ptr = 51037", "ui_text_ptr = 49200", "must follow ui_text_data"),
        ("yard = ", "none = ", "cannot be 'none'"),
        ('"platform"', '"platfrom"', "platform"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, old, new, message):
    file = Studio(tmp_path).pack.folder / "game.toml"
    file.write_text(file.read_text("utf-8").replace(old, new))
    with pytest.raises(Error, match=message):
        load_pack(file.parent)
