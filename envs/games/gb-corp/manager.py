"""Macros that go from cubicle to cubicle. The office is 8 by 8, and wraps round."""

from collections.abc import Callable

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

SIDE, POWER = 8, 0xA049


def _offset(here: int, there: int) -> tuple[int, int]:
    across, down = there % SIDE - here % SIDE, there // SIDE - here // SIDE
    return (across + 4) % SIDE - 4, (down + 4) % SIDE - 4


def _visit(control: Control, desk: int) -> Steps[None]:
    while any(offset := _offset(control.facts["desk"], desk)):
        across, down = offset
        way = ("right" if across > 0 else "left") if across else "down" if down > 0 else "up"
        yield f"press {way}"


def _for_each(control: Control, button: str, needs_it: Callable[[int], bool]) -> Steps[None]:
    while desks := [it for it in range(SIDE * SIDE) if needs_it(it)]:
        here = control.facts["desk"]
        yield from _visit(control, min(desks, key=lambda it: sum(map(abs, _offset(here, it)))))
        yield f"press {button}"


def fire(control: Control, models: str) -> Steps[None]:
    staff = control.facts["staff"]
    doomed = {at for at, it in enumerate(staff) if it in models.split()}
    yield from _for_each(control, "select", lambda it: it in doomed and _is_taken(control, it))


def _is_taken(control: Control, desk: int) -> bool:
    return bool(control.gameboy.memory[0xA009 + desk])


def _workers(control: Control) -> set[int]:
    return {at for at, it in enumerate(control.facts["staff"]) if it == "GBC"}


def _level(control: Control, desk: int) -> int:
    return int(control.gameboy.memory[0xA109 + desk])


def recharge(control: Control) -> Steps[None]:
    workers, memory = _workers(control), control.gameboy.memory
    yield from _for_each(control, "a", lambda it: it in workers and memory[POWER + it] < 55)


def train(control: Control, level: int) -> Steps[None]:
    workers = _workers(control)
    yield from _for_each(control, "b", lambda it: it in workers and _level(control, it) < level)


def promote_the_best(control: Control) -> Steps[None]:
    yield from _visit(control, max(range(SIDE * SIDE), key=lambda it: _level(control, it)))
    yield "press b"


def fill_a_row(control: Control) -> Steps[None]:
    row = control.facts["desk"] // SIDE
    yield from _for_each(control, "b", lambda it: it // SIDE == row and not _is_taken(control, it))


def staff_up(control: Control) -> Steps[None]:
    """For a start: hires, fires and trains at random, in a block of five cubicles by four."""
    draws, corner = control.draws, control.draws.randrange(SIDE * SIDE)
    block = [
        (corner // SIDE + y) % SIDE * SIDE + (corner + x) % SIDE for y in range(4) for x in range(5)
    ]
    yield from fire(control, "GBC")
    for desk in sorted(draws.sample(block, 11)):
        yield from _visit(control, desk)
        for _ in range(draws.randint(1, 5)):
            yield "press b"
        if draws.random() < 0.15:
            yield "press select"
    yield from _visit(control, draws.choice(block))


def run_down(control: Control) -> Steps[None]:
    for desk in _workers(control):
        control.gameboy.memory[POWER + desk] = control.draws.randint(5, 30)
    yield "wait 60"


def extend(pack: Pack) -> None:
    for macro in (fire, recharge, train, promote_the_best, fill_a_row, staff_up, run_down):
        pack.add_macro(macro)
