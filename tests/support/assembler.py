"""A small SM83 assembler, so that tests can be read. Numbers are Python expressions, or $hex."""

import re

REGISTERS = ["b", "c", "d", "e", "h", "l", "[hl]", "a"]
CONDITIONS = ["nz", "z", "nc", "c"]
ARITHMETIC = ["add", "adc", "sub", "sbc", "and", "xor", "or", "cp"]
SHIFTS = ["rlc", "rrc", "rl", "rr", "sla", "sra", "swap", "srl"]

PORTS = {
    name: 0xFF00 + first + offset
    for first, names in {
        0x00: "P1 SB SC _ DIV TIMA TMA TAC",
        0x0F: "IF NR10 NR11 NR12 NR13 NR14 _ NR21 NR22 NR23 NR24 NR30 NR31 NR32 NR33 NR34",
        0x20: "NR41 NR42 NR43 NR44 NR50 NR51 NR52",
        0x30: "WAVE",
        0x40: "LCDC STAT SCY SCX LY LYC DMA BGP OBP0 OBP1 WY WX KEY0 KEY1 _ VBK BOOT",
        0x51: "HDMA1 HDMA2 HDMA3 HDMA4 HDMA5",
        0x68: "BCPS BCPD OCPS OCPD OPRI _ _ _ SVBK",
        0x76: "PCM12 PCM34",
        0xFF: "IE",
    }.items()
    for offset, name in enumerate(names.split())
}

# In a pattern, # is a byte, % a word and @ a relative jump's target.
OPCODES = {
    "nop": 0x00, "ld [%],sp": 0x08, "stop": 0x10, "jr @": 0x18, "rlca": 0x07, "rrca": 0x0F,
    "rla": 0x17, "rra": 0x1F, "daa": 0x27, "cpl": 0x2F, "scf": 0x37, "ccf": 0x3F, "halt": 0x76,
    "jp hl": 0xE9, "jp %": 0xC3, "call %": 0xCD, "ret": 0xC9, "reti": 0xD9, "di": 0xF3, "ei": 0xFB,
    "ldh [c],a": 0xE2, "ldh a,[c]": 0xF2, "ldh [#],a": 0xE0, "ldh a,[#]": 0xF0, "ld [%],a": 0xEA,
    "ld a,[%]": 0xFA, "add sp,#": 0xE8, "ld hl,sp+#": 0xF8, "ld sp,hl": 0xF9,
}  # fmt: skip
for i, register in enumerate(REGISTERS):
    OPCODES |= {f"inc {register}": 4 + 8 * i, f"dec {register}": 5 + 8 * i}
    OPCODES |= {f"ld {register},#": 6 + 8 * i, f"{ARITHMETIC[i]} #": 0xC6 + 8 * i}
    for j, other in enumerate(REGISTERS):
        OPCODES[f"ld {register},{other}"] = 0x40 + 8 * i + j
        OPCODES[f"{ARITHMETIC[i]} {other}"] = 0x80 + 8 * i + j
        for group, name in enumerate([f"{SHIFTS[i]} ", f"bit {i},", f"res {i},", f"set {i},"]):
            OPCODES[name + other] = 0xCB00 + 64 * group + 8 * i + j
for i, (pair, pointer) in enumerate([("bc", "bc"), ("de", "de"), ("hl", "hl+"), ("sp", "hl-")]):
    stacked, when = pair.replace("sp", "af"), CONDITIONS[i]
    forms = {f"ld {pair},%": 1, f"ld [{pointer}],a": 2, f"inc {pair}": 3, f"add hl,{pair}": 9}
    forms |= {f"ld a,[{pointer}]": 10, f"dec {pair}": 11}
    forms |= {f"pop {stacked}": 0xC1, f"push {stacked}": 0xC5}
    OPCODES |= {form: opcode + 16 * i for form, opcode in forms.items()}
    forms = {
        f"jr {when},@": 0x20,
        f"ret {when}": 0xC0,
        f"jp {when},%": 0xC2,
        f"call {when},%": 0xC4,
    }
    OPCODES |= {form: opcode + 8 * i for form, opcode in forms.items()}

_WITH_OPERAND = [
    (re.compile("([^][,]+)".join(map(re.escape, re.split("[#%@]", form)))), kind[0], opcode)
    for form, opcode in sorted(OPCODES.items(), key=lambda item: -len(item[0]))
    if (kind := re.search("[#%@]", form))
]


def _encode(line, address, value):
    if line in OPCODES:
        return OPCODES[line].to_bytes(1 + (OPCODES[line] > 0xFF))
    word, _, rest = line.partition(" ")
    if word == "db":
        return bytes(value(item) for item in rest.split(","))
    if word == "put":  # 5 M-cycles for a port, 6 for any other address; the write is in the last
        target, byte = map(value, rest.split(","))
        store = [0xE0, target & 0xFF] if target >= 0xFF00 else [0xEA, target & 0xFF, target >> 8]
        return bytes([0x3E, byte & 0xFF, *store])
    if word == "wait":  # M-cycles; a long one uses A and DE
        cycles = value(rest)
        if cycles < 200:
            return bytes(cycles)
        rounds, left = divmod(cycles - 2, 7)
        return bytes([0x11, rounds & 0xFF, rounds >> 8, 0x1B, 0x7A, 0xB3, 0x20, 0xFB]) + bytes(left)
    for pattern, kind, opcode in _WITH_OPERAND:
        if match := pattern.fullmatch(line):
            number = value(match[1]) - (address + 2 if kind == "@" else 0)
            return bytes([opcode]) + (number & 0xFFFF).to_bytes(2, "little")[: 1 + (kind == "%")]
    raise ValueError(f"cannot assemble {line!r}")


def assemble(source, origin):
    """Statements are separated by newlines or semicolons."""
    lines = [line.strip().replace(", ", ",") for line in re.split("[\n;]", source)]
    labels = {line[:-1]: origin for line in lines if line.endswith(":")}

    def value(text):
        return eval(text.replace("$", "0x"), {}, PORTS | labels)

    for _ in range(2):
        code = b""
        for line in filter(None, lines):
            if line.endswith(":"):
                labels[line[:-1]] = origin + len(code)
            else:
                code += _encode(line, origin + len(code), value)
    return code
