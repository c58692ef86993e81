"""Says what a file is from its contents, for the message when it is the wrong kind."""

import re

from .header import HEADER_END, Header, has_half_logo, has_logo

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
SAVE_SIZES = {
    size + footer for size in (1 << bits for bits in range(8, 18)) for footer in (0, 44, 48)
}
SAVE_SUFFIXES = (".sav", ".srm", ".ram", ".rtc")

_SIGNATURES = {
    b"version https://git-lfs": "a Git LFS pointer (run `git lfs pull` to get the real file)",
    b"PATCH": "an IPS patch",
    b"BPS1": "a BPS patch",
    b"UPS1": "a UPS patch",
    b"\x89PNG\r\n": "a PNG picture",
    b"GIF89a": "a GIF picture",
    b"%PDF-": "a PDF document",
    b"7z\xbc\xaf": "a 7-Zip archive (unpack it first)",
    b"Rar!\x1a": "a RAR archive (unpack it first)",
    b"\x1f\x8b\x08": "a gzip archive (unpack it first)",
    b"\x00\x05\x16\x07\x00\x02": "a macOS resource fork",
    b"NES\x1a": "a NES ROM",
    b"\x7fELF": "a program for this computer",
    **dict.fromkeys(ZIP_SIGNATURES, "a zip archive"),
}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)
_TEXT = re.compile(rb"(\xef\xbb\xbf)?[\t\r\n -~]+")


def other_format(data: bytes) -> str | None:
    """What the file is, if it is plainly neither a Game Boy ROM nor a save."""
    if not data:
        return "an empty file"
    if has_logo(data):
        return None
    for signature, name in _SIGNATURES.items():
        if data.startswith(signature):
            return name
    if data[4:8] == b"\x24\xff\xae\x51" or (data[3:4], data[0xB2:0xB3]) == (b"\xea", b"\x96"):
        return "a Game Boy Advance ROM"
    if _WEB_PAGE.match(data):
        return "a web page (the download link may have led to a page about the file)"
    if _TEXT.fullmatch(data) and (b"\n" in data or len(data) not in SAVE_SIZES):
        return "a text file"
    return None


def has_rom_header(data: bytes) -> bool:
    """Homebrew often has a wrong logo or checksum, but seldom nothing of a header at all."""
    if has_half_logo(data):
        return True
    header = Header.of(data)
    signs = header.checksum_matches + header.starts_with_jump + header.has_known_codes
    return len(data) >= HEADER_END and signs >= 2


def not_a_rom(data: bytes, name: str) -> str | None:
    """What the file looks like, unless that is a ROM."""
    if other := other_format(data):
        return other
    if has_rom_header(data):
        return None
    header = Header.of(data)
    has_program = data[0x100:0x104].strip(b"\x00\xff") != b""
    could_run = header.starts_with_jump or (header.has_known_codes and has_program)
    if could_run and len(data) >= 0x8000 and not name.lower().endswith(SAVE_SUFFIXES):
        return None
    return "a battery save" if len(data) in SAVE_SIZES else "data with no Game Boy header"
