"""What the studio does to a pack, for programs and for machines with no window."""

from gbcore.parsers.search import Search, find_number
from gbcore.parsers.text_search import find_text

from .exploring import DraftTask, Exploration, explore
from .positions import find_position
from .workbench import Workbench

__all__ = [
    "DraftTask",
    "Exploration",
    "Search",
    "Workbench",
    "explore",
    "find_number",
    "find_position",
    "find_text",
]
