"""Volume envelope: a 4-bit counter with its own slow clock."""

from gbcore.jit import inline, kernel

from .state import Envelope

PACE, RISING = 0x07, 0x08


@inline
def restart(envelope: Envelope, setting: int) -> None:
    envelope.volume = setting >> 4
    envelope.countdown = setting & PACE
    envelope.armed = envelope.at_limit = envelope.stopped = False


@inline
def count(envelope: Envelope) -> None:
    if not envelope.armed:
        envelope.countdown = (envelope.countdown - 1) & PACE


@inline
def arm_if_due(envelope: Envelope, setting: int) -> None:
    """Happens half-way between two ticks of the sequencer."""
    if envelope.countdown == 0:
        envelope.countdown = setting & PACE
        if not setting & PACE:
            disarm(envelope)
        elif not envelope.armed:
            envelope.armed = True
            envelope.at_limit = envelope.volume == (15 if setting & RISING else 0)


@inline
def disarm(envelope: Envelope) -> None:
    envelope.armed = False
    envelope.stopped |= envelope.at_limit


@inline
def nudge(envelope: Envelope, setting: int) -> None:
    envelope.volume = (envelope.volume + (1 if setting & RISING else -1)) & 15


@inline
def step(envelope: Envelope, setting: int) -> None:
    disarm(envelope)
    if setting & PACE and not envelope.stopped:
        nudge(envelope, setting)


@kernel
def rewrite(envelope: Envelope, old: int, new: int) -> None:
    """Writing NRx2 during a note clocks the counter by accident: "zombie mode"."""
    if envelope.armed:
        envelope.countdown = new & PACE
    was_idle = not old & PACE and not envelope.stopped
    clocked = was_idle and (new & PACE != 0 or old & new & RISING != 0)
    if new & ~old & RISING:
        envelope.volume = ((15 if was_idle else 14) - envelope.volume) & 15
        clocked = False
    elif old & ~new & RISING:
        envelope.volume = -envelope.volume & 15
    if clocked:
        nudge(envelope, new)
    elif envelope.armed and not new & PACE:
        disarm(envelope)
