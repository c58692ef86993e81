"""The real PyBoy beside our layer, on one ROM and from one state."""

import io

from gbcore.compat import pyboy as ours
from tests.support import needs


def real(rom, **options):
    pyboy = needs.module("pyboy", "dev")
    return pyboy.PyBoy(rom, window="null", log_level="CRITICAL", **options)


def state_of(pyboy):
    pyboy.save_state(state := io.BytesIO())
    return state.getvalue()


def pair(path, frames=200, **options):
    theirs = real(str(path), **options)
    theirs.tick(frames)
    own = ours.PyBoy(path, window="null", **options)
    own.load_state(io.BytesIO(state_of(theirs)))
    return own, theirs
