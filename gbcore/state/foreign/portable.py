"""The part of a console's state that emulators agree on: its registers and memories."""

from dataclasses import dataclass, field

import numpy as np

from gbcore.cartridges.clock_file import ClockReading

from ...console import Console
from ...errors import StateError
from ...hardware import io
from ...hardware.clock import NEVER
from ...hardware.cpu.state import RUNNING
from ...hardware.ppu.state import FRAME_DOTS, LCD_ON, LINE_DOTS, LINES, VBLANK_START
from ...hardware.validity import impossible_field
from ...registers import Registers
from ..saves import clock_reading, set_clock
from ..snapshot import Snapshot, take

REGISTERS = ("pc", "af", "bc", "de", "hl", "sp")
NR52, WAVE_RAM = 0x26, 0x30
OCPS = io.BCPS + 2

_TRIGGERS = (0x14, 0x19, 0x1E, 0x23)
_CONTROLS = {"lcdc": 0x40, "scy": 0x42, "scx": 0x43, "bgp": 0x47, "obp0": 0x48, "obp1": 0x49}
_CONTROLS |= {"wy": 0x4A, "wx": 0x4B}
_COLOR_PORTS = (io.VBK, *range(io.HDMA1, io.HDMA5), io.RP, io.BCPS, OCPS, io.SVBK, io.OPRI)
_DOT_OF_MODE = (368, 12, 0, 81)  # the first at which STAT is sure to show it


@dataclass
class Portable:
    """Each memory may be shorter or longer than the console's."""

    model: str = "dmg"
    registers: dict[str, int] = field(default_factory=dict)
    ime: bool = False
    interrupts_enabled: int = 0
    cpu_mode: int = RUNNING
    ports: bytearray = field(default_factory=lambda: bytearray(0x80))  # FF00 to FF7F
    dot: int | None = None  # of the line in LY, where it is known
    memories: dict[str, bytes] = field(default_factory=dict)  # by the machine's names
    cartridge_ram: bytes = b""
    mapper_writes: list[tuple[int, int]] = field(default_factory=list)
    clock: ClockReading | None = None
    clock_memory: bytes = b""  # a HuC3's
    held: int = 0


def _poke(console: Console, address: int, value: int) -> None:
    console.poke(address, np.array([value], np.uint8))


def _set_sound(console: Console, ports: bytearray) -> None:
    """No note is started again, so the channels are silent until the game's next."""
    for power in (0, ports[NR52]):
        _poke(console, 0xFF00 + NR52, power)
    for port in (*range(io.SOUND_FIRST, NR52), *range(WAVE_RAM, io.SOUND_LAST + 1)):
        _poke(console, 0xFF00 + port, ports[port] & (0x7F if port in _TRIGGERS else 0xFF))


def _set_picture(console: Console, state: Portable) -> None:
    gb, ports = console.gb, state.ports
    for name, port in _CONTROLS.items():
        gb.ppu.controls[name] = ports[port]
    gb.ppu.frame_start, gb.clock.frame_due = NEVER, FRAME_DOTS
    if ports[io.LCDC] & LCD_ON:
        line, mode = ports[io.LY] % LINES, ports[io.STAT] & 3
        line = LINES - 1 if (line, mode) == (0, 1) else line  # LY reads 0 early
        position = line * LINE_DOTS + (_DOT_OF_MODE[mode] if state.dot is None else state.dot)
        gb.ppu.frame_start = (FRAME_DOTS if position >= VBLANK_START else 0) - position
        gb.clock.frame_due = gb.ppu.frame_start + VBLANK_START
    for port in (io.LYC, io.STAT):
        _poke(console, 0xFF00 + port, ports[port])


def _set_ports(console: Console, state: Portable) -> None:
    gb, ports = console.gb, state.ports
    if gb.color_mode:
        gb.clock.double_speed, gb.clock.switch_armed = ports[io.KEY1] >> 7, ports[io.KEY1] & 1
        gb.hdma.length = ports[io.HDMA5] & 0x7F
        for port in (*_COLOR_PORTS, *range(io.SPARE_FIRST, io.SPARE_LAST + 1)):
            _poke(console, 0xFF00 + port, ports[port])
    gb.clock.divider_origin = -(ports[io.DIV] << 8 >> gb.clock.double_speed)
    gb.serial.data, gb.oam_dma.source, gb.joypad.held = ports[io.SB], ports[io.DMA], state.held
    for port in (io.P1, io.SC, io.TAC, io.TMA, io.TIMA):
        _poke(console, 0xFF00 + port, ports[port])
    _set_sound(console, ports)
    _set_picture(console, state)
    if gb.color_mode and not ports[io.HDMA5] & 0x80:  # one that was copying a block each HBlank
        _poke(console, 0xFF00 + io.HDMA5, ports[io.HDMA5] | 0x80)
    gb.interrupts.requested, gb.interrupts.enabled = ports[io.IF] & 0x1F, state.interrupts_enabled


def _fill(memory: np.ndarray, data: bytes) -> None:
    memory[:] = np.frombuffer(data[: len(memory)].ljust(len(memory), b"\0"), np.uint8)


def to_snapshot(state: Portable, like: Console, name: str) -> Snapshot:
    """Its picture is the next that it draws."""
    if state.model != like.model:
        raise StateError(f"{name}: made on model {state.model}, but this console is {like.model}.")
    if not state.ports[io.BOOT] & 1:
        raise StateError(f"{name}: saved while another emulator's boot ROM was running.")
    console = Console(like.cartridge, like.model, None)
    gb, registers = console.gb, Registers(console)
    for address, value in state.mapper_writes:
        _poke(console, address, value)
    _fill(console.ram[: console.cartridge.ram_size], state.cartridge_ram)
    _fill(console.ram[console.cartridge.ram_size :][: len(state.clock_memory)], state.clock_memory)
    if state.clock:
        set_clock(console, state.clock)
    for memory, data in state.memories.items():
        _fill(console.field(memory), data)
    _set_ports(console, state)
    for register, value in state.registers.items():
        setattr(registers, register, value)
    gb.cpu.ime, gb.cpu.mode = state.ime, state.cpu_mode
    if impossible := impossible_field(gb):
        raise StateError(f"{name}: damaged, with an impossible value for {impossible}.")
    undrawn = take(console)
    console.run(1, draw_last=True, mix=False)
    picture = console.pixels.copy()
    console.load(undrawn.machine, undrawn.cartridge_ram)
    console.pixels[:] = picture
    return take(console)


def _mapper_writes(console: Console) -> list[tuple[int, int]]:
    """Those that bring a new cartridge's registers to where this one's are."""
    mapper, kind = console.gb.mapper, console.cartridge.mapper
    rom, ram, enable = mapper.rom_bank, mapper.ram_bank, 0x0A * mapper.ram_enabled
    writes = {0x0000: enable, 0x2000: rom & 0xFF, 0x4000: ram}
    if kind == "none":
        writes = {}
    elif kind in ("mbc1", "mbc1m"):
        writes[0x6000] = mapper.mode
    elif kind == "mbc2":
        writes = {0x0000: enable, 0x0100: rom}
    elif kind == "mbc5":
        writes |= {0x3000: rom >> 8, 0x4000: ram | mapper.rumbling << 3}
    elif kind == "mbc7":
        writes[0x4000] = 0x40 * mapper.mode
    elif kind in ("huc1", "huc3"):
        writes[0x0000] = mapper.mode
    elif kind == "mbc6":
        flash = mapper.flash
        values = enable, *flash.ram_banks, flash.enabled, flash.unprotected
        writes = dict(zip(range(0, 0x1400, 0x400), values, strict=True))
        for half, base in enumerate((0x2000, 0x3000)):
            writes |= {base: flash.banks[half], base + 0x800: flash.selected[half]}
    elif kind == "mmm01":  # each write can lock bits of those before it
        menu = mapper.menu
        writes = {0x2000: rom | menu.rom_middle << 5}
        writes[0x6000] = mapper.mode | menu.rom_locked_bits << 1 | menu.multiplexed << 6
        writes[0x4000] = ram | menu.ram_high << 2 | menu.rom_high << 4 | menu.mode_locked << 6
        writes[0x0000] = enable | menu.ram_locked_bits << 4 | menu.game_started << 6
    return [(address, int(value)) for address, value in writes.items()]


def of_console(console: Console) -> Portable:
    gb, registers, is_color = console.gb, Registers(console), console.model == "cgb"
    ports = bytearray(console.peek(0xFF00, 0x80).tobytes())
    # These cannot be read back, or not in full.
    ports[io.SOUND_FIRST : NR52] = gb.apu.registers[: NR52 - io.SOUND_FIRST].tobytes()
    ports[WAVE_RAM : io.SOUND_LAST + 1] = gb.apu.wave.tobytes()
    for port, address in ((io.HDMA1, gb.hdma.source), (io.HDMA1 + 2, gb.hdma.destination)):
        ports[port : port + 2] = (int(address) & 0xFFFF).to_bytes(2)
    ports[io.KEY0] = 0x80 if gb.color_mode else io.ORIGINAL_GAME
    ports[io.BOOT] = not gb.memory.boot_rom_mapped
    sizes = {"memory.wram": 0x2000 << 2 * is_color, "ppu.vram": 0x2000 << is_color}
    sizes |= {"ppu.oam": 0xA0, "memory.hram": 0x7F, "ppu.palettes": 0x80 * is_color}
    after_ram = console.ram[console.cartridge.ram_size :]
    return Portable(
        console.model,
        {name: getattr(registers, name) for name in REGISTERS},
        registers.ime,
        int(gb.interrupts.enabled),
        int(gb.cpu.mode),
        ports,
        memories={name: console.field(name)[:size].tobytes() for name, size in sizes.items()},
        cartridge_ram=console.ram[: console.cartridge.ram_size].tobytes(),
        mapper_writes=_mapper_writes(console),
        clock=clock_reading(console) if console.cartridge.clock else None,
        clock_memory=after_ram.tobytes() if console.cartridge.mapper == "huc3" else b"",
    )
