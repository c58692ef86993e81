"""What a script's steps do.

A script is run as a generator. It yields each call for its runner to make, and is sent the report.
"""

import inspect
import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from gbcore.errors import Error, PackError, UsageError
from gbcore.parsers.fields import Place
from gbcore.parsers.reading import Facts, Reading
from gbcore.parsers.scenes import STEP
from gbcore.parsers.terms import Term

from .control import ILLEGAL, TIMED_OUT, Control, Report, Stopped
from .skill import Call, Skill

Run = Generator[Call, Report, None]
Step = Callable[[Control], Run]
Result = TypeVar("Result")
Steps = Generator[str, Report, Result]  # of a macro in Python

MOST_TURNS = 20_000  # of one loop
MOST_REPEATS = 1000  # of prompts that it has met before


class ScriptError(PackError):
    """A step that could not be carried out."""


def play(script: Step, control: Control, use: Callable[[Call], Report]) -> None:
    run, report = script(control), None
    try:
        while True:
            report = use(run.send(report))  # type: ignore[arg-type]
    except StopIteration:
        pass


def watching(control: Control, *terms: Term) -> Facts:
    """Facts whose past begins now."""
    reading = Reading(control.game.parser, control.machines)
    reading.follow(terms)
    return reading.of(0)


def sequence(steps: Sequence[Step], control: Control) -> Run:
    for step in steps:
        yield from step(control)


def make_call(call: Call, where: Callable[[], str], control: Control) -> Run:
    report = yield call
    if report.status in (ILLEGAL, TIMED_OUT):
        raise ScriptError(f"{where()}: {report}.")


def python_macro(function: Callable[..., Steps[Any]]) -> Skill:
    if not inspect.isgeneratorfunction(function):
        raise UsageError(f"A macro is a generator function, and {function!r:.60} is not.")
    return replace(Skill.of(function), run=cast(Any, function))


def run_macro(macro: Call, where: Callable[[], str], control: Control) -> Run:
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


def loop(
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


def branch(condition: Term, yes: Step, no: Step, control: Control) -> Run:
    yield from (yes if watching(control, condition).value(condition) else no)(control)


def steer(choice: Term, until: Term, where: Callable[[], str], control: Control) -> Run:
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


def check(condition: Term, text: str, where: Callable[[], str], control: Control) -> Run:
    facts = watching(control, condition)
    if not facts.value(condition):
        names = [name for name in re.findall(r"(?<![.'\"])\b\w+", text) if name in facts]
        found = ", ".join(f"{name} is {facts[name]!r}" for name in dict.fromkeys(names))
        raise ScriptError(f"{where()}: `{text}` is false{f': {found}' if found else ''}.")
    yield from ()


def set_field(place: Place, value: Term, where: Callable[[], str], control: Control) -> Run:
    memory, facts = control.gameboy.memory, watching(control, value)
    try:
        memory[place.key] = place.layout.encode(facts.value(value), memory[place.key])
    except Error as cause:
        raise ScriptError(f"{where()}: {cause}") from None
    control.reading.refresh()
    yield from ()
