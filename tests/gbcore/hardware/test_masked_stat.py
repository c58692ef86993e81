"""STAT sleeps while its request stands and is masked. Enabled, with IME off, it never does."""

import pytest

from tests.support.roms import MODELS, boot

IE, STAT = 0xFFFF, 2
LOG = slice(0xC000, 0xC400)
SOURCES = {"hblank": 0x08, "search": 0x20, "match": 0x40, "all": 0x78}
# 229 cycles a round and then some, so each falls on another part of a line.
WAKINGS = {
    "clearing IF": "put IF, 0; wait 40; ldh a, [IF]; ld [hl+], a",
    "enabling it": "put IE, 2; ei; wait 40; di; ld a, e; ld [hl+], a; ld a, c; ldh [IE], a",
}


def played(enabled, sources, model, speed, body):
    setup = (
        f"{speed} put SCX, 3; put LYC, 70; put STAT, {sources}; ld c, {enabled}; put IE, {enabled}"
    )
    program = f"{setup}; ld e, 0; ld hl, $C000; again:; wait 229; {body}; bit 2, h; jp z, again"
    gb = boot(program, model, stat="inc e; reti")
    gb.run(25)
    assert gb.registers.hl == LOG.stop
    return gb


@pytest.mark.parametrize("body", WAKINGS.values(), ids=WAKINGS)
@pytest.mark.parametrize(("model", "speed"), MODELS.values(), ids=MODELS)
def test_it_wakes_in_time_for_the_next_rise(body, model, speed):
    for sources in SOURCES.values():
        masked, heard = (played(it, sources, model, speed, body).memory[LOG] for it in (0, STAT))
        assert masked == heard, sources
        assert len(set(heard)) > 1


@pytest.mark.parametrize("sources", SOURCES.values(), ids=SOURCES)
def test_a_frame_ends_in_the_same_state(sources):
    masked, heard = (boot(f"put SCX, 3; put STAT, {sources}") for _ in range(2))
    for frame in range(4):
        for gb, enabled in (masked, 0), (heard, STAT):
            gb.memory[IE] = enabled
            gb.run(1)
        masked.memory[IE] = STAT
        assert masked.snapshot() == heard.snapshot(), frame
