"""What the Color's boot ROM leaves behind. The colours are those of its well-known palettes."""

import pytest

from gbcore import GameBoy
from tests.support.roms import fix_checksum, make_rom


def on_the_color(program="", title="TEST", **header):
    rom = bytearray(make_rom(program, title=title))
    for name, value in header.items():
        rom[{"flag": 0x143, "licensee": 0x14B, "new_licensee": 0x144}[name]] = value
    return GameBoy(fix_checksum(rom), "cgb")


def second_shade(title, licensee=1):
    gb = on_the_color("put BGP, $55", title, licensee=licensee)
    gb.run(3)
    return gb.screen[0, 0].tobytes().hex()


@pytest.mark.parametrize(
    ("title", "color"),
    [
        ("POKEMON RED", "ff8484"),
        ("POKEMON BLUE", "63a5ff"),
        ("TETRIS", "ffff00"),
        ("NEW", "7bff31"),
    ],
)
def test_an_original_game_of_nintendos_gets_its_titles_palette(title, color):
    assert second_shade(title) == color


def test_the_fourth_letter_tells_apart_titles_with_one_sum():
    assert second_shade("POKMEON BLUE") == "7bff31"


def test_other_publishers_get_the_default_palette():
    assert second_shade("POKEMON RED", licensee=2) == "7bff31"


def test_bit_2_of_the_color_flag_asks_for_the_originals_mode():
    assert [on_the_color(flag=flag).memory[0xFF70] for flag in (0x80, 0x84)] == [0xF8, 0xFF]


def test_bit_3_of_the_color_flag_cuts_off_the_palettes_and_vram_dma():
    def after(flag):
        setup = "put LCDC, 0; put BCPS, 0; put BCPD, 7; put $C000, 9"
        dma = "put HDMA1, $C0; put HDMA2, 0; put HDMA3, $10; put HDMA4, 0; put HDMA5, 0"
        gb = on_the_color(f"{setup}; {dma}", flag=flag)
        gb.run(2)
        return gb.memory[0xFF69], gb.memory[0x9000]

    assert (after(0x80), after(0x88)) == ((7, 9), (0xFF, 0))


def test_a_new_licensee_code_that_begins_like_nintendos_takes_8_cycles_longer():
    def cycles_until_div_steps(**header):
        for cycles in range(64):
            gb = on_the_color(f"wait {cycles}; ldh a, [DIV]", flag=0x80, **header)
            first = gb.memory[0xFF04]
            gb.run()
            if gb.registers.a != first:
                return cycles
        raise AssertionError

    assert cycles_until_div_steps() - cycles_until_div_steps(licensee=0x33, new_licensee=48) == 8


def test_the_colors_serial_port_starts_at_rest():
    assert on_the_color(flag=0x80).memory[0xFF02] == 0x7C
