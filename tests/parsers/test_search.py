import numpy as np
import pytest

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.parsers.search import Search, find_number
from gbcore.parsers.video import VideoMemory
from tests.support.packs import demo_with
from tests.support.roms import boot

NUMBERS = (120, 3450, 70)


def with_bytes(place, data):
    gb = boot("", "cgb", kind=0x1B, ram_code=3)
    gb.memory[0xC000:0xE000] = bytes(np.random.default_rng(0).integers(10, 256, 0x2000, np.uint8))
    gb.memory[place[0], place[1] : place[1] + len(data)] = data
    return gb


@pytest.mark.parametrize(
    ("place", "store"),
    [
        ((None, 0xC123), lambda number: number.to_bytes(2, "little")),
        ((5, 0xD200), lambda number: number.to_bytes(2, "big")),
        ((None, 0xFF90), lambda number: bytes.fromhex(f"{number:04}")),
        ((2, 0xA010), lambda number: bytes.fromhex(f"{number // 10:04}")[::-1]),
        ((None, 0xC200), lambda number: bytes(map(int, f"{number:04}"[::-1]))),
        ((0, 0x9C21), lambda number: bytes(0xF6 + int(digit) for digit in f"{number:06}")),
        ((None, 0xC300), lambda number: f"{number:4}".encode()),
    ],
)
def test_the_first_proposal_is_a_field_that_reads_a_number_it_never_saw(tmp_path, place, store):
    best = find_number([(with_bytes(place, store(number)), number) for number in NUMBERS])[0]
    assert (best.bank, best.address) == place
    entries = [
        f"fields.{name} = {{ {', '.join(f'{key} = {value!r}' for key, value in keys.items())} }}"
        for name, keys in best.fields("it").items()
    ]
    pack = demo_with(tmp_path, "\n".join(entries).replace("True", "true"))
    assert pack.read(with_bytes(place, store(9870)))["it"] == 9870


def test_one_label_is_not_enough():
    with pytest.raises(Error, match="at least two"):
        find_number([(boot(""), 3), (boot(""), 3)])


@pytest.mark.parametrize(
    ("kind", "values", "found"),
    [
        ("bytes", ["05", "09", "09", "02"], "$C100    byte"),
        ("words", ["ff00", "0001", "0001", "fe00"], "$C100    word little"),
        ("bcd", ["0099", "0100", "0100", "0098"], "$C100    2 BCD big"),
        ("digits", ["000909", "010000", "010000", "000908"], "$C100    3 digits big"),
    ],
)
def test_narrowing_keeps_what_moved_as_told(kind, values, found):
    first, *later = (with_bytes((None, 0xC100), bytes.fromhex(it)) for it in values)
    search = Search(first, kind)
    for gb, test in zip(later, ("rose", "unchanged", "fell"), strict=True):
        search.narrow(gb, test)
    number = {"bytes": 2, "words": 254, "bcd": 98, "digits": 98}[kind]
    assert found in map(str, search.narrow(later[-1], number))
    assert len(search) <= 2
    assert len(search.narrow(later[-1], "changed")) == 0


@pytest.mark.parametrize("model", ["dmg", "cgb"])
def test_video_memorys_map_and_objects_make_up_the_screen(model):
    gb = load_pack("demo").gameboy(start="village", model=model)
    video = VideoMemory(gb)
    picture = video.tile_map("background")[:144, :160]
    for (y, x, _, _), sprite in reversed(list(zip(video.oam, video.objects(), strict=True))):
        if y:
            np.copyto(
                picture[y - 16 : y - 8, x - 8 : x], sprite[..., :3], where=sprite[..., 3:] > 0
            )
    assert (picture == gb.screen).all()
    assert video.tiles().shape == (192, 256 if model == "cgb" else 128, 3)
