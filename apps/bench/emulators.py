"""Each emulator doing one step of the benchmark: a button down for 8 frames, then up for 16."""

import io
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from gbcore.buttons import button_mask
from gbcore.cartridges.cartridge import Cartridge
from gbcore.gameboy import GameBoy

HELD, RELEASED = 8, 16
STEP_FRAMES = HELD + RELEASED
AGENT, PICTURE, PLAY = "agent", "picture", "play"

Step = Callable[[str], object]  # takes the button's name


def agent_step(gb: GameBoy, button: str) -> object:
    gb.press(button)
    gb.run(HELD, render=False)
    gb.release(button)
    gb.run(RELEASED)
    return gb.screen


def gbcore_step(cartridge: Cartridge, mode: str) -> Step:
    """Reads `screen` for every frame drawn, since the peers draw straight into RGB."""
    gb = GameBoy(cartridge, audio=mode == PLAY)

    def every_frame(button: str) -> object:
        gb.press(button)
        for frame in range(STEP_FRAMES):
            if frame == HELD:
                gb.release(button)
            gb.run()
            output = gb.screen, gb.audio if mode == PLAY else None
        return output

    return partial(agent_step, gb) if mode == AGENT else every_frame


def start_pyboy(cartridge: Cartridge) -> Any:
    with warnings.catch_warnings(action="ignore"):  # it announces which SDL it found
        from pyboy import PyBoy

    rom, color = io.BytesIO(cartridge.data), cartridge.header.color
    pyboy = PyBoy(rom, window="null", cgb=color, sound_emulated=False, log_level="ERROR")
    pyboy.set_emulation_speed(0)
    return pyboy


def pyboy_agent_step(pyboy: Any, button: str) -> object:
    pyboy.button_press(button)
    pyboy.tick(HELD, False, False)
    pyboy.button_release(button)
    pyboy.tick(RELEASED, True, False)
    return pyboy.screen.ndarray


def pyboy_step(cartridge: Cartridge, mode: str) -> Step:
    pyboy = start_pyboy(cartridge)

    def every_frame(button: str) -> object:
        pyboy.button_press(button)
        for frame in range(STEP_FRAMES):
            if frame == HELD:
                pyboy.button_release(button)
            pyboy.tick(1, True, False)
        return pyboy.screen.ndarray

    return partial(pyboy_agent_step, pyboy) if mode == AGENT else every_frame


def gambatte_step(cartridge: Cartridge, mode: str) -> Step:
    from gambaterm.libgambatte import GB

    frame_samples = 35_112
    video = np.zeros((144, 160), np.uint32)
    sound = np.zeros((2 * frame_samples, 2), np.int16)
    gambatte = GB()
    flags = GB.LoadFlag.NO_BIOS | GB.LoadFlag.READONLY_SAV
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.gb")
        path.write_bytes(cartridge.data)
        gambatte.set_save_directory(folder)
        gambatte.load(str(path), flags | (GB.LoadFlag.CGB_MODE if cartridge.header.color else 0))

    def every_frame(button: str) -> object:
        for frames, buttons in ((HELD, button_mask(button)), (RELEASED, 0)):
            gambatte.set_input(buttons)
            # It returns early at the end of each picture, so time is counted in samples.
            left = frames * frame_samples
            while left > 0:
                left -= gambatte.run_for(video, 160, sound, min(left, frame_samples))[1]
        return video

    return every_frame


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    start: Callable[[Cartridge, str], Step]

    @property
    def version(self) -> str | None:
        """None if it is not installed."""
        try:
            return metadata.version(self.package)
        except metadata.PackageNotFoundError:
            return None


PYBOY = Peer("PyBoy", "pyboy", pyboy_step)
GAMBATTE = Peer("Gambatte", "gambaterm", gambatte_step)
