import json

import gymnasium
import pytest

from gbcore import Error
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs import load_pack
from gbcore.envs.packs.importing import import_retro
from tests.support.roms import make_rom

COUNTER = load_cartridge(make_rom("put IE, 1; ei", vblank="ld hl, $C800; inc [hl]; reti"))

pytestmark = pytest.mark.usefixtures("empty_library")


def imported(folder, info, scenario, **files):
    (folder / "in").mkdir()
    files |= {"data.json": json.dumps({"info": info}), "scenario.json": json.dumps(scenario)}
    for name, text in files.items():
        (folder / "in" / name).write_text(text)
    left_out = import_retro(folder / "in", COUNTER, folder / "pack")
    return load_pack(folder / "pack"), left_out


def test_each_type_reads_as_stable_retros_manual_says(tmp_path):
    examples = {
        "<u2": ("0201", 0x0102),
        "<>u4": ("03040102", 0x01020304),
        "><u4": ("02010403", 0x01020304),
        ">d2": ("1234", 1234),
        "|u1": ("81", 129),
        "|i1": ("81", -127),
        "|d1": ("81", 81),
        "|n1": ("81", 1),
        "=n2": ("0201", 12),
        "><i4": ("FFFFFEFF", -2),
    }
    info = {f"{at}-th": {"address": 0xD000 + 8 * at, "type": it} for at, it in enumerate(examples)}
    pack, left_out = imported(
        tmp_path, info | {"frame": {"address": 0xD000, "type": "<u2", "mask": 0xFF00}}, {}
    )
    gb = pack.gameboy()
    for at, (data, _) in enumerate(examples.values()):
        gb.memory[0xD000 + 8 * at : 0xD000 + 8 * at + len(data) // 2] = bytes.fromhex(data)
    facts = pack.read(gb)
    assert [facts[f"_{at}_th"] for at in range(10)] == [value for _, value in examples.values()]
    assert (facts["frame_"], left_out, len(pack.task(None).pace.buttons)) == (0x0100, [], 72)


def test_rewards_and_endings_carry_over_and_the_rest_is_named(tmp_path):
    info = {"count": {"address": 0xC800, "type": "|u1"}, "far": {"address": 1 << 16, "type": "|u1"}}
    late = {"condition": "all", "variables": {"count": {"op": "greater-than", "reference": 9}}}
    scenario = {
        "reward": {"variables": {"count": {"reward": 2}, "far": {}}, "time": {"penalty": 0.5}},
        "done": {"nodes": {"late": late}, "script": "lua:done"},
        "crop": [0, 0, 8, 8],
    }
    pack, left_out = imported(tmp_path, info, scenario, **{"Level1.state": ""})
    env = gymnasium.make("gbcore/Pack-v0", pack=pack, obs_type="ram").unwrapped
    env.reset()
    env.step(0)
    steps = [env.step(0)[1:3] for _ in range(10 - env.facts["count"])]
    assert steps[-3:] == [(1.5, False), (1.5, False), (1.5, True)]
    names = "far", "crop", "script", "far (no such", "Level1.state"
    assert [name in line for name, line in zip(names, left_out, strict=True)] == [True] * 5


@pytest.mark.parametrize(
    ("info", "files", "message"),
    [
        ({"x": {"type": "|u1"}}, {}, r"data.json: info.x.address"),
        ({}, {"rom.sha": "ab\n"}, "wants ab"),
    ],
)
def test_a_bad_integration_makes_no_pack(tmp_path, info, files, message):
    with pytest.raises(Error, match=message):
        imported(tmp_path, info, {}, **files)
    assert not (tmp_path / "pack").exists()
