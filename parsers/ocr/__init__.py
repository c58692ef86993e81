"""Recognises the text on any game's screen. See docs/screen-text.md."""

from .page import TextLine
from .reader import ScreenReader

__all__ = ["ScreenReader", "TextLine"]
