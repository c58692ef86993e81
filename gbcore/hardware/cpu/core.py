"""The few values that every instruction changes, kept out of memory while the CPU runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import inline, local_record

if TYPE_CHECKING:
    from ..machine import Machine

NOT_PREFETCHED = -1


class Core:
    """While one is in use, `gb.now` and `gb.cpu.pc` are stale. Pass it only to `inline` code."""

    now: int
    pc: int
    instruction: int  # the address of the one in progress
    operands: int  # the bytes after the opcode, or NOT_PREFETCHED


new_core = local_record(Core)


@inline
def check_out(gb: Machine, core: Core) -> None:
    core.now = gb.now
    core.pc = gb.cpu.pc & 0xFFFF
    core.instruction = gb.host.watcher.instruction
    core.operands = NOT_PREFETCHED


@inline
def check_in(gb: Machine, core: Core) -> None:
    gb.now = core.now
    gb.cpu.pc = core.pc
