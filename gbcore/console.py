"""One machine's arrays, and the calls into compiled code that take them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cartridges.cartridge import Cartridge
from .cartridges.mappers.kinds import BY_NAME
from .hardware import entries, observe, power_on
from .hardware.entries import Bytes as Bytes
from .hardware.machine import MACHINE, SNAPSHOT_BYTES, STATE_BYTES
from .hardware.ppu.palettes import WHITE
from .hardware.ppu.state import HEIGHT, WIDTH
from .hardware.wires import unwatched_traps
from .recompiler.wiring import Rom, Wiring
from .support.locks import Lock

UNWATCHED = unwatched_traps(), entries.NO_NUMBERS


class Place(NamedTuple):
    machines: NDArray[np.void]  # of length 1
    rom: Rom
    ram: Bytes
    lock: Lock  # a batch's machines share one
    jumps: entries.Numbers  # one count, of restores and of switching on


def field_of(machines: NDArray[np.void], name: str) -> NDArray[Any]:
    view: NDArray[Any] = machines
    for part in name.split("."):
        view = view[part]
    return view


def touches_ports(address: int, count: int) -> bool:
    return address + count > 0xFF00 and (address < 0xFF80 or address + count > 0xFFFF)


def _new_place(cartridge: Cartridge, model: str, recompile: str) -> Place:
    ram = np.full(cartridge.storage_size, 0xFF, np.uint8)
    if cartridge.mapper != "mbc7":  # whose EEPROM, like flash, comes erased
        ram[: cartridge.ram_size] = power_on.noise(cartridge.ram_size)
    rom = Rom(cartridge, model, recompile)
    return Place(np.zeros(1, MACHINE), rom, ram, Lock(), np.zeros(1, np.int64))


class Console:
    def __init__(
        self,
        cartridge: Cartridge,
        model: str,
        boot_rom: bytes | None,
        place: Place | None = None,
        recompile: str = "off",
    ) -> None:
        """A new console is switched on. Given a place, it is the one that is already there."""
        entries.load()
        self.cartridge, self.model, self.boot_rom = cartridge, model, boot_rom
        self.machines, self.rom, self.ram, self.lock, self.jumps = place or _new_place(
            cartridge, model, recompile
        )
        self.gb: Any = self.machines.view(np.recarray)[0]  # slow, but reads like a kernel
        self.bytes = self.machines.view(np.uint8)
        self._unwatched = Wiring(self.machines, self.rom, self.ram[None], *UNWATCHED).parts
        self.set_watches(lambda: UNWATCHED)
        self.pixels = self.field("screen")
        self.held = self.field("joypad.held")
        self._in_step = self.field("host.mixer.in_step")
        self._joined = self.field("host.cable.joined")
        self._reported_time = self.field("host.watcher.reported_time")
        self.stop = self.field("host.watcher.stop")
        self._scratch: NDArray[np.void] | None = None
        if not place:
            self.power_on()

    def field(self, name: str) -> NDArray[Any]:
        """A flat view of a field of the record, by its dotted name."""
        return field_of(self.machines, name).reshape(-1)

    def set_watches(self, tables: Callable[[], tuple[Bytes, entries.Numbers]]) -> None:
        """The traps and the watches are asked for only when needed: many may be set at a time."""
        self._watch_tables = tables
        vars(self).pop("wiring", None)

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self.machines, self.rom, self.ram[None], *self._watch_tables())

    def power_on(self) -> None:
        """Everything but the cartridge's RAM starts afresh."""
        gb, cartridge = self.gb, self.cartridge
        self.bytes[:STATE_BYTES] = 0
        self.pixels[:] = WHITE
        board = gb.mapper.board
        board.kind, board.rom_mask = BY_NAME[cartridge.mapper], len(self.rom.bytes) - 1
        board.ram_size = cartridge.ram_size
        board.has_clock, board.has_rumble = cartridge.clock, cartridge.rumble
        gb.mapper.rom_bank = 1
        power_on.cold(gb, color_hardware=self.model == "cgb")
        if self.boot_rom:
            gb.host.boot_rom[: len(self.boot_rom)] = np.frombuffer(self.boot_rom, np.uint8)
            gb.memory.boot_rom_mapped = True
        else:
            power_on.after_boot(gb, cartridge.header)
        self.time_jumped()

    def time_jumped(self) -> None:
        self._in_step[0] = self._joined[0] = False
        self._reported_time[0], self.stop[0] = -1, 0
        self.jumps[0] += 1

    def load(self, machine: bytes, ram: bytes) -> None:
        self.bytes[:SNAPSHOT_BYTES] = np.frombuffer(machine, np.uint8)
        self.ram[:] = np.frombuffer(ram, np.uint8)
        self.time_jumped()

    def peek(self, address: int, count: int) -> Bytes:
        parts = self._unwatched
        if touches_ports(address, count):
            # Reading a port wakes its chip, so a copy of the machine is asked instead.
            if self._scratch is None:
                self._scratch = np.zeros(1, MACHINE)
            self._scratch.view(np.uint8)[:STATE_BYTES] = self.bytes[:STATE_BYTES]
            if self.boot_rom:
                self._scratch["host"]["boot_rom"] = self.gb.host.boot_rom
            parts = (self._scratch, *parts[1:])
        out = np.empty(count, np.uint8)
        entries.enter(parts, entries.PEEK, address, out, entries.NO_NUMBERS)
        return out

    def poke(self, address: int, values: Bytes) -> None:
        entries.enter(self.wiring.parts, entries.POKE, address, values, entries.NO_NUMBERS)

    def run(self, frames: int, draw_last: bool, mix: bool) -> int:
        request = (
            entries.RUN | (entries.DRAW_LAST if draw_last else 0) | (entries.MIX if mix else 0)
        )
        parts = self.wiring.parts_to_run()
        return entries.enter(parts, request, frames, entries.NO_DATA, entries.NO_NUMBERS)


def to_rgb(pixels: NDArray[np.uint16]) -> Bytes:
    picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    observe.convert(pixels, picture.ravel(), observe.RGB)
    return picture


def to_grey(pixels: NDArray[np.uint16]) -> Bytes:
    picture = np.empty((HEIGHT, WIDTH), np.uint8)
    observe.convert(pixels, picture.ravel(), observe.GREY)
    return picture
