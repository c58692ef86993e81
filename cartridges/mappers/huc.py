"""Hudson's HuC1 and HuC3. Both have an infrared port, which here sees no light."""

from gbcore.jit import Array, inline, kernel

from . import clock
from .state import Mapper

# What the first register puts at A000. HuC1 has only the last, and RAM for any other value.
RAM_READ_ONLY, RAM, REQUEST, RESPONSE, SEMAPHORE, INFRARED = 0x0, 0xA, 0xB, 0xC, 0xD, 0xE
DARK = 0xC0

# HuC3's microcontroller: its commands, and places in its memory of 256 half-bytes.
READ, WRITE, ADDRESS_LOW, ADDRESS_HIGH, EXTENDED = 1, 3, 4, 5, 6
GET_TIME, SET_TIME, STATUS = 0, 1, 2
SCRATCH, TIME, EVENT_TIME = 0x00, 0x10, 0x58
MINUTES_PER_DAY = 1440


@inline
def write_register(mapper: Mapper, address: int, value: int, has_clock: bool) -> None:
    if address < 0x2000:
        mapper.mode = value & 0x0F if has_clock or value == INFRARED else RAM
    elif address < 0x4000:
        mapper.rom_bank = value & 0x7F
    elif address < 0x6000:
        mapper.ram_bank = value & 0x0F


@inline
def shows_ram(mapper: Mapper) -> bool:
    return mapper.mode == RAM or mapper.mode == RAM_READ_ONLY


@inline
def read_device(mapper: Mapper) -> int:
    if mapper.mode == RESPONSE:
        return 0x80 | mapper.mailbox.request & 0x70 | mapper.mailbox.response & 0x0F
    if mapper.mode == SEMAPHORE:
        return 0x01  # always ready
    return DARK if mapper.mode == INFRARED else 0xFF


@kernel
def write_device(mapper: Mapper, ram: Array, value: int, time: int) -> None:
    if mapper.mode == REQUEST:
        mapper.mailbox.request = value & 0x7F
    elif mapper.mode == SEMAPHORE and not value & 1:
        collect_time(mapper, ram, time)
        serve_request(mapper, ram)


@kernel
def load_time(ram: Array, at: int) -> int:
    """In minutes. Memory is stored inverted, so that a blank cartridge reads zero."""
    value = 0
    for place in range(6):
        value |= (~ram[at + place] & 0x0F) << 4 * place
    return (value >> 12) * MINUTES_PER_DAY + (value & 0xFFF)


@kernel
def store_time(ram: Array, at: int, minutes: int) -> None:
    value = minutes // MINUTES_PER_DAY << 12 | minutes % MINUTES_PER_DAY
    for place in range(6):
        ram[at + place] = ~(value >> 4 * place & 0x0F)


@kernel
def collect_time(mapper: Mapper, ram: Array, time: int) -> None:
    """The shared clock counts between commands; its whole minutes are moved here."""
    at = mapper.board.ram_size + TIME
    minutes = clock.take_minutes(mapper.clock, time)
    if minutes:
        store_time(ram, at, load_time(ram, at) + minutes)


@kernel
def serve_request(mapper: Mapper, ram: Array) -> None:
    mailbox, base = mapper.mailbox, mapper.board.ram_size
    command, argument = mailbox.request >> 4, mailbox.request & 0x0F
    address = mailbox.address & 0xFF
    if command == READ:
        mailbox.response = ~ram[base + address] & 0x0F
        mailbox.address = address + 1
    elif command == WRITE:
        ram[base + address] = ~argument
        mailbox.address = address + 1
    elif command == ADDRESS_LOW:
        mailbox.address = address & 0xF0 | argument
    elif command == ADDRESS_HIGH:
        mailbox.address = argument << 4 | address & 0x0F
    elif command == EXTENDED and argument == GET_TIME:
        store_time(ram, base + SCRATCH, load_time(ram, base + TIME))
    elif command == EXTENDED and argument == SET_TIME:
        # The event stays as far off as it was.
        new = load_time(ram, base + SCRATCH)
        wait = load_time(ram, base + EVENT_TIME) - load_time(ram, base + TIME)
        store_time(ram, base + EVENT_TIME, new + wait)
        store_time(ram, base + TIME, new)
    elif command == EXTENDED and argument == STATUS:
        mailbox.response = 1
