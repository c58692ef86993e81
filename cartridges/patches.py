"""IPS, BPS and UPS patches."""

import zlib

from gbcore.errors import PatchError
from gbcore.support.files import MIB

from .archives import files_in, gunzip, opened_zip
from .sniff import GZIP_SIGNATURE, ZIP_SIGNATURES

ROM_LIMIT = 8 * MIB
PATCH_LIMIT = 32 * MIB
SUFFIXES = (".ips", ".bps", ".ups")

SOURCE_READ, TARGET_READ, SOURCE_COPY, TARGET_COPY = range(4)


class _Reader:
    def __init__(self, data: bytes, name: str, position: int) -> None:
        self.data, self.name, self.position = data, name, position

    def damaged(self, how: str) -> PatchError:
        return PatchError(f"{self.name}: the patch is damaged: {how}.")

    @property
    def left(self) -> int:
        return len(self.data) - self.position

    def take(self, count: int) -> bytes:
        if count > self.left:
            raise self.damaged("it is cut short")
        self.position += count
        return self.data[self.position - count : self.position]

    def big_endian(self, count: int) -> int:
        return int.from_bytes(self.take(count), "big")

    def number(self) -> int:
        """Seven bits a byte, the last one marked; each longer form starts where the last ended."""
        value = 0
        for shift in range(0, 64, 7):
            byte = self.take(1)[0]
            value += (byte & 0x7F) << shift
            if byte & 0x80:
                return value
            value += 0x80 << shift
        raise self.damaged("a number in it has no end")

    def signed_number(self) -> int:
        value = self.number()
        return -(value >> 1) if value & 1 else value >> 1

    def rom_size(self, size: int) -> int:
        if size > ROM_LIMIT:
            raise PatchError(f"{self.name}: makes a ROM of {size:,} bytes; the limit is 8 MiB.")
        return size


def apply_patch(rom: bytes, patch: bytes, name: str, rom_name: str) -> bytes:
    """A zip may hold the same patch in several formats."""
    if patch.startswith(GZIP_SIGNATURE):
        patch = gunzip(patch, PATCH_LIMIT, name, PatchError)
    if not patch.startswith(ZIP_SIGNATURES):
        return _apply(rom, patch, name, rom_name)
    patches = _unzip(patch, name)
    results = (_apply(rom, data, f"{name}: {each}", rom_name) for data, each in patches.items())
    if len(patches) == 1:
        return next(results)
    reason = ""
    try:
        first = next(results)
        if all(other == first for other in results):
            return first
    except PatchError as cause:
        reason = f" {cause}"
    names = ", ".join(sorted(patches.values()))
    raise PatchError(f"{name}: holds several patches: {names}. Unpack the one you want.{reason}")


def _unzip(data: bytes, name: str) -> dict[bytes, str]:
    with opened_zip(data, name, PatchError) as archive:
        members = [it for it, path in files_in(archive) if path.suffix.lower() in SUFFIXES]
        if not members:
            raise PatchError(f"{name}: a zip with no {', '.join(SUFFIXES)} file in it.")
        if sum(it.file_size for it in members) > PATCH_LIMIT:
            raise PatchError(f"{name}: holds over 32 MiB of patches. Unpack the one you want.")
        return {archive.open(it).read(PATCH_LIMIT): it.filename for it in members}


def _apply(rom: bytes, patch: bytes, name: str, rom_name: str) -> bytes:
    if len(patch) > PATCH_LIMIT:
        raise PatchError(f"{name}: larger than 32 MiB, the limit for a patch.")
    if patch.startswith(b"PATCH"):
        return _ips(rom, _Reader(patch, name, 5))
    if not patch.startswith((b"BPS1", b"UPS1")):
        raise PatchError(f"{name}: not an IPS, BPS or UPS patch.")
    reader = _Reader(patch[:-12], name, 4)
    base, result, own = (int.from_bytes(patch[at:][:4], "little") for at in (-12, -8, -4))
    if zlib.crc32(patch[:-4]) != own:
        raise reader.damaged("its own checksum is wrong")
    if (actual := zlib.crc32(rom)) != base:
        hint = " It is already patched." if actual == result else ""
        raise PatchError(
            f"{name}: made for a ROM with CRC32 {base:08X}, but {rom_name} has {actual:08X}.{hint}"
        )
    reader.number()  # the base's size, which its checksum has settled
    size = reader.rom_size(reader.number())
    patched = (_bps if patch.startswith(b"BPS1") else _ups)(rom, reader, size)
    if (actual := zlib.crc32(patched)) != result:
        raise reader.damaged(f"it should make CRC32 {result:08X}, but makes {actual:08X}")
    return patched


def _ips(rom: bytes, reader: _Reader) -> bytes:
    patched = bytearray(rom)
    while (marker := reader.take(3)) != b"EOF":
        offset = int.from_bytes(marker, "big")
        if length := reader.big_endian(2):
            data = reader.take(length)
        else:
            data = reader.big_endian(2) * reader.take(1)
        end = reader.rom_size(offset + len(data))
        patched.extend(bytes(max(end - len(patched), 0)))
        patched[offset:end] = data
    if reader.left == 3:  # a common extension: the size to cut the result to
        del patched[reader.big_endian(3) :]
    return bytes(patched)


def _bps(rom: bytes, reader: _Reader, size: int) -> bytes:
    reader.take(reader.number())  # the author's notes
    patched = bytearray()
    source_at = target_at = 0
    while reader.left:
        command = reader.number()
        action, length = command & 3, (command >> 2) + 1
        if len(patched) + length > size:
            raise reader.damaged("it writes past the size it declares")
        if action == TARGET_READ:
            data = reader.take(length)
        elif action == SOURCE_READ:
            data = rom[len(patched) : len(patched) + length]
        elif action == SOURCE_COPY:
            source_at += reader.signed_number()
            data = rom[source_at : source_at + length] if source_at >= 0 else b""
            source_at += length
        else:
            target_at += reader.signed_number()
            # A copy may overlap what it is writing, which repeats a pattern.
            pattern = bytes(patched[target_at : target_at + length]) if target_at >= 0 else b""
            data = (pattern * (length // len(pattern) + 1))[:length] if pattern else b""
            target_at += length
        if len(data) != length:
            raise reader.damaged("it copies from outside the ROM")
        patched += data
    return bytes(patched)


def _ups(rom: bytes, reader: _Reader, size: int) -> bytes:
    patched = bytearray(rom[:size].ljust(size, b"\0"))
    offset = 0
    while reader.left:
        offset += reader.number()
        end = reader.data.find(b"\0", reader.position)
        if end < 0:
            raise reader.damaged("it is cut short")
        changes = reader.take(end + 1 - reader.position)
        old = patched[offset : offset + len(changes)]
        patched[offset : offset + len(old)] = (a ^ b for a, b in zip(old, changes, strict=False))
        offset += len(changes)
    return bytes(patched)
