"""How a trace reaches memory: directly where it is plain, and through the core where it is not.

Every address has 16 bits, and is either found plain while translating or checked against a table of
guards. Only then is it added to one of 16 page pointers, which the core keeps. So no program can
reach anything else.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..hardware import wires
from ..hardware.entries import Bytes
from ..hardware.io import SVBK
from ..hardware.native import LONGEST
from .ir import Operand, Value, is_zero
from .paths import Paths

NO_READ, NO_WRITE, NO_POP, NO_PUSH = 1, 2, 4, 8  # the last two are for this address and the next
PAGE = 0x1000


def guards_for(traps: Bytes) -> Bytes:
    no_read = traps & (wires.NOT_PLAIN_READ | wires.WATCH_READ) != 0
    no_write = traps & (wires.NOT_PLAIN_WRITE | wires.WATCH_WRITE) != 0
    guards: Bytes = no_read * np.uint8(NO_READ) | no_write * np.uint8(NO_WRITE)
    guards[0xF000:0xFE00] = NO_READ | NO_WRITE  # the last page is high RAM's, not the echo's
    guards |= (guards | np.roll(guards, -1)) << 2
    guards[PAGE - 1 :: PAGE] |= NO_POP | NO_PUSH
    return guards


_UNWATCHED = guards_for(wires.unwatched_traps()).tobytes()


class Assumption(NamedTuple):
    """A trace is used only where `traps[address] & trap` is as it was when it was made."""

    address: int
    trap: int
    was: int


class Bus:
    """Each access takes its M-cycle."""

    def __init__(self, paths: Paths, traps: bytes, has_oam_bug: bool) -> None:
        self._paths, self._out, self._traps = paths, paths.out, traps
        self._has_oam_bug = has_oam_bug
        self.assumptions: set[Assumption] = set()
        # Whether this instruction's pointer is worth a call to the core. If not, the trace leaves.
        self.expects_trap = False

    def assume(self, address: int, trap: int) -> int:
        self.assumptions.add(Assumption(address, trap, self._traps[address] & trap))
        return self._traps[address] & trap

    def idle_stepping(self, address: Operand) -> None:
        if self._has_oam_bug:
            self._paths.retreat_if(is_zero(address >> 8 ^ 0xFE))
        self._paths.cpu.spend()

    def read(self, address: Operand) -> Operand:
        cpu = self._paths.cpu

        def plain() -> list[Operand]:
            return [self._out.load(self._locate(address), 8), LONGEST]

        def served() -> list[Operand]:
            source = self._paths.instruction.address
            answer = self.serve("read", address, source)
            cpu.left = answer >> 32
            return [answer & 0xFF, answer >> 8 & LONGEST]

        value, steady = self._access(address, NO_READ, wires.WATCH_READ, plain, served)
        if cpu.steady is not None and isinstance(steady, Value):
            cpu.steady = self._out.smaller(cpu.steady, steady)
        return value

    def write(self, address: Operand, value: Operand) -> None:
        cpu = self._paths.cpu

        def plain() -> list[Operand]:
            self._out.store(self._locate(address), value, 8)
            return []

        def served() -> list[Operand]:
            source = value << 16 | self._paths.instruction.address
            cpu.left = self.serve(self._writer(address), address, source)
            return []

        self._access(address, NO_WRITE, wires.WATCH_WRITE, plain, served)
        cpu.steady = None

    def _writer(self, address: Operand) -> str:
        """Some games switch banks hundreds of times a frame."""
        is_switch = isinstance(address, int) and (address < 0x8000 or address == 0xFF00 | SVBK)
        if not isinstance(address, int) or not is_switch or self.assume(address, wires.WATCH_WRITE):
            return "write"
        return "write_mapper" if address < 0x8000 else "write_wram_bank"

    def _access(
        self,
        address: Operand,
        guard: int,
        watch: int,
        plain: Callable[[], list[Operand]],
        served: Callable[[], list[Operand]],
    ) -> list[Operand]:
        out, cpu = self._out, self._paths.cpu
        if isinstance(address, int):
            is_served = _UNWATCHED[address] & guard or self.assume(address, watch)
            results = served() if is_served else plain()
        elif self.expects_trap:
            trapped = out.branch(self._guard(address, guard))
            usual = out.block, [cpu.left, *plain()]
            out.block = trapped
            answers = served()
            cpu.left, *results = out.join([usual, (out.block, [cpu.left, *answers])])
        else:
            self._paths.retreat_if(self._guard(address, guard))
            results = plain()
        cpu.spend()
        return results

    def push(self, value: Operand) -> None:
        """With the idle cycle before. An SP that could disturb OAM fails the guard."""
        cpu = self._paths.cpu
        cpu["sp"] = sp = cpu["sp"] - 2 & 0xFFFF
        self._paths.retreat_if(self._guard(sp, NO_PUSH))
        self._out.store(self._locate(sp), value, 16)
        cpu.spend(3)
        cpu.steady = None

    def pop(self) -> Operand:
        cpu = self._paths.cpu
        sp = cpu["sp"]
        self._paths.retreat_if(self._guard(sp, NO_POP))
        cpu["sp"] = sp + 2 & 0xFFFF
        cpu.spend(2)
        return self._out.load(self._locate(sp), 16)

    def serve(self, service: str, first: Operand, second: Operand) -> Operand:
        """Calls one of the functions in hardware/native.py."""
        out = self._out
        function, its_wires = (
            out.load(out.field(f"host.native.{it}")) for it in (service, "wires")
        )
        return out.call(function, out.machine, its_wires, self._paths.cpu.left, first, second)

    def _guard(self, address: Operand, guard: int) -> Operand:
        return (
            self._out.load(self._out.load(self._out.field("host.native.guards")) + address, 8)
            & guard
        )

    def _locate(self, address: Operand) -> Operand:
        out = self._out
        if isinstance(address, int) and address >= 0xFF80:
            return out.field("memory.hram") + (address - 0xFF80)
        if isinstance(address, int) and 0xC000 <= address < 0xD000:
            return out.field("memory.wram") + (address - 0xC000)
        return out.load(out.field("host.banks.pages", address >> 12)) + address
