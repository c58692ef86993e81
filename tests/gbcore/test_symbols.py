import pytest

from gbcore import Error, GameBoy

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
    ],
)
def test_every_form_reads_as_the_clean_file(tmp_path, data):
    assert dict(symbols(tmp_path, data)) == EXPECTED


def test_a_bad_line_is_an_error_with_its_place(tmp_path):
    with pytest.raises(Error, match=r"game\.sym, line 4"):
        symbols(tmp_path, CLEAN.encode() + b"wLives = $C0A2\n")
