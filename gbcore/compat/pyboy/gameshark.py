"""`gameshark`: codes that write a byte before each frame."""

import re
from typing import NamedTuple

from gbcore.memory import Memory

from .utils import Part, PyBoyInvalidInputException

_CODE = re.compile(r"01([0-9a-f]{2})([0-9a-f]{2})([89a-f][0-9a-f])", re.IGNORECASE)


class _Cheat(NamedTuple):
    address: int
    value: int
    original: int


class GameShark(Part):
    def __init__(self, memory: Memory) -> None:
        self._memory, self.cheats = memory, dict[str, _Cheat]()

    def add(self, code: str) -> None:
        if not (match := _CODE.fullmatch(code)):
            raise PyBoyInvalidInputException(
                f"{code!r} is not 01, a value, and an address in RAM with its low byte first."
            )
        if code in self.cheats:
            raise PyBoyInvalidInputException(f"The code {code} is in use already.")
        address = int(match[3] + match[2], 16)
        self.cheats[code] = _Cheat(address, int(match[1], 16), self._memory[address])

    def remove(self, code: str, restore_value: bool = True) -> None:
        if code not in self.cheats:
            raise PyBoyInvalidInputException(f"The code {code} is not in use.")
        cheat = self.cheats.pop(code)
        if restore_value:
            self._memory[cheat.address] = cheat.original

    def clear_all(self, restore_value: bool = True) -> None:
        for code in list(self.cheats):
            self.remove(code, restore_value)

    def tick(self) -> None:
        for cheat in self.cheats.values():
            self._memory[cheat.address] = cheat.value
