"""Turns traces into chunks: object code, with what must hold for each trace in it to be used."""

import uuid
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..hardware.cpu import state
from ..hardware.entries import Numbers
from ..hardware.wires import WATCH_EXECUTE
from . import flags, llvm
from .instructions import translate
from .ir import Function, Value
from .memory import Bus
from .paths import CONVENTION, PARAMETERS, Paths, pass_on, trace_at
from .registers import PASSED, Registers
from .traces import Job, Trace, plan

CHUNK_SIZE = 1500  # instructions: about a second's work, after which the consoles can have it
CHECKED_CYCLES = 40  # at most, for each look at the deadline

_STORED = {name: getattr(state, name.upper()) for name in "abcdehl"}


class Chunk(NamedTuple):
    name: str  # of its one symbol: the addresses of `enter`, `leave` and then each trace
    code: bytes
    heads: Numbers
    places: Numbers  # a row for each instruction: its trace's number and its place
    assumptions: Numbers  # rows of a trace's number and an `Assumption`


def _enter() -> str:
    """`enter(gb, left)` takes the registers out of the machine. It returns the cycles left."""
    out = Function()
    cpu = Registers([Value(out, "%left") if name == "left" else 0 for name in PASSED])
    for name, index in _STORED.items():
        cpu[name] = out.load(out.field("cpu.r", index)) & 0xFF
    flags.unpack(cpu, out.load(out.field("cpu.r", state.F)))
    cpu["sp"], pc = (out.load(out.field(f"cpu.{name}")) & 0xFFFF for name in ("sp", "pc"))
    out.store(out.field("host.native.leave"), out.define("ptrtoint ptr @leave to i64"))
    pass_on(out, trace_at(out, pc), cpu, pc, is_tail=False)
    return out.text("define internal i64 @enter(i64 %gb, i64 %left) #0")


def _leave() -> str:
    out = Function()
    cpu = Registers.arguments(out)
    for name, index in _STORED.items():
        out.store(out.field("cpu.r", index), cpu[name])
    out.store(out.field("cpu.r", state.F), flags.pack(cpu))
    out.store(out.field("cpu.sp"), cpu["sp"])
    out.store(out.field("cpu.pc"), Value(out, "%pc"))
    out.block.append("ret i64 %left")
    return out.text(f"define internal {CONVENTION} i64 @leave({PARAMETERS}) #0")


def _write(job: Job, trace: Trace, name: str) -> tuple[str, Bus]:
    ahead: dict[int, int] = {}  # cycles on the longest way out
    for each in reversed(trace):
        onward = max((ahead.get(place, 0) for place in each.successors()), default=0)
        ahead[each.place] = min(each.cycles + onward, CHECKED_CYCLES)
    paths = Paths(name, trace)
    bus = Bus(paths, job.program.traps, job.program.has_oam_bug)
    for each in trace:
        paths.begin(each, ahead[each.place])
        bus.assume(each.address, WATCH_EXECUTE)
        bus.expects_trap = each is paths.head or each.place in job.trapped
        translate(paths, bus)
    return paths.text(), bus


def make_chunk(job: Job, traces: list[Trace], target: llvm.Target) -> Chunk:
    name, places, assumptions = f"chunk_{uuid.uuid4().hex}", [], []
    functions = {"@enter": _enter(), "@leave": _leave()}
    for number, trace in enumerate(traces):
        symbol = f"@trace_{number}_at_{trace[0].place:x}"
        functions[symbol], bus = _write(job, trace, symbol)
        places += [(number, each.place) for each in trace]
        assumptions += [(number, *each) for each in bus.assumptions]
    listed = ", ".join(f"ptr {symbol}" for symbol in functions)
    table = f"@{name} = constant [{len(functions)} x ptr] [{listed}]"
    code = llvm.compile_module("\n".join([table, *functions.values()]), target)
    heads = np.array([trace[0].place for trace in traces])
    return Chunk(name, code, heads, np.array(places), np.array(assumptions))


def make_chunks(job: Job, target: llvm.Target | None = None) -> Iterator[Chunk]:
    batch: list[Trace] = []
    size, traces = 0, plan(job)
    for trace in traces:
        batch.append(trace)
        size += len(trace)
        if size >= CHUNK_SIZE or trace is traces[-1]:
            yield make_chunk(job, batch, target or llvm.this_computer())
            batch, size = [], 0
