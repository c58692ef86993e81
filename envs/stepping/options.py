"""The options of an environment, single or vector. docs/environments.md describes each."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import UsageError, check_choice
from gbcore.observer import KINDS, OTHER_SPELLINGS
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, listed

from ..format.buttons import Pace, action_masks, action_name, mask_of
from ..format.specs import validate
from ..packs.pack import load_pack
from ..tasks.observations import FROM_FIELDS
from ..tasks.task import Task
from ..tasks.trackers import Tracker

CONSOLE_OPTIONS = ("model", "patch", "symbols", "boot_rom", "mapper", "recompile")
LONGEST_STEP = 1_000_000  # frames

StartState = str | PathLike[str] | Snapshot


def given_start(state: Any) -> StartState | None:
    if state is None or state is False or isinstance(state, Snapshot | str | PathLike):
        return state or None
    raise UsageError(f"start_state must be a name, a path or a snapshot, not {state!r:.60}.")


class Options(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    console_options: ClassVar[tuple[str, ...]] = CONSOLE_OPTIONS

    obs_type: str = "rgb"
    downscale: int = 1
    frame_stack: int = 1
    actions: Any = "buttons"
    frame_skip: int | None = Field(None, ge=1, le=LONGEST_STEP)
    hold: int | None = Field(None, ge=0)
    sticky_actions: float = Field(0.0, ge=0, le=1)
    start_state: Annotated[Any, BeforeValidator(given_start)] = None
    console: dict[str, Any] = {}  # those given of `console_options`

    @classmethod
    def names(cls) -> list[str]:
        return [*(name for name in cls.model_fields if name != "console"), *cls.console_options]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        for name in given:
            check_choice("option", name, cls.names())
        console = {name: given[name] for name in cls.console_options if name in given}
        options = validate(cls, {**given, "console": console}, "The option")
        options.settle()
        options.frame_skip, options.hold = options.pace.frame_skip, options.frames_held
        return options

    def settle(self) -> None:
        """Checks what depends on several options."""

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
    def image_type(self) -> str:
        return self.obs_type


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

    pack: Any = "demo"
    task: Any = None
    rom: Any = None
    image: str | None = "rgb"
    actions: Any = "minimal"
    split: Literal["test", "train"] = "test"
    failure: Literal["truncate", "terminate"] = "truncate"
    random_wait: int | None = Field(None, ge=0, le=600)
    max_steps: int | None = Field(None, ge=1, le=1 << 62)
    reward: Any = None
    extra_reward: Any = None
    trackers: Annotated[list[Any], BeforeValidator(partial(listed, what="trackers"))] = []

    def settle(self) -> None:
        check_choice("obs_type", self.obs_type, [*KINDS, *FROM_FIELDS, *OTHER_SPELLINGS])
        if not all(isinstance(each, Tracker) or callable(each) for each in self.trackers):
            raise UsageError("Each of the trackers must be a Tracker, or make one.")
        if isinstance(self.actions, str):
            check_choice("set of actions", self.actions, ["minimal", "buttons", "skills"])
        else:
            self.actions = listed(self.actions, "actions")
        if self.actions == "skills" and self.sticky_actions:
            raise UsageError("sticky_actions is for buttons, not for skills.")
        self.pack = self.task.game.pack if isinstance(self.task, Task) else load_pack(self.pack)
        self.console = (self.pack.console_options() if self.pack else {}) | self.console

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

    @property
    def image_type(self) -> str:
        return (self.image or "rgb") if self.obs_type in FROM_FIELDS else self.obs_type
