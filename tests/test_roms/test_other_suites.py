"""DocBoy's suite and Gambatte's tests, with small ones of our own in their forms."""

import hashlib
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from gbcore import Error
from gbcore.test_roms import docboy, docboy_runner, gambatte, manifest, pictures
from tests.support.roms import make_rom

BYTE = [{"address": 0xFFF0, "value": 1, "fail_value": 2}]
ON_A = "put P1, $10; again:; ldh a, [P1]; bit 0, a; jr nz, again; put $FFF0, 1"
PRESS_A = [{"trigger_at_tick": 100_000, "key": "a", "state": "pressed"}]
PARTS = 4  # of DocBoy's suite, so that workers share it
CASES = {
    "byte": ("put $FFF0, 1", {"memory": BYTE}, "pass"),
    "wrong_byte": ("put $FFF0, 2", {"memory": BYTE}, "fail"),
    "serial": ("put SB, 7; put SC, $81", {"serial": [7]}, "pass"),
    "wrong_serial": ("put SB, 8; put SC, $81", {"serial": [7]}, "fail"),
    "picture": ("put BGP, $FF", {"framebuffer": "dark.png"}, "pass"),
    "wrong_picture": ("put BGP, $AA", {"framebuffer": "dark.png"}, "fail"),
    "input": (ON_A, {"memory": BYTE, "inputs": PRESS_A}, "pass"),
    "no_input": (ON_A, {"memory": BYTE}, "fail"),
    "too_late": (
        "put $FFF0, 0; ld b, b; put $FFF0, 1",
        {"memory": BYTE, "check_at_instruction": "ld b,b"},
        "fail",
    ),
}


@pytest.fixture
def source(tmp_path, monkeypatch, empty_library):
    rows = [{"rom": f"{name}.gb", "max_ticks": 400_000, **it[1]} for name, it in CASES.items()]
    rows.append({"rom": "switched_off.gb", "enabled": False})
    files = {f"config/{console}.json": b"{}" for console in docboy.MODELS}
    files["config/dmg.json"] = json.dumps({"all": rows}).encode()
    files["results/dmg/dark.png"] = pictures.encode(np.full((144, 160, 3), (16, 64, 0), np.uint8))
    files |= {f"roms/dmg/{name}.gb": make_rom(it[0]) for name, it in CASES.items()}
    lines = []
    for name, data in files.items():
        (path := tmp_path / "source/tests" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        blob = subprocess.check_output(["git", "hash-object", path], text=True)
        lines.append(f"tests/{name} {blob}")
    digest = hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
    monkeypatch.setattr(docboy, "TREE", replace(docboy.TREE, sha256=digest))
    docboy.cases.cache_clear()
    yield tmp_path / "source"
    docboy.cases.cache_clear()


def test_each_kind_of_docboys_cases_can_pass_and_fail(source):
    with pytest.raises(Error, match="--suite docboy"):
        manifest.select("docboy")
    assert docboy.TREE.copy_from(source)
    found = {it.name: docboy_runner.run_case(it).status for it in manifest.select("docboy")}
    assert found == {f"docboy/dmg/{name}": it[2] for name, it in CASES.items()}


def test_a_tree_with_one_other_byte_is_not_taken(source):
    (source / "tests/config/cgb.json").write_text("[]")
    assert (docboy.TREE.copy_from(source), docboy.TREE.is_present) == (False, False)


def test_a_test_of_gambattes_is_judged_by_its_name_on_each_console(tmp_path):
    path = tmp_path / "ours_dmg08_out1A_cgb04c_out1B.gbc"
    path.write_bytes(make_rom("put LCDC, 0; put $9800, 1; put $9801, 10", color=True))
    results = [gambatte.run_case(case) for case in gambatte.cases_in(path)]
    assert [(it.status, it.detail) for it in results] == [("pass", ""), ("fail", "it printed 1A")]


@pytest.fixture
def docboy_cases():
    if not docboy.TREE.is_present:
        pytest.skip(f"not in the ROM library: run `{docboy.HOW_TO_FETCH}`")
    return docboy.cases()


@pytest.mark.slow
@pytest.mark.parametrize("part", range(PARTS))
def test_docboys_suite_fails_only_where_it_is_known_to(docboy_cases, part):
    results = map(docboy_runner.run_case, docboy_cases[part::PARTS])
    assert [it.name for it in results if it.status != "not run" and not it.as_expected] == []


def test_each_known_failure_names_a_case(docboy_cases):
    assert set(manifest.known_failures()) <= {it.name for it in (*docboy_cases, *manifest.cases())}
