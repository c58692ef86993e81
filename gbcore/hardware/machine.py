"""The record that holds one whole console."""

from typing import Annotated

import numpy as np

from gbcore.cartridges.mappers.state import Mapper
from gbcore.jit import Array, record_dtype

from .apu.mixer import Mixer
from .apu.state import Apu
from .clock import Clock
from .cpu.state import Cpu
from .hdma import Hdma
from .interrupts import Interrupts
from .joypad import Joypad
from .memory import Banks, Memory
from .native import Native
from .oam_dma import OamDma
from .ppu.state import HEIGHT, WIDTH, Canvas, Pipeline, Ppu
from .rounds import Round
from .serial import CableEnd, Serial, SerialLog, Turn
from .timer import Timer
from .waiting import Poll
from .watch import Watcher


class Host:
    """Requests, results and working space. Only `cable` matters from one run to the next."""

    next_event: int  # the inner loop runs until this time
    drawing: bool
    mixing: bool
    banks: Banks
    native: Native
    poll: Poll
    round: Round
    watcher: Watcher
    serial_log: SerialLog
    turn: Turn
    cable: CableEnd
    pipeline: Pipeline
    canvas: Canvas
    mixer: Mixer
    boot_rom: Annotated[Array, np.uint8, 0x900]


class Machine:
    """The console's state, then the last picture drawn from it, then the host's side."""

    now: int  # dots (2**22 a second) since power-on
    color_hardware: bool
    color_mode: bool  # false while a Game Boy Color runs an original game
    clock: Clock
    cpu: Cpu
    interrupts: Interrupts
    timer: Timer
    serial: Serial
    joypad: Joypad
    oam_dma: OamDma
    hdma: Hdma
    mapper: Mapper
    apu: Apu
    ppu: Ppu
    memory: Memory
    screen: Annotated[Array, np.uint16, WIDTH * HEIGHT]
    host: Host


MACHINE = record_dtype(Machine)

_OFFSETS = {name: field[1] for name, field in (MACHINE.fields or {}).items()}
STATE_BYTES = _OFFSETS["screen"]
SNAPSHOT_BYTES = _OFFSETS["host"]
