"""Cuts the code that a job asks for into traces.

A trace has one way in, its head, and lies in one bank. It takes in both sides of a branch that goes
forward, and may loop back to its head. Calls, returns and other loops go from trace to trace.
"""

from collections import defaultdict, deque
from collections.abc import Container, Iterator
from typing import NamedTuple

from ..hardware.places import BANK
from ..hardware.wires import WATCH_EXECUTE
from .decoding import LONGEST, Instruction, address_of, decode

LONGEST_TRACE = 96  # instructions

Trace = list[Instruction]  # in order of address


class Program(NamedTuple):
    """A ROM as some consoles have it."""

    banks: dict[int, bytes]  # those that matter, as they were in the cartridge
    has_oam_bug: bool
    traps: bytes
    edited: frozenset[int]  # places that Python has changed

    def instruction(self, place: int) -> Instruction | None:
        """None for one that the interpreter must run."""
        is_edited = self.edited and not self.edited.isdisjoint(range(place, place + LONGEST))
        if is_edited or self.traps[address_of(place)] & WATCH_EXECUTE:
            return None
        return decode(self.banks[place // BANK], place)


class Job(NamedTuple):
    program: Program
    seeds: dict[int, int]  # the places that need translating, with their heat
    seen: Container[int]  # places worth following a branch to
    trapped: Container[int]  # where a pointer has led to a chip or a watch
    heads: Container[int]  # of the traces that there are
    limit: int  # on instructions


def _reach(job: Job) -> dict[int, Instruction]:
    """The seeds, and all that they are seen to lead to, up to the traces that there are."""
    found: dict[int, Instruction] = {}
    waiting = deque(sorted(job.seeds, key=lambda place: -job.seeds[place]))
    while waiting and len(found) < job.limit:
        place = waiting.popleft()
        if place in found or place in job.heads:
            continue
        if instruction := job.program.instruction(place):
            found[place] = instruction
            if instruction.is_conditional or instruction.is_call:
                possible = [instruction.target, instruction.end]
            else:
                possible = [instruction.target]
                waiting.extendleft(instruction.successors())  # certain to run, whether seen or not
            places = (_place_from(instruction, address) for address in possible)
            waiting.extend(each for each in places if each is not None and each in job.seen)
    return found


def _place_from(instruction: Instruction, address: int | None) -> int | None:
    return address if address is not None and address < BANK else instruction.neighbour(address)


def _landings(found: dict[int, Instruction]) -> Iterator[int]:
    """Places that are entered from outside whatever trace lies before them."""
    far = set()
    for each in found.values():
        if each.is_call:
            yield each.place + each.length
        target = _place_from(each, each.target)
        if target is None:
            far.add(each.target)  # in whichever bank is mapped
        elif target <= each.place or target not in each.successors() or each.is_call:
            yield target
    yield from (place for place, each in found.items() if each.address in far)


def plan(job: Job) -> list[Trace]:
    """The hottest first."""
    found = _reach(job)
    landings = set(_landings(found))
    traces: dict[int, Trace] = {}
    entered_from = defaultdict[int, set[int]](set)
    for place, instruction in sorted(found.items()):
        head, *others = entered_from[place] or [place]
        if others or place in landings or len(traces.get(head, ())) >= LONGEST_TRACE:
            head = place
        traces.setdefault(head, []).append(instruction)
        for after in instruction.successors():
            entered_from[after].add(head)
    return sorted(traces.values(), key=lambda it: -sum(job.seeds.get(each.place, 0) for each in it))
