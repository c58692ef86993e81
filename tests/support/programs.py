"""Random programs that keep every chip busy, for property tests."""

import random

from hypothesis import strategies as st

from gbcore import GameBoy
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.cartridges.header import CARTRIDGE_TYPES
from gbcore.cartridges.mappers.kinds import BY_NAME

from .assembler import PORTS
from .roms import make_rom

KINDS = [code for code, kind in CARTRIDGE_TYPES.items() if kind.mapper in BY_NAME]
BUSY_PORTS = [
    *{*PORTS.values()},
    *[PORTS[name] for name in ("LCDC", "SCX", "WX", "WY", "STAT")] * 4,
]
BUSY_PORTS.sort()

seeds = st.integers(0, 2**32)


def _statement(rng):
    byte, choice = rng.randrange(256), rng.random()
    if choice < 0.55:
        port = rng.choice(BUSY_PORTS)
        if port in (PORTS["LCDC"], PORTS["NR52"]) and rng.random() < 0.97:
            byte |= 0x80
        if port in (PORTS["WX"], PORTS["WY"]):
            byte = rng.choice([0, 1, 7, 80, 165, 166, 167, byte, byte])
        if port == PORTS["DMA"]:
            return f"ld a, {byte}; call $FF80"
        return f"put {port}, {byte}"
    if choice < 0.70:
        return f"ldh a, [{rng.choice(BUSY_PORTS)}]; add b; ld b, a; ld [{0xC100 + byte}], a"
    address = rng.choice([0x0000, 0x2000, 0x4000, 0x6000, 0x8000, 0x9800, 0xA000, 0xA080, 0xFE00])
    if choice < 0.82:
        return (
            f"ld hl, {address + rng.randrange(160)}; ld a, [hl+]; ld [hl], {rng.choice([10, byte])}"
        )
    if choice < 0.98:
        return f"wait {rng.choice([1, 2, 3, 9, 30, 111, 700, 4000])}"
    return rng.choice(["ei", "di", "put IE, 1; put IF, 0; put LCDC, $E3; halt; nop"])


def busy_console(seed, audio=False):
    rng = random.Random(seed)
    color = rng.random() < 0.5
    start = "put P1, $30; put KEY1, 1; stop; nop" if color and rng.random() < 0.4 else ""
    body = "; ".join(_statement(rng) for _ in range(rng.choice([8, 40, 200])))
    handlers = dict.fromkeys(["vblank", "stat", "timer", "serial", "joypad"], "inc c; reti")
    rom = make_rom(
        f"{start}; again:; {body}; jp again",
        kind=rng.choice(KINDS),
        ram_code=3,
        color=color,
        **handlers,
    )
    gb = GameBoy(load_cartridge(rom), "cgb" if color or rng.random() < 0.3 else "dmg", audio)
    gb.memory[0xFF80:0xFF88] = bytes.fromhex("E046 3E28 3D 20FD C9")  # start DMA and wait for it
    for bank in range(2 if color else 1):
        gb.memory[bank, 0x8000:0xA000] = rng.randbytes(0x2000)
    gb.memory[0xFE00:0xFEA0] = [rng.randrange(176) for _ in range(160)]
    return gb


def _chat(rng):
    return rng.choice(
        [
            *[f"put SC, {rng.choice([0x80, 0x80, 0x80, 0x81, 0x83, 0])}"] * 4,
            "ldh a, [P1]; add b; ldh [SB], a",
            *[
                f"ldh a, [{rng.choice(['SB', 'SB', 'SC', 'IF'])}]; add b; rlca; ld b, a; ld [$C100], a"
            ]
            * 3,
            *[f"wait {rng.choice([1, 3, 20, 100, 700, 3000, 20000])}"] * 4,
            rng.choice(
                ["put DIV, 0", "halt; nop", "put LCDC, 0; wait 900; put LCDC, $91", "ld [$A000], a"]
            ),
        ]
    )


def chatty_console(seed, audio=False):
    """It uses the link port in every way, and keeps a hash of what it hears."""
    rng = random.Random(seed)
    color = rng.random() < 0.6
    start = "put P1, $30; put KEY1, 1; stop; nop" if color and rng.random() < 0.4 else ""
    body = "; ".join(_chat(rng) for _ in range(rng.choice([12, 60])))
    handler = "push af; ldh a, [DIV]; add b; ld b, a; ldh a, [SB]; add b; ld b, a; pop af; reti"
    program = f"{start}; put $0000, 10; put P1, 0; put IE, 9; ei; again:; {body}; jp again"
    return GameBoy(
        make_rom(program, kind=3, ram_code=2, color=color, vblank="reti", serial=handler),
        audio=audio,
    )


def run_and_report(batch, sender):
    """For a child process, which must be able to import it."""
    batch.run(10)
    sender.send(batch.snapshot(3))
