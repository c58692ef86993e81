"""MBC7: a two-axis accelerometer, and a 93LC56 EEPROM whose pins the game drives one by one."""

from gbcore.jit import Array, inline, kernel

from .state import Eeprom, Mapper

LEVEL, COUNTS_PER_G = 0x1D0, 0x70

CHIP_SELECT, CLOCK, DATA_IN, DATA_OUT = 0x80, 0x40, 0x02, 0x01
IDLE, COMMAND, SENDING, RECEIVING = range(4)
SPECIAL, WRITE, READ, ERASE = range(4)  # a command's first two bits
DISABLE, WRITE_ALL, ERASE_ALL, ENABLE = range(4)  # and, after SPECIAL, its next two
WORDS = 128


@inline
def write_register(mapper: Mapper, address: int, value: int) -> None:
    if address < 0x2000:
        mapper.ram_enabled = value == 0x0A
    elif address < 0x4000:
        mapper.rom_bank = value & 0x7F
    elif address < 0x6000:
        mapper.mode = value == 0x40  # the second of two switches


@kernel
def read_device(mapper: Mapper, address: int) -> int:
    register = address >> 4 & 0x0F
    if address >= 0xB000:
        return 0xFF
    if 2 <= register <= 5:
        value = 0x8000 + mapper.accelerometer.latched[register >> 2]
        return value >> 8 * (register & 1) & 0xFF
    if register == 8:
        return mapper.eeprom.pins & 0xFF | (0 if mapper.eeprom.output_low else DATA_OUT)
    return 0x00 if register == 6 else 0xFF


@kernel
def write_device(mapper: Mapper, ram: Array, address: int, value: int) -> None:
    sensor, register = mapper.accelerometer, address >> 4 & 0x0F
    if address >= 0xB000:
        return
    if register == 0 and value == 0x55:
        sensor.latched[0] = sensor.latched[1] = 0
        sensor.holding = False
    elif register == 1 and value == 0xAA and not sensor.holding:
        sensor.latched[0], sensor.latched[1] = LEVEL - sensor.tilt[0], LEVEL - sensor.tilt[1]
        sensor.holding = True
    elif register == 8:
        eeprom = mapper.eeprom
        rising = value & ~eeprom.pins & CLOCK
        eeprom.pins = value & (CHIP_SELECT | CLOCK | DATA_IN)
        if not value & CHIP_SELECT:
            eeprom.phase, eeprom.output_low = IDLE, False
        elif rising:
            clock_bit(eeprom, ram, value >> 1 & 1)


@kernel
def store(eeprom: Eeprom, ram: Array, word: int) -> None:
    address = eeprom.command & (WORDS - 1)
    everywhere = eeprom.command >> 8 == SPECIAL
    for index in range(WORDS):
        if eeprom.writable and (everywhere or index == address):
            ram[2 * index], ram[2 * index + 1] = word & 0xFF, word >> 8 & 0xFF


@kernel
def clock_bit(eeprom: Eeprom, ram: Array, bit: int) -> None:
    if eeprom.phase == IDLE:
        eeprom.phase = COMMAND if bit else IDLE
        eeprom.bits = eeprom.bit_count = 0
    elif eeprom.phase == SENDING:
        # Reading runs on into the following words for as long as the clock does.
        index = 2 * ((eeprom.command + (eeprom.bit_count >> 4)) & (WORDS - 1))
        word = (ram[index + 1] & 0xFF) << 8 | ram[index]
        eeprom.output_low = not word >> (~eeprom.bit_count & 15) & 1
        eeprom.bit_count += 1
    else:
        eeprom.bits = eeprom.bits << 1 | bit
        eeprom.bit_count += 1
        if eeprom.phase == COMMAND and eeprom.bit_count == 10:
            begin(eeprom, ram)
        elif eeprom.bit_count == 16:
            store(eeprom, ram, eeprom.bits)
            eeprom.phase = IDLE


@kernel
def begin(eeprom: Eeprom, ram: Array) -> None:
    eeprom.command = eeprom.bits
    eeprom.phase = IDLE
    eeprom.bits = eeprom.bit_count = 0
    operation = eeprom.command >> 8
    special = eeprom.command >> 6 if operation == SPECIAL else -1
    if operation == READ:
        eeprom.phase, eeprom.output_low = SENDING, True  # a zero comes before the data
    elif operation == WRITE or special == WRITE_ALL:
        eeprom.phase = RECEIVING
    elif operation == ERASE or special == ERASE_ALL:
        store(eeprom, ram, 0xFFFF)
    else:
        eeprom.writable = special == ENABLE
