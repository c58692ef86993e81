"""The actions of a run: which there are, how they are read, and which are legal now."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from math import prod
from typing import Any

from gbcore.errors import UsageError, suggestion

from ..format.buttons import presses
from ..skills import Call, Control, Free, Skill
from ..skills.skill import Argument, Parameter, split_call
from .atlas import MARKER_SKILLS
from .messages import Action, Level, Offer
from .notebook import NOTE_SKILLS, ROOM
from .playthrough import Playthrough
from .texts import cleaned

MOST_FRAMES = 3600  # of one press, hold or wait
MOST_PRESSES = 64
MOST_SLOTS = 16
MOST_TRIALS = 200  # of one skill's arguments, to find which are legal


def _presses(text: str) -> list[str]:
    found = presses(text)
    if not 0 < sum(times for _, times in found) <= MOST_PRESSES:
        raise UsageError(f"press takes from 1 to {MOST_PRESSES} presses.")
    return [buttons for buttons, times in found for _ in range(times)]


def press(game: Playthrough, buttons: str) -> list[Call]:
    """Presses buttons one after another, as in `up*3 a right+b`. They are a, b, start, select,
    up, down, left and right."""
    return [game.pack.skills["press"].call(each) for each in _presses(buttons)]


def _can_press(game: Playthrough, buttons: str) -> bool | str:
    most = max(MOST_FRAMES // game.control.pace.frame_skip, 1)
    return len(_presses(buttons)) <= most or f"at most {most} presses fit in one action"


def save_state(game: Playthrough, slot: str = "1") -> None:
    """Keeps the game as it is now, under a name."""
    game.slots[slot] = game.gameboy.state_bytes()


def _can_save(game: Playthrough, slot: str) -> bool | str:
    return len({*game.slots, slot}) <= MOST_SLOTS or f"the slots are full: {', '.join(game.slots)}"


def load_state(game: Playthrough, slot: str = "1") -> None:
    """Goes back to a kept state. The run is then not comparable with others."""
    game.gameboy.load_state_bytes(game.slots[slot], f"The slot {slot!r}")


def _can_load(game: Playthrough, slot: str) -> bool | str:
    return slot in game.slots or f"the kept states are: {', '.join(game.slots) or 'none'}"


def write_memory(game: Playthrough, address: int, value: int) -> None:
    """Writes one byte. The run is then not comparable with others."""
    game.gameboy.memory[address] = value


def _can_write(game: Playthrough, address: int, value: int) -> bool | str:
    is_possible = 0 <= address <= 0xFFFF and 0 <= value <= 0xFF
    return is_possible or "an address is from 0 to 65535, and a value from 0 to 255"


PRESS = Skill.of(press, _can_press)
CHEATS = {
    "save_state": Skill.of(save_state, _can_save),
    "load_state": Skill.of(load_state, _can_load, slot=Free(now=lambda game: [*game.slots])),  # type: ignore[attr-defined]
    "write_memory": Skill.of(write_memory, _can_write),
}
WRITING = NOTE_SKILLS | MARKER_SKILLS
JUMPS = {"load_state": "a state was loaded", "write_memory": "memory was written"}


def _argument_text(name: str, value: Any) -> str:
    """Models often send a list where text is wanted, or 3.0 for 3."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = "\n".join(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise UsageError(f"{name:.40} must be text or a whole number.")
    return cleaned(str(value), 2 * ROOM).strip()


def _schema(parameter: Parameter, legal: Sequence[Argument] | None) -> dict[str, Any]:
    choices = parameter.choices
    if not isinstance(choices, Free):
        is_number = all(isinstance(each, int) for each in choices)
        values = [it if is_number else str(it) for it in legal or choices]
        return {"type": "integer" if is_number else "string", "enum": values}
    if choices.type is int:
        return {"type": "integer"}
    examples = [str(each) for each in legal or () if each != parameter.default or choices.now]
    return {"type": "string", **({"examples": examples} if examples else {})}


def offer_of(skill: Skill, legal: Sequence[Call] = ()) -> Offer:
    properties = {
        it.name: _schema(it, [*dict.fromkeys(call.arguments[at] for call in legal)])
        for at, it in enumerate(skill.parameters)
    }
    required = [it.name for it in skill.parameters if it.is_required]
    return Offer(
        name=skill.name,
        description=" ".join(skill.about.split()),
        parameters={"type": "object", "properties": properties, "required": required},
    )


def offer_in_words(offer: Offer) -> str:
    def shown(name: str, schema: dict[str, Any]) -> str:
        values = "|".join(map(str, schema.get("enum") or schema.get("examples") or ()))
        mark = "" if name in offer.parameters["required"] else "?"
        return f"{name}{mark}{f': {values}' if values else ''}"

    parameters = (shown(*each) for each in offer.parameters["properties"].items())
    return f"{offer.name}({', '.join(parameters)})"


def call_of(action: str | Action, skill_named: Callable[[str], Skill]) -> Call:
    if isinstance(action, str):
        name, text = split_call(cleaned(action, 2 * ROOM))
        return skill_named(name).call(text)
    given = action.arguments.items()
    texts = {name: _argument_text(name, it) for name, it in given if it is not None}
    return skill_named(action.name).call_by_name(texts)


class Actions:
    """A pack's skills read the game's memory, so a run of pixels alone has none of them."""

    def __init__(self, game: Playthrough, level: Level, scored: bool) -> None:
        self._game, skills = game, game.pack.skills
        buttons = {"press": PRESS, "hold": skills["hold"], "wait": skills["wait"]}
        self.skills = ({} if level == "pixels" else skills) | buttons | NOTE_SKILLS
        self.has_map = level != "pixels" and game.task.game.engine is not None
        if self.has_map:  # a pack's own skill keeps its name
            self.skills |= {name: it for name, it in MARKER_SKILLS.items() if name not in skills}
        self.skills |= {} if scored else CHEATS

    def read(self, action: str | Action) -> Call:
        return call_of(action, self._skill)

    def _skill(self, name: str) -> Skill:
        if found := self.skills.get(name) or self.skills.get(name.lower()):
            return found
        if name in CHEATS:
            raise UsageError(f"{name} is off in a scored run.")
        raise UsageError(f"there is no action {name!r:.40}. {suggestion(name[:40], self.skills)}")

    def is_writing(self, name: str) -> bool:
        """Whether it only writes a note or a marker, and leaves the game as it is."""
        skill = self.skills.get(name)
        return skill is not None and skill is WRITING.get(name)

    def subject(self, skill: Skill, notes: Any, atlas: Any = None) -> Any:
        """What a skill takes as its first argument."""
        if self.is_writing(skill.name):
            return notes if skill.name in NOTE_SKILLS else atlas
        return self._game if skill in (PRESS, *CHEATS.values()) else self._game.control

    def refusal(self, call: Call, notes: Any, atlas: Any = None) -> str | None:
        if call.skill.name in ("hold", "wait") and int(call.arguments[-1]) > MOST_FRAMES:
            return f"an action has at most {MOST_FRAMES:,} frames"
        return call.refusal(self.subject(call.skill, notes, atlas))

    def every(self) -> list[Offer]:
        return [offer_of(skill) for skill in self.skills.values()]

    def legal(self) -> Iterator[Offer]:
        pack = self._game.task.game.pack
        for skill in self.skills.values():
            if skill is MARKER_SKILLS.get(skill.name) and not (pack and pack.version):
                continue  # it is accepted, but a released program may choose from this list
            subject = self.subject(skill, None)
            trials = trials_of(skill, subject)
            if trials is None:  # there is no telling without its arguments
                if not isinstance(skill.when, str) or subject.holds(skill.when):
                    yield offer_of(skill)
            elif legal := [call for call in trials if subject is None or not call.refusal(subject)]:
                yield offer_of(skill, legal)


def trials_of(skill: Skill, subject: Control) -> list[Call] | None:
    values = []
    for parameter in skill.parameters:
        if isinstance(parameter.choices, Free) and parameter.choices.now:
            values.append(parameter.choices.now(subject))
        elif parameter.listed:
            values.append(parameter.listed)
        else:
            return None
    tried: Iterator[tuple[Argument, ...]] = product(*values)
    if prod(map(len, values)) > MOST_TRIALS:  # each value once, beside the others' first
        first = [each[0] for each in values]
        places = ((at, value) for at, each in enumerate(values) for value in each)
        tried = ((*first[:at], value, *first[at + 1 :]) for at, value in places)
    return [Call(skill, arguments) for arguments in islice(tried, MOST_TRIALS)]
