"""Makes small cartridges."""

from gbcore import GameBoy
from gbcore.cartridges.library import DEMO_ROM

from .assembler import assemble

START = 0x150
LOGO = DEMO_ROM.read_bytes()[0x104:0x134]
VECTORS = {"vblank": 0x40, "stat": 0x48, "timer": 0x50, "serial": 0x58, "joypad": 0x60}

LCD_OFF = "put LCDC, 0;"
DOUBLE_SPEED = "put P1, $30; put KEY1, 1; stop; nop;"
# Each with the code that sets its speed.
MODELS = {"dmg": ("dmg", ""), "cgb": ("cgb", ""), "fast": ("cgb", DOUBLE_SPEED)}


def fix_checksum(rom):
    rom[0x14D] = (-sum(rom[0x134:0x14D]) - 25) & 0xFF
    return bytes(rom)


def make_rom(source="", *, kind=0, banks=2, ram_code=0, color=False, title="TEST", **handlers):
    """The program idles when it ends. The last two bytes of each bank hold the bank's number."""
    rom = bytearray(banks * 0x4000)
    for bank in range(banks):
        rom[bank * 0x4000 + 0x3FFE : bank * 0x4000 + 0x4000] = bank.to_bytes(2, "little")
    rom[0x100:0x134] = assemble(f"nop; jp {START}", 0x100) + LOGO
    rom[0x134 : 0x134 + len(title)] = title.encode()
    rom[0x143] = 0x80 if color else 0
    rom[0x147:0x14A] = kind, banks.bit_length() - 2, ram_code
    handler_code = "".join(f"on_{name}:; {code}; jp end;" for name, code in handlers.items())
    program = f"{source}; end:; jr end; {handler_code}"
    code = assemble(program + "".join(f"; jp on_{name}" for name in handlers), START)
    for name in reversed(handlers):  # each of those jumps moves to its vector
        code, rom[VECTORS[name] : VECTORS[name] + 3] = code[:-3], code[-3:]
    rom[START : START + len(code)] = code
    return fix_checksum(rom)


def boot(source="", model="dmg", audio=False, **options):
    options.setdefault("color", model == "cgb")
    return GameBoy(make_rom(source, **options), model, audio)


def finish(source, model="dmg", frames=4, **options):
    gb = boot(source, model, **options)
    gb.run(frames)
    return gb


def result(source, model="dmg", frames=4, **options):
    """What the program leaves in A."""
    return finish(source, model, frames, **options).registers.a


def read_after(setup, cycles, address, model="dmg", frames=4, **options):
    """Reads an address this many M-cycles after the last write of `setup`."""
    program = f"ld hl, {address}; {setup}; wait {cycles - 2}; ld a, [hl]"
    return result(program, model, frames, **options)
