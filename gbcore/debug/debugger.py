"""Breakpoints, single steps, and who writes where, on one console."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping

from gbcore.cartridges.symbols import Location

from ..gameboy import GameBoy
from ..support.locks import synchronized
from ..watches import Hit, Hook
from .disassembly import Instruction, disassemble

STEP_FRAMES = 600  # a step gives up after this long, as on a CPU that sleeps for ever


class Break(Exception):
    """Ends `GameBoy.run` just before a breakpoint's instruction. The next run goes on from it."""


class Debugger:
    def __init__(self, gb: GameBoy, symbols: Mapping[str, Location] | None = None) -> None:
        self.gb, self._lock = gb, gb._lock
        self.breakpoints: dict[Location, Hook] = {}
        self.writers = Counter[Location]()  # of the traced address, by instruction
        self._trace: Hook | None = None
        self.use_symbols(gb.symbols if symbols is None else symbols)

    def use_symbols(self, symbols: Mapping[str, Location]) -> None:
        self._symbols = sorted((at, bank or 0, name) for name, (bank, at) in symbols.items())

    def located(self, address: int) -> Location:
        """With the bank that is mapped there now, if it is switchable ROM."""
        if not 0x4000 <= address < 0x8000:
            return Location(None, address)
        self.gb.memory[address]  # brings the mapping up to date after a state is loaded
        offset = self.gb._console.field("host.banks.rom_offsets")[address >> 13]
        return Location(int(offset + address) >> 14, address)

    def name_of(self, place: Location, exactly: bool = False) -> str | None:
        """The nearest symbol at or before it in the same bank, as `name` or `name+3`."""
        index = bisect_right(self._symbols, (place.address + 1,))
        for address, bank, name in map(self._symbols.__getitem__, range(index - 1, -1, -1)):
            distance = place.address - address
            if (exactly and distance) or (address < 0x8000) != (place.address < 0x8000):
                break
            if place.bank is None or bank in (0, place.bank):
                return f"{name}+{distance}" if distance else name
        return None

    def instruction_at(self, place: Location) -> Instruction:
        bank, address = place
        code = self.gb.memory[bank, address : min(address + 3, 0x8000 if bank else 0x10000)]
        return disassemble(code, address, lambda it: self.name_of(self.located(it), exactly=True))

    def listing(self, address: int, count: int) -> list[Instruction]:
        found: list[Instruction] = []
        while len(found) < count and address <= 0xFFFF:
            found.append(self.instruction_at(Location(None, address)))
            address = found[-1].end
        return found

    def start_before(self, address: int, instructions: int) -> int:
        """Code cannot be read backwards, so this is the best of the starts that lead there."""
        for start in range(max(address - 3 * instructions, 0), address):
            starts = [each.address for each in self.listing(start, 3 * instructions + 1)]
            if address in starts:
                return starts[max(starts.index(address) - instructions, 0)]
        return address

    def toggle_breakpoint(self, place: Location) -> None:
        if place in self.breakpoints:
            self.breakpoints.pop(place).remove()
        else:
            self.breakpoints[place] = self.gb.watch(tuple(place), self._stop, "execute")  # type: ignore[arg-type]

    @staticmethod
    def _stop(hit: Hit) -> None:
        raise Break(f"${hit.address:04X}")

    @synchronized
    def step(self, over_calls: bool = False) -> None:
        """Runs one instruction, or into the interrupt that comes first."""
        gb, clock = self.gb, self.gb._console.field("now")
        began, stack = int(clock[0]), gb.registers.sp
        current = self.instruction_at(Location(None, gb.registers.pc))
        skipping = over_calls and current.text.startswith(("call", "rst"))

        def stop_if_moved(hit: Hit) -> None:
            if clock[0] != began and not (skipping and gb.registers.sp < stack):
                self._stop(hit)

        with gb.watch(current.end & 0xFFFF if skipping else slice(None), stop_if_moved, "execute"):
            for _ in range(STEP_FRAMES):
                try:
                    gb.run(1)
                except Break:
                    if clock[0] != began:
                        return

    def trace_writes(self, place: Location | None) -> None:
        """Counts the instructions that write there from now on, in `writers`."""
        if self._trace:
            self._trace.remove()
        self.writers.clear()
        self._trace = place and self.gb.watch(tuple(place), self._count, "write")  # type: ignore[arg-type]

    def _count(self, hit: Hit) -> None:
        self.writers[self.located(hit.pc)] += 1
