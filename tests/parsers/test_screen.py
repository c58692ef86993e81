import numpy as np
import pytest
from PIL import Image

from gbcore import Batch, Error, GameBoy
from gbcore.envs import load_pack
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from gbcore.parsers.regions import Area, hash_text
from tests.support.packs import demo_with, parser_of
from tests.support.roms import boot

LOGO = Area(16, 32, 128, 24)


def title(model="cgb"):
    gb = GameBoy("demo", model)
    gb.run(30)
    return gb


def read(text, gb):
    return Reading(parser_of(text), Machines(gb), live=True).of(0)


def test_a_hash_is_fnv1a_of_colours_in_order_of_appearance():
    gb, order, digest = title(), {}, 0xCBF29CE484222325
    for pixel in gb.screen[32:56, 16:144].reshape(-1, 3).tolist():
        digest = (digest ^ order.setdefault(tuple(pixel), len(order))) * 0x100000001B3 % 2**64
    assert hash_text(Machines(gb), LOGO) == f"{digest:016x}"


def test_a_hash_is_the_same_under_any_palette_but_not_for_another_picture():
    grey, inverted = title("dmg"), title("dmg")
    inverted.memory[0xFF47] ^= 0xFF
    inverted.run(2)
    assert (grey.screen != inverted.screen).any()
    assert len({hash_text(Machines(gb), LOGO) for gb in (grey, inverted, title("cgb"))}) == 1
    assert hash_text(Machines(grey), LOGO._replace(x=17)) != hash_text(Machines(grey), LOGO)


def test_pictures_match_within_their_tolerance(tmp_path):
    gb = title()
    part = gb.screen[32:56, 16:144]
    Image.fromarray(gb.screen).save(tmp_path / "whole.png")
    np.save(tmp_path / "off.npy", gb.grey_screen[32:56, 16:144, None].astype(int) - 3)
    Image.fromarray(part).save(tmp_path / "part.png")
    captures = {
        "whole": '"whole.png"',
        "part": '["0123456789abcdef", "part.png"]',
        "near": '{ picture = "off.npy", tolerance = 3 }',
        "far": '{ picture = "off.npy", tolerance = 2.5 }',
    }
    text = "".join(
        f"[regions.{name}]\narea = {list(LOGO)}\ncaptures.seen = {it}\n"
        for name, it in captures.items()
    )
    facts = demo_with(tmp_path, text).read(gb)
    assert [facts[name] for name in captures] == ["seen", "seen", "seen", "none"]


def test_a_pickled_array_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(tmp_path / "trap.npy", np.array([Trap()], object))
    with pytest.raises(Error, match=r"not a PNG or a plain \.npy"):
        demo_with(tmp_path, '[regions.logo]\ncaptures.trap = "trap.npy"')
    assert not (tmp_path / "ran").exists()


def test_text_is_read_through_the_scroll_and_the_window():
    gb = boot("")
    gb.memory[0x9800:0xA000] = 0x20
    gb.memory[0x9800 + 31 * 32 + 30 : 0x9800 + 32 * 32] = b"WR"
    gb.memory[0x9800 + 31 * 32 : 0x9800 + 31 * 32 + 2] = b"AP"
    gb.memory[0x9C00:0x9C04] = b"HP 7"
    for port, value in {0x40: 0xF1, 0x42: 248, 0x43: 240, 0x4A: 8, 0x4B: 7 + 16}.items():
        gb.memory[0xFF00 + port] = value
    text = """[fields]
    lines = { area = [0, 0, 8, 2], lines = true }
    words = { area = [0, 0, 8, 2] }
    hp = { area = [2, 0, 2, 1], layer = "window", type = "digits", zero = 0x30 }"""
    assert dict(read(text, gb)) == {"lines": ["WRAP", "  HP 7"], "words": "WRAP HP 7", "hp": 7}


def test_only_objects_on_the_screen_are_listed():
    gb = boot("")
    gb.memory[0xFE00:0xFEA0] = 0
    gb.memory[0xFE00:0xFE10] = [16, 8, 1, 0, 8, 50, 2, 0, 40, 168, 3, 0, 159, 1, 4, 0x20]
    gb.memory[0xFF40] = 0x93
    facts = read("", gb)
    assert facts["objects"] == [
        {"tile": 1, "x": 0, "y": 0, "attributes": 0},
        {"tile": 4, "x": -7, "y": 143, "attributes": 0x20},
    ]
    gb.memory[0xFF40] = 0x97  # tall objects reach the screen from higher up
    assert facts["objects.tile"] == [1, 2, 4]


BLINKS = "put $C000, 3; put $C000, 1; put $C000, $81; put $C000, 0"
EVENTS = """
[fields]
state = { at = 0xC000, bits = [0, 1], values = ["idle", "walk", "run", "hurt"] }
[events]
hurt = { field = "state", to = "hurt" }
changes = { field = "state" }
falls = { field = "state", on = "fall" }
rises = { at = 0xC000, on = "rise" }
writes = { at = 0xC000, on = "write" }
"""


def test_events_count_what_a_frame_hides_on_each_machine_of_a_batch():
    gb = boot(BLINKS)
    gb.memory[0xC000] = 0
    batch = Batch(gb.cartridge, 3, threads=2)
    batch.restore(gb.snapshot())
    batch[1].run(1)  # this one is past it already
    reading = Reading(parser_of(EVENTS), Machines(batch))
    reading.follow(reading.parser.terms.values())
    batch.run(2)
    reading.advance()
    counts = {
        name: reading[name].tolist() for name in ("hurt", "changes", "falls", "rises", "writes")
    }
    assert reading["state"].tolist() == ["idle"] * 3
    assert counts == {
        "hurt": [1, 0, 1],
        "changes": [3, 0, 3],
        "falls": [2, 0, 2],
        "rises": [2, 0, 2],
        "writes": [4, 0, 4],
    }


def test_counting_events_changes_nothing_and_leaves_callbacks_working():
    pack, hits = load_pack("demo"), []
    counted, plain = (pack.gameboy(start="arcade") for _ in range(2))
    facts = pack.read(counted)
    facts["hit"]
    counted.watch("lives", hits.append, on="change")
    for gb in (counted, plain):
        gb.run(3000)
    facts.reading.advance()
    assert counted.snapshot() == plain.snapshot()
    assert facts["hit"] == len(hits) == 3
