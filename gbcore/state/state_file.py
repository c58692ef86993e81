"""State files: a zip of named fields, whatever the record's layout. See docs/formats.md."""

import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges import outputs, sniff
from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.cartridges.header import has_logo
from gbcore.cartridges.sniff import LINK_MEMBER, SAVE_SIZES, STATE_MEMBER, ZIP_SIGNATURES

from .. import __version__
from ..console import Console
from ..errors import StateError
from ..hardware.machine import MACHINE, SNAPSHOT_BYTES
from ..hardware.validity import impossible_field
from ..support.files import MIB, read_limited
from .foreign import bess, portable, pyboy_state
from .migrations import VERSION, migrated
from .snapshot import Identity, Snapshot

STATE_LIMIT = 16 * MIB
LONGEST_LIST = 16  # longer arrays get a file each
CARTRIDGE_RAM = "cartridge_ram"

# These come from the cartridge and the model, never from a file.
_NOT_STORED = ("host", "mapper.board", "color_hardware")


def _fields(view: NDArray[Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Each scalar or array of a one-element record array, by its dotted name."""
    for name in view.dtype.names or ():
        path, part = prefix + name, view[name]
        if path in _NOT_STORED:
            continue
        if not part.dtype.names:
            yield path, part[0] if part.ndim == 2 else part.reshape(())
        elif part.ndim == 1:
            yield from _fields(part, f"{path}.")
        else:
            for index in range(part.shape[1]):
                yield from _fields(part[:, index], f"{path}.{index}.")


def _little_endian(array: NDArray[Any]) -> np.dtype[Any]:
    return array.dtype.newbyteorder("<")


def encode(console: Console) -> bytes:
    fields, members = {}, {f"{CARTRIDGE_RAM}.bin": console.ram.tobytes()}
    for name, view in _fields(console.machines):
        if view.size > LONGEST_LIST:
            members[f"{name}.bin"] = view.astype(_little_endian(view)).tobytes()
        else:
            fields[name] = view.tolist()
    summary = {"version": VERSION, "written_by": f"gbcore {__version__}"}
    document = {**summary, **Identity.of(console)._asdict(), "fields": fields}
    return zipped({STATE_MEMBER: json.dumps(document, indent=1).encode(), **members})


def zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            # A fixed date, so that the same state is the same file.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def save(console: Console, path: Path) -> None:
    data = encode(console)
    if bess.SUFFIXES.fullmatch(path.suffix):
        data = bess.encode(portable.of_console(console), console.cartridge, data)
    outputs.STATE.write(path, data, StateError)


def load(console: Console, path: Path) -> Snapshot:
    return decode(console, read_limited(path, STATE_LIMIT, "a state file", StateError), str(path))


def decode(console: Console, data: bytes, name: str) -> Snapshot:
    """The file as a snapshot that fits the console, which is left as it is."""
    is_bess = data.endswith(bess.MARK)
    if is_bess or sniff.is_pyboy_state(data):
        writer, reader = ("BESS", bess.decode) if is_bess else ("PyBoy", pyboy_state.decode)
        try:
            if not (own := is_bess and bess.own_state(data)):
                return portable.to_snapshot(reader(data, console.cartridge), console, name)
        except ValueError as cause:
            raise StateError(f"{name}: cannot be loaded as a {writer} state: {cause}.") from None
        data = own
    if not data.startswith(ZIP_SIGNATURES):
        kind = "a ROM" if has_logo(data) else sniff.known_format(data)
        kind = kind or (
            "a battery save" if len(data) in SAVE_SIZES else "another emulator's own state"
        )
        raise StateError(f"{name}: not a gbcore, PyBoy or BESS state. It looks like {kind}.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if LINK_MEMBER in archive.namelist():
                raise StateError(f"{name}: of two linked consoles. Open it with a Link.")
            if STATE_MEMBER not in archive.namelist():
                raise StateError(f"{name}: not a gbcore state file. It looks like a zip archive.")
            return _read(console, archive, name)
    except (*ZIP_ERRORS, KeyError, TypeError) as cause:
        detail = f"{cause} is missing" if isinstance(cause, KeyError) else cause
        raise StateError(f"{name}: the state file is cut short or damaged ({detail}).") from cause


def member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if name not in archive.namelist():
        raise KeyError(name)
    with archive.open(name) as file:
        return file.read(limit + 1)


def _array(archive: zipfile.ZipFile, name: str, like: NDArray[Any]) -> NDArray[Any]:
    data = member(archive, f"{name}.bin", like.nbytes)
    if len(data) != like.nbytes:
        raise ValueError(f"{name} has the wrong size")
    return np.frombuffer(data, _little_endian(like))


def _read(console: Console, archive: zipfile.ZipFile, name: str) -> Snapshot:
    document = json.loads(member(archive, STATE_MEMBER, MIB))
    if document["version"] > VERSION:
        raise StateError(
            f"{name}: written by a newer release ({document.get('written_by')}) in state format "
            f"{document['version']}; this one reads up to {VERSION}. Upgrade gbcore to open it."
        )
    identity = Identity(*(str(document[key]) for key in Identity._fields))
    identity.check_fits(console, name)
    machines = np.zeros(1, MACHINE)
    machines.view(np.uint8)[:SNAPSHOT_BYTES] = console.bytes[:SNAPSHOT_BYTES]
    fields = migrated(dict(document["fields"]), document["version"])
    for field, view in _fields(machines):
        if view.size > LONGEST_LIST:
            view[...] = _array(archive, field, view)
            continue
        value = fields[field]
        view[...] = value
        if view.tolist() != value:
            raise ValueError(f"{field} cannot be {value!r:.40}")
    gb = machines.view(np.recarray)[0]
    if impossible := impossible_field(gb):
        raise ValueError(f"{impossible} has an impossible value")
    if gb.memory.boot_rom_mapped and not console.boot_rom:
        raise StateError(f"{name}: saved while a boot ROM was running. Give the same boot ROM.")
    ram = _array(archive, CARTRIDGE_RAM, console.ram)
    return Snapshot(identity, machines.view(np.uint8)[:SNAPSHOT_BYTES].tobytes(), ram.tobytes())
