"""Proposes the player's position, if an object on the screen is seen to follow it."""

from dataclasses import dataclass

import numpy as np

from gbcore.parsers.search import Candidate
from gbcore.parsers.terms import Values
from gbcore.state.snapshot import Snapshot

from ..positions import FRAMES_OF_TRIALS, Coordinate, coordinates
from .budget import Budget
from .crew import DIRECTIONS, Crew
from .scratch import Scratch

SURE, LIKELY = 0.85, 0.45  # agreements that are enough alone, and with an object that follows
LEAST_CORRELATION, KEPT = 0.94, 0.75
TRIED = 6
BEATS, BEAT = 12, 6  # frames


@dataclass(frozen=True)
class Axis:
    candidate: Candidate
    pixels: float | None  # to the right or downwards, for each unit
    evidence: str

    @property
    def span(self) -> int:
        return 16 if self.candidate.encoding.bits else 256

    @property
    def is_word(self) -> bool:
        return self.candidate.encoding.size > 1


def _wrapped(values: Values, span: int) -> Values:
    change: Values = (values + span // 2) % span - span // 2
    return change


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
    spans = np.array([16 if it.candidate.encoding.bits else 256 for it in found])[:, None]
    gone = _wrapped(np.diff(values, axis=0), spans).cumsum(0)  # type: ignore[arg-type]
    return gone, _wrapped(np.array(objects[1:]) - objects[0], 256)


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


def find_axes(crew: Crew, start: Snapshot, budget: Budget) -> dict[str, Axis]:
    crew.restore(start)
    scratch = Scratch.of(crew.batch[0])
    axes, ranked = {}, coordinates(crew.batch[0], crew.batch.threads)
    budget.spend(FRAMES_OF_TRIALS // crew.pace.frame_skip)
    for index, (name, everything) in enumerate(ranked.items()):
        in_ram = (
            it
            for it in everything
            if it.candidate.address >= 0xA000 and not scratch.holds(it.candidate.address)
        )
        found = [it for it in in_ram if it.agreement >= LIKELY][:TRIED]
        if not found:
            continue
        gone, objects = _walk(crew, start, found)
        for at, it in enumerate(found):
            correlation, pixels = _fit(gone[:, at], objects[:, index])
            evidence = f"Follows trial moves with an agreement of {it.agreement:.0%}"
            if correlation >= LEAST_CORRELATION and np.sign(pixels) == it.sign:
                pixels = _rounded(pixels)
                follows = f"an object goes {pixels:g} pixels for each unit (r = {correlation:.2f})"
                axes[name] = Axis(it.candidate, pixels, f"{evidence}, and {follows}.")
                break
            if at == 0 and it.agreement >= SURE:
                axes[name] = Axis(
                    it.candidate, None, f"{evidence}. No object was seen to follow it."
                )
    return axes
