import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbcore import Error
from tests.support.packs import reading_of

FIELDS = """
[fields]
a = 0xC000
b = { at = 0xC001, type = "int" }
mode = { at = 0xC002, values = ["walk", "fight"] }
word = { at = 0xC003, type = "text", bytes = 4 }
xs = { at = 0xC007, count = 4, until = 0xFF }
[fields.party]
at = 0xC00B
count = 3
length = "a % 4"
fields = { kind = { values = ["none", "cat", "dog"] }, hp = {}, moves = { count = 2, until = 0 } }
"""
MEMORY = bytes([2, 0xFD, 1, *b"A1b2", 5, 9, 0xFF, 77, 1, 10, 3, 4, 2, 0, 4, 0, 1, 99, 9, 9])


@pytest.fixture(scope="module")
def varied():
    rng = random.Random(0)
    memories = [
        bytes(
            [rng.randrange(9), rng.randrange(256), 0, *b"text", *rng.choices([1, 2, 5, 0xFF], k=4)]
        )
        for _ in range(12)
    ]
    return reading_of(FIELDS, *memories)


numbers = st.recursive(
    st.sampled_from(["a", "b", "0", "3", "len(xs)", "sum(xs)", "sum(x * a for x in xs if x > b)"]),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "&", "|", "^", "and", "or"]),
            inner,
        ),
        st.builds("({} {} 7)".format, inner, st.sampled_from(["//", "%", ">>"])),
        st.builds("({} {} {})".format, inner, st.sampled_from(["<", "<=", "==", "!=", ">"]), inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("({} < {} <= {})".format, inner, inner, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("({} {})".format, st.sampled_from(["-", "not", "abs"]), inner.map("({})".format)),
        st.builds("({} in {})".format, inner, st.sampled_from(["xs", "(1, a)"])),
    ),
    max_leaves=8,
)


@given(text=numbers)
def test_an_expression_over_a_batch_agrees_with_python_on_each_machine(varied, text):
    rows = [dict(varied.of(machine)) for machine in range(len(varied))]
    assert varied[text].tolist() == [eval(text, row) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mode == 'fight' and mode != 'WALK'", True),
        ("mode in ('walk',)", False),
        ("'1b' in word and lower(word) == 'a1b2'", True),
        ("int(word) + len(word)", 16),
        ("str(a) + mode", "2fight"),
        ("a == $02 == 0X2", True),
        ("a / 0 + a // 0 + a % 0", 0),
        ("77 in xs", False),
        ("[min(xs), max(xs), argmax(xs), argmin(xs), xs[1], xs[3]]", [5, 9, 1, 0, 9, 0]),
        ("max(x for x in xs if x > 50)", 0),
        ("'dog' in party and 'none' not in party", True),
        ("all(party.hp > 0)", False),
        ("sum(party.hp)", 10),
        ("party[a - 1].kind", "dog"),
        ("party[2].kind == 'cat' or party[2].kind", False),
        ("party[0]", {"kind": "cat", "hp": 10, "moves": [3, 4]}),
        ("[len(pet.moves) for pet in party]", [2, 1]),
        ("[pet.kind for pet in party if 3 in pet.moves]", ["cat"]),
        ("all(4 in pet.moves for pet in party)", True),
        ("9 in party.moves", False),
        ("['no', 'yes'][a > 1]", "yes"),
        ("'cat' if a == 9 else party[1].kind", "dog"),
    ],
)
def test_names_text_and_lists(text, expected):
    assert reading_of(FIELDS, MEMORY).of(0)[text] == expected


def test_expressions_with_a_past_follow_each_machine_from_its_own_start():
    reading = reading_of(FIELDS, [5], [5])
    texts = "prev(a) delta(a) start(a) changed(a) total(a) highest(a) lowest(a) ever(a==9) lasted(a>5) novel(a) steps"
    reading.follow(map(reading.parser.compile, texts.split()))
    for value in (9, 9, 6, 5, 7):
        for gb in reading.machines.target:
            gb.memory[0xC000] = value
        reading.advance()
        if value == 6:
            reading.begin(np.array([False, True]))
    found = [[reading.of(machine)[text] for text in texts.split()] for machine in (0, 1)]
    assert found[0] == [5, 2, 5, True, 36, 9, 5, True, 1, True, 5]
    assert found[1] == [5, 2, 6, True, 12, 7, 5, False, 1, True, 2]


def test_novelty_agrees_with_a_set_as_its_table_grows():
    reading, rng = reading_of(FIELDS, *[[0, 0]] * 3), random.Random(1)
    reading["novel(a, b)"]
    seen = [{(0, 0)} for _ in range(3)]
    for _ in range(900):
        places = [(rng.randrange(1 + 20 * machine), rng.randrange(20)) for machine in range(3)]
        for gb, place in zip(reading.machines.target, places, strict=True):
            gb.memory[0xC000:0xC002] = place
        reading.advance()
        assert reading["novel(a, b)"].tolist() == [
            it not in each for it, each in zip(places, seen, strict=True)
        ]
        for each, place in zip(seen, places, strict=True):
            each.add(place)


def test_a_past_that_was_not_kept_is_an_error_and_not_a_zero():
    reading = reading_of(FIELDS, MEMORY)
    reading.advance()
    with pytest.raises(Error, match="middle of an episode"):
        reading["delta(a)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').system('true')", "not allowed"),
        ("open('x')", "no function 'open'"),
        ("a.__class__", "has no '__class__'"),
        ("(lambda: 1)()", "not allowed"),
        ("2 @ 3", "not allowed"),
        ("(c := 1)", "not allowed"),
        ("f'{a}'", "not allowed"),
        ("1) + (2", "cannot be read"),
        ("mdoe == 1", "Did you mean 'mode'"),
        ("mode == 'fihgt'", "Did you mean 'fight'"),
        ("party.hpp", "Did you mean 'hp'"),
        ("a = 1", "write =="),
        ("word == 1", "cannot be compared"),
        ("word - 1", "as a number"),
        ("party + 1", "one of its members"),
        ("xs + party.hp", "do not pair up"),
        ("xs[4]", "4 items"),
        ("a[0]", "not a list"),
        ("abs(1, 2)", "cannot take 2"),
        ("any(prev(x) for x in xs)", "loop's variable"),
        ("-" * 100 + "1", "too deeply"),
        ("1 + " * 600 + "1", "at most 2,000"),
        ("", "empty"),
    ],
)
def test_what_is_not_in_the_language_is_refused_with_a_reason(varied, text, message):
    with pytest.raises(Error, match=message):
        varied[text]


WORDS = [
    "a",
    "xs",
    "party",
    "party.hp",
    "party.moves",
    "mode",
    "word",
    "'cat'",
    "1",
    "1.5",
    "true",
    "[1,a]",
    "['x']",
    "objects",
    "tiles",
]
CALLS = [
    "abs",
    "all",
    "any",
    "argmax",
    "int",
    "len",
    "lower",
    "max",
    "str",
    "sum",
    "changed",
    "delta",
    "ever",
    "highest",
    "novel",
    "prev",
    "total",
    "visits",
    "sqrt",
    "round",
]
anything = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "**", "/", "<<", "==", "<", "in", "and"]),
            inner,
        ),
        st.builds("{}({})".format, st.sampled_from(CALLS), inner),
        st.builds("{}[{}]".format, inner.map("({})".format), inner),
        st.builds("[{}, {}]".format, inner, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("[{} for a in {} if {}]".format, inner, inner, inner),
    ),
    max_leaves=4,
)


@given(texts=st.lists(anything, min_size=20, max_size=20))
def test_whatever_compiles_also_evaluates(varied, texts):
    for text in texts:
        try:
            varied.parser.compile(text)
        except Error:
            continue
        assert varied[text] is not None
        assert varied.of(3)[text] is not None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 ** 10 + 9 ** 0.5 + 2 ** -1", 1027.5),
        ("sqrt(16) + log(exp(2)) + log2(8) + log10(100) + tanh(0)", 11),
        (
            "[floor(-1.5), ceil(1.2), round(2.5), round(2.6), sign(-3), clip(9, 1, 4)]",
            [-2, 2, 2, 3, -1, 4],
        ),
        ("[sqrt(-1), log(0), 0 ** -1, (-8) ** 0.5]", [0, 0, 0, 0]),
        ("2 ** 99999 > 10 ** 308", True),
        ("sum(it ** 2 for it in [1, 2, 3])", 14),
    ],
)
def test_powers_and_the_usual_functions(text, expected):
    assert reading_of("", b"\0").of(0)[text] == expected


def test_visits_agree_with_a_counter_as_their_table_grows():
    reading, rng = reading_of("fields.x = 0xC000", b"\0", b"\0"), np.random.default_rng(0)
    assert reading["visits(x)"].tolist() == [1, 1]
    paths = [[0], [0]]
    for step in range(400):
        reading.machines.target.memory[0xC000] = places = rng.integers(90, size=2)
        reading.advance()
        paths = [[*path, place] for path, place in zip(paths, places, strict=True)]
        if step == 300:
            reading.begin(np.array([False, True]))
            paths[1] = paths[1][-1:]
        assert reading["visits(x)"].tolist() == [path.count(path[-1]) for path in paths]


def test_visits_count_only_when_a_condition_holds_but_are_shown_always():
    reading, seen = reading_of("fields.x = 0xC000\nfields.on = 0xC001", b"\0\0"), []
    assert reading["visits(x, when=on)"].tolist() == [0]
    for x, on in [(0, 1), (0, 0), (5, 0), (0, 1), (5, 1)]:
        reading.machines.target.memory[0xC000:0xC002] = [x, on]
        reading.advance()
        seen += reading["visits(x, when=on)"].tolist()
    assert seen == [1, 1, 0, 2, 1]


def test_whole_reads_a_list_past_its_length():
    facts = reading_of("fields.a = { at = 0xC000, count = 3, until = 0 }", b"\4\0\5").of(0)
    assert (facts["a"], facts["whole(a)"]) == ([4], [4, 0, 5])


def test_a_slice_is_a_lists_first_items():
    fields = """[fields]
    f = { at = 0xC000, type = "flags", bytes = 3 }
    s = { at = 0xC000, count = 3, until = 0, fields = { n = {} } }
    """
    facts = reading_of(fields, b"\x81\x06\0").of(0)
    assert [facts[f"f[:{count}]"] for count in (8, 10, 16)] == [[0, 7], [0, 7, 9], [0, 7, 9, 10]]
    assert [facts[it] for it in ("len(f[:8])", "len(f[:10])", "9 in f[:8]")] == [2, 3, False]
    assert (facts["s[:1]"], facts["s[:9].n"]) == ([{"n": 129}], [129, 6])
    with pytest.raises(Error, match="first items"):
        facts["s[1:]"]
