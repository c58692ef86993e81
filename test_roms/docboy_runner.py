"""Judges a case of DocBoy's suite by its rules: a byte of memory, serial output or a picture."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.gameboy import GameBoy
from gbcore.link import Link
from gbcore.machines import Machines

from . import manifest, pictures
from .docboy import HOW_TO_FETCH, MODELS, Case
from .result import FAIL, NOT_RUN, PASS, Picture, Result

LONGEST_DOTS = 100_000_000
FILE_KEYS: tuple[str, ...] = ("rom", "rom2", "framebuffer", "framebuffer2")
MARKERS = {"ld b,b": 0x40, "ld c,c": 0x49}
# Its pictures of the original are green, with a fifth shade for an LCD that is off.
GREYS = {(172, 161, 0): 255, (131, 149, 0): 255, (74, 105, 0): 170, (41, 85, 0): 85, (16, 64, 0): 0}


def run_case(case: Case) -> Result:
    keys = [key for key in FILE_KEYS if key in case.settings]
    files = {key: data for key in keys if (data := case.file(key))}
    if len(files) < len(keys):
        detail = f"not in the ROM library: run `{HOW_TO_FETCH}`"
        return Result(case.name, case.suite, NOT_RUN, detail)
    trial = _Trial(case, files)
    detail = trial.run()
    shown = (trial.screen, trial.wanted[0] if trial.wanted else None) if detail else ()
    cause = manifest.known_failures().get(case.name)
    return Result(case.name, case.suite, FAIL if detail else PASS, detail, cause, *shown)


def _reference(png: bytes, model: str) -> Picture:
    picture = pictures.decode(png)
    if model == "dmg":
        for green, grey in GREYS.items():
            picture[(picture == green).all(axis=2)] = grey
    return picture


class _Trial:
    def __init__(self, case: Case, files: dict[str, bytes]) -> None:
        model, self._settings = MODELS[case.console], case.settings
        roms = (data for key, data in files.items() if key.startswith("rom"))
        self._consoles = [GameBoy(load_cartridge(rom), model) for rom in roms]
        self.gb, self._rom = self._consoles[0], files["rom"]
        self.wanted = [_reference(it, model) for key, it in files.items() if key[:3] != "rom"]
        self._inputs = list(self._settings.get("inputs", []))
        self._fault, self._is_over = "it never reached the point at which it is judged", False
        self.screen = self.gb.screen
        self._times = [Machines(self.gb).field(it) for it in ("now", "clock.stopped_dots")]
        self._machines, self._shown = [Machines(gb) for gb in self._consoles], list[bytes]()

    @property
    def _dots(self) -> int:
        return int(self._times[0][0] + self._times[1][0])

    def run(self) -> str:
        """What is wrong at the end, if anything."""
        settings = self._settings
        played = Link(*self._consoles) if len(self._consoles) > 1 else self.gb
        marker = settings.get("check_at_instruction")
        if marker:
            self._at_instruction(marker, self._judge_at_last)
        for each in {it.get("trigger_at_instruction") for it in self._inputs} - {None}:
            self._at_instruction(each, partial(self._give_input, each))
        if self._inputs:
            self._clock = self.gb.watch(range(0x8000), lambda hit: self._give_input(), "execute")
        last = settings.get("check_at_tick") or settings.get("max_ticks", LONGEST_DOTS)
        while self._dots < last and self._fault and not self._is_over:
            self._give_input()
            played.run(render=bool(self.wanted))
            if not marker:
                self._judge()
        return self._fault

    def _judge_at_last(self) -> None:
        if not self._is_over:
            self._judge()
        self._is_over = True

    def _at_instruction(self, name: str, then: Callable[[], None]) -> None:
        for address in np.flatnonzero(np.frombuffer(self._rom[:0x8000], np.uint8) == MARKERS[name]):
            self.gb.watch(int(address), lambda hit: then(), "execute")

    def _give_input(self, instruction: str | None = None) -> None:
        """Before an instruction, or at the end of a frame in which the CPU sleeps."""
        for each in self._inputs:
            at = each.get("trigger_at_tick")
            if each.get("trigger_at_instruction") == instruction and (at or 0) <= self._dots:
                (self.gb.press if each["state"] == "pressed" else self.gb.release)(each["key"])
                self._inputs.remove(each)
                if not self._inputs:
                    self._clock.remove()
                return

    def _judge(self) -> None:
        settings = self._settings
        if "serial" in settings:
            sent = self.gb.serial_output
            self._is_over = len(sent) >= len(settings["serial"])
            self._fault = "" if list(sent) == settings["serial"] else f"it sent {sent[:16].hex()}"
        elif "memory" in settings:
            self._fault = "".join(map(self._wrong_byte, settings["memory"]))
        elif (shown := [it.whole_picture.tobytes() for it in self._machines]) != self._shown:
            self._shown, self.screen = shown, self.gb.screen
            wrong = sum(map(self._wrong_pixels, self._consoles, self.wanted))
            self._fault = f"{wrong:,} pixels differ" if wrong else ""

    def _wrong_pixels(self, gb: GameBoy, wanted: Picture) -> int:
        """In the five bits that the hardware has of each colour."""
        tolerance = [*self._settings.get("color_tolerance", {"all": 0}).values()]
        distance = np.abs((gb.screen & 0xF8).astype(np.int16) - (wanted & 0xF8))
        return int((distance > tolerance).any(axis=2).sum())

    def _wrong_byte(self, wanted: dict[str, Any]) -> str:
        address, found = wanted["address"], self.gb.memory[wanted["address"]]
        self._is_over |= found == wanted.get("fail_value")
        return "" if found == wanted["value"] else f"${address:04X} holds {found}"
