"""A stable-retro integration's `data.json` and `scenario.json`, as a pack's tables."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gbcore.buttons import BUTTONS, button_mask

from ..format.buttons import action_name

FRAMES_IN_AN_HOUR = 215_000

_TYPE = re.compile(r"([<>=|]|><|<>|>=|<=)([iudn])([1-8])")
_TAKEN = ("true", "false", "frame", "steps", "tiles", "objects")
_OPERATIONS = {
    "": "{}",
    "equal": "{} == {}",
    "negative-equal": "{} == -({})",
    "not-equal": "{} != {}",
    "less-than": "{} < {}",
    "greater-than": "{} > {}",
    "less-or-equal": "{} <= {}",
    "greater-or-equal": "{} >= {}",
    "nonzero": "{} != 0",
    "zero": "{} == 0",
    "positive": "{} > 0",
    "negative": "{} < 0",
    "sign": "max(min({}, 1), -1)",
}
_OR_NOT = [[], ["A"]], [[], ["B"]], [[], ["SELECT"]]
_DEFAULT_ACTIONS = [[[], ["UP"], ["DOWN"]], [[], ["LEFT"], ["RIGHT"]], *_OR_NOT]


class _Table(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class Variable(_Table):
    address: int
    type: str
    mask: int | None = None


class Data(_Table):
    info: dict[str, Variable] = {}


class Measure(_Table):
    measurement: Literal["absolute", "delta"] | None = None
    op: str = ""
    reference: int = 0
    reward: float = 0
    penalty: float = 0


class Reward(_Table):
    variables: dict[str, Measure] = Field(default_factory=dict)
    time: Measure = Measure()


class Done(_Table):
    condition: Literal["any", "all"] = "any"
    variables: dict[str, Measure] = Field(default_factory=dict)
    nodes: dict[str, Done] = Field(default_factory=dict)


class Scenario(_Table):
    reward: Reward = Reward()
    done: Done = Done()
    actions: list[list[list[str]]] = Field(_DEFAULT_ACTIONS, min_length=1)


def _places(order: str, size: int) -> list[int]:
    """Each byte's index, from the least significant. A mixed order swaps the halves."""
    indices, half = list(range(size)), size // 2
    if order in ("><", ">="):
        return indices[half:] + indices[:half]
    if order == "<>":
        return indices[:half][::-1] + indices[half:][::-1]
    return indices[::-1] if order == ">" else indices


class Translation:
    """`left_out` names all that has no counterpart in a pack."""

    def __init__(self, data: Data) -> None:
        self.fields: dict[str, dict[str, Any]] = {}
        self.left_out: list[str] = []
        self._names: dict[str, str] = {}
        self._note_extras("data.json", data)
        for name, variable in data.info.items():
            self._add_field(name, variable)

    def _note_extras(self, place: str, table: _Table) -> None:
        for key, value in (table.model_extra or {}).items():
            if not (key == "crop" and value == [0, 0, 0, 0]):  # which is the whole screen
                self.left_out.append(f"{place}: {key} ({value!r:.60})")

    def _free_name(self, wanted: str) -> str:
        name = re.sub(r"\W|^(?=\d)|^$", "_", wanted, flags=re.ASCII)
        while name in (*_TAKEN, *self.fields) or keyword.iskeyword(name):
            name += "_"
        return name

    def _add_field(self, original: str, variable: Variable) -> None:
        match, at = _TYPE.fullmatch(variable.type), variable.address
        if not match or not 0 <= at <= 0x10000 - int(match[3]):
            self.left_out.append(f"data.json: the variable {original} ({variable.type} at {at:#x})")
            return
        self._note_extras(f"data.json: {original}", variable)
        order, kind, size = match[1], match[2], int(match[3])
        name = self._names[original] = self._free_name(original)
        # There, these addresses are always the same bank, whichever the game has mapped.
        place = {"at": at} | ({"bank": 1} if 0xD000 <= at < 0xE000 else {})
        if kind != "n" and len(order) == 1 and variable.mask is None and size < 8:
            self.fields[name] = place | {"type": {"i": "int", "u": "uint", "d": "bcd"}[kind]}
            if size > 1:
                self.fields[name] |= {"bytes": size, "order": "big" if order == ">" else "little"}
            return
        self.fields[raw := self._free_name(f"{name}_bytes")] = place | {
            "count": size,
            "hidden": True,
        }
        digit, base = {
            "n": ("({0} & 15) % 10", 10),
            "d": ("(({0} >> 4) % 10 * 10 + ({0} & 15) % 10)", 100),
        }.get(kind, ("{0}", 256))
        terms = (
            f"{digit.format(f'{raw}[{index}]')} * {base**power}"
            for power, index in enumerate(_places(order, size))
        )
        value = " + ".join(terms)
        if kind == "i" and size < 8:
            value = f"(({value}) ^ {(sign := 1 << 8 * size - 1)}) - {sign}"
        if variable.mask is not None:
            value = f"({value}) & {variable.mask}"
        self.fields[name] = {"value": value}

    def _measures(
        self, place: str, variables: dict[str, Measure], default: str
    ) -> Iterator[tuple[str, Measure]]:
        for original, measure in variables.items():
            if original not in self._names or measure.op not in _OPERATIONS:
                why = f"no op {measure.op!r}" if original in self._names else "no such variable"
                self.left_out.append(f"{place}: {original} ({why})")
                continue
            self._note_extras(f"{place}: {original}", measure)
            name = self._names[original]
            value = f"delta({name})" if (measure.measurement or default) == "delta" else name
            yield _OPERATIONS[measure.op].format(value, measure.reference), measure

    def _reward(self, place: str, reward: Reward) -> dict[str, Any]:
        self._note_extras(place, reward)
        terms = []
        for value, measure in self._measures(place, reward.variables, "delta"):
            terms += [f"{measure.reward} * max({value}, 0)"] * bool(measure.reward)
            terms += [f"{measure.penalty} * min({value}, 0)"] * bool(measure.penalty)
        table = {"extra": " + ".join(terms), "step_cost": reward.time.penalty - reward.time.reward}
        return {key: value for key, value in table.items() if value}

    def _done(self, place: str, done: Done) -> str:
        self._note_extras(place, done)
        terms = [
            value if measure.op not in ("", "sign") else f"{value} > 0"
            for value, measure in self._measures(place, done.variables, "absolute")
        ]
        terms += [f"({self._done(f'{place}.{name}', it)})" for name, it in done.nodes.items()]
        joint, of_nothing = (" and ", "true") if done.condition == "all" else (" or ", "false")
        return joint.join(terms) or of_nothing

    def _buttons(self, place: str, groups: list[list[list[str]]]) -> list[str]:
        named = {button for group in groups for choice in group for button in choice}
        self.left_out += [f"{place}: the button {it}" for it in named if it.lower() not in BUTTONS]
        held = [frozenset[str]()]
        for group in groups:
            choices = ({*map(str.lower, choice)} & {*BUTTONS} for choice in group or [[]])
            held = list(dict.fromkeys(old | new for old, new in product(held, choices)))
        return [action_name(button_mask(each)) for each in held]

    def task(self, file: str, scenario: Scenario) -> dict[str, Any]:
        self._note_extras(file, scenario)
        return {
            "goal": "Earn as much reward as you can.",
            "category": "score",
            "buttons": self._buttons(f"{file}: actions", scenario.actions),
            "success": False,
            "game_over": self._done(f"{file}: done", scenario.done),
            "max_steps": FRAMES_IN_AN_HOUR,
            "reward": self._reward(f"{file}: reward", scenario.reward),
        }
