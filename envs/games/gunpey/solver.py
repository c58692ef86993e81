"""Finds the line across the well that takes the fewest swaps, and makes the next of them."""

import copy
from itertools import product

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

ROWS, FLASHING, KIND = 10, 0x10, 0x0F
WELL, STRIDE = 0xC1C6, 12
DROUGHT = 10  # rows
# Where each kind of piece ends, at the left and at the right: 0 at the top and 1 at the bottom.
ENDS = {1: (1, 0), 2: (0, 1), 4: (0, 0), 8: (1, 1)}

Shift = tuple[int, int, int]  # in a column, from a row to a row


def _line(columns: list[list[int]]) -> list[Shift] | None:
    """By the height at which it crosses from each column to the next."""
    best: dict[int, tuple[float, list[Shift]]] = {it: (0, []) for it in range(ROWS + 1)}
    for x, column in enumerate(columns):
        before, best = best, {}
        for start, cell in enumerate(column):
            for end in range(ROWS) if cell and not cell & FLASHING else ():
                left, right = (end + it for it in ENDS[cell & KIND])
                between = column[min(start, end) : max(start, end) + 1]
                if left in before and not any(it & FLASHING for it in between):
                    cost = before[left][0] + abs(end - start) + start / 4  # high pieces go first
                    if right not in best or cost < best[right][0]:
                        best[right] = cost, [*before[left][1], (x, start, end)]
    return min(best.values())[1] if best else None


def _branch(columns: list[list[int]]) -> list[Shift]:
    """The nearest piece that would give a flashing line another way to a wall."""
    shifts = []
    for x, inner, side in (0, 1, 1), (4, 3, 0):
        lit = [(row, it & KIND) for row, it in enumerate(columns[inner]) if it & FLASHING]
        corners, column = {row + ENDS[kind][1 - side] for row, kind in lit}, columns[x]
        for start, end in product(range(ROWS), repeat=2):
            between = column[min(start, end) : max(start, end) + 1]
            is_free = column[start] and not any(it & FLASHING for it in between)
            if is_free and start != end and end + ENDS[column[start] & KIND][side] in corners:
                shifts.append((x, start, end))
    return sorted(shifts, key=lambda it: abs(it[1] - it[2]))[:1]


def _swap(control: Control, x: int, row: int) -> Steps[None]:
    """One press towards swapping this row and the next. The well may rise at any time."""
    across, down = x + 1 - control.facts["x"], row + 1 - control.facts["y"]
    if across:
        yield "press right" if across > 0 else "press left"
    elif down:
        yield "press down" if down > 0 else "press up"
    else:
        yield "press a"


def play(control: Control, hoard: int = 0) -> Steps[None]:
    """With `hoard`, it first raises the well until both outer columns have so many pieces."""
    columns = [it["cells"] for it in control.facts["columns"]]
    filled = ((row, x) for x, it in enumerate(columns) for row in range(ROWS) if it[row])
    top, x = min(filled, default=(ROWS, 0))
    shifts = _branch(columns) or [it for it in _line(columns) or () if it[1] != it[2]]
    gap = next((row for row in range(top, ROWS) if not columns[x][row]), None)
    is_short = min(ROWS - columns[it].count(0) for it in (0, 4)) < hoard
    if is_short and top >= 2 and not control.facts["flashing"]:
        yield "press b"
    elif shifts and (top > 0 or not gap):
        x, start, end = min(shifts, key=lambda it: abs(it[0] + 1 - control.facts["x"]))
        # A like piece on the way can go instead.
        way = 1 if end > start else -1
        while start + way != end and columns[x][start + way] & KIND == columns[x][start] & KIND:
            start += way
        yield from _swap(control, x, min(start, start + way))
    elif top < 4 and gap and not columns[x][gap - 1] & FLASHING:
        yield from _swap(control, x, gap - 1)
    else:
        yield "press b" if top >= 3 and not control.facts["flashing"] else "press none"


def tidy(control: Control) -> Steps[None]:
    """One press towards dropping the nearest piece that has a gap under it."""
    facts = control.facts
    loose = [
        (abs(x + 1 - facts["x"]) * ROWS + abs(row + 1 - facts["y"]), x, row)
        for x, column in enumerate(it["cells"] for it in facts["columns"])
        for row in range(ROWS - 1)
        if 0 < column[row] < FLASHING and not column[row + 1]
    ]
    if loose:
        yield from _swap(control, *min(loose)[1:])
    else:
        yield "press none"


def check_the_deal(control: Control) -> Steps[None]:
    """Refuses one that leaves a column empty for so long that no play could keep the well down."""
    spare, dry = copy.copy(control.gameboy), [0] * 5
    for _ in range(24):
        spare.memory[WELL : WELL + 5 * STRIDE - 2] = bytes(5 * STRIDE - 2)
        for buttons, frames in ("b", 6), (0, 14):
            spare.hold(buttons)
            spare.run(frames, render=False)
        bottom = (spare.memory[WELL + x * STRIDE + ROWS - 1] for x in range(5))
        dry = [0 if piece else rows + 1 for piece, rows in zip(bottom, dry, strict=True)]
        if max(dry) >= DROUGHT:
            raise PackError("a column gets no pieces")
    yield "wait 1"


def extend(pack: Pack) -> None:
    pack.add_macro(play)
    pack.add_macro(tidy)
    pack.add_macro(check_the_deal)
