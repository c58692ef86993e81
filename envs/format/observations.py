"""How a part of an observation is declared. docs/observations.md describes each key."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from gbcore.parsers.specs import MOST_ITEMS, Address, Expression, Pair, Spec

Kind = Literal[
    "rgb", "grey", "ram", "tiles", "visited", "recent_actions", "task",
    "fields", "flat", "features", "text", "bits", "value",
]  # fmt: skip
KINDS = [
    kind for kind in get_args(Kind) if kind not in ("bits", "value")
]  # those that need no keys

PICTURE_KEYS = {"downscale", "size", "frame_stack", "max_pool", "channels"}
PICTURE_KEYS |= {"newest", "padding", "light_grey"}
_KEYS = {
    "rgb": PICTURE_KEYS,
    "grey": PICTURE_KEYS,
    "ram": {"frame_stack", "newest", "padding"},
    "visited": {"steps", "scale", "position", "when", "channels"},
    "recent_actions": {"count", "one_hot", "newest"},
    "task": {"one_hot"},
    "value": {"value", "range"},
    "bits": {"at", "bytes"},
}


class PartSpec(Spec):
    type: Kind = "value"
    downscale: Any = 1  # these three are checked where pictures are made
    size: Any = None
    frame_stack: Any = 1
    max_pool: bool = False
    channels: Literal["first", "last"] | None = None
    newest: Literal["first", "last"] = "last"
    padding: Literal["copies", "zeros"] = "copies"
    light_grey: int = Field(170, ge=0, le=255)
    steps: int = Field(24, ge=1, le=256)
    scale: int = Field(2, ge=1, le=16)
    position: Annotated[list[Expression], Field(min_length=2)] | None = None
    when: Expression | None = None
    count: int = Field(4, ge=1, le=1024)
    one_hot: bool = True
    value: Expression | None = None
    range: Pair[float] | None = None
    at: Address | None = None
    bytes: int = Field(1, ge=1, le=MOST_ITEMS)

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"type": value} if value in KINDS else {"value": value}
        if isinstance(value, dict):  # as Python's users write a list
            return {key: list(it) if isinstance(it, tuple) else it for key, it in value.items()}
        return value

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        if self.type == "value" and self.value is None:
            raise ValueError("a part needs a `type` or a `value`")
        if self.type == "bits" and self.at is None:
            raise ValueError("a part of type bits needs `at`")
        for key in sorted(self.model_fields_set - _KEYS.get(self.type, set()) - {"type"}):
            raise ValueError(f"a part of type {self.type} does not take `{key}`")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range is the lowest value and then a higher one")
        return self
