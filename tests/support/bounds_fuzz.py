"""Hostile ROMs and states. Run with NUMBA_BOUNDSCHECK=1, so that a stray index raises."""

import random
import sys
from contextlib import suppress

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbcore import Error, GameBoy, Link, jit
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.cartridges.mappers.kinds import BY_NAME
from gbcore.envs import load_pack
from gbcore.envs.packs import catalog
from gbcore.machines import Machines
from gbcore.parsers.programs import plan_for
from gbcore.parsers.reading import Reading
from gbcore.state import state_file
from tests.support.programs import busy_console, seeds

# Left in, these would end most programs within a few dozen instructions.
DEAD_ENDS = bytes.fromhex("10 76 D3 DB DD E3 E4 EB EC ED F4 FC FD FF")
LIVELY = bytes.maketrans(DEAD_ENDS, bytes.fromhex("E0 E0 E0 E0 EA EA E2 F0 3E 3E 22 E0 EA E0"))
fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=int(sys.argv[1]))


def play(gb, rng):
    gb.watch(range(0xFE00, 0x10000), lambda hit: None, on="change") if rng.random() < 0.1 else None
    if rng.random() < 0.1:
        place = rng.randrange(0x8000, 0xFF00)
        gb.hook(range(0x8000, 0x10000), "read", record=[place, "hl"], set={place: 0xFF})
    for _ in range(3):
        gb.hold(rng.randrange(256))
        gb.run(2)
    assert len(gb.memory[:]) == 0x10000


@fuzz
@given(seeds, st.sampled_from(list(BY_NAME)), st.sampled_from(["dmg", "cgb"]))
def random_roms(seed, mapper, model):
    rng = random.Random(seed)
    rom = rng.randbytes(rng.choice([1, 0x150, 0x8000, 0x8001, 0x14000, 0x40000]))
    rom = rom.translate(LIVELY) if rng.random() < 0.9 else rom
    boot_rom = rom[:0x900].ljust(0x900)[: 0x100 if model == "dmg" else 0x900]
    cartridge = load_cartridge(rom, mapper=mapper)
    play(GameBoy(cartridge, model, True, boot_rom=boot_rom if rng.random() < 0.2 else None), rng)


@fuzz
@given(seeds)
def busy_programs(seed):
    play(busy_console(seed, audio=True), random.Random(seed))


@fuzz
@given(seeds)
def linked_programs(seed):
    rng, link = random.Random(seed), Link(busy_console(seed), busy_console(seed + 1, audio=True))
    for _ in range(3):
        for gb in link:
            gb.memory[0xFF02] = rng.choice([0x80, 0x81, 0x83])
        link.plugged = rng.random() < 0.8
        link.run(1)


@fuzz
@given(seeds)
def tampered_states(seed):
    rng = random.Random(seed)
    gb, victim = busy_console(seed), busy_console(seed, audio=True)
    with gb.watch(range(0x150, 0x8000), lambda hit: 1 / rng.randrange(2000), on="execute"):
        try:
            gb.run(3)
        except ZeroDivisionError:
            gb._console.field("host.watcher.queued")[0] = 0  # stopped in the middle of a line
    fields = [view for _, view in state_file._fields(gb._console.machines) if view.size < 200]
    for view in rng.sample(fields, 6):
        value = rng.choice([-1, -(2**63), 2**63 - 1, 2**40, 255, 1000, rng.randrange(200)])
        view[...] = np.array(value).astype(view.dtype)
    try:
        victim.restore(state_file.decode(victim._console, state_file.encode(gb._console), "state"))
    except Error:
        return
    play(victim, rng)


@fuzz
@given(seeds)
def fields_of_any_memory(seed):
    """Every shipped pack's, but for those in Python, on a machine full of noise."""
    rng = random.Random(seed)
    gb = GameBoy(load_cartridge(rng.randbytes(0x20000), mapper="mbc5"), "cgb")
    for name in ("memory.wram", "memory.hram", "ppu.vram", "ppu.oam"):
        view = gb._console.field(name)
        view[:] = np.frombuffer(rng.randbytes(view.nbytes), view.dtype)
    gb.registers.sp, gb.registers.pc = rng.randrange(0xC000, 0x10000), rng.randrange(0x10000)
    parser = rng.choice(PARSERS)
    for term in parser.terms.values():
        with suppress(Error):  # such as a bank that this cartridge lacks
            if not plan_for(tuple(term.nodes)).given:
                Reading(parser, Machines(gb)).evaluate(tuple(term.nodes))


def skills_in_a_batch():
    envs = gymnasium.make_vec("gbcore/demo-v0", 4, task="buy_lantern", actions="skills")
    rng, (_, infos) = np.random.default_rng(0), envs.reset(seed=0)
    for _ in range(100):
        masks = infos["action_mask"]
        infos = envs.step((rng.random(masks.shape) * masks).argmax(1))[-1]


PARSERS = [load_pack(name).parser for name in catalog.ids()]

assert jit.BOUNDS_CHECKED
# The checks are real: with a ROM shorter than its board, the first fetch is out of bounds.
broken = GameBoy("demo", recompile="off")
broken._console.rom.bytes = broken._console.rom.bytes[:0x80]
broken._watches._rewire()
with pytest.raises(IndexError):
    broken.run()

random_roms()
busy_programs()
linked_programs()
tampered_states()
fields_of_any_memory()
skills_in_a_batch()
print("in bounds")
