"""Starfall's maps and menus, from which gbcore makes its skills."""

from functools import lru_cache, partial

import numpy as np

from gbcore import GameBoy
from gbcore.envs import Pack
from gbcore.parsers import maps
from gbcore.parsers.maps import Door, Map, Thing
from gbcore.parsers.memo import memoized
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import CHOICE, LETTER, Engine, Menu, Scene
from gbcore.parsers.terms import Values
from gbcore.parsers.video import joined, rgb, tile_pixels
from gbcore.parsers.world import World, WorldMap

_TERRAIN = dict.fromkeys(".:_,;=DmCs", maps.FLOOR) | {
    "w": maps.GRASS,
    "~": maps.WATER,
    "t": maps.COUNTER,
}
_KINDS = {"sign": maps.SIGN, "chest": maps.ITEM, "bell": maps.ITEM, "star": maps.ITEM}
_OUTSIDE_THE_ADVENTURE = (
    "title",
    "playing",
    "paused",
    "game_over",
    "naming",
    "lobby",
    "joining",
    "duel",
    "four",
)

_WIDTH, _HEIGHT = 10, 8
# Tables in the ROM, named as in its source.
_TERRAIN_ART, _LAYOUTS, _ALL_DOORS, _COLORS, _LOOKS = 0x16E7, 0x5352, 0x5362, 0x5D08, 0x5D88
_FIRST_TILE = 128


def _table(rom: bytes, start: int, rows: int, columns: int, kind: str = "u1") -> Values:
    return np.frombuffer(rom, kind, rows * columns, start).reshape(rows, columns)


def _draw(rom: bytes, layout: int) -> Values:
    looks, known = np.zeros((256, 3), int), _table(rom, _LOOKS, 32, 3)
    looks[known[:, 0]] = known
    cells = looks[_table(rom, layout, _HEIGHT, _WIDTH)].repeat(2, 0).repeat(2, 1)
    tiles = cells[..., 1] - _FIRST_TILE + np.tile([[0, 1], [2, 3]], (_HEIGHT, _WIDTH))
    pixels = tile_pixels(rom[_TERRAIN_ART : _TERRAIN_ART + 16 * 128])[tiles]
    return joined(rgb(_table(rom, _COLORS, 8, 4, "<u2"))[cells[..., 2, None, None], pixels])


@lru_cache(4)
def _world(rom: bytes) -> World:
    """A door at a map's edge joins it to the next."""
    joins: list[dict[int, maps.Tile]] = [{} for _ in Starfall.places]
    for here, x, y, there, to_x, to_y in _table(rom, _ALL_DOORS, 14, 6).tolist():
        if x == _WIDTH - 1:
            joins[here][there] = _WIDTH, y - to_y
        elif y == _HEIGHT - 1:
            joins[here][there] = x - to_x, _HEIGHT
    layouts = _table(rom, _LAYOUTS, 1, len(joins), "<u2")[0].tolist()
    return World(
        {
            at: WorldMap(name, (_WIDTH, _HEIGHT), partial(_draw, rom, layouts[at]), joins[at])
            for at, name in enumerate(Starfall.places)
        }
    )


class Starfall(Engine):
    menus = ("bag", "friend", "save")
    places = ("home", "village", "observatory", "shop", "meadow", "pond", "cave", "summit")
    view = (9, 7)
    most_options = 5
    most_things = 4
    text_expression = "text"
    placed_expression = f"mode not in {_OUTSIDE_THE_ADVENTURE}"

    @memoized
    def scene(self, facts: Facts) -> Scene:
        mode, waiting = facts["mode"], facts["waiting_for"]
        return Scene(
            mode,
            None if waiting == "nothing" else waiting,
            facts["text"],
            self._menu(facts) if waiting in (CHOICE, LETTER) else None,
            None if mode in _OUTSIDE_THE_ADVENTURE else facts["map"],
            (facts["x"], facts["y"]),
            facts["facing"],
        )

    @staticmethod
    def _menu(facts: Facts) -> Menu:
        menu, lines, options = facts["menu"], facts["lines"], []
        for index in range(menu["count"]):
            row, column = divmod(index, menu["columns"])
            left = menu["x"] + column * (menu["width"] + 1)
            options.append(
                " ".join(lines[menu["y"] + 2 * row][left : left + menu["width"]].split())
            )
        return Menu(options, facts["cursor"], menu["columns"])

    @memoized
    def map(self, facts: Facts) -> Map:
        rows = (row.ljust(10) for row in facts["cells"])
        return Map(
            facts["map"],
            ["".join(_TERRAIN.get(cell, maps.WALL) for cell in row) for row in rows],
            [
                Thing(it["who"], _KINDS.get(it["who"], maps.PERSON), (it["x"], it["y"]))
                for it in facts["actors"]
            ],
            [Door(it["map"], (it["x"], it["y"])) for it in facts["doors"]],
        )

    def world(self, gameboy: GameBoy) -> World:
        return _world(gameboy.cartridge.data)


def extend(pack: Pack) -> None:
    pack.use_engine(Starfall())
