"""The keys of a `game.toml`. docs/packs.md and docs/tasks.md describe each."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from gbcore.errors import UsageError
from gbcore.parsers.gb_studio.layout import Layout
from gbcore.parsers.specs import Expression, Mistake, OneOrMore, ParserSpec, Spec, expects

from .observations import PartSpec

POWER_ON = "power_on"  # the state that every pack has

Model = TypeVar("Model", bound=BaseModel)
Sha256 = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]
Steps = OneOrMore[Annotated[Any, expects("a step, as a string or a table", str, dict)]]
Choices = Annotated[
    list[Annotated[Any, expects("a name or a number", str, int)]], Field(min_length=1)
]


class RomSpec(Spec):
    name: str = ""
    sha256: OneOrMore[Sha256] = []
    header: str | None = None
    library: str | None = None
    patch: str | None = None
    base: OneOrMore[Sha256] = []
    symbols: str | None = None
    model: Literal["auto", "dmg", "cgb"] = "auto"


class StepSpec(Spec):
    """What a pack sets for all its tasks, and a task can set for itself."""

    buttons: Annotated[list[str], Field(min_length=1)] | None = None
    frame_skip: int | None = Field(None, ge=1, le=3600)
    hold: int | None = Field(None, ge=1)


class ControlsSpec(StepSpec):
    ready: Expression | None = None
    ready_frames: int = Field(2, ge=1, le=60)


class MacroSpec(Spec):
    parameters: list[str] = []
    steps: Steps

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"steps": value}


class SkillSpec(Spec):
    about: str = ""
    parameters: dict[str, Choices] = {}
    when: Expression | None = None
    steps: Steps
    blocked: Expression | None = None
    interrupted: Expression | None = None


class StateSpec(Spec):
    parent: str | None = Field(None, alias="from")
    file: str | None = None
    save: str | None = None
    steps: Steps = []
    differs_by: OneOrMore[Expression] = []
    about: str = ""

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"steps": value} if isinstance(value, list) else value


class MetricSpec(Spec):
    value: Expression
    episode: Literal["last", "sum", "mean", "min", "max"] = "last"

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"value": value} if isinstance(value, str) else value


class NamedCondition(Spec):
    name: str
    when: Expression

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"name": value, "when": value} if isinstance(value, str) else value


class SubgoalSpec(NamedCondition):
    bonus: float | None = None


class NoveltySpec(Spec):
    fields: Annotated[OneOrMore[Expression], Field(min_length=1)]
    bonus: float = 0.01


class RewardSpec(Spec):
    score: Expression | None = None
    terms: dict[str, Expression] = {}
    success: float | None = None
    subgoal: float = 0
    give_up: float = 0
    step_cost: float = 0
    novelty: OneOrMore[NoveltySpec] = []
    extra: Expression | None = None


class TaskSpec(StepSpec):
    goal: str
    version: int = Field(0, ge=0)
    category: Annotated[OneOrMore[str], Field(min_length=1)] = ["other"]
    template: str | None = None
    start: OneOrMore[str] = []
    train_starts: OneOrMore[str] | None = None
    transfer: OneOrMore[str] = []
    random_wait: int = Field(0, ge=0, le=600)
    subgoals: OneOrMore[SubgoalSpec] = []
    ordered: bool = True
    require_subgoals: bool = False
    success: Expression | None = None
    give_up: OneOrMore[NamedCondition] = []
    game_over: Expression | None = None
    max_steps: int = Field(1000, ge=1)
    reward: RewardSpec = RewardSpec()
    metrics: dict[str, MetricSpec] = {}
    observation: dict[str, PartSpec] = {}
    solution: Steps = []
    reaches: str | None = None

    @property
    def categories(self) -> str:
        return ", ".join(self.category).lower()

    @property
    def starts(self) -> list[str]:
        return self.start or [POWER_ON]

    @property
    def starts_for_training(self) -> list[str]:
        return self.starts if self.train_starts is None else self.train_starts


class MatchSpec(StepSpec):
    """Each expression is of one player's own console."""

    goal: str
    players: Annotated[list[str], Field(min_length=2, max_length=2)] = ["player_0", "player_1"]
    start: Annotated[OneOrMore[str], Field(max_length=2)] = []
    setup: list[Annotated[dict[str, Steps], Field(min_length=1, max_length=1)]] = []
    seed: str | None = None
    turn: Expression | None = None
    moves: Choices | None = None
    steer: Expression | None = None
    legal: Expression | None = None
    win: Expression
    loss: Expression | None = None
    draw: Expression | None = None
    reward: Expression | None = None
    features: list[Expression] | None = None
    max_steps: int = Field(1000, ge=1)
    bots: dict[str, Expression] = {}


class PackSpec(ParserSpec):
    format: Literal[1] = 1
    extends: str | None = None
    include: OneOrMore[str] = []
    title: str = ""
    authors: OneOrMore[str] = []
    licence: str = ""
    home: str = ""
    about: str = ""
    python: str | None = None
    features: list[Expression] | None = None
    rom: RomSpec = RomSpec()
    gb_studio: Layout | None = None
    controls: ControlsSpec = ControlsSpec()
    macros: dict[str, MacroSpec] = {}
    skills: dict[str, SkillSpec] = {}
    states: dict[str, StateSpec] = {}
    metrics: dict[str, MetricSpec] = {}
    tasks: dict[str, TaskSpec] = {}
    matches: dict[str, MatchSpec] = {}


def validated(model: type[Model], data: Any) -> tuple[Model | None, list[Mistake]]:
    try:
        return model.model_validate(data), []
    except ValidationError as failure:
        mistakes = []
        for error in failure.errors():
            message = error["msg"].removeprefix("Value error, ").strip().rstrip(".")
            ending = "" if message.endswith("?") else "."
            mistakes.append(Mistake(message[0].lower() + message[1:] + ending, *error["loc"]))
        return None, mistakes


def validate(
    model: type[Model], data: Any, what: str, error: type[Exception] = UsageError
) -> Model:
    """Raises its first mistake."""
    checked, mistakes = validated(model, data)
    if not checked:
        place = f"{what} {'.'.join(map(str, mistakes[0].keys))}".strip()
        raise error(f"{place}: {mistakes[0]}".removeprefix(": "))
    return checked
