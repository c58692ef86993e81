"""Chooses each swap by looking two ahead, without the icons that will fall in."""

import re
from collections.abc import Iterator

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps

ICONS = ["shield", "fist", "sword", "flail", "potion", "beer", "bomb", "bottle"]
DAMAGE = {"fist": 3, "sword": 5, "flail": 10}
# A board is its columns, each from the top down and ended by a bar.
RIGHT, DOWN, BAR, UNKNOWN, BOMB = 10, 1, b"|", b"?", 6
CELLS = [x * RIGHT + y for x in range(7) for y in range(9)]
SWAPS = [(at, at + way) for at in CELLS for way in (RIGHT, DOWN) if at + way in CELLS]
THREES = {
    way: re.compile(rb"(?=([\0-\5\7]).{%d}\1.{%d}\1)" % (way - 1, way - 1), re.DOTALL)
    for way in (RIGHT, DOWN)
}

Swap = tuple[int, int]


def _outcomes(board: bytes) -> Iterator[tuple[Swap, bytes, list[str], list[int]]]:
    """As `_matches`, with how many icons vanish at first and after each fall."""
    for one, other in SWAPS:
        if board[one] == board[other] or {board[one], board[other]} & {BOMB, *UNKNOWN}:
            continue
        cells, matched, waves = bytearray(board), list[str](), list[int]()
        cells[one], cells[other] = board[other], board[one]
        while threes := [(it.start(), way) for way in THREES for it in THREES[way].finditer(cells)]:
            matched += [ICONS[cells[at]] for at, _ in threes]
            gone = {at + way * it for at, way in threes for it in range(3)}
            for at in gone:
                cells[at] = UNKNOWN[0]
            waves.append(len(gone))
            columns = (it.replace(UNKNOWN, b"").rjust(9, UNKNOWN) for it in cells.split(BAR))
            cells = bytearray(BAR.join(columns))
        if matched:
            yield (one, other), bytes(cells), matched, waves


def _matches(board: bytes) -> Iterator[tuple[Swap, bytes, list[str]]]:
    """Each swap that the game allows, the board after it, and the icon of each three matched."""
    return (it[:3] for it in _outcomes(board))


def _board(control: Control) -> bytes:
    cells = control.facts["board"]
    return BAR.join(bytes(cells[x::7]) for x in range(7))


def _swap(control: Control, swap: Swap) -> Steps[None]:
    facts, pace = control.facts, control.pace
    (x, y), presses = divmod(swap[0], RIGHT), ["a"]
    if (swap[1] - swap[0] == DOWN) != facts["is_upright"]:
        yield "press b"
        yield "press none"
    across, down = x - control.facts["x"], y - control.facts["y"]
    presses[:0] = ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down
    for button in presses:
        yield f"press {button}"
        if button == "a" or pace.frames_held == pace.frame_skip:
            yield "press none"


def match(control: Control, icon: str = "") -> Steps[None]:
    """One swap, for damage or else towards a line of one icon. It waits if the board is moving."""
    if not control.facts["is_still"]:
        yield "press none"
        return
    worth = {**DAMAGE, "beer": -30} | ({icon: 100} if icon else {})
    cursor = control.facts["x"], control.facts["y"]

    def value(option: tuple[Swap, bytes, list[str]]) -> float:
        swap, after, matched = option
        x, y = divmod(swap[0], RIGHT)
        later = (sum(worth.get(it, 0) for it in more) for *_, more in _matches(after))
        now = sum(worth.get(it, 0) for it in matched)
        travel = abs(x - cursor[0]) + abs(y - cursor[1])
        return float(now - travel / 4 + (max(later, default=0) / 2 if icon else 0))

    if options := list(_matches(_board(control))):
        yield from _swap(control, max(options, key=value)[0])
    else:
        yield from set_off_bomb(control)


def set_off_bomb(control: Control) -> Steps[None]:
    board = _board(control)
    if swaps := [it for it in SWAPS if board[it[0]] == BOMB or board[it[1]] == BOMB]:
        yield from _swap(control, swaps[0])
    yield "press none"


def _showpiece(control: Control, icons: int, waves: int) -> Swap:
    for swap, *_, sizes in _outcomes(_board(control)):
        if sizes[0] >= icons and len(sizes) >= waves:
            return swap
    raise Blocked("there is no such swap")


def show_off(control: Control, icons: int, waves: int) -> Steps[None]:
    """A swap that clears so many icons at once, and has so many waves of lines in all."""
    yield from _swap(control, _showpiece(control, icons, waves))


def check_for(control: Control, icons: int, waves: int) -> Steps[None]:
    _showpiece(control, icons, waves)
    yield "wait 1"


def extend(pack: Pack) -> None:
    for macro in match, set_off_bomb, show_off, check_for:
        pack.add_macro(macro)
