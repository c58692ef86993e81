"""PyBoy's state files: each chip's values one after another, laid out by the first byte.

PyBoy itself misreads some of its older versions, so they are read here.
"""

import struct
from typing import Any

from gbcore.cartridges import clock_file
from gbcore.cartridges.cartridge import Cartridge

from ...hardware import io
from ...hardware.cpu.state import HALTED
from ...hardware.ppu.state import HEIGHT, LINE_DOTS, WIDTH
from .portable import NR52, OCPS, WAVE_RAM, Portable

VERSIONS = (*range(7, 13), 14, 15, 17, 29)  # no release wrote those in between

_NR50, _NR51 = NR52 - 2, NR52 - 1
_RAM_BANKS = {3: 4, 4: 16, 5: 8}  # by the header's code. Any other has one
_CHANNELS_BYTES = 262
_SUPER_GAME_BOY_BYTES = 11 + 0x2000 + 0x800 + 0x80


def ram_size(cartridge: Cartridge) -> int:
    """As PyBoy keeps it, in states and in `.ram` files."""
    return 0x2000 * _RAM_BANKS.get(cartridge.header.ram_code, 1)


class _Reader:
    """It takes from either end, since the sound's size is all that depends on settings."""

    def __init__(self, data: bytes) -> None:
        self.version, self._left = data[0], memoryview(data)[1:]

    def __len__(self) -> int:
        return len(self._left)

    def take(self, size: int, from_end: bool = False) -> bytes:
        if not 0 <= size <= len(self._left):
            raise ValueError("it is cut short, or from another game")
        cut = len(self._left) - size if from_end else size
        taken, self._left = (self._left[:cut], self._left[cut:])[:: -1 if from_end else 1]
        return bytes(taken)

    def values(self, layout: str, from_end: bool = False) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}"), from_end))

    def since(self, version: int, size: int) -> int:
        return size if self.version >= version else 0

    def skip(self, since: int, size: int, from_end: bool = False) -> None:
        self.take(self.since(since, size), from_end)


def _read_board(file: _Reader, state: Portable) -> None:
    ports = state.ports
    ports[io.BOOT] = not file.take(1)[0]
    if file.version < 8:
        return
    file.skip(17, 1)
    key1, is_fast, is_color = file.take(3)
    ports[io.KEY1] = key1 & 1 | bool(is_fast) << 7
    if is_color:
        state.model = "cgb"
        length, is_active, source, destination = file.values("4xB?HH")
        ports[io.HDMA1 : io.HDMA5] = struct.pack(">HH", source, destination)
        ports[io.HDMA5] = length & 0x7F | (0 if is_active else 0x80)


def _read_cpu(file: _Reader, state: Portable) -> None:
    state.registers = dict(zip(("af", "bc", "de"), struct.unpack(">3H", file.take(6)), strict=True))
    state.registers |= zip(("hl", "sp", "pc"), file.values("3H"), strict=True)
    state.ime = any(file.take(1 + file.since(29, 1)))  # or about to be, after EI
    is_halted, state.interrupts_enabled = file.values("?xB")
    if is_halted:  # its PC stays on the HALT
        state.cpu_mode, state.registers["pc"] = HALTED, state.registers["pc"] + 1 & 0xFFFF
    if file.version >= 8:
        (state.ports[io.IF],) = file.values("xB")
    file.skip(12, 8)
    file.skip(29, 12)  # OAM DMA


def _read_picture(file: _Reader, state: Portable, cartridge: Cartridge) -> None:
    ports, memories = state.ports, state.memories
    memories["ppu.vram"], memories["ppu.oam"] = file.take(0x2000), file.take(0xA0)
    order = io.LCDC, 0x47, 0x48, 0x49, io.STAT, io.LY, io.LYC, 0x42, 0x43, 0x4A, io.WX
    for port, value in zip(order, file.take(len(order)), strict=True):
        ports[port] = value
    file.skip(17, 1)
    file.skip(11, 5 * HEIGHT)
    if file.version < 8:  # it stops between frames
        ports[io.LY], ports[io.STAT], state.dot = 0, ports[io.STAT] & ~3, 0
        return
    is_color = file.take(2 + file.since(17, 1))[0]
    file.skip(14, 3)
    file.skip(12, 8)
    state.dot = file.values("Q9x")[0] % LINE_DOTS
    file.skip(29, 1)
    if is_color:
        memories["ppu.vram"] += file.take(0x2000)
        ports[io.VBK], ports[io.BCPS], background, ports[OCPS], objects = file.values(
            "BB3x64sB3x64s"
        )
        if cartridge.header.color:
            memories["ppu.palettes"] = background + objects


def _read_channels(file: _Reader, ports: bytearray) -> None:
    """What a game may set once, and not with each note."""
    for base in (0x10, 0x15):
        duty, volume, rises, pace = file.values("Bx3B52x")
        ports[base + 1], ports[base + 2] = (
            duty << 6 & 0xFF,
            (volume << 4 | rises << 3 | pace) & 0xFF,
        )
        file.skip(29, 3)
        if base == 0x10:
            pace, falls, step = file.take(3)
            ports[base] = (pace << 4 | falls << 3 | step) & 0x7F
            file.take(17 + file.since(29, 25))
    ports[WAVE_RAM : WAVE_RAM + 16], is_on, level = file.values("16s?xB44x")
    ports[0x1A], ports[0x1C] = is_on << 7, level << 5 & 0x60


def _read_sound(file: _Reader, ports: bytearray) -> None:
    """Older versions keep none, so the sound is on and the game's next note sets the rest."""
    ports[NR52], ports[_NR50], ports[_NR51] = 0x80, 0x77, 0xFF
    if file.version >= 14:
        file.take(2 * (file.values("8xQ8x")[0] + 1) + 57 + file.since(29, 1))
        is_on, *sides = file.values("?x8?")
        if len(file) != _CHANNELS_BYTES:  # release 2.7 added it, with no new version
            (ports[_NR50],) = file.take(1)
        ports[NR52], ports[_NR51] = is_on << 7, sum(it << 7 - at for at, it in enumerate(sides))
        _read_channels(file, ports)
    if len(file) != file.since(14, 65) + file.since(29, 36):  # the noise channel
        raise ValueError("it is from another game, or damaged")


def _read_cartridge(file: _Reader, state: Portable, cartridge: Cartridge) -> None:
    is_mbc1 = cartridge.mapper in ("mbc1", "mbc1m")
    mbc1 = file.take(2 * is_mbc1, from_end=True)
    file.skip(29, (cartridge.mapper == "mbc5") + cartridge.rumble, from_end=True)
    if cartridge.clock:
        size = 6 if file.version <= 12 else 10 if file.version < 29 else 33
        state.clock = clock_file.from_file(file.take(size, from_end=True))
    state.cartridge_ram = file.take(ram_size(cartridge), from_end=True)
    rom_bank, ram_bank, is_enabled, mode = file.take(4, from_end=True)
    rom_bank, ram_bank = mbc1 or (rom_bank, ram_bank)
    state.mapper_writes = [
        (0x0000, 0x0A if is_enabled else 0),
        (0x2100, rom_bank),
        (0x4000, ram_bank),
    ]
    state.mapper_writes += [(0x6000, mode)] * is_mbc1


def _read_from_the_end(file: _Reader, state: Portable, cartridge: Cartridge) -> None:
    ports, memories = state.ports, state.memories
    file.skip(29, _SUPER_GAME_BOY_BYTES, from_end=True)
    serial = file.take(file.since(15, 36), from_end=True)[:2]
    directions, buttons = file.take(2, from_end=True)
    state.held = ~(directions << 4 | buttons & 0x0F) & 0xFF
    _read_cartridge(file, state, cartridge)
    for since, size in ((14, 8), (12, 8), (29, 1)):
        file.skip(since, size, from_end=True)
    ports[io.DIV : io.TAC + 1] = file.values("BB4xBB", from_end=True)
    (ports[io.SVBK],) = file.values("B" if file.version > 15 else "36xB15x", from_end=True)
    memories["memory.hram"], plain = file.take(0x7F, True), file.take(0x4C, True)
    ports[io.P1], ports[io.SB : io.SC + 1] = plain[io.P1], serial or plain[io.SB : io.SC + 1]
    if file.version < 8:
        ports[io.IF] = plain[io.IF]
    size = 0x8000 if state.model == "cgb" else 0x2000
    (memories["memory.wram"],) = file.values(f"{size}s96x", from_end=True)
    file.skip(29, 1, from_end=True)
    file.take((4 + file.since(10, 1)) * WIDTH * HEIGHT, from_end=True)
    file.take(5 * HEIGHT - file.since(11, 5 * HEIGHT), from_end=True)


def decode(data: bytes, cartridge: Cartridge) -> Portable:
    """Raises ValueError with what is wrong."""
    file, state = _Reader(data), Portable()
    if file.version not in VERSIONS:
        raise ValueError(f"it is of version {file.version}, not one that PyBoy wrote up to 2.8")
    _read_board(file, state)
    _read_cpu(file, state)
    _read_picture(file, state, cartridge)
    _read_from_the_end(file, state, cartridge)
    _read_sound(file, state.ports)
    return state
