"""MBC3's real-time clock. It follows emulated time."""

from gbcore.jit import inline, kernel

from .state import RealTimeClock

SECONDS, MINUTES, HOURS, DAYS, FLAGS = range(5)
DAY_BIT_8, HALTED, DAYS_OVERFLOWED = 0x01, 0x40, 0x80
WIDTHS = 0xC1_FF_1F_3F_3F  # a byte for each register: the bits that exist

SECOND_BITS = 22


@inline
def count(clock: RealTimeClock, register: int, steps: int, limit: int, wrap: int) -> int:
    """Adds to one counter and returns its carries. Set beyond its limit, it wraps with none."""
    value = clock.counters[register] & (wrap - 1)
    if value >= limit:
        if value + steps < wrap:
            clock.counters[register] = value + steps
            return 0
        value -= wrap
    clock.counters[register] = (value + steps) % limit
    return (value + steps) // limit


@kernel
def catch_up(clock: RealTimeClock, time: int) -> None:
    elapsed, clock.synced = time - clock.synced, time
    flags = clock.counters[FLAGS] & 0xFF
    if flags & HALTED:
        return
    dots = clock.dots + elapsed
    clock.dots = dots & ((1 << SECOND_BITS) - 1)
    if dots >> SECOND_BITS > 0:
        minutes = count(clock, SECONDS, dots >> SECOND_BITS, 60, 64)
        days = count(clock, HOURS, count(clock, MINUTES, minutes, 60, 64), 24, 32)
        days += (flags & DAY_BIT_8) << 8 | clock.counters[DAYS]
        clock.counters[DAYS] = days & 0xFF
        overflowed = DAYS_OVERFLOWED if days >= 512 else 0
        clock.counters[FLAGS] = flags & ~DAY_BIT_8 | days >> 8 & DAY_BIT_8 | overflowed


@kernel
def latch(clock: RealTimeClock, time: int) -> None:
    catch_up(clock, time)
    for register in range(FLAGS + 1):
        clock.latched[register] = clock.counters[register]


@kernel
def write(clock: RealTimeClock, register: int, value: int, time: int) -> None:
    catch_up(clock, time)
    clock.counters[register] = value & WIDTHS >> 8 * register
    if register == SECONDS:
        clock.dots = 0


@kernel
def take_minutes(clock: RealTimeClock, time: int) -> int:
    """Returns the whole minutes counted so far, and counts on from none."""
    catch_up(clock, time)
    counters = clock.counters
    flags = counters[FLAGS] & 0xFF
    days = (flags & DAYS_OVERFLOWED) << 2 | (flags & DAY_BIT_8) << 8 | counters[DAYS]
    minutes = (days * 24 + counters[HOURS]) * 60 + counters[MINUTES]
    counters[MINUTES] = counters[HOURS] = counters[DAYS] = counters[FLAGS] = 0
    return minutes
