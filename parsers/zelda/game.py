"""The engine: a scene and a map, from the pack's fields and the ROM's tables."""

from collections.abc import Mapping

from gbcore.cartridges.symbols import Location

from ..charmaps import Charmap
from ..memo import memoized
from ..reading import Facts
from ..scenes import CHOICE, LETTER, Engine, Menu, Scene
from .actors import actors_in
from .rooms import COMPASS, Room, layout_of
from .tables import Tables, answers, paragraph

DUNGEONS = 8
KEYBOARD_COLUMNS = 16
_BEFORE_THE_ADVENTURE = ("title", "files", "naming")
_CAVES = frozenset({0x0A, 0x11, 0x15, 0x1F})
# These screens are pictures, so there is no text to read.
_FIXED_MENUS = {
    "saving": ("go back", "save and quit"),
    "game_over": ("save and continue", "save and quit", "continue"),
}


class ZeldaEngine(Engine):
    menus = ("inventory", "map", "save")
    places = (*COMPASS, "door", "stairs")
    view = (9, 7)
    longest_name = 5
    most_options = 10
    # An expression cannot follow a pointer into the ROM. Every message waits for a button, so
    # nothing is lost between frames, and `pass_dialogue` notes what it reads.
    text_expression = "''"
    placed_expression = "program == 11 and stage == 7 and not scrolling and motion not in (3, 4)"

    def __init__(self, symbols: Mapping[str, Location], charmaps: Mapping[str, Charmap]) -> None:
        self._symbols, self._charmaps = symbols, charmaps
        self._tables: dict[str, Tables] = {}

    def tables(self, facts: Facts) -> Tables:
        cartridge = facts.machines.template.cartridge
        if cartridge.sha256 not in self._tables:
            self._tables[cartridge.sha256] = Tables(cartridge.data, self._symbols, self._charmaps)
        return self._tables[cartridge.sha256]

    def place(self, facts: Facts) -> str:
        """Empty before the adventure begins."""
        if facts["mode"] in _BEFORE_THE_ADVENTURE:
            return ""
        if not facts["indoors"]:
            name = self.tables(facts).district(facts["room"])
        elif (area := facts["area"]) < DUNGEONS:
            name = self.tables(facts).dungeon(area)
        else:
            name = "cave" if area in _CAVES else "indoors"
        return f"{name} #{facts['map']}"

    def _lines(self, facts: Facts) -> list[str]:
        """As much of the message as has been written out."""
        if not facts["box"]:
            return []
        letters = facts["256 * letters_high + letters_low"]
        return self.tables(facts).lines(facts["message"], letters, facts["name"])

    def _menu(self, facts: Facts, mode: str, lines: list[str]) -> Menu | None:
        if mode == "choice":
            return Menu(answers(lines[-1] if lines else ""), facts["answer"], 2)
        if mode == "inventory":
            return Menu([str(it) for it in facts["slots"][2:]], facts["slot_cursor"], 2)
        if mode == "naming":
            return Menu(self.tables(facts).keys(), facts["key_cursor"], KEYBOARD_COLUMNS)
        if mode == "files":
            files = [name or "new game" for name in facts["file_names"]]
            return Menu(files + ["erase or copy"] * bool(facts["files_used"]), facts["file_cursor"])
        if mode in _FIXED_MENUS:
            return Menu(_FIXED_MENUS[mode], facts["save_cursor"])
        return Menu(["name this place"], 0) if mode == "world_map" else None

    @memoized
    def scene(self, facts: Facts) -> Scene:
        mode, waiting, lines = facts["mode"], facts["waiting_for"], self._lines(facts)
        return Scene(
            mode,
            None if waiting == "nothing" else waiting,
            paragraph(lines[:-1] if mode == "choice" else lines),
            self._menu(facts, mode, lines) if waiting in (CHOICE, LETTER) else None,
            self.place(facts) or None,
            (facts["x"], facts["y"]),
            facts["facing"],
        )

    def map(self, facts: Facts) -> Room:
        tables, cells = self.tables(facts), bytes(facts["cells"])
        layout = layout_of(tables, cells, facts["indoors"], facts["blocks_switched"])
        if facts["on_blocks"]:
            layout = layout.from_above()
        held = {"small key": "small_keys", "nightmare key": "nightmare_key", "flippers": "flippers"}
        tools = {facts["on_a"], facts["on_b"], *(tool for tool, it in held.items() if facts[it])}
        return Room.of(
            self.place(facts),
            layout,
            list(actors_in(facts, tables)),
            (facts["pixel_x"], facts["pixel_y"]),
            frozenset(tools),
            facts["side_view"],
            facts["dark"],
        )
