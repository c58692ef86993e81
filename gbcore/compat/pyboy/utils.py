"""What programs import from `pyboy.utils`."""

from enum import IntEnum
from operator import index
from typing import Any, BinaryIO, Literal

from gbcore.errors import Error, StateError, UsageError
from gbcore.support.public import public

ByteOrder = Literal["little", "big"]

cython_compiled = True  # as in that build, the emulator is fast and its insides are out of reach


class WindowEvent(IntEnum):
    """Programs store these, so the numbers are PyBoy's."""

    QUIT = 0
    PRESS_ARROW_UP, PRESS_ARROW_DOWN, PRESS_ARROW_RIGHT, PRESS_ARROW_LEFT = 1, 2, 3, 4
    PRESS_BUTTON_A, PRESS_BUTTON_B, PRESS_BUTTON_SELECT, PRESS_BUTTON_START = 5, 6, 7, 8
    RELEASE_ARROW_UP, RELEASE_ARROW_DOWN, RELEASE_ARROW_RIGHT, RELEASE_ARROW_LEFT = 9, 10, 11, 12
    RELEASE_BUTTON_A, RELEASE_BUTTON_B, RELEASE_BUTTON_SELECT, RELEASE_BUTTON_START = 13, 14, 15, 16
    PRESS_SPEED_UP, RELEASE_SPEED_UP, STATE_SAVE, STATE_LOAD, PASS = 18, 19, 20, 21, 22
    PAUSE, UNPAUSE, PAUSE_TOGGLE, CYCLE_PALETTE = 24, 25, 26, 42
    # These belong to PyBoy's plugins. A program may name them, but not send them.
    SCREEN_RECORDING_TOGGLE, SCREENSHOT_RECORD, SCREEN_RECORDING_TOGGLE_MP4 = 23, 36, 43
    PRESS_REWIND_BACK, PRESS_REWIND_FORWARD = 27, 28
    RELEASE_REWIND_BACK, RELEASE_REWIND_FORWARD = 29, 30
    WINDOW_FOCUS, WINDOW_UNFOCUS, FULL_SCREEN_TOGGLE = 31, 32, 41

    def __str__(self) -> str:
        return self.name

    def __format__(self, form: str) -> str:
        """PyBoy's constants are plain numbers, and programs write them so."""
        return format(int(self), form)


class PyBoyException(Error):
    """The base of this layer's errors."""


class PyBoyInvalidInputException(PyBoyException, UsageError):
    """An argument that is wrong."""


class PyBoyOutOfBoundsException(PyBoyException, UsageError, IndexError):
    """An address, an index or a value that is out of range."""


class PyBoyInvalidOperationException(PyBoyException):
    """A call that this console cannot take as it is set up."""


class PyBoyAssertException(PyBoyException, StateError):
    """A state that cannot be loaded."""


class PyBoyFeatureDisabledError(PyBoyException):
    """A call that needs something which is switched off."""


class PyBoyNotImplementedException(PyBoyException, AttributeError):
    """Something of PyBoy's that this layer lacks."""


def lacking(name: str) -> PyBoyNotImplementedException:
    """The error for a part of PyBoy that this layer does not have."""
    return PyBoyNotImplementedException(f"gbcore's PyBoy layer does not have {name}.")


class Part:
    """One of PyBoy's objects, which names whatever is asked of it that it lacks."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        raise lacking(f"{type(self).__name__}.{name}")


@public
def dec_to_bcd(value: int, byte_width: int = 1, byteorder: ByteOrder = "little") -> int:
    """A number as binary-coded decimal."""
    digits = f"{value % 100**byte_width:0{2 * byte_width}}"
    return int.from_bytes(bytes.fromhex(digits)[::-1], byteorder)


@public
def bcd_to_dec(value: int, byte_width: int = 1, byteorder: ByteOrder = "little") -> int:
    """The number that binary-coded decimal stands for."""
    pairs = (byte - 6 * (byte >> 4) for byte in index(value).to_bytes(byte_width, byteorder))
    return sum(pair * 100**place for place, pair in enumerate(pairs))


class IntIOWrapper:
    """A binary file, a byte at a time."""

    def __init__(self, buffer: BinaryIO) -> None:
        self.buffer = buffer
        self.seek, self.tell, self.flush = buffer.seek, buffer.tell, buffer.flush

    def write(self, byte: int) -> int:
        """Writes one byte."""
        if not 0 <= byte <= 0xFF:
            raise PyBoyOutOfBoundsException(f"{byte} is not a byte.")
        return self.buffer.write(bytes([byte]))

    def read(self) -> int:
        """Reads one byte."""
        if not (data := self.buffer.read(1)):
            raise PyBoyAssertException("The file has ended.")
        return data[0]
