"""Runs SingleStepTests' vectors through the compiled CPU, on a flat 64 KiB bus that logs.

It replaces the bus module, so it needs a process of its own. It prints a JSON summary.
"""

import gzip
import json
import sys
from collections import namedtuple

import numpy as np

from gbcore import hardware
from gbcore.jit import entry, inline, switch

IDLE, READ, WRITE = range(3)
REGISTERS = "bcdehlfa"
FlatBus = namedtuple("FlatBus", "ram cycles traps")


@inline
def log(gb, wires, core, address: int, value: int, kind: int) -> None:
    wires.cycles[core.now >> 2] = address << 16 | value << 8 | kind
    core.now += 4


@inline
def idle(gb, core) -> None:
    core.now += 4


@inline
def idle_stepping(gb, core, address: int) -> None:
    core.now += 4


@inline
def read(gb, wires, core, address: int) -> int:
    log(gb, wires, core, address, wires.ram[address], READ)
    return wires.ram[address]


@inline
def write(gb, wires, core, address: int, value: int) -> None:
    wires.ram[address] = value
    log(gb, wires, core, address, value, WRITE)


fetch = read
hardware.bus = sys.modules["gbcore.hardware.bus"] = sys.modules[__name__]

from gbcore.hardware.cpu.core import check_in, check_out, new_core  # noqa: E402
from gbcore.hardware.cpu.execute import execute  # noqa: E402
from gbcore.hardware.cpu.operands import next_byte  # noqa: E402
from gbcore.hardware.machine import MACHINE  # noqa: E402


@entry
def step(machines, wires):
    gb, core = machines[0], new_core()
    check_out(gb, core)
    switch(execute, (gb, wires, core), next_byte(gb, wires, core), 256)
    check_in(gb, core)


def main(path):
    machines, ram, bus = np.zeros(1, MACHINE), np.zeros(0x10000, np.uint8), np.zeros(8, np.int64)
    cpu = machines["cpu"]
    with gzip.open(path) as file:
        vectors = json.load(file)
    checked, wrong = 0, []
    for opcode, cases in vectors.items():
        for case in cases:
            start, end = case["initial"], case["final"]
            machines["now"] = bus[:] = 0
            machines["host"]["next_event"] = 1000
            cpu["r"] = [start[name] for name in REGISTERS]
            cpu["pc"], cpu["sp"], cpu["ime"] = start["pc"], start["sp"], start["ime"]
            for address, value in start["ram"]:
                ram[address] = value
            step(machines, FlatBus(ram, bus, ram))
            got = dict(zip(REGISTERS, cpu["r"][0].tolist(), strict=True))
            got |= {name: int(cpu[name][0]) for name in ("pc", "sp", "ime")}
            got["ram"] = [[address, int(ram[address])] for address, _ in end["ram"]]
            got["bus"] = bus[: machines["now"][0] >> 2].tolist()
            kinds = {"r-m": READ, "-wm": WRITE}
            wanted = {**end, "ime": end["ime"] | end.get("ei", 0)}
            wanted["bus"] = [
                address << 16 | value << 8 | kinds[pins] if pins in kinds else IDLE
                for address, value, pins in case["cycles"]
            ]
            if opcode in ("10", "76"):
                # The vectors log cycles that STOP and HALT sleep through, and take STOP to be
                # one byte long. On hardware that needs a pending interrupt.
                wanted["bus"] = wanted["bus"][: 1 + (opcode == "10")]
                wanted["pc"] = (wanted["pc"] + (opcode == "10")) & 0xFFFF
            checked += 1
            if differing := [key for key in got if got[key] != wanted[key]]:
                wrong.append(f"{case['name']}: {differing}")
    print(json.dumps({"checked": checked, "wrong": wrong[:20]}))


main(sys.argv[1])
