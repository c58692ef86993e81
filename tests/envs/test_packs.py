import hashlib
import pickle
import subprocess
import sys

import gymnasium
import pytest

from gbcore import Error
from gbcore.cartridges import library
from gbcore.envs import load_pack, register_pack
from gbcore.envs.packs import catalog
from gbcore.envs.packs.check import check_pack
from tests.support.packs import ON_THE_DEMO, demo_with, write_pack
from tests.support.roms import make_rom

DEMO = library.DEMO_ROM.read_bytes()
LIVES = load_pack("demo").parser.place_of("lives").address
CLEAN = f"""\
[rom]
sha256 = "{hashlib.sha256(DEMO).hexdigest()}"
[controls]
buttons = ["none", "left+a"]
[fields]
lives = {{ at = 0x{LIVES:04X}, about = "Costs $10" }} # not $FFFF
[states]
playing = ["wait 30", "press start until lives == 0x03"]
"""


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.replace("0x", "$").encode(),
        lambda text: text.replace("0x", "0X").encode(),
        lambda text: text.replace(f"0x{LIVES:04X}", f'"${LIVES:04x}"').encode(),
        lambda text: (
            text.replace("left+a", "LEFT + A").replace("press start", "Press START").encode()
        ),
        lambda text: text.replace(text.split('"')[1], text.split('"')[1].upper()).encode(),
    ],
)
def test_a_pack_reads_the_same_however_it_was_typed_and_saved(tmp_path, retype):
    (tmp_path / "game.toml").write_bytes(retype(CLEAN))
    pack = load_pack(tmp_path)
    assert (pack.pace.buttons, pack.spec.fields["lives"].about) == (("none", "a+left"), "Costs $10")
    assert pack.read(pack.gameboy(start="playing"))["lives"] == 3


def test_check_lists_every_bad_key_and_missing_capture_by_place(tmp_path):
    text = """\
        extends = "demo"
        [fields]
        gold = { at = 0xC000, byts = 2 }
        rich = { value = "gold > 5" }
        [regions.sign]
        area = [0, 0, 8, 8]
        captures = { shut = "", open = "gone.png", ajar = "lost.png" }
        [tasks.first]
        goal = "g"
        start = "vilage"
        success = "coinz > 5"
        solution = [
            "wait",
            "go_too shop",
        ]
        [tasks.second]
        goal = "g"
        sucess = "rich"
    """
    problems = check_pack(write_pack(tmp_path, text)).problems
    assert [
        it.removeprefix(f"{tmp_path}/game.toml, ").replace(f"{tmp_path}/", "") for it in problems
    ] == [
        "line 3, fields.gold.byts: unknown key. Did you mean 'bytes'?",
        "line 18, tasks.second.sucess: unknown key. Did you mean 'success'?",
        "line 7, regions.sign.captures.open: gone.png: cannot be read: no such file or directory.",
        "line 7, regions.sign.captures.ajar: lost.png: cannot be read: no such file or directory.",
        "line 10, tasks.first.start: there is no state 'vilage'. Did you mean 'village'?",
        "line 11, tasks.first.success: there is no field, region or event 'coinz'. Did you mean 'coins'?",
        "line 14, tasks.first.solution[1]: there is no skill, macro or step 'go_too'. Did you mean 'go_to'?",
        "line 7, regions.sign.captures.shut: this has not been captured yet.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[feilds]", "line 2, feilds: unknown key. Did you mean 'fields'"),
        ("format = 2", "pack format 2"),
        ("x = \n", "not valid TOML.*line 2"),
        ('python = "../code.py"', "outside the pack's folder"),
        ('[rom]\nsymbols = "/etc/hostname"', "outside the pack's folder"),
        ('[fields]\nx = { at = 1, type = "bdc" }', "Did you mean 'bcd'"),
        ("[fields]\nx = { at = 1.5 }", "expected an address"),
        ('[controls]\nbuttons = ["strat"]', "controls.buttons: No button.*'start'"),
        ('[states.title]\nfrom = "home"', "start from each other"),
        ('[macros]\nread_on = "read_on"', "uses itself"),
        ('[states.s]\nsteps = [{ whlie = "true", do = "wait" }]', "Did you mean 'while'"),
        ('[states.s]\nsteps = "press a*999999"', "at most 100,000 steps"),
        ('[states.s]\nsteps = "set text = 1"', "not a place in memory"),
        ('[states.s]\nsteps = "set bag[coins == 1] = 1"', "not a place in memory"),
        ('[tasks.open_bag]\nsolution = "set coins = 1"', "for start states only"),
        ('[events]\nup = { field = "score", on = "rise" }', "one byte"),
    ],
)
def test_a_bad_pack_is_a_clear_error(tmp_path, text, message):
    with pytest.raises(Error, match=message):
        demo_with(tmp_path, text)


def test_packs_that_extend_each_other_are_refused(tmp_path):
    write_pack(tmp_path / "a", 'extends = "../b"')
    with pytest.raises(Error, match="without end"):
        load_pack(write_pack(tmp_path / "b", 'extends = "../a"'))


def test_a_pack_that_extends_another_overrides_keys_and_removes_entries(tmp_path):
    text = """
        fields.coins = 0xC7F0
        regions.logo.area = [16, 0, 128, 24]
        tasks.arcade = false
        tasks.open_bag.max_steps = 7
    """
    pack = demo_with(tmp_path, text)
    gb = pack.gameboy()
    gb.run(30)
    gb.memory[0xC7F0:0xC7F2] = 1, 1
    assert (pack.read(gb)["coins"], pack.read(gb)["logo"], "arcade" in pack.tasks) == (
        257,
        "none",
        False,
    )
    assert (pack.tasks["open_bag"].spec.max_steps, pack.tasks["open_bag"].goal) == (
        7,
        "Open the bag.",
    )


def hack_of_the_demo(folder, sha256=None):
    at = DEMO.index(b"DUSKDALE")
    hacked = DEMO.replace(b"DUSKDALE", b"HACKTOWN")
    patch = b"PATCH" + at.to_bytes(3, "big") + b"\0\x08HACKTOWNEOF"
    text = f"""
        [rom]
        patch = "hack.ips"
        sha256 = "{sha256 or hashlib.sha256(hacked).hexdigest()}"
        symbols = "hack.sym"
        [tasks.read_sign]
        success = "'HACKTOWN' in text"
    """
    moved = f"00:{LIVES:04X} victories\n"
    return demo_with(folder, text, hack_ips=patch, hack_sym=moved), hacked


def test_a_hack_is_patched_from_its_base_or_taken_ready_made(tmp_path):
    pack, hacked = hack_of_the_demo(tmp_path)
    assert [pack.cartridge(rom).data for rom in (None, DEMO, hacked)] == [hacked] * 3
    assert pack.parser.place_of("victories").address == LIVES
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, task="read_sign", actions="skills")
    env.reset()
    assert env.step("talk(sign)")[2]


def test_a_wrong_rom_or_patch_says_which_is_wanted(tmp_path, empty_library):
    with pytest.raises(
        Error, match=f"pack wants Starfall .SHA-256 {hashlib.sha256(DEMO).hexdigest()}"
    ):
        gymnasium.make("gbcore/demo-v0", rom=make_rom())
    with pytest.raises(Error, match=r"hack\.ips: makes a ROM with SHA-256 .* wants 1{64}"):
        hack_of_the_demo(tmp_path, "1" * 64)[0].cartridge()
    with pytest.raises(Error, match=r"Snake \(SHA-256 eda9.*gbcore roms fetch"):
        gymnasium.make("gbcore/snake-v0")


def test_python_beside_a_pack_runs_only_if_the_pack_names_it(tmp_path):
    code = "from . import helper\ndef extend(pack):\n    pack.add_field('answer', helper.ANSWER)"
    files = {"code_py": code, "helper_py": "ANSWER = '6 * 7'"}
    assert "answer" not in demo_with(tmp_path, "", **files).parser.names
    pack = demo_with(tmp_path, 'python = "code.py"\nfields.twice.value = "2 * answer"', **files)
    assert pickle.loads(pickle.dumps(pack)).read(pack.gameboy())["twice"] == 84
    with pytest.raises(Error, match=r"code\.py, line 2: ZeroDivisionError"):
        demo_with(tmp_path, 'python = "code.py"', code_py="def extend(pack):\n    1 / 0")


def test_packs_are_found_by_path_by_variable_and_by_entry_point(tmp_path, monkeypatch):
    assert register_pack(write_pack(tmp_path / "by-path", ON_THE_DEMO)) == "gbcore/by-path-v0"
    assert gymnasium.make("gbcore/by-path-v0").unwrapped.pack.id == "by-path"
    write_pack(tmp_path / "shelf" / "by-variable", ON_THE_DEMO)
    write_pack(tmp_path / "site" / "their_package", ON_THE_DEMO, __init___py="raise SystemExit(3)")
    record = tmp_path / "site" / "theirs-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        f"[{catalog.ENTRY_POINTS}]\nby-entry = their_package\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("GBCORE_PACKS", str(tmp_path / "shelf"))
    script = """import gymnasium, gbcore.envs
for name in ("by-variable", "by-entry"):
    print(gymnasium.make(f"gbcore/{name}-v0").unwrapped.pack.id)"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.split() == ["by-variable", "by-entry"], printed.stderr
