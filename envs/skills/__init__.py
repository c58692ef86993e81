"""Skills: actions that take many frames, and say what came of them."""

from .adventure import adventure_skills
from .buttons import button_skills
from .control import Blocked, Control, Interrupted, Report
from .plays import Play
from .skill import Call, Free, Legality, Skill

__all__ = [
    "Blocked",
    "Call",
    "Control",
    "Free",
    "Interrupted",
    "Legality",
    "Play",
    "Report",
    "Skill",
    "adventure_skills",
    "button_skills",
]
