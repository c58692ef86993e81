"""The options of an environment, single or vector. docs/environments.md describes each."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import UsageError, check_choice
from gbcore.observer import OTHER_SPELLINGS
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, listed

from ..format.buttons import Pace, action_masks, action_name, mask_of
from ..format.observations import KINDS
from ..format.specs import validate
from ..packs.document import LATEST_VERSION
from ..packs.pack import load_pack
from ..tasks.task import Task
from ..tasks.trackers import Tracker
from .snapshots import EpisodeSnapshot

CONSOLE_OPTIONS = ("model", "patch", "symbols", "boot_rom", "mapper", "recompile")
LONGEST_STEP = 1_000_000  # frames

PREPROCESSING = {
    "ale": {"obs_type": "grey", "size": 84, "max_pool": True, "frame_stack": 4}
    | {"frame_skip": 4, "sticky_actions": 0.25, "random_wait": 30}
}

StartState = str | PathLike[str] | Snapshot | EpisodeSnapshot


def with_preprocessing(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options that it stands for, where they are not given."""
    if (name := given.get("preprocessing")) is None:
        return given
    check_choice("preprocessing", name, PREPROCESSING)
    if isinstance(actions := given.get("actions"), str) and actions == "skills":
        raise UsageError(f"preprocessing={name!r} is for buttons, not for skills.")
    own, kind = dict(PREPROCESSING[name]), given.get("obs_type")
    if "downscale" in given:
        own["size"] = None
    if isinstance(kind, str) and kind not in ("rgb", "grey", "dict", *OTHER_SPELLINGS):
        own |= {"size": None, "max_pool": False} | ({} if kind == "ram" else {"frame_stack": 1})
    whole = {**own, **given}
    return {"hold": whole["frame_skip"], **whole}


def is_many(given: Any) -> bool:
    return isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim > 0)


def given_start(state: Any) -> StartState | None:
    if (
        state is None
        or state is False
        or isinstance(state, Snapshot | EpisodeSnapshot | str | PathLike)
    ):
        return state or None
    raise UsageError(f"start_state must be a name, a path or a snapshot, not {state!r:.60}.")


def _given_starts(given: Any) -> StartState | list[StartState | None] | None:
    if is_many(given) and not (len(given) and all(map(given_start, given))):
        raise UsageError("A list as start_state needs at least one, and none can be left empty.")
    return [*map(given_start, given)] if is_many(given) else given_start(given)


def for_each_machine(given: Any, count: int, what: str) -> list[Any]:
    """An option of a reset is one for all, or a list with one for each."""
    if is_many(given) and len(given) != count:
        raise UsageError(f"Expected one {what}, or one for each of {count}, not {len(given)}.")
    return list(given) if is_many(given) else [given] * count


class Options(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    console_options: ClassVar[tuple[str, ...]] = CONSOLE_OPTIONS
    obs_types: ClassVar[tuple[str, ...]] = ("rgb", "grey", "ram", "tiles", "recent_actions")

    obs_type: Any = None
    preprocessing: str | None = None
    downscale: int = 1
    size: Any = None
    frame_stack: int = 1
    max_pool: bool = False
    channels: Literal["first", "last"] | None = None
    actions: Any = "buttons"
    frame_skip: int | None = Field(None, ge=1, le=LONGEST_STEP)
    hold: int | None = Field(None, ge=0)
    sticky_actions: float = Field(0.0, ge=0, le=1)
    start_state: Annotated[Any, BeforeValidator(_given_starts)] = None
    start_weights: Any = None
    random_wait: int | None = Field(None, ge=0, le=600)
    console: dict[str, Any] = {}  # those given of `console_options`

    @classmethod
    def names(cls) -> list[str]:
        return [*(name for name in cls.model_fields if name != "console"), *cls.console_options]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        for name in given:
            check_choice("option", name, cls.names())
        given = with_preprocessing(given)
        console = {name: given[name] for name in cls.console_options if name in given}
        options = validate(cls, {**given, "console": console}, "The option")
        options.settle()
        options.frame_skip, options.hold = options.pace.frame_skip, options.frames_held
        return options

    def settle(self) -> None:
        """Checks what depends on several options."""
        if self.obs_type is None:
            self.obs_type = "rgb"
        if isinstance(self.obs_type, Mapping):
            if not (self.obs_type and all(isinstance(it, str) and it for it in self.obs_type)):
                raise UsageError("A dictionary as obs_type needs parts, each with a name.")
            if "type" in self.obs_type:
                raise UsageError('obs_type has parts by name, as in {"screen": {"type": "grey"}}.')
        elif not callable(self.obs_type):
            check_choice("obs_type", self.obs_type, [*self.obs_types, *OTHER_SPELLINGS])
        if self.start_weights is not None and not is_many(self.start_state):
            raise UsageError("start_weights needs a list as start_state.")

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        vars(self).pop("pace", None)

    @cached_property
    def pace(self) -> Pace:
        frames = self.frame_skip or Pace.frame_skip
        held = checked(frames if self.hold is None else self.hold, frames, "hold")
        return Pace(tuple(map(action_name, action_masks(self.actions))), frames, held)

    @property
    def masks(self) -> list[int]:
        return [mask_of(buttons) for buttons in self.pace.buttons]

    @property
    def frames_held(self) -> int:
        return self.pace.frames_held

    @property
    def pictures(self) -> dict[str, Any]:
        names = "downscale", "size", "frame_stack", "max_pool", "channels"
        return {name: getattr(self, name) for name in names}


class EnvOptions(Options):
    """For any ROM."""

    reward: Callable[[Any], Any] | None = None
    terminated: Callable[[Any], Any] | None = None

    @classmethod
    def split(cls, given: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """These options, and the console's."""
        return (options := cls.of(given)), options.console


class PackOptions(Options):
    """A `Task` object as the task brings its own game, which needs no pack."""

    console_options: ClassVar[tuple[str, ...]] = ("model", "boot_rom", "recompile")
    obs_types: ClassVar[tuple[str, ...]] = (*KINDS, "dict", "own")

    pack: Any = "demo"
    version: int | None = Field(None, ge=0, le=LATEST_VERSION)
    task: Any = None
    task_weights: Any = None
    rom: Any = None
    image: str | None = "rgb"
    actions: Any = "minimal"
    split: Literal["test", "train"] = "test"
    failure: Literal["truncate", "terminate"] = "truncate"
    max_steps: int | None = Field(None, ge=1, le=1 << 62)
    reward: Any = None
    extra_reward: Any = None
    trackers: Annotated[list[Any], BeforeValidator(partial(listed, what="trackers"))] = []

    def settle(self) -> None:
        if self.task_weights is not None:
            raise UsageError("task_weights needs a list as task.")
        if not all(isinstance(each, Tracker) or callable(each) for each in self.trackers):
            raise UsageError("Each of the trackers must be a Tracker, or make one.")
        if isinstance(self.actions, str):
            check_choice("set of actions", self.actions, ["minimal", "buttons", "skills"])
        else:
            self.actions = listed(self.actions, "actions")
        if self.actions == "skills" and self.sticky_actions:
            raise UsageError("sticky_actions is for buttons, not for skills.")
        is_given = isinstance(self.task, Task)
        self.pack = self.task.game.pack if is_given else load_pack(self.pack, self.version)
        self.console = (self.pack.console_options() if self.pack else {}) | self.console
        if self.obs_type is None or (isinstance(self.obs_type, str) and self.obs_type == "own"):
            if not (own := self.find_task().spec.observation) and self.obs_type:
                raise UsageError(f"{self.find_task().name} has no observation of its own.")
            self.obs_type = own or None
        super().settle()

    def limit_steps(self, most: int) -> None:
        """0 is no limit but the task's."""
        if most:
            self.max_steps = min(most, self.max_steps or self.find_task().spec.max_steps)

    def find_task(self) -> Task:
        return self.task if isinstance(self.task, Task) else self.pack.task(self.task)

    def cartridge(self) -> Cartridge:
        return self.pack.cartridge(self.rom) if self.pack else self.rom  # type: ignore[no-any-return]

    @cached_property
    def pace(self) -> Pace:
        own = self.find_task().pace
        buttons = own.buttons if self.actions in ("minimal", "skills") else self.actions
        names = tuple(map(action_name, action_masks(buttons)))
        return Pace(names, *own.timing(self.frame_skip, self.hold))
