"""What a GB Studio game gets, with a pack or without: its engine, its fields and its skills."""

import warnings
from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackWarning
from gbcore.parsers.gb_studio.finding import doubts_about, find_engine
from gbcore.parsers.gb_studio.game import GbStudioEngine

from ..skills import adventure_skills
from ..skills.game import Game

# A trigger's script takes hold of the game two frames after the step onto it has ended.
CONTROLS = {"ready": "waiting_for != 'nothing'", "ready_frames": 4}

_HIDDEN = ("text", "pixel_x", "pixel_y", "variables", "has_seen_a_button")
_NO_SUCH_SCREENS = ("open_menu", "enter_name")  # each game scripts its own


def tables_for(cartridge: Cartridge) -> dict[str, Any]:
    """What a pack says of this game, if it was made with GB Studio. It warns of what is lost."""
    for doubt in doubts_about(cartridge.data):
        warnings.warn(f"{cartridge.name}: {doubt}", PackWarning, stacklevel=2)
    if not (found := find_engine(cartridge.data)) or not found.layout:
        return {}
    return {"gb_studio": found.layout.model_dump(exclude_defaults=True), "controls": CONTROLS}


def equip(game: Game) -> None:
    """A field of the pack's own replaces the engine's of that name."""
    assert game.spec.gb_studio
    game.engine = engine = GbStudioEngine(game.spec.gb_studio)
    for name, term in engine.fields.items():
        if name not in game.parser.names:
            game.parser.add(name, term, hidden=name in _HIDDEN)
    skills = (it for it in adventure_skills(engine) if it.name not in _NO_SUCH_SCREENS)
    game.skills |= {it.name: it for it in skills}
