"""Says what a file is from its contents, for the message when it is the wrong kind."""

import re

from .header import HEADER_END, Header, has_half_logo, has_logo

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
GZIP_SIGNATURE = b"\x1f\x8b\x08"
STATE_MEMBER, LINK_MEMBER, MOVIE_MEMBER = (
    f"gbcore-{kind}.json" for kind in ("state", "link", "movie")
)
PYBOY_PICTURE = 4 * 160 * 144  # each of its states holds one
SAVE_SIZES = {
    size + footer for size in (1 << bits for bits in range(8, 18)) for footer in (0, 44, 48)
}
SAVE_SUFFIXES = (".sav", ".srm", ".ram", ".rtc")

ROM, SAVE, MOVIE, TEXT = "a Game Boy ROM", "a battery save", "a gbcore movie", "a text file"
WEB_PAGE = "a web page (the download link may have led to a page about the file)"

_STATE_SIGNATURES = {
    b"RASTATE": "a RetroArch state",
    b"#RZIPv": "a compressed RetroArch state or save",
    b"BGB1.0": "a BGB state",
    **{bytes([version, 0, 0x40, 0]): "an mGBA state" for version in range(1, 8)},
}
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
    GZIP_SIGNATURE: "a gzip archive (unpack it first)",
    b"\x00\x05\x16\x07\x00\x02": "a macOS resource fork",
    b"NES\x1a": "a NES ROM",
    b"\x7fELF": "a program for this computer",
    **dict.fromkeys(ZIP_SIGNATURES, "a zip archive"),
}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)
_TEXT = re.compile(rb"(\xef\xbb\xbf)?[\t\r\n -~]+")


def _first_member(data: bytes) -> str:
    """The name of a zip's first file."""
    length = int.from_bytes(data[26:28], "little") if data.startswith(ZIP_SIGNATURES) else 0
    return data[30 : 30 + length].decode("latin-1")


def is_pyboy_state(data: bytes) -> bool:
    """It has no signature, only a version and a flag."""
    fits = len(data) > PYBOY_PICTURE and len(data) % 0x4000 not in (0, 44, 48)  # as a save's would
    return fits and 2 <= data[0] < 64 and data[1] <= 1


def state_format(data: bytes) -> str | None:
    """Whose state it is, if that can be told."""
    if _first_member(data) in (STATE_MEMBER, LINK_MEMBER):
        return "a gbcore state file"
    if data.endswith(b"BESS"):
        return "another emulator's state, in BESS"
    if is_pyboy_state(data):
        return "a PyBoy state"
    return next((name for mark, name in _STATE_SIGNATURES.items() if data.startswith(mark)), None)


def is_rom(data: bytes) -> bool:
    return has_logo(data) and Header.of(data).checksum_matches


def known_format(data: bytes) -> str | None:
    """What the file is, wherever its contents say. A save's do not."""
    if has_logo(data):
        return ROM
    return (
        MOVIE if _first_member(data) == MOVIE_MEMBER else state_format(data) or other_format(data)
    )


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
        return WEB_PAGE
    if _TEXT.fullmatch(data) and (b"\n" in data or len(data) not in SAVE_SIZES):
        return TEXT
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
    return SAVE if len(data) in SAVE_SIZES else state_format(data) or "data with no Game Boy header"
