"""What video memory says is on the screen: tile numbers and objects.

The registers are read as the frame leaves them, so a game that changes them part of the way down
the screen is better read through one layer.
"""

import numpy as np

from gbcore.hardware.ppu import state as ppu
from gbcore.vm import operations as op

from .layouts import Source
from .nodes import READ, Bytes, Node, apply
from .terms import NUMBER, STRUCT, TRUTH, Term

COLUMNS, ROWS, MAP_SIDE = 20, 18, 32


def tiles(area: tuple[int, ...], layer: str) -> Node:
    """Tile numbers by row and column: on the screen, or in one layer's whole map."""
    return Node(op.TILES, (), (area[3], area[2]), (area, layer))


def objects() -> Term:
    """Those of the 40 objects that are at least partly on the screen, by their top left pixel."""
    shape = (ppu.OBJECTS,)
    lcdc = Node(READ, detail=Bytes("ppu.controls.lcdc", np.array(0)))
    y, x, tile, attributes = (
        Node(READ, (), shape, Bytes("ppu.oam", np.arange(at, 4 * ppu.OBJECTS, 4)))
        for at in range(4)
    )
    switches = ppu.OBJECTS_ON | ppu.LCD_ON
    is_visible = apply(op.EQUAL, apply(op.AND, lcdc, switches), switches)
    top = apply(op.SELECT, apply(op.AND, lcdc, ppu.TALL_OBJECTS), 0, 8)
    for low, high in ((top, y), (y, ppu.HEIGHT + 16), (0, x), (x, ppu.WIDTH + 8)):
        is_visible = apply(op.AND, is_visible, apply(op.LESS, low, high))
    source = Source(tile, (Term(TRUTH, is_visible, shape),))
    members = {
        "tile": source.term(NUMBER, tile, limits=(0, 255)),
        "x": source.term(NUMBER, apply(op.SUBTRACT, x, 8), limits=(-8, ppu.WIDTH)),
        "y": source.term(NUMBER, apply(op.SUBTRACT, y, 16), limits=(-16, ppu.HEIGHT)),
        "attributes": source.term(NUMBER, attributes, limits=(0, 255)),
    }
    return Term(STRUCT, shape=shape, present=source.present, members=members)
