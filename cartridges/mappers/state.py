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


class Menu:
    """MMM01's extra register bits, with which its menu chooses a game."""

    game_started: bool
    rom_middle: int
    rom_high: int
    ram_high: int
    rom_locked_bits: int
    ram_locked_bits: int
    mode_locked: bool
    multiplexed: bool


class Flash:
    """MBC6's two windows each on ROM or flash and on RAM, and its flash chip's commands."""

    banks: Annotated[Array, np.uint8, 2]
    selected: Annotated[Array, np.uint8, 2]
    ram_banks: Annotated[Array, np.uint8, 2]
    enabled: bool
    unprotected: bool
    unlock_step: int
    prefix: int  # the first half of a command that has two
    mode: int
    buffered: int
    buffer: Annotated[Array, np.uint8, 128]


class Accelerometer:
    tilt: Annotated[Array, np.int16, 2]  # the input: x and y, in the sensor's counts
    latched: Annotated[Array, np.int16, 2]  # less 8000 hex
    holding: bool


class Eeprom:
    pins: int
    output_low: bool
    phase: int
    bits: int
    bit_count: int
    command: int
    writable: bool


class Mailbox:
    """Between the CPU and the microcontroller that keeps HuC3's time."""

    request: int
    response: int
    address: int


class Camera:
    done_at: int
    dots_left: int  # of a capture that was stopped
    registers: Annotated[Array, np.uint8, 0x40]


class Mapper:
    board: Board
    rom_bank: int
    ram_bank: int
    ram_enabled: bool
    mode: int
    rumbling: bool
    clock: RealTimeClock
    menu: Menu
    flash: Flash
    accelerometer: Accelerometer
    eeprom: Eeprom
    mailbox: Mailbox
    camera: Camera


@inline
def banked_ram_index(board: Board, bank: int, address: int) -> int:
    if board.ram_size == 0:
        return NO_RAM
    return (bank << 13 | address & 0x1FFF) & (board.ram_size - 1)
