"""The paths through one trace: how they fork and meet, keep to the deadline, and leave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .decoding import Instruction
from .ir import Block, Function, Operand
from .registers import FOR_EVER, PASSED, Registers

CONVENTION = "preserve_nonecc"  # all arguments in registers, on x86-64 and AArch64
PARAMETERS = ", ".join(f"i64 %{name}" for name in ("gb", *PASSED, "pc"))


def pass_on(
    out: Function, callee: object, cpu: Registers, pc: Operand, is_tail: bool = True
) -> None:
    listed = ", ".join(f"i64 {value}" for value in (out.machine, *cpu.passed(), pc))
    result = out.define(f"{'musttail' * is_tail} call {CONVENTION} i64 {callee}({listed})")
    out.block.append(f"ret i64 {result}")


def trace_at(out: Function, pc: Operand) -> Operand:
    """Whatever is mapped there now. Where there is no trace, it is the function that leaves."""
    distance = out.load(out.load(out.field("host.banks.traces", pc >> 14)) + 8 * pc)
    return out.pointer(out.load(out.field("host.native.leave")) + distance)


class Paths:
    """Instructions are written in order of address, so all ways into one are known by then."""

    def __init__(self, name: str, instructions: Sequence[Instruction]) -> None:
        self.out, self._name = Function(), name
        self.cpu = self._before = Registers.arguments(self.out)
        self.head = self.instruction = instructions[0]
        self.is_open = True
        self._places = {each.place for each in instructions}
        self._arrivals = defaultdict[int, list[tuple[Block, Registers]]](list)
        self._arrivals[self.head.place].append((self.out.block, self.cpu))
        self._retreats: list[tuple[Block, list[Operand]]] = []

    def begin(self, instruction: Instruction, cycles_ahead: int) -> None:
        """No event may fall due inside an instruction. One check covers `cycles_ahead`."""
        arrivals = self._arrivals.pop(instruction.place)
        self.out.block, self.cpu = arrivals[0] if len(arrivals) == 1 else self._meet(arrivals)
        self.instruction, self._before, self.is_open = instruction, self.cpu.copy(), True
        if self.cpu.spent + instruction.cycles > self.cpu.granted:
            self.retreat_if(self.out.compare("slt", self.cpu.left, cycles_ahead))
            self.cpu.granted = self.cpu.spent + cycles_ahead

    def _meet(self, arrivals: list[tuple[Block, Registers]]) -> tuple[Block, Registers]:
        brought = []
        for self.out.block, each in arrivals:
            brought.append((self.out.block, each.passed()))
        cpu = Registers(self.out.join(brought))
        cpu.granted, cpu.steady = min(each.granted - each.spent for _, each in arrivals), None
        return self.out.block, cpu

    def retreat_if(self, condition: Operand) -> None:
        """Leaves with the instruction not begun, so it must not have written to memory yet."""
        if isinstance(condition, int) and not condition:
            return
        out, address = self.out, self.instruction.address
        taken, onward = out.branch(condition, is_rare=True), out.block
        out.block = taken
        if self.instruction is self.head:
            pass_on(out, "@leave", self._before.copy(), address)
        else:  # a trace that begins here may be able to do it
            self._retreats.append((taken, [*self._before.copy().passed(), address]))
        out.block = onward

    @contextmanager
    def when(self, condition: Operand) -> Iterator[None]:
        """For the path on which a branch is taken, which must end in a jump."""
        taken, onward, cpu = self.out.branch(condition), self.out.block, self.cpu
        self.out.block, self.cpu = taken, cpu.copy()
        yield
        self.out.block, self.cpu, self.is_open = onward, cpu, True

    def jump(self, pc: Operand, may_stay: bool = True) -> None:
        """`may_stay` is for a jump that the plan of the trace foresaw."""
        self.is_open = False
        place = self.instruction.neighbour(pc) if isinstance(pc, int) and may_stay else None
        if place == self.head.place:
            self._skip_waiting()
            pass_on(self.out, self._name, self.cpu, pc)
        elif place in self._places and place > self.instruction.place:
            self._arrivals[place].append((self.out.block, self.cpu))
        else:
            pass_on(self.out, trace_at(self.out, pc), self.cpu, pc)

    def _skip_waiting(self) -> None:
        """Only time passes in the turns of a loop that are certain to be the same as this one."""
        cpu = self.cpu
        if cpu.would_repeat and cpu.steady is not None:
            left = cpu.left
            span = left if cpu.steady == FOR_EVER else self.out.smaller(left, cpu.steady)
            # `left` is not negative: this jump was checked against the deadline.
            cpu.left = left - span // cpu.elapsed * cpu.elapsed

    def text(self) -> str:
        if self._retreats:
            *values, pc = self.out.join(self._retreats)
            pass_on(self.out, trace_at(self.out, pc), Registers(values), pc)
        return self.out.text(f"define internal {CONVENTION} i64 {self._name}({PARAMETERS}) #0")
