import gzip
import io
import random
import zipfile

import pytest

from gbcore import CartridgeWarning, Error, GameBoy
from gbcore.cartridges.cartridge import load_cartridge
from tests.support.roms import fix_checksum, make_rom

ROM = make_rom("ld b, 7")


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def changed(rom, address, value):
    return rom[:address] + bytes([value]) + rom[address + 1 :]


def runs(source, **options):
    gb = GameBoy(source, **options)
    gb.run(2)
    return gb.registers.b == 7


@pytest.mark.parametrize(
    ("rom", "warning"),
    [
        (changed(ROM, 0x14D, 0), "header checksum"),
        (changed(ROM, 0x104, 0), "header logo"),
        (changed(changed(ROM, 0x14D, 0), 0x104, 0), "logo and checksum"),
        (ROM[:0x200], "512 bytes, but the header says 32,768"),
        (make_rom("ld b, 7", kind=1, banks=8)[:0x14000], "81,920 bytes"),
        (make_rom("ld b, 7", kind=1) + bytes(100), "32,868 bytes"),
        (make_rom("ld b, 7", banks=4), "guessing MBC1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_rom_runs_with_one_warning(rom, warning):
    with pytest.warns(CartridgeWarning, match=warning) as caught:
        assert runs(rom)
    assert len(caught) == 1


def test_a_tiny_demo_with_half_a_logo_is_a_rom():
    assert load_cartridge(ROM[:0x11C] + bytes(50)).mapper == "none"


def test_a_short_rom_is_padded_with_ones_and_mirrored():
    gb = GameBoy(load_cartridge(make_rom(kind=0x19, banks=8)[:0xC000]))
    seen = []
    for bank in (2, 3, 6):
        gb.memory[0x2000] = bank
        seen.append(gb.memory[0x7FFE])
    assert seen == [2, 0xFF, 2]


def test_the_mapper_can_be_overridden():
    assert GameBoy(make_rom(banks=4), mapper="MBC5").cartridge.mapper == "mbc5"
    with pytest.raises(Error, match="Did you mean 'mbc5'"):
        GameBoy(ROM, mapper="mbc-5")


@pytest.mark.parametrize(("code", "name"), [(0xFD, "TAMA5"), (0x77, r"\$77")])
def test_a_mapper_that_is_not_emulated_is_named(code, name):
    with pytest.raises(Error, match=name):
        GameBoy(fix_checksum(bytearray(changed(ROM, 0x147, code))))


@pytest.mark.parametrize(
    "name", ["game.GB", "game.gbc", "game", "Pokémon rouge (1).gb", "game.zip"]
)
def test_contents_decide_and_no_file_is_written(tmp_path, name):
    (tmp_path / name).write_bytes(make_rom("ld b, 7", kind=3, ram_code=2))
    assert runs(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_zip_named_as_a_rom_with_clutter_and_a_twin_runs(tmp_path):
    clutter = {
        "readme.txt": "hi\n" * 500,
        "__MACOSX/._game.gb": b"\0\5\x16\7" * 99,
        "empty.gb": b"",
    }
    (tmp_path / "game.gb").write_bytes(zipped(**clutter, **{"a/game.gb": ROM, "copy": ROM}))
    assert runs(tmp_path / "game.gb")


@pytest.mark.parametrize(
    ("data", "looks_like"),
    [
        (b"", "empty file"),
        (b"\x2e\0\0\xea\x24\xff\xae\x51" + bytes(0x8000), "Game Boy Advance"),
        (b"\n<!DOCTYPE html><html>" + b" " * 40_000, "web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
        (b"PATCH\0\0\0\0\1aEOF", "IPS patch"),
        (b"BPS1" + bytes(40), "BPS patch"),
        (bytes(0x8000), "battery save"),
        (b"\xff" * 0x2000, "battery save"),
        (random.Random(0).randbytes(0x8030), "battery save"),
        (b"Just some notes.\n", "text file"),
        (ROM + bytes(8 << 20), "larger than 8 MiB"),
        (zipped(**{"a.gb": ROM, "b.gbc": make_rom("nop")}), "several ROMs: a.gb, b.gbc"),
        (zipped(notes="hello"), "no Game Boy ROM"),
        (zipped(**{"bomb.gb": ROM + bytes(9 << 20)}), "larger than 8 MiB"),
        (zipped(**{"a.gb": ROM})[:-30], "cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_an_error_that_says_what_it_is(tmp_path, data, looks_like):
    (tmp_path / "game.gb").write_bytes(data)
    with pytest.raises(Error, match=rf"game\.gb: .*{looks_like}"):
        GameBoy(tmp_path / "game.gb")


def test_a_missing_file_a_folder_and_a_misspelt_id_are_errors(tmp_path):
    for source, message in [
        (tmp_path / "x.gb", "no such file"),
        (tmp_path, "directory"),
        ("dmeo", "'demo'"),
    ]:
        with pytest.raises(Error, match=message):
            GameBoy(source)


def test_a_zip_may_hold_a_file_with_no_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        with archive.open(zipfile.ZipInfo(""), "w"):
            pass
        archive.writestr("game.gb", make_rom())
    assert GameBoy(tmp_path / "game.zip").cartridge.title == "TEST"


def test_a_gzipped_rom_runs_and_finds_its_symbols(tmp_path):
    rom, path = make_rom("ld b, 7"), tmp_path / "game.gb.gz"
    (tmp_path / "game.sym").write_text("00:C000 wScore")
    path.write_bytes(gzip.compress(rom))
    assert (GameBoy(path).cartridge.data, [*GameBoy(path).symbols]) == (rom, ["wScore"])
    with pytest.raises(Error, match="cannot be unpacked"):
        GameBoy(gzip.compress(rom)[:-6])
    with pytest.raises(Error, match="larger than 8 MiB"):
        GameBoy(gzip.compress(rom + bytes(8 << 20)))
