"""Plays GB Studio games at random with no pack, and checks what is read against what they do.

python benchmarks/gb_studio.py ACTIONS ROM...

Only ROMs with the engine's crash screen are counted, so the whole Homebrew Hub can be given.
"""

import re
import sys
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from gbcore import GameBoy
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs.packs.loading import bare_game
from gbcore.envs.skills import Call, Control
from gbcore.envs.skills.basics import map_of, scene_of
from gbcore.envs.tasks.description import scene_lines, surroundings
from gbcore.parsers.gb_studio.bytecode import rom_place
from gbcore.parsers.gb_studio.layout import ACTOR_X
from gbcore.parsers.maps import DIRECTIONS
from gbcore.parsers.scenes import CHOICE, STEERING, STEP, TEXT
from gbcore.support.workers import available_cores

CRASH_SCREEN = b"KERNEL PANIC"
MOVING = 0.85  # of the actions while the player can walk. The rest talk, or take a door
BUTTONS = ["a"] * 4 + ["start"] * 2 + ["b", "right", "right", "left", "up", "down"]
SHIFT, NEAR = 16, 32  # pixels
LOOKS = 6  # at the position, for each game


class Trial:
    def __init__(self, path: str) -> None:
        self.counts, self.notes = Counter[str](), list[str]()
        cartridge = load_cartridge(path)
        self.game, self.gb = bare_game(cartridge), GameBoy(cartridge, recompile="off")
        self.control = Control(self.game, self.gb, self.game.pace)
        self.rng = np.random.default_rng(0)

    def use(self, text: str) -> str:
        report = self.control.use(Call.parse(text, self.game.skills))
        self.counts[f"{text.partition('(')[0]} {report.status}"] += 1
        return report.status

    def check_symbols(self, path: Path) -> None:
        """Some games come with the linker's list."""
        listed = re.findall(r"DEF _(\w+) (\w+)", path.read_text()) if path.exists() else []
        for name, address in listed:
            if isinstance(found := getattr(self.game.spec.gb_studio, name, None), int):
                self.counts[
                    f"symbols {'agreed' if found == int(address, 16) else 'disagreed'}"
                ] += 1

    def drawn(self, shift: int) -> set[tuple[int, int]]:
        """Where the hardware has objects in the scene, if the player's bytes are changed."""
        gb, layout, before = self.gb, self.game.spec.gb_studio, self.gb.snapshot()
        at = layout.actors + ACTOR_X
        x = gb.memory[at] + 256 * gb.memory[at + 1] + (shift << layout.formats.subpixel_bits)
        gb.memory[at], gb.memory[at + 1] = x & 0xFF, x >> 8 & 0xFF
        gb.run(4)
        left, top = gb.memory[0xFF43] - 8, gb.memory[0xFF42] - 16
        objects = [(gb.memory[it + 1], gb.memory[it]) for it in range(0xFE00, 0xFEA0, 4)]
        gb.restore(before)
        self.control.reading.refresh()
        return {((x + left) % 256, (y + top) % 256) for x, y in objects if 0 < y < 160}

    def check_position(self) -> None:
        """The objects that those bytes move must be drawn where the player is said to be."""
        still, shifted = self.drawn(0), self.drawn(SHIFT)
        moved = [(x, y) for x, y in still - shifted if ((x + SHIFT) % 256, y) in shifted]
        if moved:
            said = self.control.facts["[pixel_x, pixel_y]"]
            distance = np.abs((np.array(moved) - said + 128) % 256 - 128).max(1).min()
            self.counts["seen there" if distance <= NEAR else "seen elsewhere"] += 1

    def check_a_hidden_position(self) -> None:
        """For a game that never showed its player, who is lent each scene's sprite in turn."""
        gb, layout, formats = self.gb, self.game.spec.gb_studio, self.game.spec.gb_studio.formats
        places = (rom_place(it) + layout.scene_header for it in layout.scenes.values())
        for sprite in dict.fromkeys(gb.cartridge.data[at : at + 3] for at in places):
            if sprite[0] and not self.counts["seen there"] + self.counts["seen elsewhere"]:
                gb.memory[layout.actors] &= ~(formats.hidden | formats.disabled)
                at = layout.actors + formats.frame
                gb.memory[at : at + 3] = [0, 0, 1]  # the frame, the first and the end
                at = layout.actors + formats.sprite
                gb.memory[at : at + 3] = sprite
                self.check_position()
        self.counts["games whose player was lent a sprite"] = 1

    def check_move(self) -> None:
        before, level = scene_of(self.control), map_of(self.control)
        way = str(self.rng.choice(list(DIRECTIONS)))
        target = level.step(before.position, way)
        passed = set()
        if target in level.triggers:  # whose script may then put the player anywhere
            start = self.gb.snapshot()
            self.control.hold(way, 1)
            for _ in range(120):
                self.gb.hold(0 if self.control.facts["has_seen_a_button"] else way)
                self.control.run(1)
                passed.add(scene_of(self.control).position)
            self.gb.restore(start)
        status = self.use(f"move({way})")
        after = scene_of(self.control)
        if status != "done" and after.waiting != STEP and after.position == before.position:
            self.counts["moves that a script came before"] += 1
            return
        is_there = (after.map_name, after.position) == (before.map_name, target or before.position)
        agrees = is_there or target in passed
        self.counts["moves agreed" if agrees else "moves disagreed"] += 1
        if not agrees:
            self.notes.append(
                f"{before.map_name} {before.position} {way}: expected {target}, "
                f"but {after.map_name} {after.position}, {status}"
            )

    def take_a_door(self, place: str) -> None:
        start = scene_of(self.control).map_name
        if self.use(f"go_to({place})") != "illegal" and scene_of(self.control).map_name != start:
            is_right = place in (scene_of(self.control).map_name, "the scene before")
            self.counts["doors led as named" if is_right else "doors led elsewhere"] += 1

    def act(self) -> None:
        control, rng = self.control, self.rng
        control.reading.refresh()
        dict(control.facts)
        list(scene_lines(*surroundings(self.game.engine, control.facts)))
        scene = scene_of(control)
        self.counts[f"waiting for {scene.waiting}"] += 1
        looks = self.counts["seen there"] + self.counts["seen elsewhere"]
        if scene.waiting in (STEP, STEERING) and looks < LOOKS and rng.random() < 0.2:
            self.check_position()
        if scene.waiting == STEP:
            level = map_of(control)
            if rng.random() < MOVING or not (level.things or level.doors):
                self.check_move()
            elif level.doors and (not level.things or rng.random() < 0.5):
                self.take_a_door(rng.choice([it.name for it in level.doors]))
            else:
                self.use(f"talk({rng.integers(len(level.things)) + 1})")
        elif scene.waiting == CHOICE:
            self.use(f"choose({rng.integers(len(scene.menu.options)) + 1})")
        elif scene.waiting in (TEXT, None) and rng.random() < 0.8:
            self.use("pass_dialogue")
        else:
            self.use(f"press({rng.choice(BUTTONS)})")


def measure(actions: int, path: str) -> tuple[Counter[str], list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        trial = Trial(path)
    counts, notes = trial.counts, trial.notes
    counts["games"] = 1
    counts["games with a warning"] = int(any("GB Studio" in str(it.message) for it in caught))
    if trial.game.engine:
        counts["games with the engine found"] = 1
        trial.check_symbols(Path(path).with_suffix(".noi"))
        try:
            for _ in range(actions):
                if counts["pass_dialogue timed_out"] < 3:  # or it has a cutscene with no end
                    trial.act()
        except Exception:
            counts["games that raised an exception"] = 1
            notes.append(traceback.format_exc())
        if not counts["seen there"] + counts["seen elsewhere"]:
            trial.check_a_hidden_position()
        there, elsewhere = counts["seen there"], counts["seen elsewhere"]
        verdict = "wrong" if elsewhere else "right" if there else "never seen"
        counts[f"games with the position {verdict}"] = 1
        counts["games that were walked in"] = int(counts["moves agreed"] > 0)
    return counts, notes


if __name__ == "__main__":
    paths = [it for it in sys.argv[2:] if CRASH_SCREEN in Path(it).read_bytes().upper()]
    total = Counter[str]()
    with ProcessPoolExecutor(available_cores()) as pool:
        results = pool.map(partial(measure, int(sys.argv[1])), paths)
        for path, (counts, notes) in zip(paths, results, strict=True):
            print(path, dict(+counts), *notes[-3:], sep="\n    ", flush=True)
            total += counts
    print(*(f"{name}: {count}" for name, count in sorted(total.items())), sep="\n")
