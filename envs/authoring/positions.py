"""Finds the player's position by trying moves on many copies of a console."""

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
AXES = {"x": ("left", "right"), "y": ("up", "down")}
LEAST_AGREEMENT = 0.25
DOUBT = 6  # moves' worth, so that a few lucky ones do not convince

_ENCODINGS = (Encoding(), Encoding(bits=(0, 3)), Encoding(bits=(4, 7)))
_MOVES = [("", 0), *((way, pushes) for ways in AXES.values() for way in ways for pushes in PUSHES)]


def _tried(gb: GameBoy) -> Image:
    """A machine for each place and move. All take the same time, so only the move differs."""
    batch = Batch(gb.cartridge, PLACES * len(_MOVES), model=gb.model, boot_rom=gb.boot_rom)
    batch.restore(gb.snapshot())
    wandering = np.random.default_rng(0).choice([0, 0x10, 0x20, 0x40, 0x80], (2, PLACES))
    for buttons in wandering.repeat(2, 0):
        batch.run(HELD + RESTING, buttons.repeat(len(_MOVES)), HELD, render=False)
    for turn in range(max(PUSHES)):
        pressed = [button_mask(way) if turn < pushes else 0 for way, pushes in _MOVES]
        batch.run(HELD + RESTING, np.tile(pressed, PLACES), HELD, render=False)
    return Image(Machines(batch))


def _agreement(values: Values, span: int, ways: tuple[str, str]) -> Values:
    """From 0 to 1: it should rise one way, fall the other, and ignore the other axis."""
    change = (values[:, 1:] - values[:, :1] + span // 2) % span - span // 2
    signs = np.array([(way == ways[1]) - (way == ways[0]) for way, _ in _MOVES[1:]])
    along, across = change[:, signs != 0] * signs[signs != 0, None], change[:, signs == 0]
    along = along * np.sign(
        np.sign(along).sum((0, 1))
    )  # a camera's or an upward axis runs backwards
    short, long = along[:, ::2], along[:, 1::2]
    both_ways = (along[:, :2] > 0).any((0, 1)) & (along[:, 2:] > 0).any((0, 1))
    # A move that is blocked says nothing, so only those that change the value are counted.
    right, wrong, stray = (it.sum((0, 1)) for it in (along > 0, along < 0, across != 0))
    purity = (right - 2 * wrong - stray / 2) / (right + wrong + stray / 2 + DOUBT)
    goes_further = ((long > short) & (short > 0)).any((0, 1))
    ordered = np.sort(np.concatenate(values), 0)
    variety = np.minimum((ordered[1:] != ordered[:-1]).sum(0), 4) / 4  # a flag has little
    score: Values = both_ways * purity * (1 + goes_further + 2 * variety) / 4
    return score


@public
def find_position(gb: GameBoy, limit: int = 5) -> dict[str, list[Candidate]]:
    """The likeliest bytes for `x` and for `y`. The player must be free to move."""
    image, found = _tried(gb), {}
    varying = np.flatnonzero((image.rows != image.rows[0]).any(0))
    data = image.rows[:, varying].reshape(PLACES, len(_MOVES), len(varying), 1)
    objects_page = gb.memory[0xFF46]  # the objects' copy of a position comes second to its source
    for axis, ways in AXES.items():
        best: dict[int, tuple[float, Candidate]] = {}
        for encoding in _ENCODINGS:
            scores = _agreement(encoding.decode(data), 16 if encoding.bits else 256, ways)
            for at in np.flatnonzero(scores >= LEAST_AGREEMENT).tolist():
                bank, address = image.place(varying[at])
                is_copy = address >> 8 == objects_page and address & 0xFF < 0xA0
                rank = (
                    scores[at]
                    - 0.2 * (is_copy or is_on_stack(address))
                    - 0.02 * bool(encoding.bits)
                )
                note = f"{axis}, agreement {scores[at]:.0%}{', an object' if is_copy else ''}"
                if rank > best.get(at, (-1,))[0]:
                    best[at] = rank, Candidate(bank, address, encoding, note=note)
        found[axis] = [it for _, it in sorted(best.values(), key=lambda it: -it[0])[:limit]]
    return found
