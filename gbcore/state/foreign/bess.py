"""BESS 1.1, the state format that SameBoy and others share."""

import re
import struct
from collections.abc import Iterator

from gbcore.cartridges import clock_file
from gbcore.cartridges.cartridge import Cartridge

from ... import __version__
from ...hardware.cpu.state import LOCKED, RUNNING, STOPPED
from ...hardware.io import HDMA5
from .portable import REGISTERS, Portable

MARK = b"BESS"
SUFFIXES = re.compile(r"\.(bess|sn?\d)", re.IGNORECASE)  # with SameBoy's and BGB's slots

_HEADER = struct.Struct("<4sI")
_CORE = struct.Struct("<HH4s6HBBBx128s14I")
_WRITE = struct.Struct("<HB")
_OWN_NAME = b"gbcore"
_MODELS = {b"G": "dmg", b"S": "dmg", b"C": "cgb"}


def _rom_info(cartridge: Cartridge) -> bytes:
    header = cartridge.data[:0x150].ljust(0x150, b"\xff")
    return header[0x134:0x144] + header[0x14E:]


def encode(state: Portable, cartridge: Cartridge, own_state: bytes) -> bytes:
    """Our own state file goes first, as the format intends, so that it is exact for us."""
    memories, data, places = state.memories, bytearray(own_state), list[int]()
    palettes = memories["ppu.palettes"]
    buffers = memories["memory.wram"], memories["ppu.vram"], state.cartridge_ram
    for buffer in (
        *buffers,
        memories["ppu.oam"],
        memories["memory.hram"],
        palettes[:64],
        palettes[64:],
    ):
        places += len(buffer), len(data)
        data += buffer
    model, registers = b"CC  " if state.model == "cgb" else b"GD  ", state.registers.values()
    cpu = (
        state.ime,
        state.interrupts_enabled,
        RUNNING if state.cpu_mode == LOCKED else state.cpu_mode,
    )
    blocks = {
        b"NAME": b"%s v%s" % (_OWN_NAME, __version__.encode()),
        b"INFO": _rom_info(cartridge),
        b"CORE": _CORE.pack(1, 1, model, *registers, *cpu, state.ports, *places),
        b"MBC ": b"".join(_WRITE.pack(*write) for write in state.mapper_writes),
    }
    if state.clock and state.clock_memory:
        blocks[b"HUC3"] = clock_file.to_huc3_footer(state.clock_memory, state.clock)
    elif state.clock:
        blocks[b"RTC "] = clock_file.to_footer(state.clock)
    first = len(data)
    for name, block in blocks.items():
        data += _HEADER.pack(name, len(block)) + block if block else b""
    return bytes(data) + _HEADER.pack(b"END ", 0) + struct.pack("<I", first) + MARK


def _blocks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = int.from_bytes(data[-8:-4], "little")
    while at + _HEADER.size <= len(data):
        name, size = _HEADER.unpack_from(data, at)
        if name == b"END ":
            return
        at += _HEADER.size + size
        yield name, data[at - size : at]
    raise ValueError("it has no END block")


def _core(blocks: dict[bytes, bytes]) -> tuple:  # type: ignore[type-arg]
    if len(blocks.get(b"CORE", b"")) < _CORE.size:
        raise ValueError("it has no whole CORE block")
    return _CORE.unpack_from(blocks[b"CORE"])


def own_state(data: bytes) -> bytes | None:
    """The state file at the start of one that we wrote."""
    blocks = dict(_blocks(data))
    return (
        data[: _core(blocks)[-13]] or None
        if blocks.get(b"NAME", b"").startswith(_OWN_NAME)
        else None
    )


def decode(data: bytes, cartridge: Cartridge) -> Portable:
    """Raises ValueError with what is wrong."""
    blocks = dict(_blocks(data))
    major, _, model, *registers, ime, enabled, mode, ports = (core := _core(blocks))[:-14]
    if major != 1:
        raise ValueError(f"it is of version {major}, and only 1 is known")
    if (info := blocks.get(b"INFO", _rom_info(cartridge))) != _rom_info(cartridge):
        title = re.split(rb"[^ -~]", info[:16])[0].decode()
        raise ValueError(f"it was made with another ROM, {title!r}, not {cartridge.title!r}")
    places = list(zip(core[-14::2], core[-13::2], strict=True))
    if model[:1] not in _MODELS or mode > STOPPED or max(map(sum, places)) > len(data):
        raise ValueError("its CORE block is damaged")
    wram, vram, ram, oam, hram, *palettes = (data[at : at + size] for size, at in places)
    mapper = blocks.get(b"MBC ", b"")
    writes = list(_WRITE.iter_unpack(mapper[: len(mapper) // 3 * 3]))
    is_mapper = (at < 0x8000 or 0xA000 <= at < 0xC000 for at, _ in writes)
    if len(mapper) % 3 or len(writes) > 256 or not all(is_mapper):
        raise ValueError("its MBC block is damaged")
    memories = {"memory.wram": wram, "ppu.vram": vram, "ppu.oam": oam, "memory.hram": hram}
    if all(palettes):
        memories["ppu.palettes"] = b"".join(each[:64].ljust(64, b"\0") for each in palettes)
    footer, memory = blocks.get(b"RTC ", b""), b""
    clock = clock_file.from_footer(footer) if len(footer) == 48 else None
    if cartridge.mapper == "huc3" and len(blocks.get(b"HUC3", b"")) == 17:
        memory, clock = clock_file.from_huc3_footer(blocks[b"HUC3"])
    ports = bytearray(ports)
    if not ports[HDMA5] & 0x80:  # loading starts no transfer, and SameBoy always writes zero
        ports[HDMA5] = 0xFF
    return Portable(
        _MODELS[model[:1]],
        dict(zip(REGISTERS, registers, strict=True)),
        bool(ime),
        enabled,
        mode,
        ports,
        memories=memories,
        cartridge_ram=ram,
        mapper_writes=writes,
        clock=clock,
        clock_memory=memory,
    )
