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

# Pictures are cut into 8x8 tiles, left to right and top to bottom.
COLORS = ".-+#"  # darkest first; in an object, the first is transparent
FIRST_TILES = {"font": 0, "arcade": 128, "terrain": 128, "sprites": 0}
CREATURES = ("cinder", "ripple", "sprig", "moth", "slime", "bat", "gloom")


def _tiles(rows: list[str]) -> list[bytes]:
    def planes(pixels: str) -> bytes:
        colors = [COLORS.index(pixel) for pixel in pixels]
        return bytes(int("".join(str(color >> bit & 1) for color in colors), 2) for bit in (0, 1))

    return [
        b"".join(planes(row[left : left + 8]) for row in rows[top : top + 8])
        for top in range(0, len(rows), 8)
        for left in range(0, len(rows[0]), 8)
    ]


def _doubled(rows: list[str]) -> list[str]:
    """Twice the size, with a corner rounded off wherever two neighbours agree (Scale2x)."""

    def pixel(x: int, y: int) -> str:
        return rows[y][x] if 0 <= x < len(rows[0]) and 0 <= y < len(rows) else COLORS[0]

    def quarter(x: int, y: int, right: int, down: int) -> str:
        beside, above = pixel(x + right, y), pixel(x, y + down)
        rounded = beside == above not in (pixel(x - right, y), pixel(x, y - down))
        return beside if rounded else pixel(x, y)

    return [
        "".join(quarter(x, y, right, down) for x in range(len(rows[0])) for right in (-1, 1))
        for y in range(len(rows))
        for down in (-1, 1)
    ]


def _pictures(sheet: str) -> dict[str, list[str]]:
    text = (SOURCE / "art" / f"{sheet}.txt").read_text("utf-8")
    _, *sections = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
    return {name: rows.split() for name, rows in zip(sections[::2], sections[1::2], strict=True)}


def _write_art(folder: Path) -> None:
    """art.h names each picture's first tile, and art.c holds the tiles."""
    header, code, arrays = [], [], dict[str, list[bytes]]()
    for sheet, first in FIRST_TILES.items():
        tiles = arrays[f"{sheet}_art"] = []
        for name, picture in _pictures(sheet).items():
            header.append(f"#define {name.upper()} {first + len(tiles)}\n")
            tiles += _tiles(picture)
    sprites = _pictures("sprites")
    arrays["portraits"] = [tile for name in CREATURES for tile in _tiles(_doubled(sprites[name]))]
    for name, tiles in arrays.items():
        declaration = f"const unsigned char {name}[{16 * len(tiles)}]"
        header.append(f"extern {declaration};\n")
        code.append(f"{declaration} = {{{','.join(map(str, b''.join(tiles)))}}};\n")
    (folder / "art.h").write_text("".join(header))
    (folder / "art.c").write_text("".join(code))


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
        return (folder / "demo.gb").read_bytes(), _symbols((folder / "demo.noi").read_text("utf-8"))


if __name__ == "__main__":
    if not shutil.which("sdcc"):
        sys.exit("Building the demo needs SDCC: `apt-get install sdcc`.")
    rom, symbols = build()
    (HERE / "demo.gb").write_bytes(rom)
    (HERE / "demo.sym").write_text(symbols, newline="\n")
