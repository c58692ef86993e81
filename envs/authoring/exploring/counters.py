"""Finds the numbers on the screen in memory, and tells scores and lives from clocks."""

import re
from collections import Counter as Tally
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from keyword import iskeyword

import numpy as np

from gbcore.machines import Mask
from gbcore.parsers.screen import COLUMNS, MAP_SIDE, ROWS
from gbcore.parsers.search import Candidate, find_number
from gbcore.parsers.terms import Values

from .evidence import Evidence
from .sight import Sight
from .writing import Site

MOST_SITES, FEWEST_MOMENTS, LABELLED = 16, 12, 4
LEAST_AGREEMENT = 0.93  # the screen may be a little behind
MOST_LIVES = 9


class Kind(Enum):
    SCORE = "rises, until a game begins again"
    LEVEL = "rises, and is named as a level"
    LEFT = "counts what is left to do"
    LIVES = "is named as lives, or falls as they do"
    CLOCK = "goes with time or with moves"
    OTHER = "is taken for neither a score nor lives"


_LABELS = {
    Kind.CLOCK: r"TIME.*|SEC.*|CLOCK|MOVES?|STEPS?|TURNS?|PUSH.*|GUESS.*|TRIES|FPS",
    Kind.LIVES: r"LIV.*|LIFE|SHIPS?|BALLS?|MEN",
    Kind.LEVEL: r"LEVEL|LE?VL?|STAGE|PHASE|ROUND|FLOOR|WAVE|ROOM",
    Kind.LEFT: r"TO GO|LEFT|REMAIN.*",
    Kind.OTHER: r"HI.*|BEST|TOP|RECORD|CPU|COM|ENEMY|DEATHS?|MISS.*|FAIL.*|ERRORS?|MISTAKES?|X|Y",
}


@dataclass(frozen=True)
class Counter:
    name: str
    candidate: Candidate
    kind: Kind
    evidence: str
    site: Site | None = None
    label: str = ""
    description: str = ""  # of the number on the screen, to a person


def _changes(evidence: Evidence, values: Values, rows: Mask) -> Values:
    """From each moment's parent. A game that begins again is left out."""
    parents = evidence.parents
    is_pair = rows & rows[parents] & (parents >= 0)
    first = values[rows][evidence.steps[rows].argmin()]
    changes: Values = (values - values[parents])[
        is_pair & (values != values[parents]) & (values != first)
    ]
    return changes


def _is_a_clock(evidence: Evidence, values: Values, rows: Mask) -> bool:
    """All the ways to the same time have the same value."""
    changes = np.diff(values[rows][evidence.steps[rows].argsort(kind="stable")])
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    return (
        max(rises, falls) >= 3
        and len({*values[rows].tolist()}) > 3
        and min(rises, falls) <= max(0.02 * len(changes), 1)
        and rises != falls
    )


def _runs_out(evidence: Evidence, values: Values) -> float:
    """The share of games that ended when it was at its last."""
    before = evidence.parents[evidence.is_over]
    return float((values[before] <= 1).mean()) if len(before) >= 4 else 0


def _kind(evidence: Evidence, it: Candidate, values: Values, rows: Mask, label: str) -> Kind | None:
    named = next(
        (kind for kind, words in _LABELS.items() if re.fullmatch(words, label.upper())), None
    )
    changes, first = _changes(evidence, values, rows), values[rows][evidence.steps[rows].argmin()]
    if not len(changes):
        return None
    if named in (Kind.CLOCK, Kind.OTHER) or _is_a_clock(evidence, values, rows):
        return Kind.OTHER if named is Kind.OTHER else Kind.CLOCK
    idle = np.diff(evidence.values(it, evidence.idle))
    gaps = np.diff(np.flatnonzero(idle))
    if (
        len(gaps) >= 8
        and np.mean(abs(gaps - np.median(gaps)) <= 1) > 0.9
        and label.upper() != "SCORE"
    ):
        return Kind.CLOCK
    if (changes > 0).mean() >= 0.9 and named in (None, Kind.LEVEL):
        return named or Kind.SCORE
    if named is Kind.LEFT or (named is Kind.LIVES and first <= MOST_LIVES):
        return named
    # Bombs and arrows fall too, but not while nothing is pressed, and the game goes on without.
    is_harm = (idle == -1).any() or _runs_out(evidence, values) >= 0.7
    if (changes < 0).mean() >= 0.8 and first <= MOST_LIVES and is_harm:
        return Kind.LIVES
    return Kind.OTHER if label else None


def _in_memory(evidence: Evidence, shown: Values, rows: Mask) -> tuple[Candidate, float] | None:
    random, distinct = np.random.default_rng(0), np.unique(shown[rows])
    ranked: dict[Candidate, tuple[bool, float, int]] = {}
    for _ in range(3):
        numbers = {distinct[-1], *random.permutation(distinct)[:LABELLED]}
        picks = (random.choice(np.flatnonzero(rows & (shown == it))) for it in sorted(numbers))
        labelled = [(evidence.image(evidence.moments[it]), int(shown[it])) for it in picks]
        for rank, it in enumerate(find_number(labelled)[:300]):
            agrees = (evidence.values(it) == shown)[rows]
            # Each value counts alike, or a byte that is always 0 would pass for a rare score.
            agreement = min(
                agrees.mean(), np.mean([agrees[shown[rows] == n].mean() for n in distinct])
            )
            if agreement >= LEAST_AGREEMENT and not evidence.survey.scratch.is_stack(it.address):
                ranked.setdefault(it, (it.address < 0xA000, -round(agreement, 2), rank))
    if not ranked:
        return None
    best = min(ranked, key=ranked.__getitem__)
    return best, -ranked[best][1]


def _whereabouts(evidence: Evidence, site: Site, row: int, width: int) -> str:
    y, x = divmod(site.cell, MAP_SIDE)
    if not site.is_objects:
        evidence.survey.crew.restore([evidence.moments[row].snapshot])
        places = np.flatnonzero(Sight(evidence.survey.crew.machines).screen[0] == site.cell)
        if not len(places):
            return "in the status bar"
        y, x = divmod(int(places[0]), COLUMNS)
    height = ("top", "middle", "bottom")[3 * y // ROWS]
    side = (" left", "", " right")[int(3 * max(x - width / 2, 0)) // COLUMNS]
    return f"at the {height}{side} of the screen"


def _name(label: str, kind: Kind, width: int) -> str:
    """With no label, only a long number is taken for a score."""
    word = "_".join(label.lower().split())
    is_score = word in ("sc", "sco", "scr", "pts", "points") or (not word and width >= 4)
    if kind is Kind.SCORE and is_score:
        return "score"
    if kind is Kind.LIVES or not word or iskeyword(word):
        return {Kind.LIVES: "lives", Kind.CLOCK: "clock"}.get(kind, "counter")
    return word


def _shown_at(evidence: Evidence, site: Site) -> Counter | None:
    numbers = [it.look.numbers.get(site) for it in evidence.moments]
    shown = np.array([it.value if it else -1 for it in numbers])
    rows = evidence.is_free & (shown >= 0)
    # A number in a status bar is nearly always there, unlike one on a board.
    is_steady = (
        rows.sum() >= 0.4 * (evidence.is_free & np.isin(evidence.rooms, evidence.rooms[rows])).sum()
    )
    if not is_steady or len(distinct := np.unique(shown[rows])) < 2:
        return None
    label = Tally(
        it.label for it, is_in in zip(numbers, rows, strict=True) if it and is_in
    ).most_common(1)[0][0]
    found = _in_memory(evidence, shown, rows)
    if not found or not (kind := _kind(evidence, found[0], shown, rows, label)):
        return None
    first = int(rows.argmax())
    width = max(it.width for it in numbers if it)
    whereabouts = _whereabouts(evidence, site, first, width)
    size = f"{width}-digit " if width > 2 and all(it.width == width for it in numbers if it) else ""
    description = f"the number by {label}" if label else f"the {size}number {whereabouts}"
    about = (
        f"Is {description} at {found[1]:.0%} of {rows.sum()} moments, with {len(distinct)} values "
        f"from {distinct[0]} to {distinct[-1]}. It {kind.value}."
    )
    about += " It is read from the tile map." * (found[0].address < 0xA000)
    return Counter(_name(label, kind, width), found[0], kind, about, site, label, description)


def _unshown_lives(evidence: Evidence) -> Iterator[Counter]:
    """They may be drawn as hearts. The game must end when they run out."""
    first, rows = evidence.memory[0], evidence.is_free
    if evidence.rooms[0] not in evidence.rooms[evidence.parents[evidence.is_over]]:
        return  # no game was lost in the first room, so it may be a menu
    columns = np.flatnonzero((first >= 2) & (first <= MOST_LIVES))
    for column in columns[(evidence.memory[rows][:, columns] <= first[columns]).mean(0) > 0.98]:
        values = evidence.memory[:, column].astype(np.int64)
        share, changes = _runs_out(evidence, values), _changes(evidence, values, rows)
        is_regained = (values > values[evidence.parents])[rows & rows[evidence.parents]]
        has_all = {*range(1, first[column] + 1)} <= {*values[rows].tolist()}
        falls = has_all and len(changes) >= 10 and is_regained.mean() < 0.005
        if (
            share >= 0.8
            and falls
            and not evidence.doubt(column)
            and not _is_a_clock(evidence, values, rows)
        ):
            about = (
                f"Begins at {first[column]}, was seen to fall {(changes < 0).sum()} times, and was "
                f"at most 1 before {share:.0%} of {evidence.is_over.sum()} endings."
            )
            yield Counter("lives", evidence.byte(column), Kind.LIVES, about)


def find_counters(evidence: Evidence) -> list[Counter]:
    seen = Tally(
        (site, it.value) for moment in evidence.free for site, it in moment.look.numbers.items()
    )
    counts, variety = Tally[Site](), Tally(site for site, _ in seen)
    for (site, _), count in seen.items():
        counts[site] += count * (variety[site] > 1)
    found: dict[Candidate, Counter] = {}
    for site, count in counts.most_common(MOST_SITES):
        if count >= FEWEST_MOMENTS and (counter := _shown_at(evidence, site)):
            found.setdefault(counter.candidate, counter)
    counters = list(found.values())
    if not any(it.kind is Kind.LIVES for it in counters):
        counters += list(_unshown_lives(evidence))[:1]
    return counters
