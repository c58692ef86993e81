"""The cartridge's RAM and clock, in the files that PyBoy keeps: `ROM.ram` and `ROM.rtc`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from gbcore.cartridges import outputs
from gbcore.cartridges.battery import SAVE_LIMIT
from gbcore.cartridges.clock_file import to_pyboy_file
from gbcore.errors import SaveError
from gbcore.gameboy import GameBoy
from gbcore.state import saves
from gbcore.state.foreign.pyboy_state import ram_size
from gbcore.support.files import read_limited

from .utils import PyBoyInvalidOperationException


def beside(gb: GameBoy, suffix: str) -> Path | None:
    return gb.cartridge.path and Path(f"{gb.cartridge.path}{suffix}")


def _read(gb: GameBoy, file: BinaryIO | None, suffix: str) -> bytes | None:
    if file:
        return file.read(SAVE_LIMIT)
    if (path := beside(gb, suffix)) and os.path.lexists(path):
        return read_limited(path, SAVE_LIMIT, "a battery save", SaveError)
    return None


def load(gb: GameBoy, ram_file: BinaryIO | None, rtc_file: BinaryIO | None) -> None:
    """Many processes start from one ROM, so nothing is locked."""
    if not gb.cartridge.battery:
        return
    ram, clock = _read(gb, ram_file, ".ram"), _read(gb, rtc_file, ".rtc")
    if not (ram or clock):
        return
    with TemporaryDirectory(prefix="gbcore-") as folder:
        (path := Path(folder, "game.ram")).write_bytes(ram or gb._console.ram.tobytes())
        if clock:
            path.with_suffix(".rtc").write_bytes(clock)
        try:
            saves.copy_in(gb._console, path, wall_clock=True)
        except SaveError as cause:
            name = "ram_file" if ram_file else str(beside(gb, ".ram"))
            raise SaveError(str(cause).replace(str(path), name)) from None


def _write(gb: GameBoy, file: BinaryIO | None, suffix: str, data: bytes) -> None:
    if file:
        file.write(data)
    elif path := beside(gb, suffix):
        outputs.SAVE.write(path, data, SaveError)
    else:
        raise PyBoyInvalidOperationException(
            f"The ROM has no path to save beside. Give {suffix[1:]}_file, or save=False."
        )


def save(gb: GameBoy, ram_file: BinaryIO | None, rtc_file: BinaryIO | None) -> None:
    cartridge = gb.cartridge
    if cartridge.battery:
        ram = gb._console.ram[: cartridge.save_size].tobytes()
        _write(gb, ram_file, ".ram", ram.ljust(ram_size(cartridge), b"\0"))
    if cartridge.clock:
        _write(gb, rtc_file, ".rtc", to_pyboy_file(saves.clock_reading(gb._console)))
