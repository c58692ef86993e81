"""Finds the engine in a ROM that has no symbols, and its variables.

Two of the engine's tables look the same from any compiler: the list of what a saved game holds, and
that of its script instructions. The first gives addresses, and the second code that gives the rest.
"""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ..routines import BANK_SIZE
from . import bytecode, text
from .bytecode import InstructionSet, far_pointer_at, rom_place
from .layout import ACTOR_DIRECTION, ACTOR_X, FORMATS, Kind, Layout
from .machine_code import Function
from .scene_data import find_scenes, kind_of

CONTEXT_SIZE, CONTEXT_STACK_WORDS = 19, 64
# After `current_scene`.
COLLISIONS, WIDTH, HEIGHT = 9, 12, 13
# After `win_pos_x`.
WINDOW_BYTES = {
    "window_x": 0,
    "window_goal_x": 1,
    "window_y": 2,
    "window_goal_y": 3,
    "text_drawn": 5,
}
MOST_UNKNOWN_LETTERS = 0.2  # as a share of a game's dialogue, before that is worth a warning

# Pairs of an address and a size: the scripts' memory, their contexts, and some pointers to those.
_SAVE_LIST = re.compile(
    rb"(?s)(?:.[\xc0-\xdf].[\x01-\x1f]){2}(?:.[\xc0-\xdf]\x02\0){2}(?:.[\xc0-\xdf].[\0-\x1f]){10,}\0{4}"
)
# It takes one of two tables of far pointers, and indexes it by three times the scene's kind.
_SCENE_DISPATCH = re.compile(rb"(?s)\x21(..)\x18\x03\x21(..)\xfa..\x5f\x87\x83")
_DIALOGUE = re.compile(rb"(?s)\x40\0([^\0]{8,255})\0(?:\x41(?:..)?\x44|\x47...\x14\0\0)")
_SCENE_CHANGE = re.compile(rb"(?s)\x27\x03\x02(?=..[\x40-\x7f])")
_MOST_OTHER_READS = 4  # by the top-down code: three bytes of buttons, and the clock


class _ChangedError(Exception):
    """Says which part of the engine is not as it should be."""


@dataclass
class Finding:
    """With no layout, the game has the engine but nothing can be read."""

    layout: Layout | None = None
    doubts: list[str] = field(default_factory=list)  # what was changed, and what that costs


def _kind(setup: Function, camera: range) -> Kind:
    """Each kind of scene begins by setting the camera's offsets and then its dead zone."""
    values = [it.value for it in setup.accesses if it.is_write and it.address in camera]
    if values in ([0] * 2, [0] * 4):
        return "logo" if len(values) == 2 else "top_down"
    if values[:4] == [0] * 4:
        return "shooter"
    by_dead_zone: dict[int | None, Kind] = {16: "platform", 8: "adventure", 24: "point_and_click"}
    return next(filter(None, map(by_dead_zone.get, values[3:4])), "custom")


class _Finder:
    def __init__(self, rom: bytes, instructions: InstructionSet, saved: bytes) -> None:
        self._rom, self._instructions, self.doubts = rom, instructions, list[str]()
        self._saved: list[tuple[int, int]] = list(struct.iter_unpack("<HH", saved[:-4]))
        self._found: dict[str, Any] = {}

    def layout(self) -> Layout:
        self._from_the_save_list()
        self._from_instructions()
        self._actors()
        self._scenes()
        self._text()
        self._polling()
        return Layout(**self._found)

    def _saved_after(self, *sizes: int) -> int:
        """The index that follows entries of these sizes."""
        listed = [size for _, size in self._saved]
        for at in range(len(listed) - len(sizes)):
            if tuple(listed[at : at + len(sizes)]) == sizes:
                return at + len(sizes)
        raise _ChangedError("what a saved game holds")

    def _from_the_save_list(self) -> None:
        (memory, memory_size), (_, contexts_size), (first, _) = self._saved[:3]
        contexts, odd = divmod(contexts_size, CONTEXT_SIZE)
        if odd:
            raise _ChangedError("how scripts are run")
        slots, scene = self._saved_after(40, 8) - 1, self._saved_after(3) - 1
        actors = max(range(2, len(self._saved)), key=lambda at: self._saved[at][1])
        if [size for _, size in self._saved[actors + 1 : actors + 4]] != [2, 2, 1]:
            raise _ChangedError("how actors are kept")
        self._actor_bytes = self._saved[actors][1]
        self._found |= {
            "script_memory": memory,
            "variable_count": max(memory_size // 2 - contexts * CONTEXT_STACK_WORDS, 1),
            "first_ctx": first,
            "vm_lock_state": self._saved[self._saved_after(1, 40) - 2][0],
            "input_slots": self._saved[slots][0],
            "current_scene": self._saved[scene][0],
            "actors": self._saved[actors][0],
            "player_moving": self._saved[actors + 3][0],
        }

    def _from_instructions(self) -> None:
        code, found = self._instructions.code, self._found
        is_wide = self._instructions.argument_bytes(bytecode.SET_BOUNDS) > 6
        found["version"] = "4.2" if is_wide else "3.1" if self._instructions.has_banks else "3.0"
        window = min(code(bytecode.SET_WINDOW).writes(), default=0)
        awaited = {at - window for at in code(bytecode.OVERLAY_WAIT).reads()}
        if not awaited >= {*WINDOW_BYTES.values()}:
            raise _ChangedError("the dialogue box")
        buttons, raised = sorted(code(bytecode.INPUT_WAIT).reads()), code(bytecode.RAISE).writes()
        if len(buttons) != 2 or not raised:
            raise _ChangedError("how scripts are run")
        if found["current_scene"] + WIDTH not in code(bytecode.SET_SUBMAP).reads():
            raise _ChangedError("how scenes are kept")
        found |= {"win_pos_x": window, "vm_exception_code": min(raised)}
        found["frame_joy"], found["last_joy"] = buttons
        for fade in code(bytecode.FADE).calls():
            if (flag := min(fade.writes(), default=0)) and (flag, True, 1) in fade.accesses:
                found["fade_running"] = flag

    def _actors(self) -> None:
        player, pushing = self._found["actors"], self._instructions.code(bytecode.PUSH_SCENE)
        if not {player + ACTOR_X, player + ACTOR_DIRECTION} <= {
            *pushing.reads(),
            *pushing.pointers(),
        }:
            raise _ChangedError("where the player is kept")
        size = self._instructions.code(bytecode.GET_POSITION).multiplier()
        usual = FORMATS[self._found["version"]].actor_size
        # Plug-ins add members at the end. Before 3.0.1, larger actors had a byte for each flag.
        is_known = size >= usual if self._instructions.has_banks else size == usual
        if is_known and not self._actor_bytes % size:
            self._found |= {"actor_size": size, "actor_count": self._actor_bytes // size}
        else:
            self.doubts.append("Its actors have a form of their own, so there is no map.")

    def _scenes(self) -> None:
        rom, found = self._rom, self._found
        if not (dispatch := _SCENE_DISPATCH.search(rom[:BANK_SIZE])):
            raise _ChangedError("how scenes are run")
        setups, updates = (int.from_bytes(it, "little") for it in dispatch.groups())

        def functions(table: int) -> list[Function]:
            places = range(table, table + min(updates - setups, 3 * 32), 3)
            return [Function(rom, rom_place(far_pointer_at(rom, at))) for at in places]

        camera = range(found["actors"] + self._actor_bytes, found["current_scene"])
        kinds = found["scene_kinds"] = [_kind(it, camera) for it in functions(setups)]
        by_header = {header: find_scenes(rom, header, len(kinds)) for header in (8, 7)}
        found["scene_header"], scenes = max(by_header.items(), key=lambda it: len(it[1]))
        named = {far_pointer_at(rom, it.end()) for it in _SCENE_CHANGE.finditer(rom)}
        if not scenes or len(named - {*scenes}) > len(named) / 10:
            raise _ChangedError("how scenes are kept")
        found["scenes"] = {f"scene_{number}": it for number, it in enumerate(scenes, 1)}
        used = {kind_of(rom, it) for it in scenes}
        for number, code in enumerate(zip(functions(setups), functions(updates), strict=True)):
            if kinds[number] == "top_down" and not self._top_down(*code):
                kinds[number] = "custom"
        if any(kinds[number] == "custom" for number in used):
            self.doubts.append("Some scenes move by rules of their own, so they have no walking.")

    def _top_down(self, setup: Function, update: Function) -> bool:
        """Whether it touches no more than the usual code does."""
        player, scene = self._found["actors"], self._found["current_scene"]
        usual = {*range(player, player + self._actor_bytes + 16), *range(scene, scene + HEIGHT + 1)}
        grid = {*setup.reads()} - usual
        others = {*update.reads(), *update.writes()} - usual - grid
        if len(grid) != 1 or len(others) > _MOST_OTHER_READS or "topdown_grid" in self._found:
            return False
        self._found["topdown_grid"] = grid.pop()
        return True

    def _text(self) -> None:
        """Drawing begins by storing the buffer's address in the pointer that follows the buffer."""
        for function in _called_from(self._instructions.code(bytecode.OVERLAY_WAIT), depth=3):
            stores = [it for it in function.accesses if it.is_write and it.value is not None]
            for low, high in pairwise(stores):
                start = (high.value or 0) << 8 | (low.value or 0)
                if high.address == low.address + 1 and 0 < start - self._found["win_pos_x"] < 32:
                    self._found |= {"ui_text_data": start, "ui_text_ptr": low.address}
        texts = b"\0".join(_DIALOGUE.findall(self._rom))
        letters = self._found["letters"] = text.western_letters(texts)
        read = "".join(it for line in texts.split(b"\0") for _, it in text.runs(line, letters))
        if "ui_text_data" not in self._found:
            self.doubts.append("It draws text in a way of its own, so there is none.")
        elif read.count(text.UNKNOWN) > MOST_UNKNOWN_LETTERS * len(read):
            self.doubts.append(f"Its font has letters of its own, which read as {text.UNKNOWN}.")

    def _polling(self) -> None:
        """Scripts read the pad's own byte, which lies before the engine's copy of it."""
        joy = self._found["frame_joy"]
        pad = joy - 4 if self._found["last_joy"] == joy + 1 else joy
        self._found["polling_loops"] = self._instructions.polling_loops(pad)


def _called_from(function: Function, depth: int) -> Iterator[Function]:
    seen, level = {function.place}, [function]
    for _ in range(depth):
        called = {it.place: it for caller in level for it in caller.calls()}
        level = [it for place, it in called.items() if place not in seen]
        seen.update(called)
        yield from level


@lru_cache(8)
def find_engine(rom: bytes) -> Finding | None:
    """None if the game was not made with GB Studio 3 or 4."""
    if not (instructions := InstructionSet.of(rom)):
        return None
    try:
        if not (saved := _SAVE_LIST.search(rom)):
            raise _ChangedError("what a saved game holds")
        finder = _Finder(rom, instructions, saved[0])
        return Finding(finder.layout(), finder.doubts)
    except _ChangedError as cause:
        return Finding(None, [f"It has changed {cause}, so nothing is read."])
    except ValueError:  # an address that no such engine could have
        return Finding(None, ["Its variables are not where they can be, so nothing is read."])


def doubts_about(rom: bytes) -> list[str]:
    found = find_engine(rom) or Finding()
    return [f"This game has changed GB Studio's engine. {it}" for it in found.doubts]


def summary_of(rom: bytes) -> dict[str, Any] | None:
    """With how many scenes it has of each kind."""
    if not (layout := (find_engine(rom) or Finding()).layout):
        return None
    kinds = Counter(layout.scene_kinds[kind_of(rom, it)] for it in layout.scenes.values())
    scenes = dict(kinds.most_common())
    return {"name": "GB Studio", "releases": layout.formats.releases, "scenes": scenes}
