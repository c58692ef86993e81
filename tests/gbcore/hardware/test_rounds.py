"""A hook on the handler makes the CPU take every HBlank interrupt, to compare with."""

import random

import pytest

from gbcore import Link
from tests.support.roms import MODELS, boot

STAT_VECTOR = 0x48
HANDLERS = {
    "idle": "push af; ld a, [$FF90]; and a; pop af; reti",
    "writing the same": "push af; put $FF90, 7; pop af; reti",
    "counting in a register": "inc e; reti",
    "counting in high RAM": "push af; push hl; ld hl, $FF90; inc [hl]; pop hl; pop af; reti",
    "counting in work RAM": "push af; push hl; ld hl, $C010; inc [hl]; pop hl; pop af; reti",
    "acting on one line": "push af; ldh a, [LY]; cp 90; jr nz, out; inc e; out:; pop af; reti",
    "acting on the divider": "push af; ldh a, [DIV]; or a; jr nz, out; inc e; out:; pop af; reti",
    "resetting the divider": "ldh [DIV], a; reti",
    "stepping through OAM": "push hl; ld hl, $FE40; wait 12; inc hl; pop hl; reti",
    "as long as a line": "wait 100; reti",
    "enabling late": "ei; ret",
}
ELSEWHERE = {
    "quiet": "put IE, 3",
    "timer": "put TAC, 4; put TMA, $E0; put IE, 7",
    "serial": "put SC, $81; put IE, 11",
    "another source": "put LYC, 70; put STAT, $48; put IE, 3",
}


def console(handler, setup="put IE, 3", model="dmg", speed=""):
    picture = "put WY, 40; put WX, 50; put SCX, 3; put LCDC, $B3"
    program = (
        f"{speed} {picture}; put STAT, 8; {setup}; ei; again:; halt; nop; jp again; act:; {handler}"
    )
    gb = boot(
        program, model, stat="jp act", vblank="inc d; reti", timer="inc b; reti", serial="reti"
    )
    gb.memory[0xFE00:0xFEA0] = random.Random(0).choices(range(160), k=160)
    return gb


def count_interrupts(gb):
    hits = []
    gb.watch(STAT_VECTOR, hits.append, on="execute")
    return hits


@pytest.mark.parametrize("handler", HANDLERS.values(), ids=HANDLERS)
@pytest.mark.parametrize(("model", "speed"), MODELS.values(), ids=MODELS)
def test_skipping_interrupts_changes_nothing(handler, model, speed):
    for setup in ELSEWHERE.values():
        skipping, stepping = (console(handler, setup, model, speed) for _ in range(2))
        count_interrupts(stepping)
        for frame in range(8):
            for gb in (skipping, stepping):
                gb.run(1, render=frame % 2 == 0)
            assert skipping.snapshot() == stepping.snapshot(), (setup, frame)


@pytest.mark.parametrize(("on", "address"), [("execute", STAT_VECTOR), ("read", 0xFF90)])
def test_a_watch_hears_of_every_idle_interrupt(on, address):
    gb, hits = console(HANDLERS["idle"]), []
    gb.run(3)
    gb.watch(address, hits.append, on=on)
    gb.run(2)
    assert len(hits) == 2 * 144


def test_a_watch_hears_of_every_write_that_changes_nothing():
    gb, hits = console(HANDLERS["writing the same"]), []
    gb.run(3)
    gb.watch(0xFF90, hits.append, on="write")
    gb.run(2)
    assert len(hits) == 2 * 144


def test_idle_interrupts_are_skipped():
    """Without a trial that succeeds, the tests above would compare two consoles that skip nothing."""
    idle, busy = console(HANDLERS["idle"]), console(HANDLERS["counting in a register"])
    for gb in (idle, busy):
        gb.run(3)
    failures = [int(gb._console.machines["host"]["round"]["failures"][0]) for gb in (idle, busy)]
    assert failures[0] < failures[1]


def test_linked_consoles_skip_the_same():
    ends = []
    for is_stepping in (False, True):
        setups = "put SB, $5A; put SC, $81; put IE, 11", "put SB, $C3; put SC, $80; put IE, 11"
        pair = [console(HANDLERS["idle"], setup) for setup in setups]
        for gb in pair * is_stepping:
            count_interrupts(gb)
        Link(*pair).run(4)
        ends.append([gb.snapshot() for gb in pair])
    assert ends[0] == ends[1]
