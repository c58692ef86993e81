"""Skills that a pack writes as steps in its TOML."""

from __future__ import annotations

from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from gbcore.parsers.specs import Mistake, under
from gbcore.parsers.terms import Term

from .control import DONE, ILLEGAL, Blocked, Control, Interrupted, Report
from .script import ScriptCompiler, ScriptError, Step, filled, play, watching
from .skill import Argument, Call, Parameter, Skill

if TYPE_CHECKING:
    from ..format.specs import SkillSpec
    from ..packs.pack import Pack

MOST_CALLS = 1024


class _Version(NamedTuple):
    """A skill with its arguments filled in."""

    script: Step
    when: str
    blocked: Term
    interrupted: Term


def scripted_skill(pack: Pack, name: str, spec: SkillSpec) -> Skill:
    if not name.isidentifier() or name in pack.skills:
        raise Mistake(f"{name!r} is taken, or is not a name of letters, digits and _.")
    if prod(map(len, spec.parameters.values())) > MOST_CALLS:
        raise Mistake(f"a skill has at most {MOST_CALLS:,} sets of arguments.", "parameters")
    versions = {
        arguments: _compiled(pack, name, spec, dict(zip(spec.parameters, arguments, strict=True)))
        for arguments in product(*spec.parameters.values())
    }

    def run(control: Control, *arguments: Argument) -> None:
        version = versions[arguments]
        facts = watching(control, version.blocked, version.interrupted)
        try:
            play(version.script, control, lambda call: _as_part(control, call))
        except ScriptError as cause:
            raise Blocked(str(cause)) from None
        control.settle()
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


def _compiled(pack: Pack, name: str, spec: SkillSpec, arguments: dict[str, Argument]) -> _Version:
    conditions = {}
    for key, default in (("when", "true"), ("blocked", "false"), ("interrupted", "false")):
        with under(key):
            conditions[key] = filled(getattr(spec, key) or default, arguments)
            pack.parser.condition(conditions[key])
    with under("steps"):
        compiler = ScriptCompiler(pack, ("skills", name, "steps"))
        script = compiler.compile(filled(spec.steps, arguments))
    ends = (pack.parser.condition(conditions[key]) for key in ("blocked", "interrupted"))
    return _Version(script, conditions["when"], *ends)


def _as_part(control: Control, call: Call) -> Report:
    """Within the outer skill's frames, which also ends if this one is stopped."""
    if (refusal := call.refusal(control)) is not None:
        return Report(str(call), ILLEGAL, refusal)
    call.skill.run(control, *call.arguments)
    return Report(str(call), DONE)
