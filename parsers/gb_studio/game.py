"""`GbStudioEngine`: the scene, menu and map of any GB Studio game."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from ..maps import Map
from ..memo import memoized
from ..reading import Facts
from ..scenes import CHOICE, Engine, Menu, Scene
from ..terms import Term
from ..terrain import PERSON, TOUCHY
from . import menus, scene_data, text
from .bytecode import InstructionSet, rom_place
from .layout import NO_SCENE, Layout
from .levels import ONE_TILE, TILE, Actor, Box, Level, shared_ground
from .memory import CURSOR_TILE, FACINGS, SIDES, WAITING, WINDOW_COLUMNS, Memory

EARLIER = "the scene before"
_GROUP_BITS = 0x0F
_NEAR = 6 * TILE  # pixels within which an actor is surely on the screen, and so would be active

_instructions = lru_cache(8)(InstructionSet.of)


def _rom(facts: Facts) -> bytes:
    return facts.machines.template.cartridge.data


class GbStudioEngine(Engine):
    noticed_expression = "has_seen_a_button"
    tap_frames = step_frames = 1
    always_answers = False

    def __init__(self, layout: Layout) -> None:
        self.layout, self._memory = layout, Memory(layout)
        self.places, self.most_things = [*layout.scenes, EARLIER], layout.actor_count - 1
        self._names = {pointer: name for name, pointer in layout.scenes.items()}
        self._actors = self._memory.actors()
        self.text_expression = self.fields["text"]
        self.placed_expression = self._memory["is_placed"]
        self._triggers: dict[int, list[tuple[Box, str | None]]] = {}

    @cached_property
    def fields(self) -> dict[str, Term]:
        memory = self._memory
        return {
            "map": memory.scene_number(),
            "scene_kind": memory.scene_kind(),
            "x": replace(memory["x"], limits=(0, 255)),
            "y": replace(memory["y"], limits=(0, 255)),
            "facing": memory.named("direction & 3 if is_running else 0", FACINGS),
            "waiting_for": memory.named("waiting", WAITING),
            "text": memory.text(),
            "pixel_x": memory["pixel_x"],
            "pixel_y": memory["pixel_y"],
            "variables": memory.variables(),
            "has_seen_a_button": memory["has_seen_a_button"],
        }

    @memoized
    def scene(self, facts: Facts) -> Scene:
        names = "scene_kind", "waiting_for", "text", "map", "x", "y", "facing"
        kind, waiting, words, name, x, y, facing = (facts.value(self.fields[it]) for it in names)
        menu = None
        if waiting == CHOICE:
            menu, words = self._menu(facts)
        waiting = None if waiting == WAITING[0] else waiting
        return Scene(kind, waiting, words, menu, None if name == NO_SCENE else name, (x, y), facing)

    def _menu(self, facts: Facts) -> tuple[Menu, str]:
        memory, rom = self._memory, _rom(facts)
        start = facts.value(memory["menu_items"])  # they follow the instruction, which counts them
        items = list(menus.items_in(rom[start : start + menus.ITEM_SIZE * rom[start - 4]]))
        tiles = facts.value(memory["window_tile"])
        marked = (tiles[y * WINDOW_COLUMNS + x :][:1] == [CURSOR_TILE] for (x, y), _ in items)
        cursor = next((at for at, is_marked in enumerate(marked) if is_marked), 0)
        runs = text.runs(bytes(facts.value(memory["shown"])), self.layout.letters)
        return menus.menu_of(items, cursor, runs)

    @memoized
    def map(self, facts: Facts) -> Map:
        def read(expression: str) -> Any:
            return facts.value(self._memory[expression])

        rom, name = _rom(facts), facts.value(self.fields["map"])
        if not (self.layout.actor_size and read("is_running")):
            return Map(name, [""])
        is_walked, cell, width = bool(read("can_walk")), read("cell"), read("width")
        player, *others = facts.value(self._actors)[: read("actor_count") + 1]
        size = width * read("height")
        collisions = rom[rom_place(read("collisions_pointer")) :][:size].ljust(size, b"\0")
        body = self._bounds(player) if read("is_top_down") else ONE_TILE
        return Level.of(
            name,
            shared_ground(collisions, width, body, cell),
            is_walked,
            list(self._present(player, others, cell)),
            self._triggers_of(rom, read("scene_pointer")),
        )

    def _bounds(self, actor: dict[str, int]) -> Box:
        formats = self.layout.formats
        return Box(*(actor[it] >> formats.subpixel_bits * formats.is_wide for it in SIDES))

    def _present(
        self, player: dict[str, int], others: list[dict[str, int]], cell: int
    ) -> Iterator[Actor]:
        """One that is off the screen is not active, but will be when the player gets there."""
        formats, bits = self.layout.formats, self.layout.formats.subpixel_bits
        for number, actor in enumerate(others, 1):
            flags, x, y = actor["flags"], actor["x"] >> bits, actor["y"] >> bits
            is_far = max(abs(actor[it] - player[it]) >> bits for it in "xy") > _NEAR
            if flags & formats.active or (is_far and not flags & formats.disabled):
                answers = actor["script_bank"] and not flags & (formats.hidden | formats.pinned)
                kind = (TOUCHY if actor["group"] & _GROUP_BITS else PERSON) if answers else None
                box = self._bounds(actor).moved(x, y)
                yield Actor(number, (x // cell, y // cell), box, kind, bool(flags & formats.solid))

    def _triggers_of(self, rom: bytes, scene: int) -> list[tuple[Box, str | None]]:
        if scene not in self._triggers:
            instructions, found = _instructions(rom), []
            for columns, rows, script in scene_data.triggers(rom, self.layout, scene):
                place = next(instructions.destinations(script), None) if instructions else None
                edges = (TILE * columns.start, TILE * columns.stop - 1)
                box = Box(*edges, TILE * rows.start, TILE * rows.stop - 1)
                found.append((box, None if place is None else self._names.get(place, EARLIER)))
            self._triggers[scene] = found
        return self._triggers[scene]
