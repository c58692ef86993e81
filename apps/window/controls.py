"""Turns keyboard and gamepad events into the actions that are held."""

from collections.abc import Hashable
from contextlib import suppress

from pygame._sdl2 import controller

from gbcore.buttons import BUTTONS, button_mask
from gbcore.media.display import pygame

from .bindings import GAMEPAD, KEYBOARD, SECOND, Bindings

STICK_THRESHOLD = 16_000
STICK_DIRECTIONS = {
    pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("up", "down"),
}
OPPOSITES = (button_mask("left+right"), button_mask("up+down"))
TAP_FRAMES = 2  # a tap shorter than this still lasts long enough for a game to see it
RUMBLE_MILLISECONDS = 50


def pressed_input(event: pygame.Event) -> tuple[str, int] | None:
    if event.type == pygame.KEYDOWN:
        return KEYBOARD, event.key
    return (GAMEPAD, event.button) if event.type == pygame.CONTROLLERBUTTONDOWN else None


class Controls:
    def __init__(self, bindings: Bindings, players: int = 1) -> None:
        """With two players, the second gamepad is the second's."""
        self._bindings, self._players = bindings, players
        self._down: dict[Hashable, str] = {}  # by the key, button or stick that holds it
        self._taps: dict[str, int] = {}
        self._gamepads: dict[int, controller.Controller] = {}
        with suppress(pygame.error):
            controller.init()

    def handle(self, event: pygame.Event) -> str | None:
        """Returns the action that the event begins, if any."""
        gamepad_id = getattr(event, "instance_id", None)
        owner = SECOND if self._players > 1 and [*self._gamepads][1:2] == [gamepad_id] else ""
        if pressed := pressed_input(event):
            action = self._bindings.action(*pressed)
            return self._press((*pressed, owner), owner + action if action in BUTTONS else action)
        if event.type == pygame.KEYUP:
            self._down.pop((KEYBOARD, event.key, owner), None)
        elif event.type == pygame.CONTROLLERBUTTONUP:
            self._down.pop((GAMEPAD, event.button, owner), None)
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in STICK_DIRECTIONS:
            self._down.pop((event.axis, owner), None)
            if abs(event.value) > STICK_THRESHOLD:
                self._down[event.axis, owner] = (
                    owner + STICK_DIRECTIONS[event.axis][event.value > 0]
                )
        elif event.type == pygame.CONTROLLERDEVICEADDED:
            with suppress(pygame.error):
                gamepad = controller.Controller(event.device_index)
                self._gamepads[gamepad.as_joystick().get_instance_id()] = gamepad
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._gamepads.pop(event.instance_id, None)
            self.release_all()
        return None

    def _press(self, source: Hashable, action: str | None) -> str | None:
        if action:
            self._down[source] = action
        if action and action.removeprefix(SECOND) in BUTTONS:
            self._taps[action] = TAP_FRAMES
        return action

    def is_held(self, action: str) -> bool:
        return action in self._down.values()

    def release_all(self) -> None:
        self._down.clear()
        self._taps.clear()

    def buttons_for_next_frame(self, owner: str = "") -> int:
        own = {owner + button: button for button in BUTTONS}
        mask = button_mask(own[it] for it in (*self._down.values(), *self._taps) if it in own)
        counted = ((action, left - (action in own)) for action, left in self._taps.items())
        self._taps = {action: left for action, left in counted if left}
        # A real pad cannot press both ways at once, and some games break if it does.
        for pair in OPPOSITES:
            if mask & pair == pair:
                mask &= ~pair
        return mask

    def rumble(self) -> None:
        for gamepad in self._gamepads.values():
            with suppress(pygame.error):
                gamepad.rumble(0.5, 0.5, RUMBLE_MILLISECONDS)
