"""Macros that get scripts through fights, whatever the game's random numbers.

Each tries skill calls on a spare console, and then makes those that went best on the real one.
That looks into the future, so they are for recipes and solutions, and no agent is offered them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from itertools import count, islice
from random import Random
from typing import NamedTuple

from gbcore.parsers.maps import DIRECTIONS, Tile
from gbcore.parsers.scenes import STEP, TEXT
from gbcore.parsers.zelda.actors import ENEMY, numbers_of
from gbcore.parsers.zelda.terrain import POT

from ..skills import Call, Control
from ..skills.control import DONE, ILLEGAL, INTERRUPTED, TIMED_OUT, Blocked
from ..skills.script import Steps
from .zelda_motion import FALLING, room_of

WON, DRAWN, LOST = range(3)  # a take did its job; did nothing; or ended somewhere worse
Take = Callable[[Control, Random, int], Steps[int]]

TRIES, MOST_TRIES, TRIES_FOR_A_DROP = 30, 150, 4
MOST_ROUNDS, MOST_DRAWS, LONGEST_BOUT, MOST_INTERRUPTIONS = 60, 8, 5, 6
AFTERMATH_FRAMES = 12
DROPS = "heart", "fairy", "rupee"
STALLS = "wait {frames}|move {way}|walk_to {tile}|jump {way}|attack"
SWORDPLAY = "attack {foe}|" * 4 + STALLS


class Outcome(NamedTuple):
    result: int
    damage: int
    calls: list[str]


def _is_cornered(spare: Control) -> bool:
    """Whether Link is about to be hurt, as when he is falling or has been seized."""
    health = spare.facts["health"]
    spare.use(Call.parse(f"wait {AFTERMATH_FRAMES}", spare.game.skills))
    return bool(spare.facts["health"] < health or spare.facts["motion"] == FALLING)


def _play_out(spare: Control, steps: Steps[int]) -> Outcome:
    """A call that is refused changes nothing, so it is left out."""
    calls, damage, report = list[str](), 0, None
    while True:
        try:
            text = steps.send(report)  # type: ignore[arg-type]
        except StopIteration as end:
            return Outcome(end.value, damage + _is_cornered(spare), calls)
        health = spare.facts["health"]
        report = spare.use(Call.parse(text, spare.game.skills))
        calls += [text] * (report.status != ILLEGAL)
        damage += max(health - spare.facts["health"], 0)
        if report.status == TIMED_OUT or not spare.facts["health"]:
            return Outcome(LOST, damage, [])


def _rehearsals(control: Control, take: Take) -> Iterator[Outcome]:
    spare = Control(control.game, copy(control.gameboy), control.pace)
    start, random = spare.gameboy.snapshot(), Random(control.gameboy.frame)
    for attempt in count():
        spare.gameboy.restore(start)
        spare.reading.refresh()
        yield _play_out(spare, take(spare, random, attempt))


def _until_perfect(outcomes: Iterable[Outcome], tries: int) -> list[Outcome]:
    found = []
    for outcome in islice(outcomes, tries):
        found.append(outcome)
        if outcome[:2] == (WON, 0):
            break
    return found


def _best(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda it: it[:2])


def _making(calls: Iterable[str]) -> Steps[None]:
    for call in calls:  # noqa: UP028 (a list cannot be sent reports)
        yield call


def _pots(control: Control) -> list[Tile]:
    rows = enumerate(room_of(control).terrain)
    return [(x, y) for y, row in rows for x, it in enumerate(row) if it == POT]


def _any_of(moves: str, control: Control, random: Random, foe: str = "") -> list[str]:
    """The calls of one move, with their blanks filled by chance."""
    room = room_of(control)
    foes = [at for at, it in enumerate(room.actors, 1) if foe in (it.name, "") and it.kind == ENEMY]
    blanks: dict[str, Callable[[], object]] = {
        "frames": lambda: random.randrange(2, 40),
        "way": lambda: random.choice(list(DIRECTIONS)),
        "tile": lambda: "{} {}".format(*random.choice(sorted(room.reachable((0, 0))) or [(0, 0)])),
        "pot": lambda: "{} {}".format(*random.choice(_pots(control) or [(0, 0)])),
        "foe": lambda: random.choice(foes or [0]),
    }
    move = random.choice(moves.split("|"))
    return re.sub(r"\{(\w+)\}", lambda it: str(blanks[it[1]]()), move).split(">")


def _read_on(control: Control) -> Steps[None]:
    if control.facts["waiting_for"] in (TEXT, "nothing"):
        yield "pass_dialogue"


def _getting_done(call: str, control: Control, random: Random, attempt: int) -> Steps[int]:
    yield from _read_on(control)
    place = control.facts["map"]
    for _ in range(min(attempt, random.randint(1, 3))):
        yield from _making(_any_of(STALLS, control, random))
    for _ in range(MOST_INTERRUPTIONS):
        yield from _read_on(control)
        if control.facts["map"] != place:
            break
        if (status := (yield call).status) != INTERRUPTED:
            return WON if status == DONE else LOST
    return LOST


def safely(control: Control, call: str) -> Steps[None]:
    """Gets a skill call done, stalling first if Link would be hurt or stopped on the way."""
    rehearsals = _rehearsals(control, partial(_getting_done, call))
    best = _best(_until_perfect(rehearsals, TRIES))
    if best.result != WON or 2 * best.damage >= control.facts["health"] - best.damage:
        best = _best([best, *_until_perfect(rehearsals, MOST_TRIES)])
    if best.result != WON:
        raise Blocked(f"no try got this done: {(yield call)}")
    yield from _making(best.calls)


def travel(control: Control, ways: str) -> Steps[None]:
    """Takes some exits in turn, and reads whatever is said on arriving."""
    for way in re.findall(r"[a-z]+(?: \d)?", ways):
        yield from safely(control, f"go_to {way}")
        yield from _read_on(control)


def gather(control: Control) -> Steps[None]:
    """Picks up the hearts and rupees that lie about, where that is easy."""
    yield from safely(control, "wait 48")  # they drop once the enemy has faded
    for name in [it.name for it in room_of(control).actors if it.is_pickup and it.name in DROPS]:
        rehearsals = _rehearsals(control, partial(_getting_done, f"talk {name}"))
        if (best := _best(_until_perfect(rehearsals, TRIES_FOR_A_DROP)))[:2] == (WON, 0):
            yield from _making(best.calls)


def _strength(numbers: Iterable[int]) -> str:
    """An expression for the health that some kinds of enemy have left."""
    return f"sum(it.health + 1 for it in actors if it.status >= 4 and it.kind in {sorted(numbers)})"


def strive(control: Control, until: str, moves: str, gain: str = "0", foe: str = "") -> Steps[None]:
    """Makes moves until a condition holds. `|` separates them, and `>` the calls of one.

    It goes by rounds, each of which ends when the expression `gain` has risen. Link stays in
    the room, unless the condition names a map.
    """

    may_leave = "map ==" in until
    others = _strength({*numbers_of("")} - {*numbers_of(foe)}) if foe else "0"

    def bout(spare: Control, random: Random, attempt: int) -> Steps[int]:
        facts = spare.facts
        place, before, pots = facts["map"], facts[gain], len(_pots(spare))
        bystanders = facts[others]
        # The last tries are short, so that some of them at least leave Link unhurt.
        for _ in range(LONGEST_BOUT if attempt < 2 * TRIES // 3 else 1):
            for call in _any_of(moves, spare, random, foe):
                yield call
                if facts[others] < bystanders:  # some rooms want them beaten in order
                    return LOST
                if spare.holds(until) and (may_leave or facts["map"] == place):
                    return WON
                yield from _read_on(spare)
            if facts["map"] != place or facts["waiting_for"] != STEP:
                return LOST
            if facts[gain] > before:
                return WON
        return DRAWN if len(_pots(spare)) == pots else LOST  # there may be none to spare

    draws = 0
    for _ in range(MOST_ROUNDS):
        if control.holds(until):
            return
        if not control.facts["health"]:
            raise Blocked("Link has died")
        outcomes = _until_perfect(_rehearsals(control, bout), TRIES)
        # Some enemies can be hurt only now and then, so it is better to wait than to trade blows.
        unhurt = [it for it in outcomes if it.calls and it.result != LOST and not it.damage]
        best = _best(unhurt if unhurt and draws < MOST_DRAWS else outcomes)
        draws = 0 if best.result == WON else draws + 1
        yield from _making(["wait"] if best.result == LOST else best.calls)
    raise Blocked(f"`{until}` is still false after {MOST_ROUNDS} rounds")


def defeat(control: Control, who: str = "", moves: str = SWORDPLAY) -> Steps[None]:
    """Fights until none of an enemy is left in the room, or by default no enemy at all."""
    left = _strength(numbers_of(who))
    if who and not control.facts[left]:
        raise Blocked(f"there is no {who} here")
    until = f"map == {control.facts['map']} and {left} == 0"
    yield from strive(control, until, moves, f"-{left}", who)
    if not control.facts[_strength(numbers_of(""))]:
        yield from gather(control)


MACROS = (safely, travel, gather, strive, defeat)
