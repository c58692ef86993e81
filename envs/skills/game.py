"""`Game`: what skills, scripts and tasks know of a game. A pack has one, as does a bare ROM."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from gbcore.parsers.parser import Parser
from gbcore.parsers.scenes import Engine
from gbcore.parsers.specs import Keys
from gbcore.parsers.terms import Term, constant

from ..format.buttons import Pace
from ..format.specs import PackSpec
from .skill import Skill


@dataclass(eq=False, repr=False)
class Game:
    id: str
    title: str
    spec: PackSpec
    parser: Parser
    skills: dict[str, Skill]
    pace: Pace = Pace()  # noqa: RUF009 (it is frozen)
    ready: Term = constant(True)  # noqa: RUF009 (whether it is waiting for input)
    engine: Engine | None = None
    place: Callable[[Keys], str] = str  # where some keys are written, for a message
    set_aside: set[Keys] = field(default_factory=set)  # entries whose mistakes are listed already
    pack: Any = None  # once it has loaded, for the users of a task or a `Control`
    macros: dict[str, Skill] = field(default_factory=dict)  # those written in Python
    scripts: dict[str, Any] = field(default_factory=dict)  # of the states that write no memory
    # Symbols that a hack's `.sym` file lacks, whose addresses are therefore the original game's.
    assumed_symbols: set[str] = field(default_factory=set)


class HasGame(Protocol):
    @property
    def game(self) -> Game: ...
