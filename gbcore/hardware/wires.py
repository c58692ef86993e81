"""What a machine reaches outside its own record."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbcore.jit import Array


class Wires(NamedTuple):
    rom: Array
    ram: Array  # the cartridge's
    traps: Array  # a byte of the flags below for each address
    watches: Array  # see watch.py
    code: Array  # see places.py
    heat: Array


# An access leaves the inlined path when its address has one of the flags that its kind looks for.
NOT_PLAIN_READ = 0x01
NOT_PLAIN_WRITE = 0x02
BELOW_HIGH_PAGE = 0x04  # looked for only while DMA, the boot ROM or flash can take the bus
WATCH_READ = 0x08
WATCH_WRITE = 0x10
WATCH_EXECUTE = 0x20
NOT_PLAIN_FETCH = 0x40  # four bytes from here are not all plain memory of one bank
ANYWHERE = 0x80  # looked for only by the writes of a round on trial


def unwatched_traps() -> NDArray[np.uint8]:
    traps = np.full(0x10000, NOT_PLAIN_READ | NOT_PLAIN_WRITE, np.uint8)
    traps[:0x8000] = NOT_PLAIN_WRITE
    traps[0xC000:0xFE00] = 0
    traps[0xFF80:0xFFFF] = 0
    traps[traps & NOT_PLAIN_READ != 0] |= NOT_PLAIN_FETCH
    for end in (*range(0x1000, 0x10000, 0x1000), 0xFE00, 0xFFFF):
        traps[end - 3 : end] |= NOT_PLAIN_FETCH
    traps[:0xFF00] |= BELOW_HIGH_PAGE
    traps |= ANYWHERE
    return traps
