"""How the window shows a console's picture. It changes nothing that the game or an agent sees."""

import re
from functools import cache

import numpy as np

from gbcore.console import Bytes
from gbcore.errors import UsageError, suggestion
from gbcore.gameboy import GameBoy

GAMMA = 2.2  # of a monitor
SHADES = {  # from the lightest
    "grey": "FFFFFF AAAAAA 555555 000000",
    "green": "C2D67A 86A650 48703C 183424",
    "pocket": "D4D8C0 9CA088 5C604C 1C2018",
    "light": "70F0D0 38B8A0 187868 043830",
}
# The Color's LCD, by eye: its middle levels are bright, its pigments impure and its white unlit.
LCD_GAMMA, LCD_WHITE = 1.7, 0.88
PIGMENTS = np.array([[0.78, 0.10, 0.08], [0.22, 0.72, 0.16], [0.00, 0.18, 0.76]])


@cache
def _lcd_colors() -> Bytes:
    """By 5-bit red, green and blue."""
    light = (np.moveaxis(np.indices((32, 32, 32)), 0, -1) / 31) ** LCD_GAMMA
    return _encoded(LCD_WHITE * light @ PIGMENTS)


@cache
def _blends() -> Bytes:
    """The mean light of each pair of levels."""
    light = (np.arange(256) / 255) ** GAMMA
    return _encoded(np.add.outer(light, light) / 2)


def _encoded(light: np.ndarray) -> Bytes:
    return np.asarray(np.rint(255 * light ** (1 / GAMMA)), np.uint8)


def _shades_of(text: str) -> Bytes:
    colors = re.findall(r"[^\s,#]+", SHADES.get(text.lower().replace("gray", "grey"), text))
    if len(colors) != 4 or not all(re.fullmatch("[0-9A-Fa-f]{6}", each) for each in colors):
        raise UsageError(
            f"Shades have a name, or are four colours such as FFFFFF,AAAAAA,555555,000000, not "
            f"{text!r:.60}. {suggestion(text, SHADES)}"
        )
    return np.frombuffer(bytes.fromhex("".join(colors)), np.uint8).reshape(4, 3)


class Look:
    def __init__(self, shades: str = "grey", corrects: bool = False, blends: bool = False) -> None:
        self.corrects, self.blends = corrects, blends
        self._choices = {shades: _shades_of(shades)} | {it: _shades_of(it) for it in SHADES}
        self._shades = shades
        self._frames: dict[int, Bytes] = {}  # the last two, by number

    def change_colors(self, model: str) -> str:
        """Returns what to tell the player."""
        if model == "cgb":
            self.corrects = not self.corrects
            return f"Colour correction {'on' if self.corrects else 'off'}"
        names = [*self._choices] * 2
        self._shades = names[names.index(self._shades) + 1]
        return f"Shades: {self._shades}"

    def picture(self, consoles: tuple[GameBoy, ...]) -> Bytes:
        """The consoles side by side. Only frames that follow each other are blended."""
        frame, before = consoles[0].frame, self._frames.get(consoles[0].frame - 1)
        shown = np.concatenate([self._colored(gb) for gb in consoles], axis=1)
        self._frames = {frame: shown} if before is None else {frame - 1: before, frame: shown}
        return _blends()[before, shown] if self.blends and before is not None else shown

    def _colored(self, gb: GameBoy) -> Bytes:
        screen = gb.screen
        if gb.model == "dmg":
            return self._choices[self._shades].take(3 - (screen[..., 0] >> 6), axis=0)
        if not self.corrects:
            return screen
        red, green, blue = np.moveaxis(screen >> 3, -1, 0)
        return np.asarray(_lcd_colors()[red, green, blue])
