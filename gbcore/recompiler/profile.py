"""Decides, from where the interpreter has been, what is worth translating."""

from collections.abc import Container

import numpy as np

from ..hardware.places import BANK, MOST_HEAT, SAMPLED_FRAMES, SAMPLING, TRAPPED
from .tables import HEAD, UNCOVERED, Tables
from .traces import Job, Program

WARM = 2  # samples
# Translated code is interpreted too, where an interrupt returns to it or a guard fails. A place in
# it gets a trace of its own if that happens this often, and in at least every other frame.
HOT = 32
LARGEST_JOB = 30_000  # instructions
LARGEST_GUESS = 200


def _banks(rom: bytes, places: list[int]) -> dict[int, bytes]:
    numbers = {0, *(place // BANK for place in places)}
    return {number: rom[number * BANK : (number + 1) * BANK] for number in numbers}


def _program(tables: Tables, rom: bytes, has_oam_bug: bool, places: list[int]) -> Program:
    return Program(_banks(rom, places), has_oam_bug, tables.traps.tobytes(), tables.edited)


def _is_worthwhile(program: Program, seeds: dict[int, int], least: int) -> bool:
    for place in sorted(seeds, key=seeds.__getitem__, reverse=True):
        if program.instruction(place):
            least -= seeds[place] * SAMPLING
            if least <= 0 or seeds[place] == MOST_HEAT:
                return True
    return False


def harvest(tables: Tables, rom: bytes, has_oam_bug: bool, least: int) -> Job | None:
    """A job, if it would have spared the interpreter at least so many instructions."""
    heat, cover = tables.heat[BANK:], tables.cover
    places = np.flatnonzero(heat != 0)
    counts, is_new = heat[places] & MOST_HEAT, cover[places] == UNCOVERED
    frames = int(tables.code[SAMPLED_FRAMES])
    is_hot = (counts >= min(max(frames // 2, HOT), MOST_HEAT)) & (cover[places] != HEAD)
    is_wanted = np.where(is_new, counts >= WARM, is_hot)
    if frames >= 2 * HOT:  # heat in translated code is a rate, so it is measured afresh
        heat[places[~is_new & ~is_hot]] &= TRAPPED
        tables.code[SAMPLED_FRAMES] = 0
    wanted = places[is_wanted].tolist()
    program = _program(tables, rom, has_oam_bug, wanted)
    seeds = dict(zip(wanted, counts[is_wanted].tolist(), strict=True))
    if not _is_worthwhile(program, seeds, least):
        return None
    seen = {*places.tolist(), *np.flatnonzero(cover != UNCOVERED).tolist()}
    trapped = set(places[heat[places] & TRAPPED != 0].tolist())
    return Job(program, seeds, seen, trapped, tables.heads, LARGEST_JOB)


def guess(tables: Tables, rom: bytes, has_oam_bug: bool, place: int) -> Job:
    """A job with no profile. It expects a trap at every other place, so that both ways are used."""
    everywhere: Container[int] = range(len(rom))
    program = _program(tables, rom, has_oam_bug, [place])
    return Job(program, {place: 1}, everywhere, range(0, len(rom), 2), tables.heads, LARGEST_GUESS)
