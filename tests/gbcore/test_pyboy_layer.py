"""Each test makes the same calls on the real PyBoy, whose answers are the expected ones."""

import io
import shutil
import struct
import time
from functools import partial
from importlib import import_module

import numpy as np
import pytest

from gbcore import Error
from gbcore.cartridges.library import DEMO_ROM
from gbcore.compat import pyboy as layer
from gbcore.compat.pyboy import PyBoy, WindowEvent
from gbcore.media.display import pygame
from tests.support import needs
from tests.support.pyboys import pair, real, state_of
from tests.support.roms import make_rom

LOG_BUTTONS = """
    put P1, $10; ldh a, [P1]; ldh a, [P1]; and 15; ld b, a; put P1, $20; ldh a, [P1]; ldh a, [P1];
    and 15; swap a; or b; cpl; ld [hl+], a; reti
"""
SPLIT_SCREEN = {"vblank": "put SCX, 0; reti", "stat": "wait 70; put SCX, 24; reti"}


@pytest.fixture
def rom(tmp_path):
    def write(*source, **options):
        (tmp_path / "game.gb").write_bytes(make_rom(*source, **options))
        return tmp_path / "game.gb"

    return write


@pytest.fixture
def demo_path(tmp_path):
    shutil.copy(DEMO_ROM.with_suffix(".sym"), tmp_path)
    return shutil.copy(DEMO_ROM, tmp_path)


def agree(pyboys, *questions):
    for question in questions:
        own, theirs = (
            question(each) if callable(question) else eval(question, {"p": each, "np": np})
            for each in pyboys
        )
        np.testing.assert_equal(own, theirs, str(question))


@pytest.mark.parametrize("cgb", [False, True])
def test_the_demo_looks_the_same(demo_path, cgb):
    pyboys = pair(demo_path, cgb=cgb)
    kept = [each.screen.ndarray for each in pyboys]
    for each in pyboys:
        for button in ("down", "a", "a", "start", "a", "a", "a", "a", "a", "a"):
            each.button(button, 4)
            each.tick(70)
    assert len(np.unique(kept[0])) > 3
    np.testing.assert_equal(*kept)
    sprite = "x y on_screen shape tile_identifier attr_x_flip attr_y_flip attr_palette_number"
    agree(
        pyboys,
        "p.cartridge_title, p.screen.ndarray.dtype, p.screen.raw_buffer_dims",
        "p.screen.image.mode, np.array(p.screen.image), np.array(p.screen.raw_buffer)",
        "p.screen.get_tilemap_position(), p.screen.tilemap_position_list",
        f"[[getattr(p.get_sprite(i), it) for it in {sprite.split()}] for i in range(40)]",
        "p.get_sprite_by_tile_identifier([*range(256)]), p.get_sprite_by_tile_identifier([0], False)",
        "[(t.ndarray(), t.image().size, t.data_address) for t in map(p.get_tile, (40, 300))]",
        "[(m[:, :], m[3, 4], m[2:9:2, 5], m[7], m.tile(1, 2).tile_identifier) for m in (p.tilemap_background, p.tilemap_window)]",
        "p.tilemap_background.search_for_identifiers([p.tilemap_background[5, 5], 999])",
        "p.game_area(), p.game_area().dtype",
        "p.game_area_dimensions(1, 2, 18, 12), p.game_area_mapping([i % 7 for i in range(768)], 9), p.tick(), p.game_area()",
        "p.symbol_lookup('score'), p.memory[p.symbol_lookup('mode')[1]]",
    )


def test_an_original_game_on_the_color_has_the_same_colours(rom):
    stripes = (
        "put LCDC, 0; put $8000, $33; put $8001, $0F; put $FE00, 16; put $FE01, 8; put $9800, 0"
    )
    pyboys = pair(rom(f"{stripes}; put BGP, $E4; put OBP0, $E4; put LCDC, $93"), cgb=True)
    agree(pyboys, "p.tick(2), p.screen.ndarray")
    assert len(np.unique(pyboys[0].screen.raw_buffer)) == 6


def test_buttons_are_down_for_the_same_frames(rom):
    pyboys = pair(rom("ld hl, $C000; put IE, 1; ei", vblank=LOG_BUTTONS))
    logs = []
    for each in pyboys:
        each.register_file.HL, began = 0xD000, each.frame_count
        each.button("a")
        each.tick(3)
        each.button("B", 3)
        each.button_press("up")
        each.send_input(WindowEvent.RELEASE_ARROW_UP, 5)
        each.tick(3, False)
        each.button("b", 2)
        each.send_input(WindowEvent.PRESS_BUTTON_START, delay=3)
        assert each.tick(6)
        each.button_release("start")
        each.tick(2)
        logs.append((each.frame_count - began, np.trim_zeros(each.memory[0xD000:0xD00D])))
    assert logs[0] == logs[1] == (14, [1, 0, 0, 66, 66, 66, 66, 66, 0, 8, 8, 8])


def test_events_have_pyboys_numbers_and_bcd_its_meaning():
    utils = needs.module("pyboy.utils", "dev")
    assert all(getattr(utils.WindowEvent, it.name) == it for it in WindowEvent)
    for order in ("little", "big"):
        agree(
            (layer.utils, utils),
            f"p.dec_to_bcd(123456, 3, {order!r}), p.bcd_to_dec(0x1934, 2, {order!r})",
        )


@pytest.mark.parametrize("color", [False, True])
def test_memory_and_registers(rom, color):
    pyboys = pair(rom("ld bc, $1234; ld de, $5678", kind=0x1A, banks=8, ram_code=3, color=color))
    for each in pyboys:
        memory, registers = each.memory, each.register_file
        memory[0xC100:0xC108] = range(8)
        memory[0xC101:0xC107:2] = 0xEE
        memory[0x2000], memory[2, 0xA010:0xA012], memory[3, 0x0100] = 5, [1, 2], 0x77
        memory[3 * color, 0xD200], memory[int(color), 0x8800] = 9, 8
        registers.A, registers.F, registers.HL = 0x1FF, 0xFF, 0xBEEF
    agree(
        pyboys,
        "p.memory[0xC000:0xE000], p.memory[0xC100:0xC108:2], p.memory[0x7FFE], p.memory[0xFF80:0xFFFF]",
        "p.memory[2, 0xA010:0xA012], p.memory[3, 0x4100], p.memory[6, 0x3FFE], p.memory[0, 0x134:0x138]",
        f"p.memory[{3 * color}, 0xC200], p.memory[{int(color)}, 0x8800]",
        "[getattr(p.register_file, it) for it in (*'AFBCDE', 'HL', 'SP', 'PC')]",
    )


def test_hooks_are_called_as_often_and_may_change_the_game(demo_path):
    pyboys, heard = pair(demo_path), ([], [])
    for each, calls in zip(pyboys, heard, strict=True):

        def hook(context, each=each):
            context.append(each.register_file.PC)
            each.memory[each.symbol_lookup("lives")[1]] = 2

        each.button("a", 4)
        each.tick(60)
        each.hook_register(None, "place_catcher", hook, calls)
        with pytest.raises(ValueError, match="already"):
            each.hook_register(*each.symbol_lookup("place_catcher"), hook, calls)
        each.tick(20)
        each.hook_deregister(None, "place_catcher")
        each.tick(5)
    assert (len(heard[0]), heard[0]) == (20, heard[1])
    agree(pyboys, "p.memory[p.symbol_lookup('lives')[1]]")


def test_the_scroll_of_each_line_is_listed(rom):
    pyboys = pair(rom("put LYC, 63; put STAT, $40; put IE, 3; ei", **SPLIT_SCREEN))
    for _ in range(2):
        agree(
            pyboys,
            "p.tick(2), p.screen.tilemap_position_list[:63], p.screen.tilemap_position_list[64:]",
        )
    assert [line[0] for line in pyboys[0].screen.tilemap_position_list] == [0] * 64 + [24] * 80


def test_the_scanner_and_the_gameshark(rom):
    pyboys = pair(rom())
    kinds = dict(zip(pyboys, (layer, import_module("pyboy.api.memory_scanner")), strict=True))

    def search(p):
        scanner, kind = p.memory_scanner, kinds[p]
        p.memory[0xC000:0xC008] = [0x34, 0x12, 5, 5, 0x34, 0x12, 9, 0]
        span = {"start_addr": 0xC000, "end_addr": 0xC007}
        found = [scanner.scan_memory(1234, value_type=kind.ScanMode.BCD, byte_width=2, **span)]
        found += [
            scanner.scan_memory(9, standard_comparison_type=it, **span)
            for it in kind.StandardComparisonType
        ]
        for comparison in kind.DynamicComparisonType:
            p.memory[0xC002:0xC004] = 5
            scanner.scan_memory(**span)
            p.memory[0xC002:0xC004] = [4, 6]
            found.append(scanner.rescan_memory(6, comparison))
        return found

    def cheat(p):
        p.gameshark.add("016302C0")
        values = [p.memory[0xC002], p.tick(), p.memory[0xC002]]
        p.gameshark.clear_all()
        return [*values, p.tick(), p.memory[0xC002]]

    agree(pyboys, search, cheat)


def test_a_tone_has_the_same_shape_and_pitch(rom):
    pyboys = pair(rom())
    for each in pyboys:
        for port, value in {
            0x26: 128,
            0x24: 0x77,
            0x25: 0xFF,
            0x16: 128,
            0x17: 0xF0,
            0x18: 0x83,
            0x19: 0x87,
        }.items():
            each.memory[0xFF00 + port] = value
        each.tick(5)
    assert [len(it.sound.ndarray) for it in pyboys] == pytest.approx([803, 803], abs=3)
    agree(
        pyboys,
        "p.sound.sample_rate, p.sound.ndarray.dtype, p.sound.ndarray.shape[1]",
        "(1 + abs(np.fft.rfft(p.sound.ndarray[:770, 0]))[1:].argmax())",
    )


@pytest.mark.parametrize("writer", [0, 1])
def test_each_reads_the_ram_and_clock_files_of_the_other(rom, writer):
    path, makers = str(rom(kind=0x10, ram_code=3)), (lambda it: PyBoy(it, window="null"), real)
    first = makers[writer](path)
    first.memory[0], first.memory[0x4000], first.memory[0xA000] = 0x0A, 0x0A, 17  # hours
    first.memory[1, 0xA123] = 42
    first.stop()
    second = makers[1 - writer](path)
    for address, value in ((0, 0x0A), (0x4000, 0x0A), (0x6000, 0), (0x6000, 1)):
        second.memory[address] = value
    assert (second.memory[1, 0xA123], second.memory[0xA000]) == (42, 17)


def test_its_own_states_go_through_file_objects_and_files_need_no_path(demo_path):
    pyboy = PyBoy(io.BytesIO(DEMO_ROM.read_bytes()), window="null", debug=False, no_input=True)
    pyboy.tick(50)
    state, picture = state_of(pyboy), pyboy.screen.ndarray.copy()
    pyboy.button("a", 3)
    pyboy.tick(50)
    pyboy.load_state(io.BytesIO(state))
    assert (pyboy.screen.ndarray == picture).all()
    pyboy.stop(ram_file=(ram := io.BytesIO()))
    assert len(ram.getvalue()) == 0x2000


def test_the_general_wrapper_starts_resets_sets_the_timer_and_prints_as_pyboys(demo_path):
    seen = []
    for each in pair(demo_path):
        wrapper = each.game_wrapper
        wrapper.start_game(timer_div=0x55)
        each.button("a", 4)
        each.tick(60)
        played = each.game_area().tolist()
        wrapper.reset_game(timer_div=0x1AB)
        assert played != each.game_area().tolist()
        seen.append((str(wrapper), each.memory[0xFF04], str(WindowEvent(5))))
    assert seen[0] == seen[1]
    assert seen[0][1:] == (0xAB, "PRESS_BUTTON_A")


def test_a_palette_pending_events_and_silence_are_as_in_pyboy(demo_path):
    seen = []
    for each in pair(demo_path, cgb=False, sound_emulated=False):
        each.set_color_palette((0x112233, 0x445566, 0x778899, 0xAABBCC))
        each.button("b")
        events = [int(it) for it in each.events]
        each.tick(2)
        seen.append((events, each.screen.ndarray[..., :3].tolist(), any(each.sound.raw_buffer)))
    assert seen[0] == seen[1]
    assert (
        PyBoy("demo", window="null", game_wrapper=True, window_scale=2).get_sprite(3).sprite_index
        == 3
    )


def minutes_of(pyboy):
    for address, value in ((0, 0x0A), (0x6000, 0), (0x6000, 1), (0x4000, 9)):
        pyboy.memory[address] = value
    return pyboy.memory[0xA000]


def test_the_clock_goes_on_while_a_state_is_kept_unless_it_is_locked(tmp_path, monkeypatch):
    latching = "put 0, $0A; put $4000, 9; put $6000, 0; put $6000, 1; ld a, [$A000]; ld [$C000], a"
    rom = make_rom("put IE, 1; ei", kind=0x10, ram_code=3, vblank=f"{latching}; reti")
    (path := tmp_path / "game.gb").write_bytes(rom)
    own, theirs = pair(path)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", partial(float, time.time() - 310))
        states = [state_of(own), bytearray(state_of(theirs))]
    at = states[1].rindex(struct.pack("<d", time.time())[5:]) - 5  # when PyBoy saved it
    states[1][at : at + 8] = struct.pack("<d", time.time() - 310)
    for each, state in [(theirs, states[1]), (own, states[1]), (own, states[0])]:
        each.load_state(io.BytesIO(state))
        assert minutes_of(each) == 5
    for each in (own, theirs):
        each.rtc_lock_experimental(True)
        each.tick(4000, False)
        assert (minutes_of(each), each.memory[0xC000]) == (0, 0)
        each.rtc_lock_experimental(False)
        assert minutes_of(each) == 5


def test_a_hook_in_bank_minus_one_is_for_the_boot_rom_alone(tmp_path):
    (tmp_path / "boot.bin").write_bytes(bytes(0xFC) + b"\x3e\x01\xe0\x50")  # ld a, 1; ldh [BOOT], a
    rom = make_rom("put $FF40, $80; put IE, 1; ei", vblank="reti")
    pyboy, heard = PyBoy(io.BytesIO(rom), window="null", bootrom=tmp_path / "boot.bin"), []
    for bank in (-1, 0):
        pyboy.hook_register(bank, 0x40, heard.append, bank)
    pyboy.tick(5)
    assert (heard[0], set(heard[1:]), pyboy.memory[-1, 0xFC]) == (-1, {0}, 0x3E)


def test_the_window_takes_pyboys_keys(demo_path):
    with PyBoy(demo_path, sound_volume=0) as pyboy:
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_s))
        assert (pyboy.tick(), pyboy.gameboy.held) == (True, ("b",))
        pygame.event.post(pygame.Event(pygame.KEYUP, key=pygame.K_ESCAPE))
        assert not pyboy.tick()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("p.printer_image", "PyBoy.printer_image"),
        ("p.game_wrapper.score", "GameWrapper.score"),
        ("p.game_wrapper.reset_game()", "start_game"),
        ("p.rtc_lock_experimental(True)", "no clock"),
        ("p.set_color_palette((0, 1, 2, 3))", "original"),
        ("p.hook_register(-1, 0, print, None)", "boot ROM"),
        ("p.game_area_collision()", "Pokémon"),
        ("p.send_input(36)", "WindowEvent 36"),
        ("p.button('x')", "'x'"),
        ("p.memory[-1, 0]", "boot ROM"),
        ("p.memory[0x10000]", "address"),
        ("p.load_state('game.state')", "binary file"),
        ("type(p)('demo', rewind=True)", "rewind=True"),
        ("type(p)('none.gb')", "none.gb"),
    ],
)
def test_anything_else_is_an_error_that_names_it(call, message):
    with pytest.raises(Error, match=message):
        eval(call, {"p": PyBoy("demo", window="null")})
