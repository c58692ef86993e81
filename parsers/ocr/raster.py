"""The registers that each line is drawn with, in a game that changes them during a frame."""

from functools import cached_property

import numpy as np

from gbcore.gameboy import GameBoy
from gbcore.hardware.ppu import state as ppu
from gbcore.machines import Machines
from gbcore.watches import Hit

from ..terms import Values

PORTS = {"lcdc": ppu.LCDC, "scy": ppu.SCY, "scx": ppu.SCX, "bgp": ppu.BGP}
PORTS |= {"obp0": ppu.OBP0, "obp1": ppu.OBP1, "wy": ppu.WY, "wx": ppu.WX}
_NAMES = {0xFF00 | port: name for name, port in PORTS.items()}
_STAT, _LY = 0xFF41, 0xFF44
_VBLANK, _OAM_SCAN = 1, 2

Registers = dict[str, Values]  # a value for each line of the screen


class Raster:
    def __init__(self, gameboy: GameBoy) -> None:
        self._gameboy, self._machines = gameboy, Machines(gameboy)

    def at_end_of_frame(self) -> Registers:
        values = {name: self._machines.field(f"ppu.controls.{name}").item() for name in PORTS}
        return {name: np.full(ppu.HEIGHT, value) for name, value in values.items()}

    @cached_property
    def _spare(self) -> GameBoy:
        gb = self._gameboy
        return GameBoy(gb.cartridge, gb.model, boot_rom=gb.boot_rom, recompile="off")

    def line_by_line(self) -> Registers:
        """No record is kept of the last frame's writes, so a spare console plays the next one."""
        registers, spare = self.at_end_of_frame(), self._spare

        def note(hit: Hit) -> None:
            if name := _NAMES.get(hit.address):
                mode, line = spare.memory[_STAT] & 3, spare.memory[_LY]
                first = 0 if mode == _VBLANK else line + (mode != _OAM_SCAN)
                registers[name][first:] = hit.new

        spare.restore(self._gameboy.snapshot())
        with spare.watch(slice(min(_NAMES), max(_NAMES) + 1), note, "change"):
            spare.run(1, render=False)
        return registers
