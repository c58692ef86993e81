import numpy as np
import pytest

from gbcore import Error
from gbcore.cartridges import library
from gbcore.test_roms import manifest, pictures, scoreboard
from gbcore.test_roms.result import Result
from gbcore.test_roms.runner import run_case, run_file
from tests.support.roms import make_rom


def sends(text):
    return "".join(f"put SB, {ord(letter)}; put SC, $81; wait 1100;" for letter in text)


def signs(status, text=""):
    data = [0x80, 0xDE, 0xB0, 0x61, *text.encode(), 0]
    writes = "".join(f"put {0xA000 + offset}, {byte};" for offset, byte in enumerate(data))
    return f"put 0, 10; {writes} wait 60000; put $A000, {status}"


@pytest.mark.parametrize(
    ("program", "status", "detail"),
    [
        (sends("Passed"), "pass", ""),
        (sends("Failed #3"), "fail", "Failed #3"),
        (signs(0), "pass", ""),
        (signs(2, "timer is slow"), "fail", "code 2: timer is slow"),
        ("ld bc, $0305; ld de, $080D; ld hl, $1522", "pass", ""),
        ("ld bc, $4242; ld de, $4242; ld hl, $4242", "fail", "mooneye"),
        ("db $D3", "fail", "illegal opcode"),
        ("", "fail", "no verdict"),
    ],
    ids=range(8),
)
def test_a_file_is_judged_by_what_it_announces(tmp_path, program, status, detail):
    (tmp_path / "test.gb").write_bytes(make_rom(program, kind=3, ram_code=2))
    result = run_file(tmp_path / "test.gb", seconds=1)
    assert (result.status, detail in result.detail) == (status, True)


def black_screen_case(name, shade):
    picture = pictures.encode(np.full((144, 160, 3), shade, np.uint8))
    files = [
        library.PinnedFile("", "", "", library.store(data))
        for data in (make_rom("put BGP, $FF"), picture)
    ]
    return manifest.Case(name, "ours", "dmg", 0, files[0], (files[1],))


@pytest.mark.usefixtures("empty_library")
def test_pictures_match_within_50_levels_and_a_listed_pass_is_unexpected(monkeypatch, tmp_path):
    monkeypatch.setattr(manifest, "known_failures", lambda: {"<known>": "why"})
    results = [
        run_case(black_screen_case(name, shade))
        for name in ("new", "<known>")
        for shade in (50, 51)
    ]
    outcomes = [(result.status, result.as_expected) for result in results]
    assert outcomes == [("pass", True), ("fail", False), ("pass", False), ("fail", True)]
    written = pictures.decode(scoreboard.write_picture(results[1], tmp_path).read_bytes())
    assert written[70, 80::164].tolist() == [[51, 51, 51], [0, 0, 0], [220, 0, 0]]
    scoreboard.write_html(results, tmp_path / "board.html")
    page = (tmp_path / "board.html").read_text("utf-8")
    assert (page.count("<img"), "<known>" in page, "passes 2 of 4" in page) == (12, False, True)


@pytest.mark.usefixtures("empty_library")
def test_a_missing_rom_is_not_run_and_says_how_to_get_it():
    result = run_case(manifest.cases()[0])
    assert (result.status, result.as_expected) == ("not run", False)
    assert "gbcore roms fetch" in result.detail


def test_any_run_of_a_names_parts_selects_it():
    counts = [
        len(manifest.select(name))
        for name in ("blargg", "cpu_instrs", "blargg/mem_timing", "Mealybug")
    ]
    assert counts == [51, 11, 3, 24]
    with pytest.raises(Error, match="Did you mean 'blargg'"):
        manifest.select("blarg")


def test_a_screen_with_nothing_to_compare_stands_under_actual(tmp_path):
    screen = np.zeros((144, 160, 3), np.uint8)
    scoreboard.write_html([Result("mine.gb", "files", "fail", screen=screen)], tmp_path / "b.html")
    heading, row = (tmp_path / "b.html").read_text("utf-8").split("<tr>")[-2:]
    column = next(at for at, cell in enumerate(row.split("<td>")) if "<img" in cell)
    assert heading.split("<th>")[column] == "Actual"
