"""The options that the single and the vector environment share, checked in one place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from gbcore.arguments import checked
from gbcore.cartridges.files import PathLike
from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import GameBoy
from gbcore.observer import Observer
from gbcore.snapshot import Snapshot

from .actions import Actions, action_masks

CONSOLE_OPTIONS = ("model", "patch", "symbols", "boot_rom", "mapper", "recompile")

StartState = PathLike | Snapshot


@dataclass
class Settings:
    """docs/environments.md describes each."""

    obs_type: str = "rgb"
    downscale: int = 1
    frame_stack: int = 1
    actions: Actions = "buttons"
    frame_skip: int = 4
    hold: int | None = None
    sticky_actions: float = 0.0
    start_state: StartState | None = None
    reward: Callable[[Any], Any] | None = None
    terminated: Callable[[Any], Any] | None = None

    @classmethod
    def split(cls, options: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
        """These settings, and the options that belong to the console."""
        names = [field.name for field in fields(cls)]
        for option in options:
            check_choice("option", option, [*names, *CONSOLE_OPTIONS])
        console = {name: value for name, value in options.items() if name in CONSOLE_OPTIONS}
        return cls(**{name: value for name, value in options.items() if name in names}), console

    def __post_init__(self) -> None:
        for name, function in (("reward", self.reward), ("terminated", self.terminated)):
            if function is not None and not callable(function):
                raise UsageError(f"{name} must be a function that takes the GameBoy.")
        if checked(self.frame_skip, 1_000_000, "frame_skip") == 0:
            raise UsageError("frame_skip must be at least 1.")
        if not 0 <= self.sticky_actions <= 1:
            raise UsageError(f"sticky_actions is a probability, not {self.sticky_actions}.")
        held = self.frame_skip if self.hold is None else self.hold
        self.frames_held = checked(held, self.frame_skip, "hold")
        self.masks = action_masks(self.actions)

    def observer(self, count: int, model: str) -> Observer:
        return Observer(count, model, self.obs_type, self.downscale, self.frame_stack)

    def episode_listeners(self) -> list[Callable[..., None]]:
        """The `reset` methods of the user's functions."""
        found = (getattr(each, "reset", None) for each in (self.reward, self.terminated))
        return [method for method in found if method]


def load_start(gb: GameBoy, state: StartState | None) -> None:
    if isinstance(state, Snapshot):
        gb.restore(state)
    elif state is not None:
        gb.load_state(state)


def start_snapshot(gb: GameBoy, state: StartState | None) -> Snapshot:
    """Loads the state, if there is one, and returns it as a snapshot."""
    load_start(gb, state)
    return gb.snapshot()


def row_of(observations: Any, index: int) -> Any:
    """One environment's part of a batch of observations."""
    if isinstance(observations, dict):
        return {key: row_of(each, index) for key, each in observations.items()}
    return observations[index]
