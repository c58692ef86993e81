"""Builds demo.gb and demo.sym with SDCC: `python -m gbcore.cartridges.demo.build`."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SDCC_VERSION = "4.2.0"  # another one builds a working game, but not the same bytes

HERE = Path(__file__).parent
SOURCE = HERE / "source"
COLORS = ".-+#"


def _tiles(rows: list[str]) -> list[bytes]:
    def planes(pixels: str) -> bytes:
        colors = [COLORS.index(pixel) for pixel in pixels]
        return bytes(int("".join(str(color >> bit & 1) for color in colors), 2) for bit in (0, 1))

    return [
        b"".join(planes(row[left : left + 8]) for row in rows[top : top + 8])
        for top in range(0, len(rows), 8)
        for left in range(0, len(rows[0]), 8)
    ]


def _write_art(folder: Path) -> None:
    """art.h names each picture's first tile, and art.c holds the tiles."""
    _, *sections = re.split(r"^\[(\w+)\]$", (SOURCE / "art.txt").read_text(), flags=re.MULTILINE)
    tiles: list[bytes] = []
    header = []
    for name, picture in zip(sections[::2], sections[1::2], strict=True):
        header.append(f"#define {name.upper()} {len(tiles)}\n")
        tiles += _tiles(picture.split())
    declaration = f"const unsigned char art[{16 * len(tiles)}]"
    (folder / "art.h").write_text(f"{''.join(header)}extern {declaration};\n")
    (folder / "art.c").write_text(f"{declaration} = {{{','.join(map(str, b''.join(tiles)))}}};\n")


def _symbols(listing: str) -> str:
    """The game's own functions and variables, from the linker's list."""
    found = re.findall(r"^DEF _([a-z]\w*) 0x(\w+)$", listing, flags=re.MULTILINE)
    lines = sorted(f"00:{int(address, 16):04X} {name}\n" for name, address in found)
    return "".join(lines)


def build() -> tuple[bytes, str]:
    """The ROM and its symbol file."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(SOURCE, folder, dirs_exist_ok=True)
        _write_art(folder)

        def call(command: str) -> None:
            subprocess.run(command.split(), cwd=folder, check=True)

        units = sorted(path.stem for path in folder.glob("*.c"))
        call("sdasgb -o start.rel start.s")
        for unit in units:
            call(f"sdcc -msm83 --Werror -c {unit}.c")
        linked = " ".join(f"{unit}.rel" for unit in ("start", *units))
        call(f"sdcc -msm83 --no-std-crt0 --code-loc 0x200 --data-loc 0xC0A0 -o demo.ihx {linked}")
        # For both consoles; MBC5 with one bank of battery-backed RAM.
        call("makebin -Z -yc -yj -yt 0x1B -ya 1 -yn STARFALL demo.ihx demo.gb")
        return (folder / "demo.gb").read_bytes(), _symbols((folder / "demo.noi").read_text())


if __name__ == "__main__":
    if not shutil.which("sdcc"):
        sys.exit("Building the demo needs SDCC: `apt-get install sdcc`.")
    rom, symbols = build()
    (HERE / "demo.gb").write_bytes(rom)
    (HERE / "demo.sym").write_text(symbols, newline="\n")
