"""Scripts: the steps of a start recipe, a solution, a macro or a skill written in TOML.

A script is run as a generator. It yields each call for its runner to make, and is sent the report.
"""

import inspect
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar, cast

from gbcore.errors import Error, PackError, UsageError, suggestion
from gbcore.parsers.fields import Place
from gbcore.parsers.reading import Facts, Reading
from gbcore.parsers.scenes import STEP
from gbcore.parsers.specs import Keys, Mistake, under
from gbcore.parsers.terms import Term

from ..format.buttons import presses
from .control import ILLEGAL, TIMED_OUT, Control, Report, Stopped
from .game import Game
from .skill import Call, Free, Parameter, Skill, split_call

Run = Generator[Call, Report, None]
Step = Callable[[Control], Run]
Result = TypeVar("Result")
Steps = Generator[str, Report, Result]  # of a macro in Python

MOST_TURNS = 20_000  # of one loop
MOST_REPEATS = 1000  # of prompts that it has met before
MOST_STEPS = 100_000  # in a script, with its macros and repeats written out
DEEPEST = 16

_UNTIL = re.compile(r"""((?:"[^"]*"|'[^']*'|[^"'])*?)\s+until\s+(.*)""", re.DOTALL | re.IGNORECASE)
_BLOCKS = {"while": {"do"}, "until": {"do"}, "if": {"do", "else"}, "repeat": {"do"}}


class ScriptError(PackError):
    """A step that could not be carried out."""


def play(script: Step, control: Control, use: Callable[[Call], Report]) -> None:
    run, report = script(control), None
    try:
        while True:
            report = use(run.send(report))  # type: ignore[arg-type]
    except StopIteration:
        pass


def filled(value: Any, arguments: Mapping[str, object]) -> Any:
    """Steps, with each `{parameter}` replaced by its argument."""
    if isinstance(value, str):
        return re.sub(r"\{(\w+)\}", lambda it: str(arguments.get(it[1], it[0])), value)
    if isinstance(value, dict):
        return {key: filled(each, arguments) for key, each in value.items()}
    return [filled(each, arguments) for each in value] if isinstance(value, list) else value


def watching(control: Control, *terms: Term) -> Facts:
    """Facts whose past begins now."""
    reading = Reading(control.game.parser, control.machines)
    reading.follow(terms)
    return reading.of(0)


def sequence(steps: Sequence[Step], control: Control) -> Run:
    for step in steps:
        yield from step(control)


def _make(call: Call, where: Callable[[], str], control: Control) -> Run:
    report = yield call
    if report.status in (ILLEGAL, TIMED_OUT):
        raise ScriptError(f"{where()}: {report}.")


def python_macro(function: Callable[..., Steps[Any]]) -> Skill:
    if not inspect.isgeneratorfunction(function):
        raise UsageError(f"A macro is a generator function, and {function!r:.60} is not.")
    return replace(Skill.of(function), run=cast(Any, function))


def _from_python(macro: Call, where: Callable[[], str], control: Control) -> Run:
    control.reading.refresh()
    steps, report = cast(Steps[Any], macro.skill.run(control, *macro.arguments)), None
    for _ in range(MOST_TURNS):
        try:
            call = Call.parse(steps.send(cast(Report, report)), control.game.skills)
        except StopIteration:
            return
        except (Error, Stopped) as cause:
            raise ScriptError(f"{where()}: {macro}: {str(cause).rstrip('.')}.") from None
        if (report := (yield call)).status in (ILLEGAL, TIMED_OUT):
            raise ScriptError(f"{where()}: {macro}: {report}.")
        control.reading.refresh()
    raise ScriptError(f"{where()}: {macro} is still going after {MOST_TURNS:,} calls: {report}.")


class _Prompts:
    """Notices a loop that only meets the same texts and menus, and never gets back to walking."""

    def __init__(self, control: Control) -> None:
        self._control, self._seen, self._repeats = control, set[str](), 0

    def stuck_at(self) -> str | None:
        control = self._control
        scene = control.game.engine and control.game.engine.scene(control.facts)
        if not scene or not scene.waiting:
            return None
        is_news = scene.waiting == STEP or repr(scene) not in self._seen
        self._repeats = 0 if is_news else self._repeats + 1
        self._seen.add(repr(scene))
        if self._repeats < MOST_REPEATS:
            return None
        return repr(
            " / ".join(filter(None, [scene.text, *(scene.menu.options if scene.menu else ())]))
        )


def _loop(
    steps: Sequence[Step],
    condition: Term,
    ends_on: bool,
    where: Callable[[], str],
    control: Control,
) -> Run:
    """Goes round the steps, and tests the condition before each."""
    facts, prompts = watching(control, condition), _Prompts(control)
    for turn in range(MOST_TURNS):
        if facts.value(condition) == ends_on:
            return
        if prompt := prompts.stuck_at():
            raise ScriptError(f"{where()}: stuck at a prompt that keeps coming back: {prompt}.")
        yield from steps[turn % len(steps)](control)
        facts.reading.advance()
    raise ScriptError(f"{where()}: still waiting after {MOST_TURNS:,} turns.")


def _branch(condition: Term, yes: Step, no: Step, control: Control) -> Run:
    yield from (yes if watching(control, condition).value(condition) else no)(control)


def _steer(choice: Term, until: Term, where: Callable[[], str], control: Control) -> Run:
    facts = watching(control, choice, until)
    for _ in range(MOST_TURNS):
        if facts.value(until):
            return
        try:
            call = control.game.skills["press"].call(facts.value(choice))
        except Error as cause:
            raise ScriptError(f"{where()}: {cause}") from None
        yield call
        facts.reading.advance()
    raise ScriptError(f"{where()}: still steering after {MOST_TURNS:,} steps.")


def _check(condition: Term, text: str, where: Callable[[], str], control: Control) -> Run:
    facts = watching(control, condition)
    if not facts.value(condition):
        names = [name for name in re.findall(r"(?<![.'\"])\b\w+", text) if name in facts]
        found = ", ".join(f"{name} is {facts[name]!r}" for name in dict.fromkeys(names))
        raise ScriptError(f"{where()}: `{text}` is false{f': {found}' if found else ''}.")
    yield from ()


def _set(place: Place, value: Term, where: Callable[[], str], control: Control) -> Run:
    memory, facts = control.gameboy.memory, watching(control, value)
    try:
        memory[place.key] = place.layout.encode(facts.value(value), memory[place.key])
    except Error as cause:
        raise ScriptError(f"{where()}: {cause}") from None
    control.reading.refresh()
    yield from ()


@dataclass(frozen=True)
class ScriptCompiler:
    game: Game
    keys: Keys  # of the steps that are being compiled
    may_set: bool = False
    depth: int = 0
    budget: list[int] | None = None  # of steps, shared with the compilers of its parts
    writes: list[str] = field(default_factory=list)  # what its steps set, shared likewise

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
        kind = next((key for key in block if key in _BLOCKS), None)
        allowed = {kind, *_BLOCKS[kind]} if kind else {*_BLOCKS, "do", "else"}
        for key in block.keys() - allowed:
            raise Mistake(f"unknown key. {suggestion(key, sorted(map(str, allowed)))}", key)
        if not kind or "do" not in block:
            raise Mistake(f"a block needs `do`, and one of: {', '.join(_BLOCKS)}.")
        body = self._part(block, "do")
        with under(kind):
            if kind == "repeat":
                if type(block[kind]) is not int or block[kind] < 0:
                    raise Mistake("expected a number of times.")
                self._spend(block[kind])
                return partial(sequence, [body] * block[kind])
            condition = self.game.parser.condition(block[kind])
        if kind == "if":
            return partial(_branch, condition, body, self._part(block, "else"))
        return partial(_loop, [body], condition, kind == "until", self._where)

    def _line(self, line: str) -> Step:
        parser = self.game.parser
        text, until = match.groups() if (match := _UNTIL.fullmatch(line)) else (line, None)
        word, rest = (*text.split(maxsplit=1), "", "")[:2]
        if word.lower() == "steer":
            choice = parser.text_of(rest, "the names of buttons")
            return partial(_steer, choice, parser.condition(until or "false"), self._where)
        steps = self._simple(text, word.lower(), rest)
        if until is None:
            return partial(sequence, steps)
        return partial(_loop, steps, parser.condition(until), True, self._where)

    def _simple(self, text: str, word: str, rest: str) -> list[Step]:
        parser, skills = self.game.parser, self.game.skills
        if word == "check":
            return [partial(_check, parser.condition(rest), rest, self._where)]
        if word == "set":
            target, equals, value = rest.partition("=")
            if not equals or not self.may_set:
                raise Mistake("`set FIELD = VALUE` is for start states only.")
            self.writes.append(target)
            return [partial(_set, parser.place_of(target), parser.compile(value), self._where)]
        if word == "press" and rest:
            return self._presses(rest)
        name, arguments = split_call(text)
        if name in self.game.spec.macros:
            return [self._macro(name, arguments)]
        if {("macros", name), ("skills", name)} & self.game.set_aside:
            raise Mistake("")  # its own mistake is already listed
        if name in self.game.macros and name not in skills:
            return [partial(_from_python, self.game.macros[name].call(arguments), self._where)]
        if name.lower() not in skills and name not in skills:
            known = [*skills, *self.game.spec.macros, *self.game.macros, "check", "set", "steer"]
            raise Mistake(f"there is no skill, macro or step {name!r}. {suggestion(name, known)}")
        return [partial(_make, Call.parse(text, skills), self._where)]

    def _presses(self, text: str) -> list[Step]:
        steps: list[Step] = []
        for buttons, times in presses(text):
            self._spend(times)
            steps += [partial(_make, self.game.skills["press"].call(buttons), self._where)] * times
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
