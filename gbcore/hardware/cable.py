"""Link cable: runs two consoles in turns, each as far as the other cannot yet have affected it.

A port that is idle cannot be affected, so its console runs freely until it writes to SC. A port
that clocks pauses at each bit, until the other console has got as far. A port that listens must
not pass a bit that the other might yet send. Bits land between instructions, so how the time is cut
into turns changes nothing.

A pair's frames are its first console's. The second follows it to the same moment.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gbcore.jit import Array, copy_record, inline, kernel, noinline

from . import joypad, serial
from .clock import NEVER, cartridge_time
from .loop import run_frame
from .ppu.frame import SWITCH_ON_DOT
from .ppu.state import FRAME_DOTS, HEIGHT, LINE_DOTS, VBLANK_START, WIDTH

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

# The fewest dots from an instruction's start to the first bit of a transfer that it begins.
COLOR_WARNING, ORIGINAL_WARNING = 4, 128
QUIET = 512  # dots with no clock, after which it is worth guessing that none will come
RECENT = 4 * FRAME_DOTS
LONGEST_LEG = 64  # frames


class Side(NamedTuple):
    gb: Machine
    wires: Wires
    ram_size: int


class Pair(NamedTuple):
    first: Side
    second: Side
    picture: Array  # while it runs, the second's last whole picture; else the one in progress
    spare: Machine
    spare_ram: Array
    may_guess: bool  # false if Python would hear of something that is then taken back


@inline
def time_of(gb: Machine) -> int:
    return cartridge_time(gb) + gb.host.cable.offset


@inline
def frame_ended(gb: Machine) -> int:
    return gb.clock.frame_began + time_of(gb) - gb.now


@kernel
def join(first: Machine, second: Machine) -> None:
    """Two consoles that have each just ended a frame are put in step."""
    for gb in (first, second):
        end = gb.host.cable
        end.joined = True
        serial.catch_up(gb, gb.now)
        end.offset = end.bits_heard = end.sent = end.delivered = end.overwritten = 0
        end.listening_since = end.last_clocked = -FRAME_DOTS - RECENT
    offset = frame_ended(first) - frame_ended(second)
    if abs(time_of(first) - time_of(second) - offset) > LINE_DOTS:
        offset = time_of(first) - time_of(second)
    second.host.cable.offset = offset


@inline
def next_bit_time(gb: Machine) -> int:
    end = gb.host.cable
    if end.delivered >= end.sent:
        return NEVER
    return end.times[end.delivered & 7] + end.offset


@kernel
def deliver(sender: Machine, receiver: Machine) -> None:
    end = sender.host.cable
    while next_bit_time(sender) <= time_of(receiver):
        time = next_bit_time(sender) - receiver.host.cable.offset
        later = (end.sent - 1 - end.delivered) & 7
        answer = serial.hear_bit(receiver, end.bits >> later & 1, time)
        if not answer and end.delivered >= end.overwritten:
            sender.serial.data &= ~(1 << later)  # in place of the 1 of an open line
        end.delivered += 1
    if end.delivered >= end.sent:
        end.sent = end.delivered = end.overwritten = end.bits = 0


@kernel
def last_safe_time(gb: Machine, other: Machine) -> int:
    if gb.host.cable.sent:
        return -NEVER
    if not gb.host.turn.is_live or not serial.is_listening(gb):
        return NEVER
    if other.host.cable.sent:
        return next_bit_time(other)
    if other.serial.edges_left > 0:
        return time_of(other) + 1
    return time_of(other) + (COLOR_WARNING if other.color_mode else ORIGINAL_WARNING)


@kernel
def limit(pair: Pair, is_first: bool) -> int:
    """Where the leg ends for a side, or the soonest that it might if the LCD is switched."""
    gb = pair.first.gb
    if gb.clock.frame >= gb.host.turn.goal:
        return -NEVER if is_first else frame_ended(gb)
    if is_first:
        return NEVER
    soonest = min(gb.clock.frame_due, gb.clock.frame_began + FRAME_DOTS) - gb.now
    return time_of(gb) + min(max(soonest, 0), VBLANK_START - SWITCH_ON_DOT)


@noinline
def take_turn(pair: Pair, is_first: bool, until: int) -> bool:
    """Returns whether the side could run at all."""
    gb, wires, _ = pair.first if is_first else pair.second
    left = min(until, limit(pair, is_first)) - time_of(gb)
    if left <= 0 and not gb.clock.frame_done:
        return False
    gb.host.turn.until = gb.now + left
    if run_frame(gb, wires):
        gb.host.turn.has_sound = gb.host.mixing
        if gb.host.drawing and not is_first:
            picture, screen = pair.picture, gb.screen
            for index in range(WIDTH * HEIGHT):
                picture[index] = screen[index]
    return True


@kernel
def copy_bytes(to: Array, source: Array, count: int) -> None:
    for index in range(count):
        to[index] = source[index]


@noinline
def run_on_a_guess(pair: Pair) -> bool:
    """Many games listen all the time. One runs ahead, and goes back if the other then clocks."""
    first, second = pair.first.gb, pair.second.gb
    now = min(time_of(first), time_of(second))
    first_quiet = now - first.host.cable.last_clocked - first.host.cable.offset
    second_quiet = now - second.host.cable.last_clocked - second.host.cable.offset
    quiet = min(first_quiet, second_quiet)
    is_first = second_quiet > min(first_quiet, RECENT)  # whoever clocked last is likely to again
    lead, wires, ram_size = pair.first if is_first else pair.second
    other = second if is_first else first
    is_close = abs(time_of(first) - time_of(second)) < QUIET
    if quiet < QUIET or not is_close or time_of(lead) + QUIET > limit(pair, is_first):
        return False
    copy_record(pair.spare, lead)
    copy_bytes(pair.spare_ram, wires.ram, ram_size)
    until = time_of(lead) + max(quiet, FRAME_DOTS // 2)
    while serial.is_listening(lead) and take_turn(pair, is_first, until):
        pass
    while other.serial.edges_left == 0 and take_turn(pair, not is_first, time_of(lead)):
        pass
    if other.serial.edges_left > 0:
        copy_record(lead, pair.spare)
        copy_bytes(wires.ram, pair.spare_ram, ram_size)
    return True


@inline
def has_news(gb: Machine) -> bool:
    return gb.host.watcher.queued > 0 or serial.log_is_full(gb) or gb.host.turn.has_sound


@inline
def is_waiting(gb: Machine) -> bool:
    return gb.host.turn.is_live and serial.is_listening(gb) and gb.host.cable.sent == 0


@noinline
def finish_leg(pair: Pair) -> bool:
    """Runs to the first console's `goal` and returns true, or pauses with news for Python."""
    first, second = pair.first.gb, pair.second.gb
    while True:
        deliver(first, second)
        deliver(second, first)
        if has_news(first) or has_news(second):
            return False
        if pair.may_guess and is_waiting(first) and is_waiting(second) and run_on_a_guess(pair):
            continue
        if take_turn(pair, True, last_safe_time(first, second)):
            continue
        if not take_turn(pair, False, last_safe_time(second, first)):
            return True


@kernel
def swap_pictures(pair: Pair) -> None:
    picture, screen = pair.picture, pair.second.gb.screen
    for index in range(WIDTH * HEIGHT):
        picture[index], screen[index] = screen[index], picture[index]


@kernel
def begin_run(first: Machine) -> None:
    first.host.turn.origin = first.host.turn.goal = first.clock.frame


@kernel
def plug_in(pair: Pair) -> None:
    first, second = pair.first.gb, pair.second.gb
    if not (first.host.cable.joined and second.host.cable.joined):
        join(first, second)
    for gb in (first, second):
        gb.host.turn.is_linked = True
        gb.host.turn.is_live = not first.host.cable.unplugged
        if first.host.cable.unplugged:
            gb.host.cable.sent = gb.host.cable.delivered = gb.host.cable.overwritten = 0
        serial.plan(gb)


@kernel
def begin_leg(pair: Pair, frames: int, hold: int, draw_last: bool) -> bool:
    """A leg is frames with the same buttons and the same drawing. Returns whether any are left."""
    first, second = pair.first.gb, pair.second.gb
    done = first.clock.frame - first.host.turn.origin
    left = frames - done
    if left <= 0:
        return False
    if done == hold:
        joypad.update(first, 0, first.joypad.select)
        joypad.update(second, 0, second.joypad.select)
    # Out of step, the second console's last whole picture begins a frame earlier.
    is_in_step = time_of(second) - frame_ended(second) < FRAME_DOTS - VBLANK_START
    first.host.drawing = draw_last and left == 1
    second.host.drawing = draw_last and (left == 1 or (left == 2 and not is_in_step))
    length = min(max(left - 2, 1) if draw_last else left, LONGEST_LEG)
    first.host.turn.goal = first.clock.frame + (min(length, hold - done) if hold > done else length)
    return True
