"""Which key or gamepad button does what, and the file in which users change it."""

import re
from pathlib import Path
from typing import Any

import tomlkit
from platformdirs import user_config_path
from tomlkit.exceptions import TOMLKitError

from gbcore.buttons import BUTTONS
from gbcore.errors import UsageError, suggestion
from gbcore.media.display import pygame
from gbcore.support.files import MIB, blaming, write_atomically
from gbcore.support.text import read_text

VERSION = 1
KEYBOARD, GAMEPAD = "keyboard", "gamepad"
SECOND = "second_"  # before a button's name, for the other linked console

DEFAULTS = {
    KEYBOARD: {
        **{direction: [direction] for direction in ("up", "down", "left", "right")},
        "a": ["x", "."],
        "b": ["z", ","],
        "start": ["return"],
        "select": ["backspace", "right shift"],
        **{
            SECOND + button: [key]
            for button, key in zip(BUTTONS, ("e", "q", "left shift", "space", *"daws"), strict=True)
        },
        "pause": ["p"],
        "frame_step": ["n"],
        "fast_forward": ["tab"],
        "rewind": ["r"],
        "save_state": ["f5"],
        "load_state": ["f8"],
        **{f"slot_{slot}": [str(slot)] for slot in range(1, 10)},
        "screenshot": ["f12"],
        "colors": ["f3"],
        "blend": ["f4"],
        "cheats": ["f6"],
        "mute": ["m"],
        "fullscreen": ["f11"],
        "help": ["f1"],
        "rebind": ["f2"],
        "quit": ["escape"],
    },
    GAMEPAD: {
        **{direction: [f"dpad_{direction}"] for direction in ("up", "down", "left", "right")},
        # By position, as on the console: A is the right-hand button.
        "a": ["b"],
        "b": ["a"],
        "start": ["start"],
        "select": ["back"],
        "fast_forward": ["rightshoulder"],
        "rewind": ["leftshoulder"],
    },
}
ACTIONS = list(DEFAULTS[KEYBOARD])
KEY_ALIASES = {"enter": "return", "esc": "escape"}


def _constants(prefix: str) -> dict[str, int]:
    names = (name for name in dir(pygame) if name.startswith(prefix))
    return {name.removeprefix(prefix).lower(): getattr(pygame, name) for name in names}


GAMEPAD_BUTTONS = {
    name: code
    for name, code in _constants("CONTROLLER_BUTTON_").items()
    if name not in ("invalid", "max")
}


def default_path() -> Path:
    return user_config_path("gbcore") / "keys.toml"


def input_name(device: str, code: int) -> str:
    if device == KEYBOARD:
        return pygame.key.name(code) or pygame.key.name(code, use_compat=False)
    return next((name for name, each in GAMEPAD_BUTTONS.items() if each == code), "")


class Bindings:
    """The defaults, overridden by the file. SDL's video must have been started."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._actions: dict[tuple[str, int], str] = {}
        for device, table in DEFAULTS.items():
            for action, names in table.items():
                self._bind(device, action, names)
        self._document = tomlkit.document()
        if path.exists():
            self._read()

    def action(self, device: str, code: int) -> str | None:
        return self._actions.get((device, code))

    def names(self, device: str, action: str) -> list[str]:
        inputs = (key for key, bound in self._actions.items() if bound == action)
        return [input_name(*key) for key in inputs if key[0] == device]

    def describe(self, action: str) -> str:
        return " or ".join(name.title() for name in self.names(KEYBOARD, action))

    def rebind(self, device: str, action: str, code: int) -> None:
        """Takes the input from whatever had it. Call `save` to keep the change."""
        previous = self.action(device, code)
        self._bind(device, action, [input_name(device, code)])
        table = self._document[self._spelling(self._document, device, tomlkit.table())]
        for changed in filter(None, (previous, action)):
            table[self._spelling(table, changed, [])] = self.names(device, changed)

    def save(self) -> None:
        self._document.setdefault("version", VERSION)
        with blaming(self.path, "written", UsageError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, tomlkit.dumps(self._document).encode(), UsageError)

    @staticmethod
    def _spelling(table: Any, name: str, default: Any) -> str:
        """The key as the user wrote it, added if it is not there."""
        key: str = next((key for key in table if key.lower() == name), name)
        table.setdefault(key, default)
        return key

    def _bind(self, device: str, action: str, names: list[str]) -> None:
        for key, bound in list(self._actions.items()):
            if key[0] == device and bound == action:
                del self._actions[key]
        for name in filter(None, names):
            key = device, self._code(device, action, name.strip().lower())
            self._actions.pop(key, None)  # so that an action's keys stay in the order given
            self._actions[key] = action

    def _code(self, device: str, action: str, name: str) -> int:
        try:
            if device == GAMEPAD:
                return GAMEPAD_BUTTONS[name]
            return pygame.key.key_code(KEY_ALIASES.get(name, name))
        except (KeyError, ValueError):
            keys = (pygame.key.name(code) for code in _constants("K_").values())
            hint = suggestion(name, GAMEPAD_BUTTONS if device == GAMEPAD else keys)
            raise self._error(f"{device}.{action}", f"no key or button {name!r}. {hint}") from None

    def _error(self, place: str, message: str) -> UsageError:
        return UsageError(f"{self.path}, {place}: {message}".strip())

    def _read(self) -> None:
        try:
            self._document = tomlkit.parse(read_text(self.path, MIB, "a keys file", UsageError))
        except (TOMLKitError, RecursionError) as cause:
            raise UsageError(f"{self.path}: not valid TOML: {cause}.") from cause
        settings = {key.lower(): value for key, value in self._document.unwrap().items()}
        if (version := str(settings.pop("version", VERSION))) != str(VERSION):
            raise self._error("version", f"{version}, but this release reads only {VERSION}.")
        for device, table in settings.items():
            if device not in DEFAULTS or not isinstance(table, dict):
                raise self._error(device, f"no such section. {suggestion(device, DEFAULTS)}")
            for key, value in table.items():
                action = re.sub("[ -]", "_", key.lower())
                if action not in ACTIONS:
                    raise self._error(
                        f"{device}.{key}", f"no such action. {suggestion(key, ACTIONS)}"
                    )
                self._bind(
                    device, action, list(map(str, value if isinstance(value, list) else [value]))
                )
