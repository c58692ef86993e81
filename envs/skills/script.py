"""Scripts: the steps of a start recipe, a solution, a macro or a skill, compiled from TOML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from gbcore.errors import suggestion
from gbcore.parsers.conversions import number, single
from gbcore.parsers.nodes import RECALL
from gbcore.parsers.specs import Keys, Mistake, under
from gbcore.parsers.terms import Term, within

from ..format.buttons import presses
from .chance import RANGE, one_of, wander, with_draws
from .game import Game
from .searching import Search
from .skill import Call, Free, Parameter, Skill, split_call
from .steps import MOST_TURNS as MOST_TURNS
from .steps import Run as Run
from .steps import ScriptError as ScriptError
from .steps import Step as Step
from .steps import Steps as Steps
from .steps import branch, check, loop, make_call, run_macro, set_field, steer
from .steps import play as play
from .steps import python_macro as python_macro
from .steps import sequence as sequence
from .steps import watching as watching

MOST_TRIES, USUAL_TRIES = 50_000, 5000  # moves of a search, each of which keeps a snapshot
MOST_STEPS = 100_000  # in a script, with its macros and repeats written out
DEEPEST = 16

_UNTIL = re.compile(r"""((?:"[^"]*"|'[^']*'|[^"'])*?)\s+until\s+(.*)""", re.DOTALL | re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?<![=!<>])=(?!=)")
_BLOCKS = {"while": {"do"}, "until": {"do"}, "if": {"do", "else"}, "repeat": {"do"}}
_BLOCKS |= {"search": {"until", "avoid", "moves", "differs_by", "tries"}, "one_of": set()}


def filled(value: Any, arguments: Mapping[str, object]) -> Any:
    """Steps, with each `{parameter}` replaced by its argument."""
    if isinstance(value, str):
        return re.sub(r"\{(\w+)\}", lambda it: str(arguments.get(it[1], it[0])), value)
    if isinstance(value, dict):
        return {key: filled(each, arguments) for key, each in value.items()}
    return [filled(each, arguments) for each in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class ScriptCompiler:
    game: Game
    keys: Keys  # of the steps that are being compiled
    may_set: bool = False
    depth: int = 0
    budget: list[int] | None = None  # of steps, shared with the compilers of its parts
    writes: list[str] = field(default_factory=list)  # what its steps set, shared likewise
    may_draw: bool = False

    def compile(self, steps: Any) -> Step:
        if self.depth > DEEPEST:
            raise Mistake("these steps are nested too deeply, or a macro uses itself.")
        budget, compiled = self.budget or [MOST_STEPS], []
        for index, step in enumerate(steps if isinstance(steps, list) else [steps]):
            inner = replace(self, keys=(*self.keys, index), depth=self.depth + 1, budget=budget)
            with under(index):
                inner._spend(1)
                if not isinstance(step, str | dict):
                    raise Mistake(f"expected a step, as a string or a table, not {step!r:.40}.")
                compiled.append(inner._block(step) if isinstance(step, dict) else inner._line(step))
        return partial(sequence, compiled)

    def _spend(self, steps: int) -> None:
        assert self.budget
        self.budget[0] -= steps
        if self.budget[0] < 0:
            raise Mistake(f"a script has at most {MOST_STEPS:,} steps.")

    def _where(self) -> str:
        return self.game.place(self.keys)

    def _part(self, block: Mapping[str, Any], key: str) -> Step:
        with under(key):
            return replace(self, keys=(*self.keys, key)).compile(block.get(key, []))

    def _block(self, block: Mapping[str, Any]) -> Step:
        kind = "search" if "search" in block else next((it for it in block if it in _BLOCKS), None)
        allowed = {kind, *_BLOCKS[kind]} if kind else {*_BLOCKS, "do", "else"}
        for key in block.keys() - allowed:
            raise Mistake(f"unknown key. {suggestion(key, sorted(map(str, allowed)))}", key)
        if kind == "search":
            return self._search(block)
        if kind == "one_of":
            with under(kind):
                self._check_may_draw()
                return partial(one_of, self._each(block, kind))
        if not kind or "do" not in block:
            raise Mistake("a block needs `do`, and one of: while, until, if, repeat.")
        body = self._part(block, "do")
        with under(kind):
            if kind == "repeat":
                if type(block[kind]) is not int or block[kind] < 0:
                    raise Mistake("expected a number of times.")
                self._spend(block[kind])
                return partial(sequence, [body] * block[kind])
            condition = self.game.parser.condition(block[kind])
        if kind == "if":
            return partial(branch, condition, body, self._part(block, "else"))
        return partial(loop, [body], condition, kind == "until", self._where)

    def _check_may_draw(self) -> None:
        if not self.may_draw:
            raise Mistake("this draws by chance, which is for a state with `differs_by`.")

    def _each(self, block: Mapping[str, Any], key: str) -> list[Step]:
        if not (isinstance(block[key], list) and block[key]):
            raise Mistake("expected a list of steps.")
        return [replace(self, keys=(*self.keys, key)).compile(it) for it in block[key]]

    def _search(self, block: Mapping[str, Any]) -> Step:
        def term(key: str, text: Any, convert: Callable[[str], Term]) -> Term:
            with under(key):
                found = convert(text)
                if any(it.operation == RECALL for it in within([found])):
                    raise Mistake("a search knows nothing of the past.")
                return found

        parser, tries = self.game.parser, block.get("tries", USUAL_TRIES)
        if "until" not in block:
            raise Mistake("a search needs `until`.")
        if type(tries) is not int or not 0 < tries <= MOST_TRIES:
            raise Mistake(f"expected a number from 1 to {MOST_TRIES:,}.", "tries")
        listed = it if isinstance(it := block.get("differs_by", []), list) else [it]
        search = Search(
            term("search", block["search"], lambda it: single(number(parser.compile(it)))),
            term("until", block["until"], parser.condition),
            term("avoid", block.get("avoid", "false"), parser.condition),
            [term("differs_by", it, parser.compile) for it in listed],
            tries,
        )
        with under("moves"):
            moves = self._each(block, "moves") if "moves" in block else []
        return partial(search.run, moves, self._where)

    def _line(self, line: str) -> Step:
        parser = self.game.parser
        if self.may_draw and (ranges := RANGE.findall(line)):
            if any(int(low) > int(high) for low, high in ranges):
                raise Mistake("a range is the lowest number and then a higher one.")
            self._line(RANGE.sub(r"\2", line))  # for its mistakes
            return partial(
                with_draws, line, lambda it: replace(self, budget=[MOST_STEPS])._line(it)
            )
        text, until = match.groups() if (match := _UNTIL.fullmatch(line)) else (line, None)
        word, rest = (*text.split(maxsplit=1), "", "")[:2]
        if word.lower() == "steer":
            choice = parser.text_of(rest, "the names of buttons")
            return partial(steer, choice, parser.condition(until or "false"), self._where)
        steps = self._simple(text, word.lower(), rest)
        if until is None:
            return partial(sequence, steps)
        return partial(loop, steps, parser.condition(until), True, self._where)

    def _simple(self, text: str, word: str, rest: str) -> list[Step]:
        parser, skills = self.game.parser, self.game.skills
        if word == "check":
            return [partial(check, parser.condition(rest), rest, self._where)]
        if word == "set":
            if len(sides := _ASSIGNMENT.split(rest, maxsplit=1)) < 2 or not self.may_set:
                raise Mistake("`set FIELD = VALUE` is for start states only.")
            target, value = sides
            self.writes.append(target)
            return [partial(set_field, parser.place_of(target), parser.compile(value), self._where)]
        if word == "wander" and not any(word in it for it in (skills, *self._macros)):
            self._check_may_draw()
            if not ("walk_to" in skills and (rest or "0").isdecimal()):
                raise Mistake("`wander` is for a game with a map, and may take a number of steps.")
            return [partial(wander, int(rest or MOST_STEPS), self._where)]
        if word == "press" and rest:
            return self._presses(rest)
        name, arguments = split_call(text)
        if name in self.game.spec.macros:
            return [self._macro(name, arguments)]
        if {("macros", name), ("skills", name)} & self.game.set_aside:
            raise Mistake("")  # its own mistake is already listed
        if name in self.game.macros and name not in skills:
            return [partial(run_macro, self.game.macros[name].call(arguments), self._where)]
        if name.lower() not in skills and name not in skills:
            known = [*skills, *self.game.spec.macros, *self.game.macros, "check", "set", "steer"]
            raise Mistake(f"there is no skill, macro or step {name!r}. {suggestion(name, known)}")
        return [partial(make_call, Call.parse(text, skills), self._where)]

    @property
    def _macros(self) -> tuple[Mapping[str, object], ...]:
        return self.game.spec.macros, self.game.macros

    def _presses(self, text: str) -> list[Step]:
        steps: list[Step] = []
        for buttons, times in presses(text):
            self._spend(times)
            steps += [
                partial(make_call, self.game.skills["press"].call(buttons), self._where)
            ] * times
        if not steps:
            raise Mistake("press needs some buttons.")
        return steps

    def _macro(self, name: str, text: str) -> Step:
        macro = self.game.spec.macros[name]
        parameters = [Parameter(each, Free()) for each in macro.parameters]
        given = Skill(name, lambda: None, parameters).call(text).arguments
        steps = filled(macro.steps, dict(zip(macro.parameters, given, strict=True)))
        try:
            return replace(self, keys=("macros", name, "steps")).compile(steps)
        except Mistake as mistake:
            inside = str(mistake) and not str(mistake).startswith("in the macro")
            raise Mistake(f"in the macro {name}: {mistake}" if inside else str(mistake)) from None
