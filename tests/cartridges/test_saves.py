import errno
import os
import struct
import subprocess
import sys
import time

import pytest

from gbcore import CartridgeWarning, Error, GameBoy
from tests.cartridges.test_mappers import read_clock, set_clock
from tests.support import needs
from tests.support.roms import make_rom

PROGRAM = "put 0, $0A; ld hl, $A000; inc [hl]"
ROM = make_rom(PROGRAM, kind=3, ram_code=3)
CLOCK_ROM = make_rom(PROGRAM, kind=0x10, ram_code=3)
RAM = bytes(range(256)) * 128
PLAYED = b"\1" + RAM[1:]
DAY = 86_400


@pytest.fixture
def path(tmp_path):
    return tmp_path / "quest.sav"


def play(path, rom=ROM, **options):
    with GameBoy(rom, save=path, **options) as gb:
        gb.run()
    return gb


def footer(saved_at, layout="<10IQ"):
    return struct.pack(layout, *[5, 6, 7, 8, 0] * 2, int(saved_at))


@pytest.mark.parametrize("name", ["quest.sav", "quest.srm", "quest.gb.ram"])
@pytest.mark.parametrize("padding", [b"", b"pad!" * 24_576], ids=["exact", "padded"])
def test_a_save_loads_and_any_padding_survives(tmp_path, name, padding):
    (tmp_path / name).write_bytes(RAM + padding)
    play(tmp_path / name)
    assert (tmp_path / name).read_bytes() == PLAYED + padding


def test_a_console_that_is_dropped_without_closing_still_saves(path):
    path.write_bytes(RAM)
    GameBoy(ROM, save=path).run()
    assert path.read_bytes() == PLAYED


def test_a_long_run_saves_as_it_goes(path, monkeypatch):
    monkeypatch.setattr("gbcore.state.saves.CHECK_SECONDS", 0)
    with GameBoy(ROM, save=path) as gb:
        gb.run()
        assert path.read_bytes() == b"".join(gb.memory[bank, 0xA000:0xC000] for bank in range(4))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(8192), "8,192 bytes, but this cartridge has 32,768 bytes of RAM"),
        (bytes(138) + RAM, "behind a header of 138 bytes"),
        (b"SAVE" + bytes(40) + bytes(0x8000), "behind a header of 44 bytes"),
        (b"\1" * 1024 + RAM, "behind a header of 1,024 bytes"),
        (RAM * 6 + b"state", "an emulator's state"),
        (RAM * 3, "an emulator's state"),
        (RAM * 3 + bytes(0x7FFC) + b"BESS", "BESS"),
        (b"RASTATE" + bytes(0xFFF9), "RetroArch"),
        (b"\x1d\0" + bytes(150_000), "PyBoy state"),
        (ROM, "Game Boy ROM"),
        (b"<html>" + b" " * 40_000, "web page"),
        (b"PK\3\4" + bytes(40_000), "zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_this_games_save_is_an_error_and_is_untouched(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(Error, match=rf"quest\.sav: .*{cause}"):
        play(path)
    assert path.read_bytes() == data


@pytest.mark.parametrize("header", [b"GBSV" + bytes(12), bytes(138), bytes(0x1000)], ids=len)
def test_a_header_is_not_taken_for_a_damaged_clock(path, header):
    path.write_bytes(header + RAM)
    with pytest.raises(Error, match="not a battery save"):
        play(path, CLOCK_ROM)
    assert path.read_bytes() == header + RAM


def test_an_empty_file_is_no_save_yet(path):
    path.touch()
    play(path)
    assert len(path.read_bytes()) == 0x8000


def test_a_write_protected_save_stays_as_it_is(path):
    path.write_bytes(RAM)
    path.chmod(0o444)
    gb = GameBoy(ROM, save=path)
    gb.run()
    with pytest.raises(Error, match="read-only"):
        gb.close()
    assert path.read_bytes() == RAM
    path.chmod(0o644)
    gb.close()


def test_mbc2_saves_load_packed_or_not(path):
    for data in (b"\x21" * 256, b"\1\2" * 256):
        path.write_bytes(data)
        with GameBoy(make_rom(kind=6), save=path) as gb:
            assert gb.memory[0xA1FE:0xA200] == b"\xf1\xf2"


@pytest.mark.parametrize("layout", ["<10IQ", "<11I"])
@pytest.mark.parametrize("padding", [b"", bytes(0x8000)], ids=["exact", "padded"])
def test_a_clock_footer_loads_and_is_written_back(path, layout, padding):
    path.write_bytes(RAM + padding + footer(time.time() - DAY, layout))
    assert read_clock(play(path, CLOCK_ROM)) == [5, 6, 7, 8, 0]
    assert path.read_bytes()[:-8] == PLAYED + padding + footer(0)[:40]


@pytest.mark.parametrize(
    "encode",
    [
        lambda zero, now: footer(now),
        lambda zero, now: struct.pack("<d9BQd", zero, 0, 0, 5, 6, 7, 8, 0, 0, 0, 0, now),
        lambda zero, now: struct.pack("<dBB", zero, 0, 0),
        lambda zero, now: struct.pack(">I", int(zero)),
        lambda zero, now: struct.pack(
            "<d4x", (zero + time.localtime(zero).tm_gmtoff) / DAY + 25_569
        ),
    ],
    ids=["footer", "pyboy", "older pyboy", "gambatte", "days since 1899"],
)
def test_a_clock_file_beside_the_save_loads(path, encode):
    now = time.time()
    path.write_bytes(RAM)
    path.with_suffix(".rtc").write_bytes(encode(now - 8 * DAY - 7 * 3600 - 6 * 60 - 5, now))
    assert read_clock(play(path, CLOCK_ROM))[1:] == [6, 7, 8, 0]


@pytest.mark.parametrize(
    ("tail", "rtc"), [(b"\xff" * 48, None), (b"odd", None), (b"", b"nonsense!")]
)
def test_an_unreadable_clock_costs_a_warning_but_not_the_save(path, tail, rtc):
    path.write_bytes(RAM + tail)
    if rtc:
        path.with_suffix(".rtc").write_bytes(rtc)
    with pytest.warns(CartridgeWarning, match="unreadable"):
        play(path, CLOCK_ROM)
    assert path.read_bytes()[:0x8000] == PLAYED
    assert not tail or path.with_name("quest.sav.other").read_bytes() == RAM + tail
    assert play(path, CLOCK_ROM).memory[0, 0xA000] == 2


def test_with_wall_clock_a_day_away_moves_the_clock_on_a_day(path, monkeypatch):
    with GameBoy(CLOCK_ROM, save=path, wall_clock=True) as gb:
        set_clock(gb, 0, 30, 12, 3, 0)
    tomorrow = time.time() + DAY
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    GameBoy(CLOCK_ROM, save=path, wall_clock=True).close()  # quitting at once loses no time
    assert read_clock(play(path, CLOCK_ROM, wall_clock=True))[1:] == [30, 12, 4, 0]


def test_a_second_console_on_one_save_is_told_until_the_first_closes(path):
    with GameBoy(ROM, save=path), pytest.raises(Error, match="another running game"):
        play(path)
    assert play(path).frame == 1


def test_a_change_by_another_program_is_kept_aside(path):
    gb = GameBoy(ROM, save=path)
    gb.run()
    path.write_bytes(RAM)
    with pytest.warns(CartridgeWarning, match="quest.sav.other"):
        gb.close()
    assert path.with_name("quest.sav.other").read_bytes() == RAM
    assert path.read_bytes()[:0x2000] == gb.memory[0xA000:0xC000]


def test_a_full_disk_leaves_the_old_save_whole_and_can_be_retried(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path.write_bytes(RAM)
    gb = GameBoy(ROM, save=path)
    gb.run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(Error, match="no space left"):
            gb.close()
    assert (path.read_bytes(), list(path.parent.glob("*.tmp"))) == (RAM, [])
    gb.close()
    assert path.read_bytes() == PLAYED


def test_a_kill_while_saving_leaves_a_whole_save_that_is_not_locked(path):
    script = f"""
import sys
from gbcore import GameBoy
gb = GameBoy("demo", save={str(path)!r})
for turn in range(10**9):
    gb._console.ram[:] = turn % 32
    gb.flush_save()
    print(flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        for _ in range(200):
            process.stdout.readline()
            data = path.read_bytes()
            assert data == data[:1] * 8192
        process.kill()
    with GameBoy("demo", save=path) as gb:
        assert len(set(gb.memory[0xA000:0xC000])) == 1


@needs.posix
def test_a_linked_save_stays_a_link(path, tmp_path):
    (tmp_path / "real").write_bytes(RAM)
    path.symlink_to(tmp_path / "real")
    play(path)
    assert (path.is_symlink(), (tmp_path / "real").read_bytes()) == (True, PLAYED)


def test_a_save_that_happens_to_look_like_text_loads(tmp_path):
    (tmp_path / "game.sav").write_bytes(b" " * 0x2000)
    with GameBoy("demo", save=tmp_path / "game.sav") as gb:
        assert gb.memory[0, 0xA000] == 0x20
