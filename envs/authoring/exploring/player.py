"""Proposes the player's position, if an object on the screen is seen to follow it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from gbcore.parsers.search import Candidate
from gbcore.parsers.terms import Values
from gbcore.state.snapshot import Snapshot

from ..positions import FRAMES_OF_TRIALS, Coordinate, coordinates, span_of, wrapped
from .budget import Budget
from .crew import DIRECTIONS, Crew
from .scratch import Scratch

SURE, LIKELY = 0.85, 0.45  # agreements that are enough alone, and with an object that follows
LEAST_CORRELATION, KEPT = 0.94, 0.75
TRIED, NEIGHBOURS = 6, (1, -1, 2, -2, 3, -3, 4, -4)
BEATS, BEAT = 12, 6  # frames


@dataclass(frozen=True)
class Axis:
    candidate: Candidate
    pixels: float | None  # to the right or downwards, for each unit
    evidence: str

    @property
    def span(self) -> int:
        return span_of(self.candidate.encoding)

    @property
    def is_word(self) -> bool:
        return self.candidate.encoding.size > 1


def _walk(crew: Crew, start: Snapshot, found: list[Coordinate]) -> tuple[Values, Values]:
    """How far each candidate has gone, and each object with the background's scroll, by axis."""
    random, values, objects = np.random.default_rng(0), [], []
    buttons = random.choice(list(DIRECTIONS.values()), crew.count)
    crew.restore(start)
    for _ in range(BEATS):
        stored = (
            (it.candidate, crew.batch.memory[it.candidate.bank, it.candidate.address])
            for it in found
        )
        values.append([it.encoding.decode(byte[:, None]) for it, byte in stored])
        oam = crew.machines.field("ppu.oam").reshape(crew.count, -1, 4).astype(np.int64)
        scroll = (crew.machines.field(f"ppu.controls.{it}")[:, None] for it in ("scx", "scy"))
        objects.append([oam[..., 1 - axis] + it for axis, it in enumerate(scroll)])
        turns = random.random(crew.count) < 0.15
        buttons = np.where(turns, random.choice(list(DIRECTIONS.values()), crew.count), buttons)
        crew.run(BEAT, buttons, crew.count)
    spans = np.array([span_of(it.candidate.encoding) for it in found])[:, None]
    gone = wrapped(np.diff(values, axis=0), spans).cumsum(0)
    return gone, wrapped(np.array(objects[1:]) - objects[0], 256)


def _fit(gone: Values, objects: Values) -> tuple[float, float]:
    """The correlation with the object that follows best, and its pixels for each unit.

    The machines that fit worst are left out: they have gone through a door, or died.
    """
    ours = np.broadcast_to(gone[..., None], objects.shape).astype(np.float64)
    each = (ours * objects).sum(0) / np.maximum((ours**2).sum(0), 1e-9)
    slopes = np.median(each[gone.any(0)] if gone.any() else each, 0)
    misfits = ((objects - slopes * ours) ** 2).sum(0)
    is_kept = misfits <= np.quantile(misfits, KEPT, 0)
    ours, theirs = ours * is_kept, objects * is_kept
    products, squares = (ours * theirs).sum((0, 1)), np.maximum((ours**2).sum((0, 1)), 1e-9)
    correlations = abs(products) / np.sqrt(squares * np.maximum((theirs**2).sum((0, 1)), 1e-9))
    best = correlations.argmax()
    return float(correlations[best]), float(products[best] / squares[best])


def _rounded(pixels: float) -> float:
    """To a power of two, if it is near one."""
    power = np.sign(pixels) * 2.0 ** round(np.log2(abs(pixels)))
    return float(power if abs(pixels / power - 1) < 0.2 else round(pixels, 1))


def _followed(
    crew: Crew, start: Snapshot, found: list[Coordinate], index: int
) -> Iterator[tuple[Coordinate, float, str]]:
    """Those that an object follows, each with its pixels for a unit and that in words."""
    if not found:
        return
    gone, objects = _walk(crew, start, found)
    for at, it in enumerate(found):
        correlation, pixels = _fit(gone[:, at], objects[:, index])
        if correlation >= LEAST_CORRELATION and np.sign(pixels) == it.sign:
            pixels = _rounded(pixels)
            yield (
                it,
                pixels,
                f"an object goes {pixels:g} pixels for each unit (r = {correlation:.2f}).",
            )


def _beside(crew: Crew, start: Snapshot, known: Axis, index: int) -> Axis | None:
    """A player who falls or sinks ignores the pad on one axis, which is mostly kept by the other.

    The object that follows it must be the player's, and not something else that falls.
    """
    first = known.candidate.address
    near = [first + it for it in NEIGHBOURS if (first + it) >> 7 == first >> 7]
    found = [Coordinate(replace(known.candidate, address=it), 0, 1, False) for it in (first, *near)]
    gone, objects = _walk(crew, start, found)
    others = objects[:, 1 - index]
    fits = (_fit(gone[:, 0], others[..., [it]])[0] for it in range(others.shape[-1]))
    own = [slot for slot, it in enumerate(fits) if it >= LEAST_CORRELATION]
    for at in range(1, len(found)) if own else ():
        correlation, pixels = _fit(gone[:, at], objects[:, index][..., own])
        if correlation >= LEAST_CORRELATION and _rounded(pixels) == abs(known.pixels or 0):
            evidence = (
                f"Lies by the other axis, and the same object follows it (r = {correlation:.2f})."
            )
            return Axis(found[at].candidate, _rounded(pixels), evidence)
    return None


def find_axes(crew: Crew, start: Snapshot, budget: Budget) -> dict[str, Axis]:
    crew.restore(start)
    scratch, axes = Scratch.of(crew.batch[0]), {}
    ranked = coordinates(crew.batch[0], crew.batch.threads)
    budget.spend(FRAMES_OF_TRIALS // crew.pace.frame_skip)
    for index, (name, everything) in enumerate(ranked.items()):
        places = ((it, it.candidate.address) for it in everything if it.agreement >= LIKELY)
        found = [it for it, at in places if at >= 0xA000 and not scratch.holds(at)][:TRIED]
        moves = "Follows trial moves with an agreement of {:.0%}"
        for it, pixels, words in islice(_followed(crew, start, found, index), 1):
            axes[name] = Axis(it.candidate, pixels, f"{moves.format(it.agreement)}, and {words}")
        if name not in axes and found and found[0].agreement >= SURE:
            evidence = f"{moves.format(found[0].agreement)}. No object was seen to follow it."
            axes[name] = Axis(found[0].candidate, None, evidence)
    for index, (name, other) in enumerate(zip("xy", "yx", strict=True)):
        known = axes.get(other)
        if (
            name not in axes
            and known
            and known.pixels
            and (axis := _beside(crew, start, known, index))
        ):
            axes[name] = axis
    return dict(sorted(axes.items()))
