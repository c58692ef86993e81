"""Random programs with every instruction, in loops, branches, calls and several banks."""

import random

from gbcore import GameBoy
from gbcore.cartridges.cartridge import load_cartridge

from .assembler import CONDITIONS, OPCODES, PORTS, assemble
from .programs import BUSY_PORTS
from .roms import DOUBLE_SPEED, VECTORS, make_rom

BANKS, ROUTINES, ROUTINE_SIZE = 4, 3, 0x800
MAPPERS = (0x03, 0x13, 0x1B, 0x1B, 0x06, 0x20)  # MBC1, MBC3, MBC5, MBC2, MBC6
COUNTERS, FLAG = 0xFFA0, 0xFFB0

# Those that go straight on, and leave SP alone.
_FLOW = ("j", "call", "ret", "halt", "stop", "push", "pop", "ld sp", "add sp", "inc sp", "dec sp")
_STRAIGHT = [form for form in OPCODES if not form.startswith(_FLOW)]
_UNPREFIXED = [form for form in _STRAIGHT if OPCODES[form] < 0x100]
_EDGES = (0x3FFF, 0x7FFF, 0x9FFF, 0xBFFF, 0xCFFF, 0xDFFF, 0xEFFF, 0xFDFF, 0xFEFF, 0xFF7F, 0xFFFE)


def _address(rng):
    usual = 0xC000 + rng.randrange(0x1E00)
    near_edge = rng.choice(_EDGES) + rng.randrange(-2, 3) & 0xFFFF
    starts = rng.choice([0x4000, 0x8000, 0xA000, 0xE000, 0xF000, 0xFE00, 0xFFC0]) + rng.randrange(
        60
    )
    return rng.choice([usual, usual, usual, starts, starts, near_edge, rng.choice(BUSY_PORTS)])


def _instruction(rng):
    form = rng.choice(rng.choice([_STRAIGHT, _UNPREFIXED, _UNPREFIXED]))
    byte = rng.choice([rng.randrange(256), 0xC0 + rng.randrange(30)])
    return form.replace("#", str(byte)).replace("%", str(_address(rng)))


def _wait(rng, label):
    """Each would end by itself, and the timer's handler sees to it that none lasts for ever."""
    return f"{label}:;" + rng.choice(
        [
            f"ldh a, [LY]; cp {rng.randrange(154)}; jr nz, {label}",
            f"ldh a, [STAT]; and {rng.choice([1, 2, 3])}; jr nz, {label}",
            f"ldh a, [STAT]; and 3; cp {rng.randrange(4)}; jr nz, {label}",
            f"ld hl, STAT; bit {rng.randrange(3)}, [hl]; jr z, {label}",
            f"ldh a, [STAT]; ld b, a; ldh a, [LY]; xor b; and 6; jr nz, {label}",
            f"ldh a, [LY]; add b; ld b, a; jr nc, {label}",
            f"ldh a, [{rng.choice(['IF', 'P1', 'DIV', 'TIMA'])}]; and 5; jr z, {label}",
            f"ldh a, [{FLAG}]; and 1; jr z, {label}",
            f"dec b; jr nz, {label}",
        ]
    )


def _statement(rng, depth, calls):
    label, choice, when = f"L{rng.getrandbits(40)}", rng.random(), rng.choice(CONDITIONS)
    pair = rng.choice(["bc", "de", "hl"])
    if choice < 0.45 or depth > 2:
        return _instruction(rng)
    if choice < 0.55:  # through the stack, so that the translator cannot know the address
        return f"ld {pair}, {_address(rng)}" + rng.choice(["", f"; push {pair}; pop {pair}"])
    if choice < 0.72:
        body, counter = _block(rng, 4, depth + 1, calls), COUNTERS + depth
        return rng.choice(
            [
                f"jp {when}, {label}; {body}; {label}:",
                f"jr {when}, {label}; {_instruction(rng)}; {label}:",
                f"jp {when}, {label}; {body}; jr {label}b; {label}:; {_instruction(rng)}; {label}b:",
                f"put {counter}, {rng.randrange(1, 20)}; {label}:; {body};"
                f"ldh a, [{counter}]; dec a; ldh [{counter}], a; jp nz, {label}",
                f"push {rng.choice([pair, 'af'])}; {body}; pop {rng.choice([pair, 'af'])}",
                f"ld hl, {label}; jp hl; {label}:",
            ]
        )
    if choice < 0.80:
        target = rng.choice(calls)
        return rng.choice([f"call {target}", f"call {when}, {target}", "db $CF"])
    if choice < 0.86:
        switch = rng.choice([0x2000, 0x2100, 0x2000, 0x3000, 0x4000, 0x6000, PORTS["SVBK"]])
        return f"put {switch}, {rng.randrange(BANKS + 1)}"
    if choice < 0.89:
        return _wait(rng, label)
    if choice < 0.95:
        port = rng.choice(BUSY_PORTS)
        return f"put {port}, {rng.randrange(256) | 0x80 * (port == PORTS['LCDC'])}"
    return rng.choice(
        [
            f"ld a, {rng.randrange(256)}; call $FF80",
            f"put DMA, {rng.choice([0x80, 0x90, 0xC0])}",
            f"put HDMA1, {rng.choice([0x10, 0x50, 0xD0])}; put HDMA5, {rng.choice([1, 0x83])}",
            f"ld sp, {_address(rng)}; push bc; inc sp; dec sp; pop de; add sp, 3; jp $150",
            "ld hl, sp+0; ld sp, hl",
            "ei; halt; nop",
            f"put IE, {rng.randrange(32) | 4}; ei",
        ]
    )


def _block(rng, size, depth, calls):
    return "; ".join(_statement(rng, depth, calls) for _ in range(rng.randrange(1, size + 1)))


def tangled_rom(seed):
    rng = random.Random(seed)
    color = rng.random() < 0.6
    routines = [0x4000 + ROUTINE_SIZE * index for index in range(ROUTINES)]
    handlers = dict.fromkeys(
        VECTORS, f"push af; ldh a, [{FLAG}]; inc a; ldh [{FLAG}], a; pop af; reti"
    )
    handlers["timer"] = "push af; ldh a, [DIV]; and 7; jp z, $150; pop af; reti"
    start = (
        f"ld sp, $DFF0; put 0, 10; put LCDC, $B3; put TAC, {rng.choice([4, 7])}; put IE, $1F; ei"
    )
    program = f"{start}; {_block(rng, 30, 0, routines)}; {_block(rng, 30, 0, routines)}; jp $150"
    kind = rng.choice(MAPPERS)
    rom = bytearray(make_rom(program, kind=kind, banks=BANKS, ram_code=3, color=color, **handlers))
    rom[0x08:0x0B], rom[0x38:0x3B] = assemble("inc c; ret c; ret", 8), assemble("jp $150", 0x38)
    if color and rng.random() < 0.5:
        switch = assemble(f"{DOUBLE_SPEED} jp $150", 0x70)
        rom[0x70 : 0x70 + len(switch)], rom[0x101:0x104] = switch, assemble("jp $70", 0x101)
    # A routine that switches its own bank away goes on in the middle of another bank's.
    for bank in range(1, BANKS):
        rom[bank * 0x4000 : (bank + 1) * 0x4000] = b"\xff" * 0x4000
        for address in routines:
            body = (
                f"{_block(rng, 12, 1, [8])}; ret {rng.choice(CONDITIONS)}; {_block(rng, 6, 1, [8])}"
            )
            code, place = assemble(f"{body}; ret", address), bank * 0x4000 + address - 0x4000
            rom[place : place + len(code)] = code
    return load_cartridge(bytes(rom))


def tangled_console(seed, recompile):
    cartridge = tangled_rom(seed)
    gb = GameBoy(
        cartridge, "cgb" if cartridge.header.color or seed % 4 == 0 else "dmg", recompile=recompile
    )
    gb.memory[0xFF80:0xFF88] = bytes.fromhex("E046 3E28 3D 20FD C9")  # start DMA and wait for it
    gb.memory[0xFE00:0xFEA0] = random.Random(seed).randbytes(160)
    return gb
