"""SingleStepTests' vectors, each as a trace of one instruction on a flat 64 KiB bus that logs."""

import ctypes
import gzip
import json

import numpy as np
import pytest

from gbcore.hardware.machine import MACHINE
from gbcore.hardware.wires import WATCH_READ, WATCH_WRITE
from gbcore.recompiler import llvm, memory
from gbcore.recompiler.chunks import make_chunk
from gbcore.recompiler.decoding import Instruction, decode
from gbcore.recompiler.traces import Job, Program
from tests.support import needs

REGISTERS = "bcdehlfa"
Service = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
Enter = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)
SOMEWHERE = 0x1234


class Anywhere(Instruction):
    """The vectors run code from any address."""

    address = property(lambda self: self.place)
    end = property(lambda self: self.place + self.length & 0xFFFF)


def instruction_of(case):
    """Cases share a trace if they can: it is at SOMEWHERE unless its own address matters."""
    pc, ram = case["initial"]["pc"], dict(case["initial"]["ram"])
    found = decode(bytes(ram.get(pc + offset & 0xFFFF, 0) for offset in range(3)), 0)
    is_straight = found and found.falls_through and not found.is_conditional
    return found and Anywhere(SOMEWHERE if is_straight else pc, *found[1:])


class FlatMachine:
    """Every access of one byte is watched, so it is logged. The stack is reached directly."""

    def __init__(self):
        self.machines, self.ram = np.zeros(1, MACHINE), np.zeros(0x10001, np.uint8)
        self.cpu, self.log = self.machines["cpu"], []
        self.traces = np.zeros(0x10000, np.int64)
        self._guards = np.full(0x10000, memory.NO_READ | memory.NO_WRITE, np.uint8)
        banks, native = self.machines["host"]["banks"], self.machines["host"]["native"]
        banks["pages"], banks["traces"] = self.ram.ctypes.data, self.traces.ctypes.data
        native["guards"] = self._guards.ctypes.data
        services = dict.fromkeys(["write", "write_mapper", "write_wram_bank"], self._write)
        services |= {"read": self._read, "enable_interrupts": self._enable_interrupts}
        self._services = {name: Service(function) for name, function in services.items()}
        for name, service in self._services.items():
            native[name] = ctypes.cast(service, ctypes.c_void_p).value

    def _read(self, gb, wires, left, address, source):
        self.log.append((left, address, int(self.ram[address]), "r-m"))
        return left << 32 | int(self.ram[address])

    def _write(self, gb, wires, left, address, source):
        self.log.append((left, address, source >> 16, "-wm"))
        self.ram[address] = source >> 16
        return left

    def _enable_interrupts(self, gb, wires, left, delay, unused):
        self.cpu["ime"] = True
        return left


def differences(flat, case, instruction, enter, distance):
    start, end, cpu = case["initial"], case["final"], flat.cpu
    cpu["r"] = [start[name] for name in REGISTERS]
    cpu["pc"], cpu["sp"], cpu["ime"] = instruction.address, start["sp"], start["ime"]
    for address, value in start["ram"]:
        flat.ram[address] = value
    flat.log, flat.traces[instruction.address] = [], distance
    left = enter(flat.machines.ctypes.data, instruction.cycles)
    flat.traces[instruction.address] = 0
    got = dict(zip(REGISTERS, cpu["r"][0].tolist(), strict=True))
    got |= {name: int(cpu[name][0]) for name in ("sp", "ime")}
    got["pc"] = int(cpu["pc"][0]) - instruction.address + start["pc"] & 0xFFFF
    got["ram"] = [[address, int(flat.ram[address])] for address, _ in end["ram"]]
    got["cycles"] = instruction.cycles - left
    got["bus"] = [(instruction.cycles - left, *access) for left, *access in flat.log]
    wanted = end | {"ime": end["ime"] | end.get("ei", 0), "cycles": len(case["cycles"])}
    accesses = [(cycle, *each) for cycle, each in enumerate(case["cycles"]) if "m" in each[2]]
    uses_stack = start["sp"] != end["sp"]
    wanted["bus"] = [] if uses_stack else accesses[instruction.length :]
    return [key for key in got if got[key] != wanted[key]]


@pytest.mark.slow
def test_translated_instructions_match_the_sm83_vectors():
    with gzip.open(needs.sm83_vectors()) as file:
        cases = [case for group in json.load(file).values() for case in group]
    translated = [(case, found) for case in cases if (found := instruction_of(case))]
    assert len(translated) == 25_000 - 2 * 50  # all but HALT and STOP
    instructions = list(dict.fromkeys(found for _, found in translated))
    program = Program({}, False, bytes([WATCH_READ | WATCH_WRITE]) * 0x10000, frozenset())
    traces = [[each] for each in instructions]
    chunk = make_chunk(Job(program, {}, (), (), (), 0), traces, llvm.this_computer())
    loader, flat = llvm.Loader(), FlatMachine()
    enter, leave, *addresses = loader.load(chunk.code, chunk.name, 2 + len(traces)).tolist()
    distances = {each: at - leave for each, at in zip(instructions, addresses, strict=True)}
    wrong = {
        case["name"]: differing
        for case, found in translated
        if (differing := differences(flat, case, found, Enter(enter), distances[found]))
    }
    assert wrong == {}
