import pytest

from gbcore import Error
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.authoring import Workbench, find_position, find_text
from gbcore.envs.authoring.starting import start_pack
from gbcore.envs.packs.check import unfinished
from tests.support.packs import write_pack
from tests.support.roms import boot

TEXT = """\
# My pack
extends = "demo"   # for now

[fields]
# Found on Tuesday
gold = { at = 0xC1A0, bytes = 2 }  # or is it BCD?

[tasks.walk]
goal = "Walk."  # keep it short
success = "x == 5"
"""


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_edits_keep_comments_order_and_line_endings(tmp_path, encoding, ending):
    (tmp_path / "game.toml").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    bench = Workbench(tmp_path)
    bench.add_field("silver", {"at": 0xC00A, "type": "bcd"})
    bench.set_task("walk", goal="Run.", max_steps=9)
    expected = TEXT.replace("BCD?\n", 'BCD?\nsilver = { at = 0xC00A, type = "bcd" }\n')
    expected = expected.replace("Walk.", "Run.") + "max_steps = 9\n"
    assert (tmp_path / "game.toml").read_bytes() == expected.replace("\n", ending).encode(encoding)


def test_an_edit_builds_on_the_file_as_it_is_now_and_a_bad_one_leaves_it_alone(tmp_path):
    bench, path = Workbench(write_pack(tmp_path, TEXT)), tmp_path / "game.toml"
    path.write_text(TEXT + "# typed meanwhile\n")
    bench.set_region("corner", [0, 0, 8, 8])
    before = path.read_text("utf-8")
    assert "# typed meanwhile" in before
    for bad in (
        lambda: bench.set_task("walk", success="nonsense"),
        lambda: bench.add_field("gold", {"at": 1}),
        lambda: bench.set_region("corner", [0, 0, 999, 8]),
        lambda: bench.save_state("../out", bench.gameboy()),
    ):
        with pytest.raises(Error):
            bad()
    assert (path.read_text("utf-8"), [it.name for it in tmp_path.iterdir()]) == (
        before,
        ["game.toml"],
    )


@pytest.mark.parametrize(
    "text",
    ["fields.a = 1\ntasks.open_bag.max_steps = 5", "fields = { a = 1 }", "[fields.a]\nat = 1"],
)
def test_entries_are_added_whatever_style_the_file_has(tmp_path, text):
    bench = Workbench(write_pack(tmp_path, f'extends = "demo"\n{text}\n'))
    bench.add_field("b", {"at": 0xC000, "bytes": 2})
    bench.set_task("new", goal="g", success="a == b", solution=["wait"] * 20)
    bench.edit({("tasks", "new", "reward", "score"): "b", ("tasks", "new", "max_steps"): 3})
    spec = load_pack(tmp_path).spec
    assert (spec.fields["a"].at, spec.fields["b"].size) == (1, 2)
    assert (spec.tasks["new"].reward.score, spec.tasks["new"].max_steps) == ("b", 3)


def test_a_second_capture_is_added_and_a_new_size_makes_them_missing(tmp_path):
    bench = Workbench(write_pack(tmp_path, TEXT))
    bench.set_region("top", [0, 0, 160, 32])
    for state in ("home", "village", "village"):
        bench.capture("top", ["safe"], bench.gameboy(state))
    assert [bench.pack.read(bench.gameboy(it))["top"] for it in ("home", "village", "cave")] == [
        "safe",
        "safe",
        "none",
    ]
    assert len(bench.pack.regions["top"].captures["safe"]) == 2
    bench.set_region("top", [0, 0, 160, 16])
    assert bench.pack.regions["top"].captures == {"safe": []}


@pytest.mark.parametrize(
    ("game", "start", "axes"),
    [
        ("demo", "observatory", {"x": "x", "y": "y"}),
        ("demo", "arcade", {"x": "catcher_x"}),
        ("porklike-gb", "entrance", {"x": "x", "y": "y"}),
        ("snake", "moving", {"x": "x", "y": "y"}),
        ("libbet", "first_floor", {"x": "x", "y": "y"}),
    ],
)
@pytest.mark.slow
def test_trial_moves_find_the_position(game, start, axes):
    pack = load_pack(game)
    if pack.rom.in_library() is None:
        pytest.skip("not in the ROM library: run `gbcore roms fetch`")
    gb = pack.gameboy(start=start)
    before = gb.snapshot()
    found = {axis: (it[0].address, it[0].value(gb)) for axis, it in find_position(gb).items() if it}
    assert found == {
        axis: (pack.parser.place_of(it).address, pack.read(gb)[it]) for axis, it in axes.items()
    }
    assert gb.snapshot() == before


def test_where_nothing_moves_nothing_is_proposed():
    assert find_position(boot("")) == {"x": [], "y": []}


def spelt(text):
    return bytes(
        0x7F if it == " " else ord(it) + (0x3F if it.isupper() else 0x3F + 0x20) for it in text
    )


@pytest.mark.parametrize("address", [0xC800, 0x9C40])
def test_text_is_found_in_an_unknown_charmap_and_its_field_reads_other_text(tmp_path, address):
    bench = Workbench(write_pack(tmp_path, TEXT))
    gb = bench.gameboy("home")
    gb.memory[address : address + 12] = spelt("Old Tom").ljust(12, b"\x50")
    (found,) = find_text([(gb, "Old Tom")])
    bench.add_field("friend", found)
    gb.memory[address : address + 12] = spelt("Queen Zizi").ljust(12, b"\x50")
    facts = load_pack(tmp_path).read(gb)
    assert (found.address, found.value(gb), facts["friend"]) == (address, *["Queen Zizi"] * 2)
    assert facts["name"] == "NOVA", "text that was ASCII still is"


def test_text_too_short_to_tell_from_chance_is_refused():
    with pytest.raises(Error, match="three different letters"):
        find_text([(boot(""), "No")])


BOX = """
regions.box = { area = [0, 104, 160, 40] }
[tasks.hear]
goal = "Talk to Gran."
start = "home"
success = "altered(box)"
"""


def test_a_goal_can_be_that_a_region_has_changed_since_the_start(tmp_path):
    pack = load_pack(write_pack(tmp_path, f'extends = "demo"\n{BOX}'))
    env = PackEnv(pack=pack, task="hear", actions="skills", obs_type="ram")
    for _ in range(2):
        env.reset()
        assert [env.step(it)[2] for it in ("wait", "wait", "talk(gran)")] == [False, False, True]
    assert [keys for keys, _ in unfinished(pack)] == [("tasks", "hear")]  # the box needs no capture
    with pytest.raises(Error, match="no region 'coins'"):
        pack.parser.condition("altered(coins)")


@pytest.mark.parametrize(("is_new", "observed"), [(True, {"shown"}), (False, {"shown", "box"})])
def test_only_a_new_packs_regions_stay_out_of_observations(tmp_path, is_new, observed):
    if is_new:
        start_pack(load_cartridge("demo"), tmp_path, extends="demo")
    bench = Workbench(tmp_path if is_new else write_pack(tmp_path, TEXT))
    for name in ("box", "shown"):
        bench.set_region(name, [0, 104, 160, 40])
    bench.edit({("regions", "shown", "hidden"): False})
    observation, _ = PackEnv(pack=tmp_path, task="open_bag", obs_type="fields").reset()
    assert observation.keys() & {"box", "shown", "logo"} == observed
