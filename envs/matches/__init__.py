"""Games for two linked consoles: their rules, environments and players. See docs/link.md."""

from ..stepping.arena import Arena
from ..stepping.seats import Seats
from .neural import NeuralPlayer
from .players import HumanPlayer, Player, Pool, RandomPlayer, ScriptedPlayer, find_player
from .tournament import Standings, play

__all__ = [
    "Arena",
    "HumanPlayer",
    "NeuralPlayer",
    "Player",
    "Pool",
    "RandomPlayer",
    "ScriptedPlayer",
    "Seats",
    "Standings",
    "find_player",
    "play",
]
