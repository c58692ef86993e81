import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbcore import Error, GameBoy
from gbcore.machines import Machines
from gbcore.parsers.reading import Reading
from tests.support.packs import parser_of, reading_of
from tests.support.roms import make_rom

CHARMAP = '[charmaps.game]\nend = 0x50\n0x80 = "ABC"\n0xBB = ["\'d", ""]\n'


@pytest.mark.parametrize(
    ("keys", "data", "expected"),
    [
        ("", [200], 200),
        ("bytes = 2", [0x34, 0x12], 0x1234),
        ('bytes = 3, order = "big"', [1, 2, 3], 0x010203),
        ('type = "int"', [0xFE], -2),
        ('type = "int", bytes = 2, order = "big"', [0x80, 0], -32768),
        ('type = "int", bits = [0, 3]', [0x7E], -2),
        ('type = "bcd", bytes = 3', [0x01, 0x23, 0x45], 12345),
        ('type = "bcd", bytes = 2, order = "little"', [0x99, 0x01], 199),
        ('type = "digits", bytes = 3', [4, 0, 7], 407),
        ('type = "digits", bytes = 3, zero = 0x30', b" 42", 42),
        ("bit = 3", [0x08], True),
        ("bit = 3", [0xF7], False),
        ("bytes = 2, bits = [4, 11]", [0xA0, 0xFB], 0xBA),
        ('values = ["walk", "fight"]', [1], "fight"),
        ('values = { 0xFF = "none" }', [0xFF], "none"),
        ("values = { none = 255 }", [7], 7),
        ('type = "flags", bytes = 2', [0x05, 0x80], [0, 2, 15]),
        ('type = "flags", values = ["key", "map"]', [2], ["map"]),
        ('type = "text", bytes = 6', [0x82, 0xBC, 0xBB, 0x00, 0x80, 0x50], "C'd A"),
        ('type = "text", bytes = 3', [0x81, 0x50, 0x80], "B"),
        ('charmap = "ascii", bytes = 4', b"Hi\0x", "Hi"),
        ("count = 3, stride = 2", [1, 9, 2, 9, 3], [1, 2, 3]),
        ("count = 4, until = 0xFF", [5, 6, 0xFF, 7], [5, 6]),
        ('count = 4, length = "1 + 2"', [5, 6, 7, 8], [5, 6, 7]),
        (
            "fields = { a = {}, b = { bytes = 2 }, c = { at = 0, bit = 0 } }",
            [1, 2, 1],
            {"a": 1, "b": 258, "c": True},
        ),
        (
            "count = 3, until = 0, fields = { id = {}, moves = { count = 2, until = 0 } }",
            [1, 7, 0, 2, 8, 9, 0, 5, 5],
            [{"id": 1, "moves": [7]}, {"id": 2, "moves": [8, 9]}],
        ),
    ],
)
def test_bytes_are_read_as_their_type_says(keys, data, expected):
    text = f"{CHARMAP}[fields]\nit = {{ at = 0xC000{', ' if keys else ''}{keys} }}"
    assert reading_of(text, bytes(data)).of(0)["it"] == expected


@given(
    kind=st.sampled_from(["uint", "int", "bcd", "digits"]),
    size=st.integers(1, 7),
    order=st.sampled_from(["little", "big"]),
    share=st.fractions(0, 1),
)
def test_a_number_that_is_written_reads_back(kind, size, order, share):
    text = f'[fields]\nit = {{ at = 0xC000, type = "{kind}", bytes = {size}, order = "{order}" }}'
    layout = parser_of(text).place_of("it").layout
    low, high = layout.limits
    value = low + int((high - low) * share)
    data = layout.encode(value, bytes(size))
    assert reading_of(text, data).of(0)["it"] == value
    if kind in ("uint", "int"):
        assert data == value.to_bytes(size, order, signed=kind == "int")


def test_writing_bits_keeps_their_neighbours():
    layout = parser_of("[fields]\nit = { at = 0xC000, bits = [2, 3] }").place_of("it").layout
    assert layout.encode(1, b"\xff") == b"\xf7"


@pytest.mark.parametrize(
    "at", ["0xD002, bank = 3", '"03:D002"', '"$03:$d002"', '"wParty + 2"', '"wEnd - 0x0E"']
)
def test_a_banked_field_is_read_whichever_bank_is_mapped(at):
    gb = GameBoy(make_rom(color=True), "cgb")
    gb.memory[3, 0xD002], gb.memory[1, 0xD002] = 33, 11
    symbols = '[symbols]\nwParty = "03:D000"\nwEnd = "wParty + 16"\n'
    parser = parser_of(f"{symbols}[fields]\nit = {{ at = {at} }}\nmapped = 0xD002")
    assert dict(Reading(parser, Machines(gb)).of(0)) == {"it": 33, "mapped": 11}


def test_a_batch_gives_a_row_for_each_machine():
    text = '[fields]\nmode = { at = 0xC000, values = ["a", "b"] }\nbag = { at = 0xC001, count = 2, until = 9 }'
    reading = reading_of(text, [0, 1, 2], [1, 3, 9], [5, 9, 4])
    assert reading["mode"].tolist() == ["a", "b", "5"]
    assert reading["bag"].tolist() == [[1, 2], [3, 0], [0, 0]]


@pytest.mark.parametrize(
    ("field", "key", "message"),
    [
        ('{ at = "wScroe" }', "at", "Did you mean 'wScore'"),
        ('{ at = "C0A0" }', "at", r"write \$C0A0"),
        ("{ at = 0xFFFF, bytes = 2 }", "at", "go past"),
        ("{ at = 0xC000, bit = 8 }", "bit", "from 0 to 7"),
        ("{ at = 0xC000, bytes = 8 }", "bytes", "at most 7"),
        ('{ at = 0xC000, type = "bcd", zero = 1 }', "zero", "does not take"),
        ("{ at = 0xC000, until = 0 }", "until", "needs a `count`"),
        ('{ at = 0xC000, values = "colours" }', "values", "no enum"),
        ("{ area = [0, 0, 21, 1] }", "area", "within 20 by 18"),
        ('{ value = "it + 1" }', "value", "it -> it"),
        ('{ at = 1, value = "1" }', "it", "exactly one"),
    ],
)
def test_a_bad_field_is_a_mistake_at_its_key(field, key, message):
    with pytest.raises(Error, match=message) as raised:
        parser_of(f"[symbols]\nwScore = 0xC000\n[fields]\nit = {field}")
    assert raised.value.keys[-1] == key
