"""The eight buttons, by name and as bits."""

import re
from collections.abc import Iterable

from .errors import UsageError, suggestion

BUTTONS = ("a", "b", "select", "start", "right", "left", "up", "down")
_BITS = {name: 1 << bit for bit, name in enumerate(BUTTONS)}


def button_mask(buttons: str | Iterable[str]) -> int:
    """`"a"`, `"A + Right"` or `["a", "right"]` as bits 0 to 7, in the order of BUTTONS."""
    if isinstance(buttons, str):
        if buttons in _BITS:
            return _BITS[buttons]
        names = re.findall(r"[^\s+,]+", buttons.lower())
        if unknown := [name for name in names if name not in _BITS]:
            raise UsageError(
                f"No button is called {unknown[0]!r}. {suggestion(unknown[0], BUTTONS)}"
            )
        return sum(_BITS[name] for name in set(names))
    if not isinstance(buttons, tuple | Iterable):  # the first is quicker to test for
        raise UsageError(f"{buttons!r} is not a button's name. {suggestion(buttons, BUTTONS)}")
    mask = 0
    for each in buttons:
        mask |= button_mask(each)
    return mask


def button_names(mask: int) -> tuple[str, ...]:
    return tuple(name for name, bit in _BITS.items() if mask & bit)
