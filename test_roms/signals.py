"""The ways in which test ROMs announce their own verdict."""

from gbcore.gameboy import GameBoy

from .result import FAIL, PASS

Verdict = tuple[str, str]  # the status, and what the ROM said

BLARGG_SIGNATURE = b"\xde\xb0\x61"
BLARGG_RUNNING, BLARGG_WANTS_RESET = 0x80, 0x81
MOONEYE_PASS, MOONEYE_FAIL = bytes([3, 5, 8, 13, 21, 34]), b"\x42" * 6


def _readable(text: bytes) -> str:
    printable = bytes(byte if 0x20 <= byte < 0x7F else 0x20 for byte in text)
    return " ".join(printable.decode().split())[-200:]


def _blargg_serial(gb: GameBoy) -> Verdict | None:
    text = gb.serial_output
    if b"Failed" in text:
        gb.run(60)  # for the rest of the sentence
        return FAIL, _readable(gb.serial_output)
    return (PASS, "") if b"Passed" in text else None


def _blargg_memory(gb: GameBoy) -> Verdict | None:
    if gb.memory[0xA001:0xA004] != BLARGG_SIGNATURE or gb.memory[0xA000] == BLARGG_RUNNING:
        return None
    # The signature is written just before the status, which may not be set yet.
    gb.run(8)
    status = gb.memory[0xA000]
    if status == BLARGG_WANTS_RESET:
        gb.reset()
        gb.run(8)
    if status in (BLARGG_RUNNING, BLARGG_WANTS_RESET):
        return None
    text = _readable(gb.memory[0xA004:0xC000].split(b"\0")[0])
    return (FAIL, f"code {status}: {text}") if status else (PASS, "")


def _mooneye(gb: GameBoy) -> Verdict | None:
    signs = bytes(getattr(gb.registers, name) for name in "bcdehl"), gb.serial_output[-6:]
    if MOONEYE_PASS in signs:
        return PASS, ""
    return (FAIL, "the registers hold mooneye's sign of failure") if MOONEYE_FAIL in signs else None


def verdict(gb: GameBoy) -> Verdict | None:
    if found := _blargg_serial(gb) or _blargg_memory(gb) or _mooneye(gb):
        return found
    if gb.locked:
        return FAIL, f"an illegal opcode locked the CPU at ${gb.registers.pc:04X}"
    return None
