"""A hash of part of the picture that is the same under any palette."""

from typing import Any

from gbcore.jit import entry, pointer

from .ppu.state import WIDTH

MOST_COLORS = 256
FNV_OFFSET, FNV_PRIME = 0xCBF29CE484222325 - (1 << 64), 0x100000001B3


@entry
def fingerprint(
    machines: Any, left: int, top: int, width: int, height: int, seen: Any, out: Any
) -> None:
    """64-bit FNV-1a over the pixels, each replaced by its colour's order of first appearance."""
    for index in range(len(machines)):
        pixels, digest = pointer(machines[index].screen), FNV_OFFSET
        count = order = 0
        for row in range(top * WIDTH + left, (top + height) * WIDTH + left, WIDTH):
            for at in range(row, row + width):
                if count == 0 or seen[order] != pixels[at]:
                    order = 0
                    while order < count and seen[order] != pixels[at]:
                        order += 1
                    if order == count:
                        order = min(order, MOST_COLORS - 1)
                        seen[order], count = pixels[at], order + 1
                digest = (digest ^ order) * FNV_PRIME
        out[index] = digest
