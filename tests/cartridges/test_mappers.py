import pytest

from gbcore import GameBoy
from tests.support.roms import LOGO, boot, finish, make_rom, result

ENABLE = "put 0, $0A;"


def banks_after(gb, *writes):
    for address, value in writes:
        gb.memory[address] = value
    return tuple(int.from_bytes(gb.memory[end - 2 : end], "little") for end in (0x4000, 0x8000))


def test_writes_to_a_cartridge_with_no_mapper_are_ignored():
    assert banks_after(boot(), (0x2000, 0), (0x4000, 3), (0x6000, 1)) == (0, 1)
    assert result(f"{ENABLE} put $A000, 7; ld a, [$A000]") == 0xFF


def test_mbc1_turns_bank_0_into_1_before_adding_the_high_bits():
    gb = boot(kind=1, banks=128)
    assert banks_after(gb, (0x2000, 0x20), (0x4000, 2)) == (0, 0x41)
    assert banks_after(gb, (0x6000, 1)) == (0x40, 0x41)


def test_mbc1_switches_ram_only_in_mode_1():
    gb = finish(
        f"{ENABLE} put $4000, 2; put $A000, 1; put $6000, 1; put $A000, 2", kind=3, ram_code=3
    )
    assert (gb.memory[0, 0xA000], gb.memory[2, 0xA000]) == (1, 2)


def test_an_mbc1_multicart_is_known_by_its_second_header():
    rom = bytearray(make_rom(kind=1, banks=64))
    rom[0x40104:0x40134] = LOGO
    assert banks_after(GameBoy(rom), (0x2000, 0x12), (0x4000, 1), (0x6000, 1)) == (0x10, 0x12)


def test_mbc2_chooses_its_register_by_address_bit_8_and_has_half_bytes():
    assert banks_after(boot(kind=6, banks=16), (0x0100, 5), (0x2000, 7)) == (0, 5)
    assert result(f"{ENABLE} put $A000, $12; ld a, [$A200]", kind=6) == 0xF2


def test_mbc3_reaches_128_banks_and_mbc30_twice_that():
    assert banks_after(boot(kind=0x13, banks=128), (0x2000, 0xA0)) == (0, 0x20)
    assert banks_after(boot(kind=0x13, banks=256), (0x2000, 0xA0)) == (0, 0xA0)
    assert (
        finish(f"{ENABLE} put $4000, 7; put $A000, 9", kind=0x10, ram_code=5).memory[7, 0xA000] == 9
    )


def test_mbc5_has_nine_bits_and_can_map_bank_0():
    gb = boot(kind=0x19, banks=512)
    assert banks_after(gb, (0x2000, 0)) == (0, 0)
    assert banks_after(gb, (0x2000, 3), (0x3000, 1)) == (0, 0x103)


def test_on_a_rumble_board_bit_3_is_the_motor_not_a_bank():
    gb = finish(f"{ENABLE} put $4000, 9; put $A000, 7", kind=0x1E, ram_code=4)
    assert (gb.rumble, gb.memory[1, 0xA000]) == (True, 7)
    assert not finish("put $4000, 9", kind=0x1B, ram_code=4).rumble


def set_clock(gb, *values):
    gb.memory[0] = 0x0A
    for register, value in enumerate(values):
        gb.memory[0x4000], gb.memory[0xA000] = 8 + register, value


def read_clock(gb, latch=True):
    gb.memory[0] = 0x0A
    if latch:
        gb.memory[0x6000], gb.memory[0x6000] = 0, 1
    values = []
    for register in range(5):
        gb.memory[0x4000] = 8 + register
        values.append(gb.memory[0xA000])
    return values


@pytest.mark.parametrize(
    ("start", "a_second_later"),
    [
        ([59, 59, 23, 255, 0x00], [0, 0, 0, 0, 0x01]),
        ([59, 59, 23, 255, 0x01], [0, 0, 0, 0, 0x80]),
        ([63, 5, 0, 0, 0x00], [0, 5, 0, 0, 0x00]),
        ([59, 61, 30, 0, 0x00], [0, 62, 30, 0, 0x00]),
        ([10, 0, 0, 0, 0x40], [10, 0, 0, 0, 0x40]),
    ],
)
def test_the_clock_carries_wraps_and_halts(start, a_second_later):
    gb = boot(kind=0x10, ram_code=3)
    set_clock(gb, *start)
    gb.run(59)
    assert read_clock(gb) == start
    gb.run(2)
    assert read_clock(gb, latch=False) == start
    assert read_clock(gb) == a_second_later


def test_the_clock_keeps_its_pace_at_double_speed_and_in_stop():
    for program in ("put P1, $30; put KEY1, 1; stop; nop", "stop; nop"):
        assert read_clock(finish(program, "cgb", frames=610, kind=0x10, ram_code=3))[0] == 10
