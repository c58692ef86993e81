"""PyBoy's interface: `from gbcore.compat.pyboy import PyBoy, WindowEvent`. See docs/pyboy.md."""

from .emulator import PyBoy
from .scanner import DynamicComparisonType, ScanMode, StandardComparisonType
from .utils import WindowEvent

__all__ = ["DynamicComparisonType", "PyBoy", "ScanMode", "StandardComparisonType", "WindowEvent"]
