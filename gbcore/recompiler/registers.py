"""The CPU along one path through a trace: which value each register holds, and the time."""

from typing import Self

from .ir import Function, Operand, Value

# Traces hand these on in the host's own registers, after the machine. The first few get registers
# that a call into the core keeps. See flags.py for `zero`, `carry` and `half`.
PASSED = ("hl", "sp", "bc", "de", "left", "a", "zero", "carry", "half")

_PAIRS = ("bc", "de", "hl")
_PAIR_OF = {half: pair for pair in _PAIRS for half in pair}
FOR_EVER = 1 << 32


class Registers:
    """A pair and its halves are each worked out from the other only when they are asked for."""

    def __init__(self, values: list[Operand]) -> None:
        self._values = dict(zip(PASSED, values, strict=True))
        self.spent = 0  # M-cycles that have yet to be taken from `left`
        self.granted = 0  # `left` is known to be at least this
        # What it takes to tell a loop that only waits:
        self.elapsed = 0
        self.steady: Operand | None = FOR_EVER  # for how long it would read the same and write none
        self._inputs: frozenset[str] = frozenset()
        self._outputs: frozenset[str] = frozenset()

    @classmethod
    def arguments(cls, function: Function) -> Self:
        return cls([Value(function, f"%{name}") for name in PASSED])

    def copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _values=dict(self._values))
        return other

    def __getitem__(self, name: str) -> Operand:
        self._inputs |= _parts(name) - self._outputs
        return self._find(name)

    def __setitem__(self, name: str, value: Operand) -> None:
        self._outputs |= _parts(name)
        if pair := _PAIR_OF.get(name):
            self._find(pair.replace(name, ""))
            self._values.pop(pair, None)
        elif name in _PAIRS:
            for half in name:
                self._values.pop(half, None)
        self._values[name] = value

    def _find(self, name: str) -> Operand:
        values = self._values
        if name not in values:
            if name in _PAIRS:
                values[name] = values[name[0]] << 8 | values[name[1]]
            else:
                pair = _PAIR_OF[name]
                values[name] = values[pair] >> 8 if name == pair[0] else values[pair] & 0xFF
        return values[name]

    def spend(self, cycles: int = 1) -> None:
        self.spent += cycles
        self.elapsed += cycles

    @property
    def left(self) -> Operand:
        """The M-cycles that begin before the next event."""
        return self._values["left"] - self.spent if self.spent else self._values["left"]

    @left.setter
    def left(self, value: Operand) -> None:
        self._values["left"], self.spent, self.granted = value, 0, 0

    def passed(self) -> list[Operand]:
        return [self.left if name == "left" else self._find(name) for name in PASSED]

    @property
    def would_repeat(self) -> bool:
        """Whether the path so far, taken again, would leave every register as it is now."""
        return self.steady is not None and not self._inputs & self._outputs


def _parts(name: str) -> frozenset[str]:
    return frozenset(name if name in _PAIRS else [name])
