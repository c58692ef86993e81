"""PyBoy's own main module, for programs that import from it."""

from .emulator import PyBoy as PyBoy
from .screen import DMG_PALETTES as DMG_PALETTES
