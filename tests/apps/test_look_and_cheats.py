import pytest

from gbcore import Error, GameBoy
from gbcore.apps.window.cheats import Cheats
from gbcore.apps.window.look import Look
from tests.support.roms import boot, finish, make_rom

FLICKER = (
    "put IE, 1; put BGP, 0; again:; put IF, 0; halt; ldh a, [BGP]; cpl; ldh [BGP], a; jr again"
)


@pytest.mark.parametrize("text", ["102030,405060,708090,A0B0C0", "#102030 #405060 #708090 #a0b0c0"])
def test_the_originals_shades_can_be_any_four_colours(text):
    for shade, color in enumerate(["102030", "405060", "708090", "a0b0c0"]):
        gb = finish(f"put BGP, {shade}")
        assert Look(text).picture((gb,))[0, 0].tobytes().hex() == color
        assert gb.screen[0, 0, 0] == 255 - 85 * shade


@pytest.mark.parametrize("text", ["gren", "102030,405060,708090", "102030,405060,708090,A0B0CG"])
def test_other_shades_are_an_error(text):
    with pytest.raises(Error, match="four colours"):
        Look(text)


def test_colour_correction_washes_out_pan_docs_neon_green_and_keeps_greys_neutral():
    def shown(color, corrects=True):
        program = (
            f"put LCDC, 0; put BCPS, $80; put BCPD, {color}; put BCPD, {color >> 8}; put LCDC, $91"
        )
        return Look(corrects=corrects).picture((finish(program, "cgb"),))[0, 0].tolist()

    red, green, blue = shown(0x03EF)
    assert shown(0x03EF, corrects=False) == [123, 255, 0]
    assert green > red > 150 > blue > 60
    assert (shown(0), len({*shown(0x7FFF)}), len({*shown(0x3DEF)})) == ([0, 0, 0], 1, 1)


def test_blending_steadies_flicker_even_while_paused_but_not_across_a_jump():
    gb, look, seen = finish(FLICKER), Look(blends=True), []
    for frames in (1, 1, 1, 0, 8):
        gb.run(frames)
        seen.append(look.picture((gb,))[0, 0, 0])
    assert seen[1:4] == [186] * 3  # half of white's light
    assert {seen[0], seen[4]} <= {0, 255}


def with_bytes(**placed):
    rom = bytearray(make_rom(kind=1, banks=4))
    for place, value in placed.items():
        rom[int(place[2:], 16)] = value
    return GameBoy(bytes(rom))


@pytest.mark.parametrize("code", ["068-5FF-E66", "0685ffe66", " 068-5FF "])
def test_a_game_genie_code_changes_rom_until_it_is_switched_off(code):
    gb = with_bytes(at085F=3)  # Adventure Island's lives
    cheats = Cheats(gb, [code])
    assert gb.memory[0x085F] == 6
    cheats.switch(False)
    assert gb.memory[0x085F] == 3


def test_nine_digits_change_only_the_banks_that_have_the_expected_byte():
    for code, values in (("068-5FB-E66", [0, 6, 0]), ("068-5FB", [6, 6, 6])):
        Cheats(gb := with_bytes(at885F=3), [code])
        assert [gb.memory[bank, 0x485F] for bank in (1, 2, 3)] == values


def test_gameshark_codes_write_to_the_bank_that_they_name():
    gb = boot(model="cgb", kind=0x1B, ram_code=3)
    Cheats(gb, ["010238CD+930700D0", "820900A0", "010500A0"]).apply()
    places = (0xCD38, (3, 0xD000), (2, 0xA000), (1, 0xA000))
    assert [gb.memory[place] for place in places] == [2, 7, 9, 5]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("068-5FF-E66", "another version"),
        ("068-5F0", "not in ROM"),
        ("01020020", "not in RAM"),
        ("410238CD", "begins with"),
        ("010200A0", "010200A0: "),
        ("01xx38CD", "neither"),
        ("0102", "neither"),
    ],
)
def test_a_code_that_cannot_work_is_an_error(code, said):
    with pytest.raises(Error, match=said):
        Cheats(boot(), [code])
