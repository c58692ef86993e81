"""What an agent can look up: it takes no time in the game, and is not an action."""

import base64
from typing import NamedTuple

from ..skills import Skill
from .actions import call_of
from .messages import Action
from .run import Run
from .zooming import ZOOM


def recall(run: Run, words: str = "", before: int = 0) -> str:
    """Searches all that you have done and heard, however long ago, and takes no time in the game.
    It gives the newest actions that have all the words, such as a name or a place. `before` is a
    step, to go further back."""
    return run.recall(words, before)


def show_map(run: Run, place: str = "") -> str:
    """Shows all that you have seen of a place, by default this one, with your markers, the ways
    that you have taken, and the names of your other places. It takes no time in the game."""
    return run.show_map(place)


RECALL, SHOW_MAP = Skill.of(recall), Skill.of(show_map)


class Found(NamedTuple):
    call: str
    text: str = ""
    picture: str = ""  # a PNG, in base 64


def lookups_of(run: Run) -> dict[str, Skill]:
    """A pack's own skill keeps its name."""
    possible = ZOOM, RECALL, *[SHOW_MAP] * run.actions.has_map
    return {it.name: it for it in possible if it.name not in run.actions.skills}


def look_up(run: Run, skill: Skill, action: str | Action) -> Found:
    call = call_of(action, lambda name: skill)
    if skill is ZOOM:
        picture = run.zoom(*map(int, call.arguments))
        return Found(str(call), picture=base64.b64encode(picture).decode())
    return Found(str(call), str(skill.run(run, *call.arguments)))
