"""Skills that a pack writes as steps in its TOML."""

from contextlib import suppress
from itertools import product
from math import prod
from typing import NamedTuple

from gbcore.parsers.specs import Mistake, under
from gbcore.parsers.terms import Term

from ..format.specs import SkillSpec
from .control import DONE, ILLEGAL, Blocked, Control, Interrupted, Report
from .game import Game
from .plays import Play, Plays, yields_plays
from .script import Run, ScriptCompiler, ScriptError, Step, filled, watching
from .skill import Argument, Parameter, Skill

MOST_CALLS = 1024


class _Version(NamedTuple):
    """A skill with its arguments filled in."""

    script: Step
    when: str
    blocked: Term
    interrupted: Term


def scripted_skill(game: Game, name: str, spec: SkillSpec) -> Skill:
    if not name.isidentifier() or name in game.skills:
        raise Mistake(f"{name!r} is taken, or is not a name of letters, digits and _.")
    if prod(map(len, spec.parameters.values())) > MOST_CALLS:
        raise Mistake(f"a skill has at most {MOST_CALLS:,} sets of arguments.", "parameters")
    versions = {
        arguments: _compiled(game, name, spec, dict(zip(spec.parameters, arguments, strict=True)))
        for arguments in product(*spec.parameters.values())
    }

    @yields_plays
    def run(control: Control, *arguments: Argument) -> Plays[None]:
        version = versions[arguments]
        facts = watching(control, version.blocked, version.interrupted)
        try:
            yield from _plays(version.script(control), control)
        except ScriptError as cause:
            raise Blocked(str(cause)) from None
        yield Play.settle()
        facts.reading.advance()
        if facts.value(version.interrupted):
            raise Interrupted(filled(spec.interrupted, {}))
        if facts.value(version.blocked):
            raise Blocked(filled(spec.blocked, {}))

    def when(control: Control, *arguments: Argument) -> bool | str:
        condition = versions[arguments].when
        return control.holds(condition) or f"it needs {condition}"

    parameters = [Parameter(each, choices) for each, choices in spec.parameters.items()]
    return Skill(name, run, parameters, when, spec.about)


def _compiled(game: Game, name: str, spec: SkillSpec, arguments: dict[str, Argument]) -> _Version:
    conditions = {}
    for key, default in (("when", "true"), ("blocked", "false"), ("interrupted", "false")):
        with under(key):
            conditions[key] = filled(getattr(spec, key) or default, arguments)
            game.parser.condition(conditions[key])
    with under("steps"):
        compiler = ScriptCompiler(game, ("skills", name, "steps"))
        script = compiler.compile(filled(spec.steps, arguments))
    ends = (game.parser.condition(conditions[key]) for key in ("blocked", "interrupted"))
    return _Version(script, conditions["when"], *ends)


def _plays(calls: Run, control: Control) -> Plays[None]:
    """Within the outer skill's frames, which also ends if an inner one is stopped."""
    with suppress(StopIteration):
        call = next(calls)
        while True:
            if (refusal := call.refusal(control)) is None:
                yield from call.plays(control)
            call = calls.send(
                Report(str(call), DONE if refusal is None else ILLEGAL, refusal or "")
            )
