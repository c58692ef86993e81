"""Compares recognised text with the dialogue in a game's memory, beside RapidOCR on a screenshot.

python benchmarks/screen_text.py demo pokemon-crystal
python benchmarks/screen_text.py --screens 8 --half reported ROM...
python benchmarks/screen_text.py --actions 100 ROM...

A pack plays its story. A ROM gets seeded buttons, and counts only if it has an engine with
dialogue, so the whole Homebrew Hub can be given. `--actions` times a run's actions instead.
"""

import argparse
import random
import time
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from rapidocr import RapidOCR

from gbcore import Error, GameBoy
from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs import load_pack
from gbcore.envs.agents import Run
from gbcore.envs.packs.loading import bare_game
from gbcore.envs.skills import Control
from gbcore.envs.skills.script import play
from gbcore.envs.tasks.task import POWER_ON
from gbcore.parsers.ocr import ScreenReader
from gbcore.parsers.scenes import STEP, TEXT
from gbcore.state.snapshot import Snapshot

PRESSES = 150  # for each ROM
BUTTONS = ["a"] * 6 + ["start", "up", "down", "left", "right"]
PATCH = 6  # tiles: one picture of scenery is taken in each square of this size


@dataclass
class Screens:
    gameboy: GameBoy
    dialogue: dict[str, Snapshot] = field(default_factory=dict)  # by the text in memory
    scenery: dict[tuple[object, ...], Snapshot] = field(default_factory=dict)


def of_story(name: str, most: int) -> Screens:
    pack = load_pack(name)
    found = Screens(gb := pack.gameboy(recompile="off"))

    class Collector(Control):
        def wait_for_input(self) -> None:
            super().wait_for_input()
            scene = pack.engine.scene(self.facts)
            if scene.waiting == TEXT and scene.text and len(found.dialogue) < most:
                found.dialogue.setdefault(" ".join(scene.text.split()), gb.snapshot())
            elif scene.waiting == STEP and len(found.scenery) < most:
                place = scene.map_name, *(it // PATCH for it in scene.position)
                found.scenery.setdefault(place, gb.snapshot())

    reached = {POWER_ON: gb.snapshot()}
    for state, recipe in pack.recipes.items():
        if recipe.script and recipe.parent in reached and len(found.dialogue) < most:
            gb.restore(reached[recipe.parent])
            control = Collector(pack, gb, pack.pace)
            play(recipe.script, control, control.use)
            gb.release()
            reached[state] = gb.snapshot()
    return found


def of_rom(path: str, most: int) -> Screens:
    cartridge = load_cartridge(path)
    game, found = bare_game(cartridge), Screens(gb := GameBoy(cartridge, recompile="off"))
    control, rng = Control(game, gb, game.pace), random.Random(0)

    def text_after(frames: int) -> str:
        gb.run(frames)
        control.reading.refresh()
        scene = game.engine.scene(control.facts)
        return " ".join(scene.text.split()) if scene.waiting == TEXT else ""

    for _ in range(PRESSES if game.engine else 0):
        if (text := text_after(60)) and text_after(30) == text:  # the box has come to rest
            found.dialogue.setdefault(text, gb.snapshot())
        if len(found.dialogue) == most:
            break
        gb.hold(rng.choice(BUTTONS))
        gb.run(8, render=False)
        gb.release()
    return found


def mistakes(truth: str, read: str) -> int:
    """The edit distance to the nearest stretch of what was read: memory has only the dialogue,
    and the rest of the screen may have text too. Case, spaces and punctuation all count."""
    read = " ".join(read.split())
    row = [0] * (len(read) + 1)
    for count, wanted in enumerate(truth, 1):
        above, row = row, [count]
        for at, found in enumerate(read):
            row.append(min(above[at] + (wanted != found), above[at + 1] + 1, row[at] + 1))
    return min(row)


def timing(seconds: list[float]) -> str:
    return f"ms of CPU: median {1000 * median(seconds):.1f}, mean {1000 * mean(seconds):.1f}"


@dataclass
class Tally:
    games: list[tuple[int, int]] = field(default_factory=list)  # mistakes and characters
    in_any_case: int = 0  # mistakes: some fonts have only capitals, whatever is in memory
    seconds: list[float] = field(default_factory=list)
    scenery: list[str] = field(default_factory=list)  # what was read where there is no dialogue

    def add(self, screens: Screens, read: Callable[[], str]) -> None:
        wrong = 0
        for truth, snapshot in screens.dialogue.items():
            screens.gameboy.restore(snapshot)
            began, text = time.process_time(), read()
            self.seconds.append(time.process_time() - began)
            wrong += mistakes(truth, text)
            self.in_any_case += mistakes(truth.lower(), text.lower())
        self.games.append((wrong, sum(map(len, screens.dialogue))))
        for (place, *_), snapshot in screens.scenery.items():
            screens.gameboy.restore(snapshot)
            words = [it for it in read().split() if it.lower() != place]  # the demo shows that
            self.scenery.append(" ".join(words))

    def lines(self) -> Iterator[str]:
        wrong, characters = map(sum, zip(*self.games, strict=True))
        yield f"{wrong / characters:.2%} of {characters} characters on {len(self.seconds)} screens"
        yield f"{self.in_any_case / characters:.2%} in any case"
        if len(rates := [bad / every for bad, every in self.games]) > 1:
            good = sum(it < 0.03 for it in rates)
            yield f"median game {median(rates):.2%}, and {good} of {len(rates)} under 3%"
        yield timing(self.seconds)
        if self.scenery:
            texts = [*filter(None, self.scenery)]
            yield f"text on {len(texts)} of {len(self.scenery)} screens of scenery: {texts[:12]}"


def readers(gb: GameBoy, baseline: RapidOCR) -> dict[str, Callable[[], str]]:
    kept = ScreenReader(gb)
    return {
        "one reader": kept.text,
        "the same screens again": kept.text,
        "a new reader for each screen": lambda: ScreenReader(gb).text(),
        "RapidOCR on the screenshot": lambda: " ".join(baseline(gb.screen[..., ::-1]).txts or ()),
    }


def sources(names: list[str], most: int, half: str | None) -> Iterator[tuple[str, Screens]]:
    for name in names:
        if not Path(name).is_file():
            yield name, of_story(name, most)
        elif half in (None, ("tuned", "reported")[zlib.crc32(Path(name).stem.encode()) % 2]):
            with suppress(Error), warnings.catch_warnings(action="ignore"):
                yield "ROMs with an engine", of_rom(name, most)


def time_actions(roms: list[str], count: int) -> None:
    for screen_text in (False, True):
        seconds = []
        for rom in roms:
            rng = random.Random(0)
            with (
                TemporaryDirectory() as folder,
                Run(folder, rom, "none", screen_text=screen_text) as run,
            ):
                for _ in range(count):
                    began = time.process_time()
                    run.act(f"press({rng.choice(BUTTONS)})")
                    seconds.append(time.process_time() - began)
        print(
            f"a press, with screen_text={screen_text}: {timing(seconds)}, most {max(seconds):.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="ids of packs, and paths of ROMs")
    parser.add_argument("--screens", type=int, default=200, help="the most for each game")
    parser.add_argument("--half", choices=["tuned", "reported"], help="of the ROMs, by their names")
    parser.add_argument("--actions", type=int, help="how many to time in each ROM")
    given = parser.parse_args()
    if given.actions:
        time_actions(given.sources, given.actions)
        return
    threads = {f"EngineConfig.onnxruntime.{it}_op_num_threads": 1 for it in ("intra", "inter")}
    baseline = RapidOCR(params={"Global.log_level": "critical", **threads})
    tallies = defaultdict[tuple[str, str], Tally](Tally)
    for source, screens in sources(given.sources, given.screens, given.half):
        for way, read in readers(screens.gameboy, baseline).items() if screens.dialogue else ():
            tallies[source, way].add(screens, read)
    for (source, way), tally in tallies.items():
        print(f"{source}, {way}", *tally.lines(), sep="\n    ")


if __name__ == "__main__":
    main()
