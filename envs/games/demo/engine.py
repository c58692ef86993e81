"""Starfall's maps and menus, from which gbcore makes its skills."""

from gbcore.envs import Pack
from gbcore.parsers import maps
from gbcore.parsers.maps import Door, Map, Thing
from gbcore.parsers.memo import memoized
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import CHOICE, LETTER, Engine, Menu, Scene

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


class Starfall(Engine):
    menus = ("bag", "friend", "save")
    places = ("home", "village", "observatory", "shop", "meadow", "pond", "cave", "summit")
    view = (9, 7)
    most_options = 5
    most_things = 4
    text_expression = "text"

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


def extend(pack: Pack) -> None:
    pack.use_engine(Starfall())
