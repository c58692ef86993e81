"""The CPU's registers, to read and write from Python."""

from .console import Console
from .hardware.cpu import state as cpu
from .support.arguments import checked


class _Register:
    """One or two bytes of the register file, the high one first."""

    def __init__(self, *places: int) -> None:
        self.places = places

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, registers: "Registers", owner: type) -> int:
        if registers is None:
            return self
        return int.from_bytes([registers._file[place] for place in self.places])

    def __set__(self, registers: "Registers", value: int) -> None:
        size = len(self.places)
        data = checked(value, 256**size - 1, f"Register {self.name}").to_bytes(size)
        for place, byte in zip(self.places, data, strict=True):
            registers._file[place] = byte & 0xF0 if place == cpu.F else byte


class Registers:
    """`a f b c d e h l`, the pairs `af bc de hl`, `sp`, `pc` and `ime`."""

    __slots__ = ("_file", "_ime", "_pc", "_sp")

    a = _Register(cpu.A)
    f = _Register(cpu.F)
    b = _Register(cpu.B)
    c = _Register(cpu.C)
    d = _Register(cpu.D)
    e = _Register(cpu.E)
    h = _Register(cpu.H)
    l = _Register(cpu.L)  # noqa: E741
    af = _Register(cpu.A, cpu.F)
    bc = _Register(cpu.B, cpu.C)
    de = _Register(cpu.D, cpu.E)
    hl = _Register(cpu.H, cpu.L)

    def __init__(self, console: Console) -> None:
        self._file, self._ime = console.field("cpu.r"), console.field("cpu.ime")
        self._pc, self._sp = console.field("cpu.pc"), console.field("cpu.sp")

    @property
    def pc(self) -> int:
        """The address of the next instruction."""
        return int(self._pc[0])

    @pc.setter
    def pc(self, value: int) -> None:
        self._pc[0] = checked(value, 0xFFFF, "Register pc")

    @property
    def sp(self) -> int:
        """The stack pointer."""
        return int(self._sp[0])

    @sp.setter
    def sp(self, value: int) -> None:
        self._sp[0] = checked(value, 0xFFFF, "Register sp")

    @property
    def ime(self) -> bool:
        """Whether interrupts are enabled."""
        return bool(self._ime[0])

    @ime.setter
    def ime(self, value: bool) -> None:
        self._ime[0] = bool(value)

    def __repr__(self) -> str:
        pairs = (
            f"{name}={getattr(self, name):04X}" for name in ("af", "bc", "de", "hl", "sp", "pc")
        )
        return f"<Registers {' '.join(pairs)}>"
