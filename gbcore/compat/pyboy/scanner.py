"""`memory_scanner`."""

import operator
from collections.abc import Sequence
from enum import Enum

from gbcore.memory import Memory

from .utils import ByteOrder, Part, PyBoyInvalidInputException, bcd_to_dec


class StandardComparisonType(Enum):
    """How a value must compare with the one that is sought."""

    EXACT, LESS_THAN, GREATER_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN_OR_EQUAL = 1, 2, 3, 4, 5


class DynamicComparisonType(Enum):
    """How a value must have changed since the last scan."""

    UNCHANGED, CHANGED, INCREASED, DECREASED, MATCH = 1, 2, 3, 4, 5


class ScanMode(Enum):
    """Whether memory holds a number in binary or as decimal digits."""

    INT, BCD = 1, 2


# By each comparison's number, so that PyBoy's own enums serve too.
_AGAINST_TARGET = dict(
    enumerate((operator.eq, operator.lt, operator.gt, operator.le, operator.ge), 1)
)
_AGAINST_LAST = dict(
    enumerate((operator.eq, operator.ne, operator.gt, operator.lt, operator.eq), 1)
)


class MemoryScanner(Part):
    def __init__(self, memory: Memory) -> None:
        self._memory, self._found = memory, dict[int, int]()
        self._width, self._is_bcd = 1, False
        self._order: ByteOrder = "little"

    def _values(self, addresses: Sequence[int], order: ByteOrder) -> dict[int, int]:
        memory, width = self._memory[:], self._width
        values = {at: int.from_bytes(memory[at : at + width], order) for at in addresses}
        if self._is_bcd:
            return {at: bcd_to_dec(value, width, order) for at, value in values.items()}
        return values

    def scan_memory(
        self,
        target_value: int | None = None,
        start_addr: int = 0x0000,
        end_addr: int = 0xFFFF,
        standard_comparison_type: StandardComparisonType = StandardComparisonType.EXACT,
        value_type: ScanMode = ScanMode.INT,
        byte_width: int = 1,
        byteorder: ByteOrder = "little",
    ) -> list[int]:
        if byte_width < 1 or start_addr < 0 or end_addr > 0xFFFF:
            raise PyBoyInvalidInputException("A scan is of one byte or more, from 0 to 0xFFFF.")
        self._width, self._order = byte_width, byteorder
        self._is_bcd = value_type.value == ScanMode.BCD.value
        holds = _AGAINST_TARGET[standard_comparison_type.value]
        values = self._values(range(start_addr, end_addr - byte_width + 2), byteorder)
        self._found = {
            at: it for at, it in values.items() if target_value is None or holds(it, target_value)
        }
        return list(self._found)

    def rescan_memory(
        self,
        new_value: int | None = None,
        dynamic_comparison_type: DynamicComparisonType = DynamicComparisonType.UNCHANGED,
        byteorder: ByteOrder | None = None,
    ) -> list[int]:
        holds, before = _AGAINST_LAST[dynamic_comparison_type.value], self._found
        if dynamic_comparison_type.value == DynamicComparisonType.MATCH.value:
            if new_value is None:
                raise PyBoyInvalidInputException("MATCH needs new_value.")
            before = dict.fromkeys(before, new_value)
        values = self._values(list(before), byteorder or self._order)
        self._found = {at: it for at, it in values.items() if holds(it, before[at])}
        return list(self._found)
