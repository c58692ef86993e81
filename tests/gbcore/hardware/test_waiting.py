"""A watch on every instruction makes the CPU take each turn of a loop, to compare with."""

import pytest

from tests.support.roms import DOUBLE_SPEED, boot

LOOPS = {
    "delay": "ld c, 0; wait_c:; dec c; jr nz, wait_c; ld a, 37; wait_a:; dec a; jr nz, wait_a",
    "line": "wait:; ldh a, [LY]; cp 100; jr nz, wait",
    "last line": "wait:; ldh a, [LY]; cp 153; jr nz, wait; zero:; ldh a, [LY]; or a; jr nz, zero",
    "counting in a register": "wait:; inc bc; ldh a, [LY]; cp 9; jr nz, wait",
    "counting in memory": "ld hl, $C000; wait:; inc [hl]; ldh a, [LY]; cp 9; jr nz, wait",
    "another port too": "wait:; ldh a, [DIV]; or a; jr z, out; xor a; ldh a, [LY]; jr wait; out:",
    "stepping through OAM": "ld hl, $FE40; wait:; inc hl; dec hl; ldh a, [LY]; cp 9; jr nz, wait",
}


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
@pytest.mark.parametrize(
    ("model", "speed"), [("dmg", ""), ("cgb", DOUBLE_SPEED)], ids=["dmg", "fast"]
)
@pytest.mark.parametrize("interrupts", ["", "put TAC, 5; put IE, 4; ei"], ids=["quiet", "timer"])
def test_skipping_a_loop_changes_nothing(loop, model, speed, interrupts):
    note_time = "ldh a, [TIMA]; add d; ld d, a; ldh a, [DIV]; add e; ld e, a"
    program = f"{speed} {interrupts}; again:; {loop}; {note_time}; jp again"
    skipping, stepping = (boot(program, model, timer="inc b; reti") for _ in range(2))
    stepping.watch(range(0x8000), lambda hit: None, on="execute")
    for gb in (skipping, stepping):
        gb.memory[0xFE00:0xFEA0] = range(160)
        gb.run(3)
    assert skipping.snapshot() == stepping.snapshot()
