"""Widens a position to a word, and finds the camera of a game that scrolls."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gbcore.parsers.search import Candidate, Encoding
from gbcore.parsers.terms import Values

from .evidence import Evidence
from .moments import Look
from .player import Axis

CARRIED = 0.8  # of either byte's turns, that must go with the other's. The rest may be deaths
FEWEST_SCROLLS, LAG = 24, 4  # values; and pixels by which a camera may be ahead of the picture
LONGEST_WAY = 2000  # steps
_CARRIES = " Its high byte was seen to carry."


def _way_to_most(evidence: Evidence, of: Callable[[Look], int]) -> Values:
    """Memory at each step."""
    start, farthest = evidence.moments[0], max(evidence.free, key=lambda it: of(it.look))
    return evidence.trace(start, farthest.since(start)[:LONGEST_WAY])


def _word(evidence: Evidence, low: Candidate, trace: Values) -> Candidate | None:
    """If a byte beside this one carries whenever it wraps."""
    steps = np.diff(evidence.values(low, trace))
    wraps = -np.sign(steps) * (abs(steps) > 192)
    for order, address in (("little", low.address), ("big", low.address - 1)):
        word = replace(low, address=address, encoding=Encoding("uint", 2, order))  # type: ignore[arg-type]
        if wraps.any() and {(low.bank, address), (low.bank, address + 1)} <= {*evidence.places}:
            carries = np.diff(evidence.values(word, trace) >> 8)
            is_small = (abs(steps) < 64) | (wraps != 0)
            events = is_small & ((carries != 0) | (wraps != 0))
            if (carries == wraps)[events].mean() >= CARRIED:
                return word
    return None


def widened(evidence: Evidence, axis: Axis, index: int) -> Axis:
    trace = _way_to_most(evidence, lambda it: it.position[index])
    if axis.span < 256 or not (word := _word(evidence, axis.candidate, trace)):
        return axis
    return replace(axis, candidate=word, evidence=axis.evidence + _CARRIES)


def find_camera(evidence: Evidence, index: int) -> Axis | None:
    """A word whose low byte is the background's scroll."""
    rows = evidence.is_free
    scroll = evidence.scroll[rows, index]
    if len(np.unique(scroll)) < FEWEST_SCROLLS:
        return None
    shares = (evidence.memory[rows] - scroll[:, None] + np.uint8(LAG) <= 2 * LAG).mean(0)
    columns = [it for it in np.flatnonzero(shares >= 0.95).tolist() if not evidence.doubt(it)]
    trace = _way_to_most(evidence, lambda it: it.view) if columns else evidence.memory[:0]
    for column in columns[:8]:
        if word := _word(evidence, evidence.byte(column), trace):
            about = f"Its low byte is the scroll at {shares[column]:.0%} of {rows.sum()} moments."
            return Axis(word, 1.0, about + _CARRIES)
    return None
