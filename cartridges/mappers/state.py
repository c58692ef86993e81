"""A cartridge's registers, and the wiring of its board."""

from typing import Annotated

import numpy as np

from gbcore.jit import Array, inline

NO_RAM = -1


class Board:
    """Fixed by the cartridge. The masks keep every access inside its ROM and RAM."""

    kind: int
    rom_mask: int
    ram_size: int  # 0 or a power of two
    has_clock: bool
    has_rumble: bool


class RealTimeClock:
    synced: int
    dots: int  # towards the next second
    counters: Annotated[Array, np.uint8, 8]  # seconds, minutes, hours, days, flags
    latched: Annotated[Array, np.uint8, 8]


class Mapper:
    board: Board
    rom_bank: int
    ram_bank: int
    ram_enabled: bool
    mode: int
    rumbling: bool
    clock: RealTimeClock


@inline
def banked_ram_index(board: Board, bank: int, address: int) -> int:
    if board.ram_size == 0:
        return NO_RAM
    return (bank << 13 | address & 0x1FFF) & (board.ram_size - 1)
