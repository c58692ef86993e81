"""The options that the single and the vector environment share, checked in one place."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import GameBoy
from gbcore.observer import Observer
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, positive, real
from gbcore.support.files import PathLike

from ..format.buttons import Actions, action_masks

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
        self.frame_skip = positive(self.frame_skip, "frame_skip", 1_000_000)
        self.sticky_actions = real(self.sticky_actions, 0, 1, "sticky_actions, a probability,")
        held = self.frame_skip if self.hold is None else self.hold
        self.frames_held = checked(held, self.frame_skip, "hold")
        self.start_state = given_start(self.start_state)
        self.masks = action_masks(self.actions)

    def observer(self, count: int, model: str) -> Observer:
        return Observer(count, model, self.obs_type, self.downscale, self.frame_stack)

    def episode_listeners(self) -> list[Callable[..., None]]:
        """The `reset` methods of the user's functions."""
        found = (getattr(each, "reset", None) for each in (self.reward, self.terminated))
        return [method for method in found if method]


def given_start(state: Any) -> StartState | None:
    if state is None or isinstance(state, Snapshot | str | os.PathLike):
        return state or None
    raise UsageError(f"start_state must be a name, a path or a snapshot, not {state!r:.60}.")


def as_reward(given: Any) -> float:
    """NumPy would make NaN of None."""
    with suppress(TypeError, ValueError):
        if not isinstance(given, str | bytes):
            return float(given.item() if isinstance(given, np.ndarray) else given)
    raise UsageError(f"reward must return a number, not {given!r:.60}.")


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
