"""What a Pokémon game is doing, as terms: from the routines in progress and a few bytes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from gbcore.cartridges.symbols import Location
from gbcore.vm import operations as op

from ..charmaps import Charmap
from ..conversions import named, truth
from ..expressions import compile_expression
from ..nodes import apply, constant, joined, picked, reduced
from ..routines import Routines
from ..scenes import CHOICE, LETTER, STEP, TEXT
from ..terms import NUMBER, TRUTH, Term, lift
from ..terms import TEXT as WORDS
from .memory import BOX_CORNER, BOX_SIDE, END, SCREEN_WIDTH, node_at

WAITS = ("nothing", STEP, TEXT, CHOICE, LETTER)
PLAIN_MODES = ("battle", "choice", "dialogue", "roaming", "cutscene")
TRAVELS = ("on foot", "by bicycle", "surfing")
SPACE, NEW_LINE, TIMES, BOX_TOP = 0x7F, 0x4E, 0xF1, 12

Extent = tuple[str, str]  # from one symbol up to another; either may end in +N


class Clues(NamedTuple):
    """One generation's. In a condition, a symbol stands for its byte."""

    waits: Mapping[str, tuple[str, str, str]]  # for what, and where; the innermost last
    modes: Mapping[str, Extent]  # the first that is in progress names the mode
    same_modes: Mapping[str, str]  # for those that the game has two routines for
    printing: Extent
    stack_top: str
    tile_map: str
    in_battle: str
    has_begun: str
    is_scripted: str  # the game has taken the controls on the map
    is_walking: str
    is_placed: str  # the map and the position belong together
    travel: str = "0"  # the place in `TRAVELS` of how the player is getting about
    is_listening: str = "false"  # something has just asked for the buttons


def _first(names: Sequence[str], cases: Iterable[tuple[Term, str]], otherwise: str) -> Term:
    """An enum, with the name of the first case that holds."""
    found = reduce(
        lambda rest, case: lift(NUMBER, op.SELECT, case[0], names.index(case[1]), rest),
        reversed(list(cases)),
        Term(NUMBER, constant(names.index(otherwise))),
    )
    return replace(found, labels=dict(enumerate(names)), has_fractions=False)


class Signs:
    def __init__(self, clues: Clues, symbols: Mapping[str, Location], charmap: Charmap) -> None:
        self._symbols, self._terms = symbols, dict[str, Term]()
        routines = {**clues.modes, **{name: wait[1:] for name, wait in clues.waits.items()}}
        routines["printing"] = clues.printing
        extents = {name: (self._place(it[0]), self._place(it[1])) for name, it in routines.items()}
        self.routines = Routines(extents, {"printing"}, symbols[clues.stack_top].address)
        self.running = Term(NUMBER, self.routines.node)
        self.text = self._terms["text"] = self._text(clues.tile_map, charmap, SPACE)
        self.lines = self._text(clues.tile_map, charmap, NEW_LINE)

        waits = {name: wait[0] for name, wait in reversed([*clues.waits.items()])}
        self._terms["wait"] = self._by_routine(WAITS, waits, "nothing")
        self.is_scripted, self.is_walking = map(self._holds, (clues.is_scripted, clues.is_walking))
        is_busy = self._holds(f"wait == 'step' and ({clues.is_scripted} or {clues.is_walking})")
        waiting = lift(NUMBER, op.SELECT, is_busy, 0, self._terms["wait"])
        waiting = replace(waiting, labels=dict(enumerate(WAITS)), has_fractions=False)
        self.waiting = self._terms["waiting"] = waiting

        self.is_placed, self.is_listening = map(self._holds, (clues.is_placed, clues.is_listening))
        travel = compile_expression(clues.travel, self._look_up)
        self.travel = named(replace(travel, labels=dict(enumerate(TRAVELS)), has_fractions=False))

        self.modes = (*(it for it in clues.modes if it not in clues.same_modes), *PLAIN_MODES)
        screens = {name: clues.same_modes.get(name, name) for name in clues.modes}
        self._terms["screen"] = self._by_routine(self.modes, screens, "cutscene")
        is_own = "screen != 'cutscene' and (screen != 'battle_menu' or waiting == 'choice')"
        plain = {
            "battle": clues.in_battle,
            "choice": "waiting == 'choice'",
            "dialogue": "waiting in ('text', 'letter') or len(text) > 0",
            "roaming": f"({clues.has_begun}) and not ({clues.is_scripted})",
        }
        other = _first(
            self.modes, ((self._holds(it), name) for name, it in plain.items()), "cutscene"
        )
        mode = lift(NUMBER, op.SELECT, self._holds(is_own), self._terms["screen"], other)
        self.mode = replace(mode, labels=other.labels, has_fractions=False)

    def _by_routine(self, names: Sequence[str], cases: Mapping[str, str], otherwise: str) -> Term:
        """An enum, with the name beside the first routine that is in progress."""
        values = [names.index(it) for it in cases.values()]
        node = self.routines.first_of(list(cases), values, names.index(otherwise))
        return Term(NUMBER, node, labels=dict(enumerate(names)))

    def _place(self, name: str) -> Location:
        symbol, _, offset = name.partition("+")
        bank, address = self._symbols[symbol]
        return Location(bank, address + int(offset or 0))

    def _look_up(self, name: str) -> Term:
        if name in self._terms:
            return self._terms[name]
        return Term(NUMBER, picked(node_at(self._symbols[name].address, 1), 0))

    def _holds(self, condition: str) -> Term:
        return truth(compile_expression(condition, self._look_up))

    def _text(self, tile_map: str, charmap: Charmap, between: int) -> Term:
        """The two rows of the dialogue box, unless another box lies over them."""
        box = node_at(self._symbols[tile_map].address + BOX_TOP * SCREEN_WIDTH, 5 * SCREEN_WIDTH)
        rows = (picked(box, row * SCREEN_WIDTH + np.arange(1, SCREEN_WIDTH - 1)) for row in (2, 4))
        data = joined([next(rows), constant(between), next(rows)])
        is_whole = Term(TRUTH, reduced(op.LEAST, apply(op.NOT_EQUAL, data, BOX_SIDE)))
        is_box = lift(
            TRUTH, op.AND, is_whole, Term(TRUTH, apply(op.EQUAL, picked(box, 0), BOX_CORNER))
        )
        # The Safari Zone's menu is the one that fills the box.
        is_box = lift(
            TRUTH, op.AND, is_box, Term(TRUTH, apply(op.NOT_EQUAL, picked(box, 46), TIMES))
        )
        shown = apply(op.SELECT, is_box.node, data, END)
        letters = Charmap({**charmap.entries, NEW_LINE: "\n"}, (END,))
        return Term(WORDS, letters.text(shown, squeezes=True))
