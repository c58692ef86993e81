"""The running engine's state, as expressions that compiled code evaluates after any frame."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gbcore.vm import operations as op

from .. import layouts, nodes
from ..charmaps import Charmap
from ..expressions import compile_expression
from ..fields import Place
from ..nodes import READ, Bytes, Node
from ..scenes import BUTTON, CHOICE, STEERING, STEP, TEXT
from ..terms import NUMBER, Term, constant, lift
from ..terms import TEXT as WORDS
from . import bytecode, finding, scene_data, text
from .layout import ACTOR_BOUNDS, ACTOR_DIRECTION, ACTOR_X, ACTOR_Y, NO_SCENE, Layout

WAITING = ["nothing", STEP, TEXT, CHOICE, STEERING, BUTTON]
FACINGS = ["down", "right", "up", "left"]
WINDOW_ROWS, WINDOW_COLUMNS, CURSOR_TILE = 18, 20, 0xCB
SIDES = ("left", "right", "top", "bottom")

_MOST_THREADS = 16
_THREAD_BANK, _THREAD_NEXT, _THREAD_IS_WAITING, _THREAD_LOCKS = 2, 3, 16, 17
_SPRITE_FRAMES, _NO_OBJECT = 3, 0x80  # a frame is a list of objects, which ends so
_WINDOW_MAP, _SECOND_BANK = 0x1C00, 0x2000  # in video memory

# A script that waits on its own goes back to its instruction after each try. One that holds up the
# whole game is inside the instruction, and so points past it.
_SCRIPTS = {
    "is_inside": "thread != 0 and not thread_is_waiting",
    "is_parked": "thread != 0 and thread_is_waiting and (thread_locks > 0 or not is_locked)",
    "holds_box": f"is_inside and back_3 == {bytecode.OVERLAY_WAIT} and back_1 == 1",
    "holds_menu": f"is_inside and back_5 == {bytecode.CHOICE} and back_4 > 0",
    "is_in_box": "any(holds_box)",
    "is_in_menu": "any(holds_menu)",
    "menu_items": "max(thread_place * holds_menu)",
    # Of a box's flags, 4 is for A, 8 for B and 16 for any button.
    "box_flags": f"""max(back_2 * holds_box) if is_in_box
        else max(ahead_1 * (is_parked and ahead_0 == {bytecode.OVERLAY_WAIT}))""",
    "awaited": f"""0 if is_in_box
        else max(ahead_1 * (is_parked and ahead_0 == {bytecode.INPUT_WAIT}))""",
    "awaits_a_direction": f"""any(is_parked and ahead_0 == {bytecode.INPUT_WAIT}
        and ahead_1 & 15 and ahead_1 != 255)""",
    "locking_place": "max(thread_place * (thread != 0 and thread_locks > 0))",
    "is_polling": "any(loop_starts <= locking_place and locking_place <= loop_ends)",
}
_SCENE = {
    "is_running": """scene_pointer >= 0x14000 and width > 0
        and width == header_width and height == header_height""",
    # The code of a change of scene stays until a script runs, which in some scenes is never.
    "is_loading": "exception in (1, 2, 4) and (first_thread != 0 or fade_running or fade_level)",
    "is_placed": "is_running and not is_loading",
    "pixel_x": "player_x >> subpixel_bits if is_running else 0",
    "pixel_y": "player_y >> subpixel_bits if is_running else 0",
    "cell": "16 if is_top_down and grid == 16 else 8",
    "x": "pixel_x // cell",
    "y": "pixel_y // cell",
    "is_on_grid": "grid in (8, 16) and pixel_x % cell == 0 and pixel_y % cell == cell - 8",
    # A step ends only on the grid, so some speeds overshoot, and a slow one can end where it began.
    "is_slow": "speed < 1 << subpixel_bits",
    "has_even_pace": "speed > 0 and (is_slow or (cell << subpixel_bits) % speed == 0)",
    # The first four slots are the directions. The high bit takes one away from the player.
    "can_walk": """is_top_down and is_shown and has_even_pace
        and all(slots[:4] < 0x80) and not awaits_a_direction and (is_on_grid or player_moving)""",
    "has_seen_a_button": """(joy != 0 or last_joy != 0)
        and not (can_walk and is_slow and player_moving and is_on_grid and not is_locked)""",
}
_BOX = {
    "is_box_still": "window_x == window_goal_x and window_y == window_goal_y",
    "is_in_sight": "8 * window_row + window_y < 144 and 8 * window_column + window_x < 160",
    # Letters are drawn into the last tiles, and on the Color into those of the second bank too.
    "has_letters": """any(is_in_sight
        and (window_tile >= 0xCC or (window_tile >= 0xC0 and window_attributes & 8)))""",
    "is_paused": f"not text_drawn and text_pointer != 0 and next_code == {text.WAIT}",
    "is_typing": "not text_drawn and not is_paused",
    "is_text_shown": """is_placed and (has_letters if text_place >= 0x9C00
        else last_tile >= 0xCC and last_tile == drawn_tile)""",
    "typed": "0 if not is_text_shown else 1024 if text_drawn else text_pointer - text_start",
    # A portrait is four letters of a font of its own, in two rows.
    "has_portrait": """buffer[0] == 1 and buffer[2] == 2 and buffer[6] == 10
        and buffer[5] == buffer[4] + 1 and buffer[7] == buffer[4] + 2""",
    "shown": f"0 if letter >= typed else {text.NOTHING} if has_portrait and letter < 9 else buffer",
}
_WAITING = {
    "box_waits": "is_box_still and not is_typing and box_flags & 28",
    "script_waits": "(awaited or is_polling) and is_box_still and not is_typing",
    "wants_a": "(box_waits and box_flags & 20) or (is_paused and next_mask & 16)",
    "is_busy": """not is_placed or (fade_running and not (is_in_box or is_in_menu))
        or (is_in_menu and not (is_box_still and text_drawn))""",
    "waiting": f"""0 if is_busy
        else {WAITING.index(CHOICE)} if is_in_menu
        else {WAITING.index(TEXT)} if wants_a and is_text_shown
        else {WAITING.index(BUTTON)} if box_waits or is_paused
        else 0 if is_in_box or box_flags & 28 or (is_locked and not script_waits)
        else {WAITING.index(TEXT)} if is_locked and awaited & 16 and is_text_shown
        else {WAITING.index(BUTTON)} if is_locked or is_logo or not is_shown
        else {WAITING.index(STEERING)} if not can_walk
        else 0 if player_moving
        else {WAITING.index(STEP)}""",
}


def _number(size: int = 1, type: str = "uint") -> layouts.Number:
    return layouts.Number(type, size, "little")


def _at(address: int | None, layout: layouts.Layout = _number()) -> Term:  # noqa: B008
    return constant(0) if address is None else Place(None, address, layout).term()


def _plus(term: Term, offset: int) -> Term:
    return lift(NUMBER, op.ADD, term, offset)


def _following(memory: int, pointer: Term, offset: int = 0) -> Term:
    return lift(NUMBER, memory, _plus(pointer, offset))


_in_ram, _in_rom = partial(_following, op.FROM_BUS), partial(_following, op.FROM_ROM)


def _word(byte: Callable[[Term, int], Term], pointer: Term, offset: int = 0) -> Term:
    high = lift(NUMBER, op.SHIFT_LEFT, byte(pointer, offset + 1), 8)
    return lift(NUMBER, op.OR, high, byte(pointer, offset))


class Memory:
    """Terms by name, in a namespace apart from the pack's."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._terms = layout, dict[str, Term]()
        for name, offset in finding.WINDOW_BYTES.items():
            self._terms[name] = _at(layout.win_pos_x + offset)
        for read in (self._threads, self._scene, self._box):
            read()
        self._define(_WAITING)

    def __getitem__(self, expression: str) -> Term:
        if expression not in self._terms:
            line = " ".join(expression.split())
            self._terms[expression] = compile_expression(line, self._terms.__getitem__)
        return self._terms[expression]

    def _define(self, expressions: dict[str, str]) -> None:
        for name, expression in expressions.items():
            self._terms[name] = self[expression]

    def _far(self, name: str, address: int) -> None:
        self._terms |= {f"{name}_bank": _at(address), f"{name}_at": _at(address + 1, _number(2))}
        self._define({f"{name}_pointer": f"{name}_bank << 16 | {name}_at"})
        self._define({f"{name}_place": f"0x4000 * ({name}_bank - 1) + {name}_at"})

    def _threads(self) -> None:
        terms, layout = self._terms, self._layout
        threads = [_at(layout.first_ctx, _number(2))]
        while len(threads) < _MOST_THREADS:
            threads.append(
                lift(NUMBER, op.SELECT, threads[-1], _word(_in_ram, threads[-1], _THREAD_NEXT), 0)
            )
        thread = Term(NUMBER, nodes.joined(it.node for it in threads), (_MOST_THREADS,))
        terms |= {"first_thread": threads[0], "thread": thread, "thread_at": _word(_in_ram, thread)}
        terms["thread_bank"] = _in_ram(thread, _THREAD_BANK)
        terms["thread_is_waiting"] = _in_ram(thread, _THREAD_IS_WAITING)
        terms["thread_locks"] = _in_ram(thread, _THREAD_LOCKS)
        terms["is_locked"] = _at(layout.vm_lock_state, _number(type="bool"))
        place = terms["thread_place"] = self["0x4000 * (thread_bank - 1) + thread_at"]
        terms |= {f"back_{it}": _in_rom(place, -it) for it in range(1, 6)}
        terms |= {f"ahead_{it}": _in_rom(place, it) for it in range(2)}
        starts, ends = np.array(layout.polling_loops or [[-1, -1]]).T
        terms |= {"loop_starts": constant(starts), "loop_ends": constant(ends)}
        self._define(_SCRIPTS)

    def _scene(self) -> None:
        terms, layout, formats = self._terms, self._layout, self._layout.formats
        scene, player, fade = layout.current_scene, layout.actors, layout.fade_running
        self._far("scene", scene)
        self._far("collisions", scene + finding.COLLISIONS)
        header = partial(_in_rom, terms["scene_place"])
        terms |= {"header_width": header(0), "header_height": header(1)}
        terms |= {"kind": header(scene_data.KIND), "actor_count": header(scene_data.ACTOR_COUNT)}
        bytes_at = {
            "width": scene + finding.WIDTH,
            "height": scene + finding.HEIGHT,
            "exception": layout.vm_exception_code,
            "fade_running": fade,
            "fade_level": fade and fade + 2,
            "flags": player,
            "direction": player + ACTOR_DIRECTION,
            "speed": player + formats.speed,
            "player_moving": layout.player_moving,
            "grid": layout.topdown_grid,
            "joy": layout.frame_joy,
            "last_joy": layout.last_joy,
        }
        terms |= {name: _at(address) for name, address in bytes_at.items()}
        coordinate = _number(2, "uint" if formats.is_wide else "int")
        terms["player_x"], terms["player_y"] = (
            _at(player + it, coordinate) for it in (ACTOR_X, ACTOR_Y)
        )
        terms["slots"] = _at(layout.input_slots, layouts.Array(_number(), 8, 1, None, None))
        terms["subpixel_bits"] = constant(formats.subpixel_bits)
        for kind in ("top_down", "logo"):
            numbers = [at for at, it in enumerate(layout.scene_kinds) if it == kind]
            terms[f"is_{kind}"] = self[f"kind in {numbers}"] if numbers else constant(False)
        terms["is_shown"] = self._is_shown() if layout.actor_size else constant(False)
        self._define(_SCENE)

    def _is_shown(self) -> Term:
        """Menus and pictures are often top-down scenes whose player is hidden, blank or covered."""
        terms, formats = self._terms, self._layout.formats
        self._far("sprite", self._layout.actors + formats.sprite)
        terms["frame"] = _at(self._layout.actors + formats.frame)
        terms["frames"] = _word(_in_rom, terms["sprite_place"], _SPRITE_FRAMES)
        terms["objects"] = _word(_in_rom, self["sprite_place - sprite_at + frames + 2 * frame"])
        terms["first_object"] = _in_rom(self["sprite_place - sprite_at + objects"])
        return self[
            f"""not flags & {formats.hidden | formats.disabled} and first_object != {_NO_OBJECT}
            and (window_x > 0 or window_y > 0)"""
        ]

    def _box(self) -> None:
        terms, layout = self._terms, self._layout
        start, pointer = layout.ui_text_data, layout.ui_text_ptr
        rows, columns = np.divmod(np.arange(WINDOW_ROWS * WINDOW_COLUMNS), WINDOW_COLUMNS)
        terms |= {"window_row": constant(rows), "window_column": constant(columns)}
        for name, bank in (("window_tile", 0), ("window_attributes", _SECOND_BANK)):
            read = Bytes("ppu.vram", bank + _WINDOW_MAP + 32 * rows + columns)
            terms[name] = Term(NUMBER, Node(READ, (), rows.shape, read), rows.shape)
        size = pointer - start if start and pointer else 16
        buffer = layouts.Array(_number(), size, 1, None, None)
        terms["buffer"] = _at(start, buffer) if start else constant(np.zeros(size, int))
        terms |= {"letter": constant(np.arange(size)), "text_start": constant(start or 0)}
        terms["text_pointer"] = _at(pointer, _number(2))
        terms["text_place"] = _at(pointer and pointer + 2, _number(2))
        terms["last_tile"] = _at(pointer and pointer + 8)
        terms["next_code"], terms["next_mask"] = (
            _in_ram(terms["text_pointer"], it) for it in (0, 1)
        )
        terms["drawn_tile"] = _in_ram(terms["text_place"], -1)
        self._define(_BOX)

    def text(self) -> Term:
        charmap = Charmap(text.characters(self._layout.letters), (0,), text.ARGUMENTS)
        return Term(WORDS, charmap.text(self["shown"].node, squeezes=True))

    def named(self, expression: str, names: list[str]) -> Term:
        return replace(self[expression], labels=dict(enumerate(names)), limits=(0, len(names) - 1))

    def scene_number(self) -> Term:
        pointers = [0, *self._layout.scenes.values()]
        self._terms["scene_pointers"] = constant(pointers)
        number = "argmax(scene_pointers == scene_pointer) if is_running else 0"
        return self.named(number, [NO_SCENE, *self._layout.scenes])

    def scene_kind(self) -> Term:
        kinds = list(dict.fromkeys([NO_SCENE, *self._layout.scene_kinds]))
        numbers = [kinds.index(it) for it in self._layout.scene_kinds]
        return self.named(f"{numbers}[kind] if is_running else 0", kinds)

    def variables(self) -> Term:
        """Up to the last that is not zero."""
        count = self._layout.variable_count
        every = partial(layouts.Array, _number(2, "int"), count, 2, until=None)
        self._terms["every_variable"] = _at(self._layout.script_memory, every(None))
        self._terms["from_one"] = constant(np.arange(1, count + 1))
        length = self["max(from_one * (every_variable != 0)) if is_running else 0"]
        return _at(self._layout.script_memory, every(length))

    def actors(self) -> Term:
        """The player, and then every place for an actor, in use or not."""
        layout, formats = self._layout, self._layout.formats
        bound = _number(2 if formats.is_wide else 1, "int")
        coordinate = _number(2, "uint" if formats.is_wide else "int")
        members: dict[str, tuple[int, layouts.Layout]] = {
            "flags": (0, _number()),
            "x": (ACTOR_X, coordinate),
            "y": (ACTOR_Y, coordinate),
            **{side: (ACTOR_BOUNDS + at * bound.size, bound) for at, side in enumerate(SIDES)},
            "script_bank": (formats.script, _number()),
            "group": (formats.group, _number()),
        }
        size = layout.actor_size or formats.actor_size
        return _at(
            layout.actors,
            layouts.Array(layouts.Struct(members), layout.actor_count, size, None, None),
        )
