import gzip
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbcore import Error, GameBoy
from gbcore.cartridges.patches import apply_patch
from gbcore.state.state_file import zipped
from tests.support.roms import START, make_rom

BASE = b"0123456789"


def number(value):
    encoded = b""
    while value >= 0x80:
        encoded += bytes([value & 0x7F])
        value = (value >> 7) - 1
    return encoded + bytes([value | 0x80])


def sealed(signature, body, result, base=BASE, size=None):
    data = signature + number(len(base)) + number(size or len(result)) + body
    data += b"".join(zlib.crc32(each).to_bytes(4, "little") for each in (base, result))
    return data + zlib.crc32(data).to_bytes(4, "little")


def command(action, length):
    return number((length - 1) << 2 | action)


def apply(patch, base=BASE):
    return apply_patch(base, patch, "hack", "game.gb")


def test_ips_replaces_fills_extends_and_truncates():
    records = b"PATCH" + b"\0\0\1\0\2ab" + b"\0\0\x0c\0\0\0\3z" + b"EOF"
    assert apply(records) == b"0ab3456789\0\0zzz"
    assert apply(records + b"\0\0\4") == b"0ab3"


def test_bps_has_four_actions_and_a_copy_may_overlap_itself():
    body = number(2) + b"hi" + command(0, 2) + command(1, 2) + b"ab"
    body += command(2, 3) + number(7 << 1) + command(2, 1) + number(5 << 1 | 1)
    body += command(3, 300) + number(6 << 1)
    result = b"01ab7895" + b"95" * 150
    assert apply(sealed(b"BPS1", body, result)) == result


def test_ups_flips_bits_and_extends():
    result = b"0!23456789\0x"
    assert apply(sealed(b"UPS1", number(1) + b"\x10\0" + number(8) + b"x\0", result)) == result


@pytest.mark.parametrize("signature", [b"BPS1", b"UPS1"])
def test_a_patch_for_another_rom_gives_both_checksums(signature):
    with pytest.raises(
        Error, match=f"hack: .*{zlib.crc32(BASE):08X}.*game.gb.*{zlib.crc32(b'x'):08X}"
    ):
        apply(sealed(signature, b"", b"new"), base=b"x")


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (b"PATCH\0\0\1\0\5ab", "cut short"),
        (b"PATCH\xff\0\0\0\1aEOF", "limit is 8 MiB"),
        (sealed(b"BPS1", number(0), b"", size=1 << 40), "limit is 8 MiB"),
        (sealed(b"BPS1", number(0) + command(0, 11), bytes(11)), "outside the ROM"),
        (sealed(b"UPS1", b"", b"new")[:-1], "own checksum"),
        (b"hello", "not an IPS, BPS or UPS"),
    ],
)
def test_a_bad_patch_names_the_cause(patch, cause):
    with pytest.raises(Error, match=cause):
        apply(patch)


@given(st.sampled_from([b"BPS1", b"UPS1"]), st.binary(max_size=30))
def test_any_patch_gives_its_declared_result_or_an_error(signature, body):
    with suppress(Error):
        assert apply(sealed(signature, body, BASE)) == BASE


def test_patches_apply_in_order_and_leave_the_rom_file_alone(tmp_path):
    rom = make_rom("ld b, 7")
    (tmp_path / "game.gb").write_bytes(rom)
    for value in (8, 9):
        record = (START + 1).to_bytes(3) + bytes([0, 1, value])
        (tmp_path / f"{value}.ips").write_bytes(b"PATCH" + record + b"EOF")
    gb = GameBoy(tmp_path / "game.gb", patch=[tmp_path / "8.ips", tmp_path / "9.ips"])
    gb.run()
    assert (gb.registers.b, (tmp_path / "game.gb").read_bytes()) == (9, rom)


def test_a_patch_may_be_gzipped_or_in_a_zip_in_several_formats():
    ips, result = b"PATCH\0\0\1\0\2abEOF", b"0ab3456789"
    bps = sealed(b"BPS1", number(0) + command(1, 10) + result, result)
    others = {"readme.txt": b"PATCH NOTES", "__MACOSX/._hack.ips": b"\0"}
    assert apply(gzip.compress(ips)) == result
    assert apply(zipped({"v1/Hack.IPS": ips, "hack.bps": bps, **others})) == result
    with pytest.raises(Error, match=r"several patches: easy\.ips, hard\.ips"):
        apply(zipped({"easy.ips": ips, "hard.ips": b"PATCHEOF"}))
    with pytest.raises(Error, match=r"no \.ips"):
        apply(zipped(others))
    with pytest.raises(Error, match=r"hack\.bps: made for a ROM with CRC32"):
        apply(zipped({"hack.ips": ips, "hack.bps": bps}), b"9876543210")
