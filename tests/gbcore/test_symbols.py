import shutil

import pytest

from gbcore import Error, GameBoy
from gbcore.cartridges.library import DEMO_ROM
from gbcore.errors import suggestion

CLEAN = "; made by rgblink\n00:c0a0 wScore\n01:4abc Main.loop\n"
EXPECTED = {"wScore": (0, 0xC0A0), "Main.loop": (1, 0x4ABC)}


def symbols(tmp_path, data):
    (tmp_path / "game.sym").write_bytes(data)
    return GameBoy("demo", symbols=tmp_path / "game.sym").symbols


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        b"$00:$C0A0\twScore ; caf\xe9\n  0x01:0x4ABC  Main.loop",
        b"[labels]\n00:c0a0 wScore\n0001:4abc Main.loop\n[definitions]\n00000010 SIZE\n",
        CLEAN.encode() + b"BOOT:0000 Boot\n12345 BIG_CONSTANT\n",
        CLEAN.encode() + b"reserved\n@version ; for later\n",
        b"DEF .__.ABS. 0x0\nDEF l__CODE 0x20\nDEF wScore 0xC0A0\nDEF Main.loop 0x14ABC\nLOAD a.ihx\n",
        b"\x0cASxxxx Linker V03.00\n_DATA     0000C000    00000002 =  2. bytes (REL,CON)\n"
        b"     0000C0A0  wScore      main\n     00014ABC  Main.loop\n",
        b'ROMX bank #1:\n\tSECTION: $4000-$4fff ($1000 bytes) ["a"]\n\t   $4abc = Main.loop\n'
        b'WRAM0 bank #0:\n\tSECTION: $c0a0 ($0001 byte) ["b"]\n\t   $c0a0 = wScore\n',
    ],
)
def test_every_form_reads_as_the_clean_file(tmp_path, data):
    assert dict(symbols(tmp_path, data)) == EXPECTED


def test_a_bad_line_is_an_error_with_its_place(tmp_path):
    with pytest.raises(Error, match=r"game\.sym, line 4"):
        symbols(tmp_path, CLEAN.encode() + b"wLives = $C0A2\n")


def test_a_linkers_file_is_found_beside_the_rom_and_c_names_need_no_underscore(tmp_path):
    rom = shutil.copy(DEMO_ROM, tmp_path / "game.gb")
    (tmp_path / "game.map").write_text("a level editor's map")
    assert not GameBoy(rom).symbols
    (tmp_path / "game.noi").write_text("DEF _score 0xC0A0")
    assert GameBoy(rom).symbols["score"] == GameBoy(rom).symbols["_score"] == (0, 0xC0A0)


def test_the_nearest_of_very_many_names_is_suggested():
    names = [f"wPlayer{word}{number}" for number in range(20_000) for word in ("Mon", "Name")]
    assert suggestion("wPlayerMony", [*names, "wPlayerMoney"]) == "Did you mean 'wPlayerMoney'?"
