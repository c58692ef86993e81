from gbcore.parsers.memo import Memo
from tests.support.packs import reading_of

FIELDS = """
[fields]
use_list = 0xC000
unread = 0xC001
items = { at = 0xC002, count = 2 }
"""


def test_a_memo_runs_again_only_for_new_values_of_what_it_has_read():
    runs = []

    @Memo
    def read(facts):
        runs.append(facts.machine)
        return sum(facts["items"]) if facts["use_list"] else -1

    memories = [0, 0, 1, 2], [1, 0, 1, 2], [1, 9, 1, 2], [1, 0, 1, 3], [0, 0, 1, 2]
    reading = reading_of(FIELDS, *map(bytes, memories))
    for _ in range(2):
        assert [read(reading.of(at)) for at in range(5)] == [-1, 3, 3, 4, -1]
    assert runs == [0, 1, 3, 4]


def test_a_memo_depends_on_all_that_the_memos_in_it_do():
    inner = Memo(lambda facts: facts["items[1]"])
    outer = Memo(lambda facts: inner(facts) + 100)
    reading = reading_of(FIELDS, bytes([0, 0, 0, 5]), bytes([0, 0, 0, 6]))
    assert [inner(reading.of(at)) for at in (0, 1)] == [5, 6]
    assert [outer(reading.of(at)) for at in (0, 1, 0)] == [105, 106, 105]


def test_what_is_read_around_the_facts_is_never_kept():
    direct = Memo(lambda facts: facts.gameboy.memory[0xC001])
    by_reading = Memo(lambda facts: int(facts.reading["unread"][facts.machine]))
    reading = reading_of(FIELDS, bytes([0, 5]), bytes([0, 6]))
    for memo in (direct, by_reading, Memo(lambda facts: direct(facts))):
        assert [memo(reading.of(at)) for at in (0, 1)] == [5, 6]
