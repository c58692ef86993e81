"""What an engine needs of the pack that it equips."""

from typing import Any, Protocol

from gbcore.parsers.scenes import Engine

from ..skills import Skill
from ..skills.game import HasGame


class Extensible(HasGame, Protocol):
    def add_field(self, name: str, value: Any, type: str = ..., *, hidden: bool = ...) -> None: ...
    def add_skill(self, skill: Skill) -> None: ...
    def add_macro(self, function: Any) -> Any: ...
    def use_engine(self, engine: Engine) -> None: ...
