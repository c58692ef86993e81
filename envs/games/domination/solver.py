"""Finds a winning line against a model of the opponent, which never varies. It sees both hands."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

BLANK, FIRST_CARD, SIZE = 0xC70A, 0xC712, 6
CORNERS = 0b101_000_101
# For each square, its neighbours in the game's order, each with the side that faces it.
NEIGHBOURS = [
    [
        (at + step, side)
        for step, side, is_there in (
            (-3, 0, at >= 3),
            (3, 3, at < 6),
            (-1, 1, at % 3 > 0),
            (1, 2, at % 3 < 2),
        )
        if is_there
    ]
    for at in range(9)
]

Card = tuple[int, ...]  # up, left, right, down, and its place in the hand
Board = list[Card | None]
Move = tuple[Card, int]


class Turn(NamedTuple):
    """The player's move, or the reply to it. Squares are bits."""

    owned: int
    is_over: bool
    flipped: int = 0  # how many the player's card flipped
    touched: int = 0  # how many of the computer's it was laid beside


Goal = Callable[[Turn], bool]


def _flipped(board: Board, owned: int, card: Card, at: int, is_first: bool = True) -> int:
    """The placer's squares, as bits. A flipped card flips weaker neighbours, which stop there."""
    owned |= 1 << at
    for to, side in NEIGHBOURS[at]:
        other = board[to]
        if other and not owned >> to & 1 and card[side] + is_first > other[3 - side]:
            owned = _flipped(board, owned, other, to, False) if is_first else owned | 1 << to
    return owned


def _filled(board: Board) -> int:
    return sum(1 << at for at, it in enumerate(board) if it)


def _with(board: Board, move: Move) -> Board:
    return [*board[: move[1]], move[0], *board[move[1] + 1 :]]


def _options(board: Board, hand: list[Card]) -> Iterator[Move]:
    return ((card, at) for card in hand for at in range(9) if not board[at])


def _reply(board: Board, theirs: int, hand: list[Card]) -> tuple[Move, int]:
    def worth(move: Move) -> int:
        card, at = move
        bared = sum(-card[side] if board[to] else card[side] for to, side in NEIGHBOURS[at])
        return 50 * _flipped(board, theirs, card, at).bit_count() + bared

    move = max(_options(board, hand), key=worth)
    if not board[8]:  # the game never takes back the flips of the last move that it weighed
        theirs = _flipped(board, theirs, hand[-1], 8) & 0xFF
    return move, _flipped(board, theirs, *move)


def _line(
    board: Board, mine: int, hand: list[Card], their_hand: list[Card], goal: Goal
) -> list[Move] | None:
    tries = [(_flipped(board, mine, *it), it) for it in _options(board, hand)]
    for gained, move in sorted(tries, key=lambda it: -it[0].bit_count()):
        after = _with(board, move)
        touched = sum(bool(board[to]) and not mine >> to & 1 for to, _ in NEIGHBOURS[move[1]])
        if goal(Turn(gained, all(after), gained.bit_count() - mine.bit_count() - 1, touched)):
            return [move]
        if all(after):
            continue
        reply, theirs = _reply(after, _filled(after) & ~gained, their_hand)
        after = _with(after, reply)
        kept = _filled(after) & ~theirs
        if goal(Turn(kept, all(after))):
            return [move]
        hands = [it for it in hand if it != move[0]], [it for it in their_hand if it != reply[0]]
        if rest := _line(after, kept, *hands, goal):
            return [move, *rest]
    return None


def _play(control: Control, goal: Goal) -> Steps[None]:
    facts, games = control.facts, control.facts["games"]

    def card(address: int) -> Card:
        at = address - BLANK
        return (*facts["cards"][at + 1 : at + 5], (address - FIRST_CARD) // SIZE % 5)

    board = [None if it == BLANK else card(it) for it in facts["on_board"]]
    hands = ([card(it) for it in facts[name] if it != BLANK] for name in ("in_hand", "in_theirs"))
    mine = sum(1 << at for at, it in enumerate(facts["owners"]) if it == 1)
    if not (line := _line(board, mine, next(hands), next(hands), goal)):
        raise PackError("this deal cannot be won so")
    for chosen, at in line:
        while turns := (chosen[4] - control.facts["hand_cursor"]) % 5:
            yield "press right" if turns < 3 else "press left"
        while control.facts["chosen"] < 0:
            yield "press a"
        while turns := (at - control.facts["board_cursor"]) % 3:
            yield "press right" if turns == 1 else "press left"
        while turns := (at - control.facts["board_cursor"]) // 3 % 3:
            yield "press down" if turns == 1 else "press up"
        while control.facts["in_hand"][chosen[4]] != BLANK:
            yield "press a"
        while control.facts["games"] == games and not control.facts["may_choose"]:
            yield "press none"


def win(control: Control, cards: int = 5) -> Steps[None]:
    yield from _play(control, lambda it: it.is_over and it.owned.bit_count() >= cards)


def flip(control: Control, cards: int) -> Steps[None]:
    yield from _play(control, lambda it: it.flipped >= cards)


def chain(control: Control) -> Steps[None]:
    yield from _play(control, lambda it: it.flipped >= it.touched + 2)


def take_corners(control: Control) -> Steps[None]:
    yield from _play(control, lambda it: it.is_over and it.owned & CORNERS == CORNERS)


def extend(pack: Pack) -> None:
    for macro in win, flip, chain, take_corners:
        pack.add_macro(macro)
