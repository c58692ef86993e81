"""What an agent is told, and what it sends."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from gbcore.parsers.scenes import IF_ANY, Scene

from ..tasks.description import LocalMap

Level = Literal["pixels", "player", "everything"]
Driver = Literal["agent", "human", "nobody"]

INVALID, STALE, PAUSED, OVER = "invalid", "stale", "paused", "over"
REFUSALS = (INVALID, STALE, PAUSED, OVER)


class Action(BaseModel):
    """An action by its name and arguments, as a tool call has them."""

    model_config = ConfigDict(extra="forbid")

    name: str
    arguments: dict[str, Any] = {}


class Offer(BaseModel):
    """An action, with the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]


class Sight(BaseModel):
    """What the run's level shows of one frame, besides its picture."""

    state: dict[str, Any] = {}
    scene: Scene | None = None
    map: LocalMap | None = None
    recognised_text: Annotated[
        str | None,
        Field(
            description="Read from the picture, so it may have mistakes. Absent if that is off.",
            exclude_if=lambda text: text is None,
        ),
    ] = None


class Notes(BaseModel):
    notes: dict[str, str] = {}
    assumptions: dict[str, str] = {}
    objectives: list[str] = []


class Observation(Sight, Notes):
    """All that an agent is told at one step of a run."""

    id: Annotated[int, Field(description="How many actions the run has taken.")]
    frame: int
    level: Level
    prompt: str
    goal: str
    history: str
    actions: Annotated[list[Offer], Field(description="Those that are legal now.")]
    ending: Annotated[str | None, Field(description="Why the run is over, once it is.")]
    text: Annotated[str, Field(description="All of this but the prompt, for a model to read.")]
    screen: Annotated[str, Field(description="A PNG of 160 by 144 pixels, in base 64.")]
    zoomed: Annotated[
        str | None, IF_ANY, Field(description="In the built-in loop, the PNG that `zoom` gave.")
    ] = None
    # For the built-in loop's models: the actions of the whole run, which a provider can cache,
    # and the JSON Schema of the calls that are legal now.
    every_action: SkipJsonSchema[list[Offer]] = Field(default=[], exclude=True, repr=False)
    legal_calls: SkipJsonSchema[dict[str, Any]] = Field(default={}, exclude=True, repr=False)


class Reply(BaseModel):
    """What came of an action, with the observation after it."""

    action: str
    status: Annotated[
        str,
        Field(
            description="done, blocked, interrupted or timed_out. "
            "Or, with nothing changed: invalid, stale, paused or over."
        ),
    ]
    detail: str = ""
    said: Annotated[list[str], Field(description="The text that went by.")] = []
    frames: int = 0
    repeated: Annotated[bool, Field(description="A retry, which was not applied again.")] = False
    observation: Observation
    recognised: Annotated[
        bool, IF_ANY, Field(description="`said` was read from pictures, and may have mistakes.")
    ] = False

    @property
    def is_refusal(self) -> bool:
        """Whether the action was not applied."""
        return self.status in REFUSALS

    def __str__(self) -> str:
        return f"{self.action}: {self.status}{f', {self.detail}' if self.detail else ''}"
