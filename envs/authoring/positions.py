"""Finds the player's position by trying moves on many copies of a console."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gbcore.batch import Batch
from gbcore.buttons import button_mask
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.parsers.search import Candidate, Encoding, Image, is_on_stack
from gbcore.parsers.terms import Values
from gbcore.support.public import public

PLACES = 24  # from which to try, in case the first is against a wall
PUSHES = (1, 3)  # how many times a direction is pressed
HELD, RESTING = 10, 10  # frames in each press
WALK = 24  # moves
AXES = {"x": ("left", "right"), "y": ("up", "down")}
LEAST_AGREEMENT, LEAST_ON_A_WALK = 0.25, 0.4  # a walk has more moves, and meets more of the game
TILE_MAPS = 0x800  # bytes, at the end of an image
DOUBT = 6  # moves' worth, so that a few lucky ones do not convince

_ENCODINGS = (Encoding(), Encoding(bits=(0, 3)), Encoding(bits=(4, 7)))
_WAYS = np.array([way for ways in AXES.values() for way in ways])  # each beside its opposite
_MOVES = [("", 0), *((way, pushes) for way in _WAYS.tolist() for pushes in PUSHES)]


class Gait(NamedTuple):
    held: int
    resting: int
    jumps: float  # the share of moves that are made with A


_GAITS = Gait(HELD, RESTING, 0), Gait(16, 48, 0.5)
FRAMES_OF_TRIALS = PLACES * (
    len(_MOVES) * (4 + max(PUSHES)) * (HELD + RESTING)
    + (WALK + 1) * sum(it.held + it.resting for it in _GAITS)
)


class Trial(NamedTuple):
    """Memory by machine and moment, and how to score its values for an axis."""

    memory: Values
    score: Callable[[Values, int, tuple[str, str]], tuple[Values, Values]]


class Coordinate(NamedTuple):
    candidate: Candidate
    agreement: float
    sign: int  # 1 if it rises to the right or downwards
    is_object: bool  # in the game's copy of OAM


def _copies(gb: GameBoy, count: int, threads: int | None) -> Batch:
    batch = Batch(gb.cartridge, count, threads, model=gb.model, boot_rom=gb.boot_rom)
    batch.restore(gb.snapshot())
    return batch


def _twins(gb: GameBoy, threads: int | None) -> Trial:
    """A machine for each place and move. All take the same time, so only the move differs."""
    batch = _copies(gb, PLACES * len(_MOVES), threads)
    wandering = np.random.default_rng(0).choice([0, 0x10, 0x20, 0x40, 0x80], (2, PLACES))
    for buttons in wandering.repeat(2, 0):
        batch.run(HELD + RESTING, buttons.repeat(len(_MOVES)), HELD, render=False)
    for turn in range(max(PUSHES)):
        pressed = [button_mask(way) if turn < pushes else 0 for way, pushes in _MOVES]
        batch.run(HELD + RESTING, np.tile(pressed, PLACES), HELD, render=False)
    return Trial(Image(Machines(batch)).rows.reshape(PLACES, len(_MOVES), -1), _against_a_twin)


def _walks(gb: GameBoy, gait: Gait, threads: int | None) -> Trial:
    """For a player who never stands still, or is slow. None turns about, as a snake cannot."""
    batch, random = _copies(gb, PLACES, threads), np.random.default_rng(0)
    masks = np.array([button_mask(it) for it in _WAYS.tolist()])
    ways, moments = [random.integers(4, size=PLACES)], []
    for _ in range(WALK + 1):
        way = random.integers(4, size=PLACES)
        ways.append(np.where(way == ways[-1] ^ 1, ways[-1], way))
        buttons = masks[ways[-1]] | (random.random(PLACES) < gait.jumps) * button_mask("a")
        batch.run(gait.held + gait.resting, buttons, gait.held, render=False)
        moments.append(Image(Machines(batch)).rows)
    memory = np.stack(moments, 1)
    pressed = np.where(_is_on_the_screen(gb, memory)[:, 1:], np.stack(ways[2:], 1), -1)
    return Trial(memory, partial(_along_a_walk, np.append(_WAYS, "")[pressed]))


def _is_on_the_screen(gb: GameBoy, memory: Values) -> Values:
    """A long walk may end the game, and then the moves are those of a menu."""
    first, maps = Image(gb).rows[0, -TILE_MAPS:], memory[..., -TILE_MAPS:]
    is_drawn = np.bincount(first)[first] < TILE_MAPS // 8
    is_kept: Values = ((maps == first) & is_drawn).sum(-1) >= is_drawn.sum() // 2
    return is_kept


def wrapped(change: Values, span: Values | int) -> Values:
    """The shorter way round, for a value that wraps at `span`."""
    shorter: Values = (change + span // 2) % span - span // 2
    return shorter


def span_of(encoding: Encoding) -> int:
    """Of a byte, or of half of one."""
    return 16 if encoding.bits else 256


def _purity(along: Values, across: Values) -> Values:
    """A move that is blocked says nothing, so only those that change the value are counted."""
    right, wrong, stray = (
        it.reshape(-1, it.shape[-1]).sum(0) for it in (along > 0, along < 0, across != 0)
    )
    purity: Values = (right - 2 * wrong - stray / 2) / (right + wrong + stray / 2 + DOUBT)
    return purity


def _variety(values: Values) -> Values:
    """A flag has little."""
    ordered = np.sort(np.concatenate(values), 0)
    variety: Values = np.minimum((ordered[1:] != ordered[:-1]).sum(0), 4) / 4
    return variety


def _against_a_twin(values: Values, span: int, ways: tuple[str, str]) -> tuple[Values, Values]:
    """From 0 to 1: it should rise one way, fall the other, and ignore the other axis."""
    change = wrapped(values[:, 1:] - values[:, :1], span)
    signs = np.array([(way == ways[1]) - (way == ways[0]) for way, _ in _MOVES[1:]])
    along, across = change[:, signs != 0] * signs[signs != 0, None], change[:, signs == 0]
    sign = np.sign(np.sign(along).sum((0, 1)))  # a camera's or an upward axis runs backwards
    along = along * sign
    short, long = along[:, ::2], along[:, 1::2]
    both_ways = (along[:, :2] > 0).any((0, 1)) & (along[:, 2:] > 0).any((0, 1))
    goes_further = ((long > short) & (short > 0)).any((0, 1))
    return both_ways * _purity(along, across) * (1 + goes_further + 2 * _variety(values)) / 4, sign


def _along_a_walk(
    pressed: Values, values: Values, span: int, ways: tuple[str, str]
) -> tuple[Values, Values]:
    change = wrapped(values[:, 1:] - values[:, :-1], span)
    extent = np.ptp(values, (0, 1))
    change[(extent >= 12) & (4 * abs(change) > 3 * extent)] = 0  # out by one edge, in by the other
    back, forth = -change[pressed == ways[0]], change[pressed == ways[1]]
    along = np.concatenate([back, forth])
    sign = np.sign(np.sign(along).sum(0))
    both_ways = (back * sign > 0).any(0) & (forth * sign > 0).any(0)
    purity = _purity(along * sign, change[~np.isin(pressed, [*ways, ""])])
    score = both_ways * purity * (1 + _variety(values)) / 2
    return score * (score >= LEAST_ON_A_WALK), sign


def _agreeing(trial: Trial, axis: str) -> Iterator[tuple[int, Encoding, float, int]]:
    varying = np.flatnonzero((trial.memory != trial.memory[0, 0]).any((0, 1)))
    for encoding in _ENCODINGS if len(varying) else ():
        values = encoding.decode(trial.memory[:, :, varying, None]).astype(np.int16)
        scores, signs = trial.score(values, span_of(encoding), AXES[axis])
        for at in np.flatnonzero(scores >= LEAST_AGREEMENT).tolist():
            yield int(varying[at]), encoding, float(scores[at]), int(signs[at])


def object_pages(gb: GameBoy) -> set[int]:
    """Those that are copied to OAM. A game may fill two in turn."""
    oam = Machines(gb).field("ppu.oam").reshape(-1)
    pages = np.frombuffer(gb.memory[0xC000:0xE000], np.uint8).reshape(-1, 256)[:, : len(oam)]
    alike = ((pages == oam) & (oam > 0)).sum(1)
    return {
        gb.memory[0xFF46],
        *(0xC0 + np.flatnonzero(alike > max(0.6 * (oam > 0).sum(), 3))).tolist(),
    }


def coordinates(gb: GameBoy, threads: int | None = None) -> dict[str, list[Coordinate]]:
    """For `x` and for `y`, every byte that follows the moves, the likeliest first."""
    trials = [_twins(gb, threads), *(_walks(gb, gait, threads) for gait in _GAITS)]
    agreeing = {axis: [it for trial in trials for it in _agreeing(trial, axis)] for axis in AXES}
    image, found = Image(gb), {}
    pages = object_pages(gb)  # the objects' copy of a position comes second to its source
    for axis, other in zip(AXES, reversed(AXES), strict=True):
        best: dict[int, tuple[float, Coordinate]] = {}
        others = {index for index, *_ in agreeing[other]}
        for index, encoding, score, sign in agreeing[axis]:
            bank, address = image.place(index)
            is_copy = address >> 8 in pages and address & 0xFF < 0xA0
            is_passing = is_copy or is_on_stack(address) or address < 0xA000
            is_paired = bool(others & {index - 1, index, index + 1})
            rank = score - 0.2 * is_passing - 0.02 * bool(encoding.bits) + 0.05 * is_paired
            note = f"{axis}, agreement {score:.0%}{', an object' if is_copy else ''}"
            if rank > best.get(index, (-1,))[0]:
                candidate = Candidate(bank, address, encoding, note=note)
                best[index] = rank, Coordinate(candidate, score, sign, is_copy)
        found[axis] = [it for _, it in sorted(best.values(), key=lambda it: -it[0])]
    return found


@public
def find_position(gb: GameBoy, limit: int = 5) -> dict[str, list[Candidate]]:
    """The likeliest bytes for `x` and for `y`. The player must be free to move."""
    return {axis: [it.candidate for it in found[:limit]] for axis, found in coordinates(gb).items()}
