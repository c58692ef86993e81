import copy
import pickle

import numpy as np
import pytest

from gbcore import Error, GameBoy
from tests.support.roms import LCD_OFF, boot, finish


def test_screen_is_a_new_array_each_time(demo):
    first = demo.screen
    assert (first.shape, first.dtype) == ((144, 160, 3), np.uint8)
    first[:] = 0
    assert demo.screen.any()


def test_run_without_rendering_keeps_the_last_picture(demo):
    before = demo.screen
    demo.run(30, render=False)
    assert (demo.screen == before).all()
    demo.run()
    assert (demo.screen != before).any()


def test_a_long_run_draws_its_last_frame(demo):
    twin = copy.deepcopy(demo)
    demo.run(600)
    twin.run(599, render=False)
    twin.run(1)
    assert (demo.frame, demo.snapshot()) == (734, twin.snapshot())


def test_the_model_follows_the_header_unless_given():
    assert (boot(model="auto").model, GameBoy("demo").model) == ("dmg", "cgb")
    assert GameBoy("demo", model="dmg").model == "dmg"


def test_buttons_are_named_in_either_case_and_can_be_combined(demo):
    demo.press("A", "Left + up")
    demo.release("UP")
    assert demo.held == ("a", "left")
    demo.hold(0b1010)
    assert demo.held == ("b", "start")
    demo.release()
    assert demo.held == ()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda gb: gb.press("strat"), "Did you mean 'start'"),
        (lambda gb: gb.press(3), "not a button"),
        (lambda gb: gb.run(-1), "from 0"),
        (lambda gb: gb.run(1.5), "whole number"),
        (lambda gb: gb.audio, "audio=True"),
        (lambda gb: gb.memory[0x10000], "An address"),
        (lambda gb: gb.memory[-1], "An address"),
        (lambda gb: gb.memory[2, 0x4000], "bank of ROM"),
        (lambda gb: gb.memory[1, 0x7FFF:0x8001], "must end by"),
        (lambda gb: gb.memory["scroe"], "Did you mean 'score'"),
        (lambda gb: gb.memory.__setitem__(0xC000, 256), "A byte"),
        (lambda gb: gb.memory.__setitem__(slice(0xC000, 0xC004), b"ab"), "cannot fill"),
        (lambda gb: setattr(gb.registers, "a", 256), "Register a"),
        (lambda gb: gb.watch(0xC000, print, on="wirte"), "Did you mean 'write'"),
        (lambda gb: gb.watch(0xC000, lambda address, old, new: 0), "one argument"),
        (lambda gb: gb.restore(b"state"), "Expected a snapshot"),
        (lambda gb: GameBoy("demo", model="gbc"), "No model"),
        (lambda gb: GameBoy(None), "not a path"),
    ],
)
def test_a_mistake_is_a_clear_error_and_changes_nothing(demo, mistake, message):
    before = demo.snapshot()
    with pytest.raises(Error, match=message):
        mistake(demo)
    assert demo.snapshot() == before


def test_memory_takes_addresses_slices_banks_and_symbols(demo):
    demo.memory[0xC800:0xC803] = b"abc"
    demo.memory[3, 0xD000] = 7
    assert (demo.memory[0xC801], demo.memory[0xE800:0xE803]) == (ord("b"), b"abc")
    assert (demo.memory[3, 0xD000], demo.memory["lives"], demo.memory["$c802"]) == (7, 3, ord("c"))
    demo.memory[0xFF70] = 3
    assert demo.memory[0xD000] == demo.memory[np.int64(0xD000)] == demo.work_ram[0x3000] == 7


def test_a_rom_bank_can_be_read_and_patched_without_mapping_it():
    gb = boot(kind=0x19, banks=8)
    gb.memory[5, 0x4000] = 0x99
    assert (gb.memory[5, 0x7FFE], gb.memory[0x7FFE]) == (5, 1)
    gb.memory[0x2000] = 5
    assert gb.memory[0x4000] == 0x99


def test_python_sees_cartridge_ram_that_the_game_has_disabled():
    gb = finish("put 0, 10; put $A000, 7; put 0, 0; ld a, [$A000]", kind=3, ram_code=2)
    assert (gb.registers.a, gb.memory[0xA000]) == (0xFF, 7)


def test_register_pairs_are_views_of_their_halves(demo):
    demo.registers.hl, demo.registers.af = 0x1234, 0x56FF
    assert (demo.registers.h, demo.registers.l, demo.registers.a, demo.registers.f) == (
        0x12,
        0x34,
        0x56,
        0xF0,
    )
    with pytest.raises(AttributeError):
        demo.registers.PC = 0


def test_grey_is_the_luminance_of_the_screen(demo):
    assert np.abs(demo.grey_screen - demo.screen @ [0.299, 0.587, 0.114]).max() < 1.5


def test_a_pickled_console_runs_on_the_same(demo):
    twin = pickle.loads(pickle.dumps(demo))
    for gb in (demo, twin):
        gb.run(50)
    assert (twin.snapshot(), twin.memory["lives"]) == (demo.snapshot(), demo.memory["lives"])


def test_reset_starts_again_but_keeps_cartridge_ram():
    gb = finish(f"{LCD_OFF} put 0, 10; put $A000, 7", kind=3, ram_code=2)
    gb.reset()
    assert (gb.frame, gb.registers.pc, gb.memory[0xFF40], gb.memory[0xA000]) == (0, 0x100, 0x91, 7)


def test_sound_goes_on_at_its_pace_after_a_restore():
    gb = GameBoy("demo", audio=True)
    gb.run(40)
    taken = gb.snapshot()
    gb.run(100)
    gb.restore(taken)
    gb.run(10)
    assert len(gb.audio) == pytest.approx(8036, abs=2)
    assert gb.audio.std() > 100
