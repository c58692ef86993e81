"""How fields, events, regions and character maps are declared. docs/packs.md describes each key."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from gbcore.errors import Error, PackError, suggestion

Keys = tuple[str | int, ...]
Item = TypeVar("Item")

MOST_ITEMS = 0x4000


class Mistake(PackError):
    """Something wrong in a declaration, and the keys that lead to it."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys: Keys = keys


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Any error inside becomes a mistake at or below these keys."""
    try:
        yield
    except Error as error:
        below = error.keys if isinstance(error, Mistake) else ()
        raise Mistake(str(error), *keys, *below) from error.__cause__


@contextmanager
def noting(mistakes: list[Mistake], *keys: str | int) -> Iterator[None]:
    """Notes an error inside as a mistake at these keys, and goes on. One with no words is old."""
    try:
        with under(*keys):
            yield
    except Mistake as mistake:
        if str(mistake):
            mistakes.append(mistake)


def expects(what: str, *types: type) -> BeforeValidator:
    """One plain message for a key that takes several types, in place of one for each type."""

    def check(value: Any) -> Any:
        if type(value) not in types:
            raise ValueError(f"expected {what}, not {value!r:.40}")
        return value

    return BeforeValidator(check)


def _as_expression(value: Any) -> Any:
    return repr(value) if isinstance(value, int | float) else value


Expression = Annotated[str, BeforeValidator(_as_expression)]
Address = Annotated[int | str, expects("an address or a symbol", int, str)]
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]
Pair = Annotated[list[Item], Field(min_length=2, max_length=2)]
Area = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=4, max_length=4)]
Labels = Annotated[Any, expects("a list of names, or a table of them by number", list, dict, str)]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return value

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, value: Any, validate: Any) -> Any:
        try:
            return validate(cls.from_shorthand(value))
        except ValidationError as failure:
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            details = []
            for error in failure.errors():
                message = error["msg"]
                if error["type"] == "extra_forbidden":
                    message = f"unknown key. {suggestion(error['loc'][-1], valid)}"
                elif error["type"] == "literal_error":
                    choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "")
                    hint = suggestion(error["input"], choices.split(", "))
                    message = f"cannot be {error['input']!r:.40}. {hint}"
                elif error["type"] in ("model_type", "dict_type"):
                    message = f"expected a table, not {error['input']!r:.40}"
                elif error["type"] == "missing":
                    message = "this key is required"
                kind = PydanticCustomError("mistake", "{message}", {"message": message})
                details.append(InitErrorDetails(type=kind, loc=error["loc"], input=None))
            raise ValidationError.from_exception_data(cls.__name__, details) from None


class FieldSpec(Spec):
    at: Address | None = None
    bank: int | None = Field(None, ge=0)
    area: Area | None = None
    value: Expression | None = None
    type: Literal["uint", "int", "bcd", "digits", "bool", "flags", "text", "tiles"] | None = None
    size: int = Field(1, alias="bytes", ge=1, le=MOST_ITEMS)
    order: Literal["little", "big"] | None = None
    bit: int | None = Field(None, ge=0)
    bits: Pair[Annotated[int, Field(ge=0)]] | None = None
    zero: int = Field(0, ge=0, le=0xF6)
    values: Labels = None
    charmap: str | None = None
    layer: Literal["screen", "background", "window"] = "screen"
    lines: bool = False
    count: int | None = Field(None, ge=1, le=MOST_ITEMS)
    stride: int | None = Field(None, ge=1)
    length: Expression | None = None
    until: int | None = Field(None, ge=0, le=0xFF)
    fields: dict[str, FieldSpec] | None = None
    range: Pair[float] | None = None
    when: Expression | None = None
    hidden: bool = False
    about: str = ""

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        return {"at": value} if isinstance(value, int | str) else value


class EventSpec(Spec):
    on: Literal["write", "change", "rise", "fall", "read", "execute"] = "change"
    field: str | None = None
    at: Address | None = None
    bank: int | None = Field(None, ge=0)
    to: Annotated[int | str | bool, expects("a number or a name", int, str, bool)] | None = None
    about: str = ""


class CaptureSpec(Spec):
    hash: str | None = Field(None, pattern="^[0-9a-fA-F]{16}$")
    picture: str | None = None
    tolerance: float = Field(0, ge=0, le=255)

    @classmethod
    def from_shorthand(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return {"picture" if "." in value else "hash": value} if value else {}


class RegionSpec(Spec):
    area: Area
    captures: dict[str, OneOrMore[CaptureSpec]] = {}
    hidden: bool = False
    about: str = ""


class ParserSpec(Spec):
    symbols: dict[str, Address] = {}
    enums: dict[str, Labels] = {}
    charmaps: dict[str, dict[str, Any]] = {}
    fields: dict[str, FieldSpec] = {}
    events: dict[str, EventSpec] = {}
    regions: dict[str, RegionSpec] = {}
    hide_regions: bool = False  # unless one says otherwise. New packs set it
