"""Each sequence of accesses is the one that Pan Docs gives for the chip."""

import struct
import time

import numpy as np
import pytest

from gbcore import Error, GameBoy
from gbcore.state.foreign import bess, portable
from tests.cartridges.test_mappers import banks_after
from tests.support.roms import boot, fix_checksum, make_rom, result


def write(gb, *writes):
    for address, value in writes:
        gb.memory[address] = value


def test_huc1_has_ram_always_on_unless_infrared_is_chosen():
    options = {"kind": 0xFF, "ram_code": 3, "banks": 64}
    program = "put $4000, 2; put $A000, 7; put 0, $0E; put $A000, 1"
    assert result(f"{program}; ld a, [$A000]", **options) == 0xC0
    assert result(f"{program}; put 0, 0; ld a, [$A000]", **options) == 7
    assert banks_after(boot(**options), (0x2000, 0x3F)) == (0, 0x3F)


def huc3(gb, *requests):
    responses = []
    for request in requests:
        write(gb, (0, 0xB), (0xA000, request), (0, 0xD), (0xA000, 0xFE))
        assert gb.memory[0xA000] == 1
        gb.memory[0] = 0xC
        responses.append(gb.memory[0xA000] & 0x0F)
    return responses


def test_huc3_keeps_minutes_and_days_through_a_save(tmp_path):
    rom = make_rom(kind=0xFE, ram_code=3)
    with GameBoy(rom, save=tmp_path / "game.sav") as gb:
        assert huc3(gb, 0x62) == [1]
        huc3(gb, 0x40, 0x50, 0x3F, 0x39, 0x35, 0x3F, 0x3F, 0x32, 0x61)  # 23:59 on day 2FF
        gb.advance_clock(150)
        gb.run()
    with GameBoy(rom, save=tmp_path / "game.sav") as gb:
        assert huc3(gb, 0x60, 0x40, 0x50, *[0x10] * 6)[3:] == [1, 0, 0, 0, 0, 3]


@pytest.mark.parametrize(
    "footer",
    [
        lambda then: struct.pack("<Q4HB", then, 0x123, 0x45, 0, 0, 0),
        lambda then: (bytes(8) + b"\x23\x51\x04").ljust(128, b"\0") + struct.pack("<Q", then),
    ],
    ids=["SameBoy", "mGBA"],
)
def test_another_emulators_huc3_clock_loads_and_goes_through_bess(tmp_path, footer):
    rom, get_time = make_rom(kind=0xFE, ram_code=3), (0x60, 0x40, 0x50, *[0x10] * 6)
    (tmp_path / "game.sav").write_bytes(bytes(0x8000) + footer(int(time.time()) - 150))
    with GameBoy(rom, save=tmp_path / "game.sav", wall_clock=True) as gb:
        assert huc3(gb, *get_time)[3:] == [5, 2, 1, 5, 4, 0]  # two minutes on
    shared, other = bess.encode(portable.of_console(gb._console), gb.cartridge, b""), GameBoy(rom)
    assert shared.partition(b"HUC3\x11\0\0\0")[2][8:12] == b"\x25\1\x45\0"
    other.load_state_bytes(shared, "state")
    assert huc3(other, *get_time)[3:] == [5, 2, 1, 5, 4, 0]


def test_huc3_ram_is_read_only_in_mode_0():
    program = "put 0, $0A; put $A000, 7; put 0, 0; put $A000, 8; ld a, [$A000]"
    assert result(program, kind=0xFE, ram_code=3) == 7


@pytest.mark.parametrize("menu_first", [False, True])
def test_mmm01_starts_in_its_menu_and_then_confines_the_game(menu_first):
    menu = bytearray(make_rom(kind=0x0B, banks=32, title="MENU"))
    games = make_rom(kind=1, banks=32, title="GAME")[:-0x8000]
    menu = fix_checksum(menu)[:0x8000]
    gb = GameBoy(menu + games if menu_first else games + menu)
    assert (gb.cartridge.title, gb.memory[0x134:0x138]) == ("MENU", b"MENU")
    # The second game of 128 KiB.
    assert banks_after(gb, (0x2000, 8), (0x6000, 0x18 << 1), (0, 0x40)) == (8, 9)
    assert banks_after(gb, (0x2000, 0x7B), (0x6000, 0), (0, 0)) == (8, 11)


def flash_command(gb, *codes):
    for code in codes:
        write(gb, (0x2000, 2), (0x5555, 0xAA), (0x2000, 1), (0x4AAA, 0x55), (0x2000, 2))
        gb.memory[0x5555] = code


def burn(gb, bank, data):
    flash_command(gb, 0xA0)
    gb.memory[0x2000] = bank
    gb.memory[0x4000:0x4080] = data
    write(gb, (0x407F, 0), (0x4000, 0xF0))
    return gb.memory[0x4000:0x4080]


def test_mbc6_switches_two_halves_of_rom_and_of_ram():
    gb = boot(kind=0x20, banks=64)
    write(gb, (0x2000, 7), (0x3000, 11), (0x0400, 3), (0x0800, 3), (0xA001, 9))
    assert (gb.memory[0x5FFE], gb.memory[0x7FFE], gb.memory[0xB001]) == (3, 5, 9)


def test_mbc6_flash_identifies_programs_erases_protects_and_is_saved(tmp_path):
    rom, page, blank = make_rom(kind=0x20, banks=64), bytes(range(128)), b"\xff" * 128
    with GameBoy(rom, save=tmp_path / "game.sav") as gb:
        write(gb, (0x0C00, 1), (0x2800, 8))
        flash_command(gb, 0x90)
        assert gb.memory[0x4000:0x4002] == b"\xc2\x81"
        assert (burn(gb, 0, page), burn(gb, 16, page), burn(gb, 32, page)) == (blank, page, page)
        assert burn(gb, 16, b"\x0f" * 128) == bytes(range(16)) * 8
        flash_command(gb, 0x80)
        write(gb, (0x5555, 0xAA), (0x2000, 1), (0x4AAA, 0x55), (0x2000, 16), (0x4000, 0x30))
        assert gb.memory[0x4000] & 0x80
        gb.memory[0x4000] = 0xF0
        assert gb.memory[0x4000:0x4080] == blank
    with GameBoy(rom, save=tmp_path / "game.sav") as gb:
        write(gb, (0x0C00, 1), (0x3800, 8), (0x3000, 32))
        assert gb.memory[0x6000:0x6080] == page


@pytest.fixture
def mbc7():
    gb = boot(kind=0x22)
    write(gb, (0, 0x0A), (0x4000, 0x40))
    return gb


def test_mbc7_latches_the_tilt_once_after_each_erase(mbc7):
    def reading():
        return [mbc7.memory[low] | mbc7.memory[low + 0x10] << 8 for low in (0xA020, 0xA040)]

    mbc7.tilt(1, -0.5)
    write(mbc7, (0xA000, 0x55))
    assert reading() == [0x8000, 0x8000]
    write(mbc7, (0xA010, 0xAA))
    mbc7.tilt(0, 0)
    write(mbc7, (0xA010, 0xAA))
    assert reading() == [0x81D0 - 0x70, 0x81D0 + 0x38]


def eeprom(gb, bits):
    """Returns the last 16 bits that the chip put out."""
    write(gb, (0xA080, 0x00), (0xA080, 0x80))
    heard = 0
    for bit in map(int, "01" + bits.replace(" ", "")):
        write(gb, (0xA080, 0x80 | bit << 1), (0xA080, 0xC0 | bit << 1))
        heard = heard << 1 | gb.memory[0xA080] & 1
    return heard & 0xFFFF


def test_mbc7s_eeprom_writes_only_when_enabled_and_reads_back(mbc7):
    store, load = f"01 00000101 {0x1234:016b}", "10 00000101" + "0" * 16
    eeprom(mbc7, store)
    assert eeprom(mbc7, load) == 0xFFFF
    eeprom(mbc7, "00 11000000")
    eeprom(mbc7, store)
    assert (eeprom(mbc7, load), mbc7.memory[0, 0xA00A:0xA00C]) == (0x1234, b"\x34\x12")
    eeprom(mbc7, "11 00000101")
    assert eeprom(mbc7, load) == 0xFFFF


def test_the_camera_is_busy_for_its_exposure_and_then_holds_the_picture_as_tiles():
    gb = boot(kind=0xFC, ram_code=4)
    gb.show_camera(
        np.repeat([[20, 100, 160, 240]], 32, axis=1).repeat(112, axis=0).astype(np.uint8)
    )
    gb.memory[0x4000] = 0x10
    gb.memory[0xA001:0xA036] = [0x04, 0x10, 0x00, 0, 0, *[64, 128, 192] * 16]
    gb.memory[0xA000] = 3
    gb.run(5)  # the capture takes 98,494 cycles: 5.6 frames
    assert gb.memory[0xA000] == 3
    gb.run(1)
    assert gb.memory[0xA000] == 2
    gb.memory[0x4000] = 0
    rows = [gb.memory[tile : tile + 2].hex() for tile in range(0xAE00, 0xAF00, 0x40)]
    assert rows == ["ffff", "00ff", "ff00", "0000"]


def test_a_sensor_input_needs_its_cartridge_and_a_sensible_value(mbc7, tmp_path):
    (tmp_path / "notes.png").write_text("hello")
    camera = boot(kind=0xFC)
    for mistake, message in [
        (lambda: camera.tilt(0, 0), "no tilt sensor"),
        (lambda: mbc7.tilt(float("nan"), 0), "at most"),
        (lambda: camera.show_camera(tmp_path / "notes.png"), "notes.png: not a picture"),
        (lambda: camera.show_camera(np.zeros((9, 9))), "not uint8"),
    ]:
        with pytest.raises(Error, match=message):
            mistake()
