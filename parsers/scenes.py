"""What a game of walking, talking and menus is showing, whichever game it is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import not_
from typing import Annotated

from pydantic import Field

from gbcore.gameboy import GameBoy

from .maps import Map, Tile
from .reading import Facts
from .terms import Term
from .world import World

# What the game is waiting for.
STEP, TEXT, CHOICE, LETTER = "step", "text", "choice", "letter"
# Buttons that no skill knows the use of: with a player in sight to steer, and with none.
STEERING, BUTTON = "steering", "button"

IF_ANY = Field(exclude_if=not_)  # in JSON


@dataclass(frozen=True)
class Menu:
    """Options in rows of `columns`. A keyboard is a menu of letters."""

    options: Sequence[str]
    cursor: int
    columns: int = 1
    details: Annotated[Sequence[str], IF_ANY] = ()  # what stands beside each, such as a price
    # For one that is not in rows: from each option, the option to which each direction leads.
    moves: Annotated[Sequence[Mapping[str, int]], Field(exclude=True)] = ()


@dataclass(frozen=True)
class Scene:
    """What the game is showing and waiting for, and where the player is."""

    mode: str  # the game's own name for it
    waiting: str | None  # None while the game is busy
    text: str = ""
    menu: Menu | None = None
    map_name: str | None = None  # None before the player is anywhere
    position: Tile = (0, 0)
    facing: str = "down"
    page: Annotated[str, IF_ANY] = ""  # all the words of a screen that is no dialogue or list


class Engine(ABC):
    """One game's formats. From these, `gbcore.envs.skills.adventure` makes a set of skills."""

    menus: Sequence[str] = ()  # the entries of the menu that START opens
    places: Sequence[str] = ()  # the maps to list as actions
    view = (5, 4)  # how many tiles the player can see to each side, and up and down
    longest_name = 7
    accept_name: Sequence[str] = ("start",)  # the buttons that end the naming screen
    has_remedies = False  # for its maps' obstacles, so that a refusal should name those
    always_answers = True  # in words, when A does anything
    most_options = 8
    most_things = 8
    tap_frames = 2  # how long the game needs to notice a button
    step_frames = 2  # how long it needs to begin a step
    # A condition for the game's having seen a button, in one that lags. A tap lasts until it holds.
    noticed_expression: str | None = None
    # An expression for the scene's text. With one, a batch needs no Python between frames.
    text_expression: str | Term | None = None
    # The same with its line breaks, for a game in which lines scroll.
    lines_expression: str | Term | None = None
    # A condition for the player's being at the pack's position. Without one, `scene` is asked.
    placed_expression: str | Term | None = None

    @abstractmethod
    def scene(self, facts: Facts) -> Scene:
        """What the game is showing and waiting for. It is asked for in every mode."""

    def text(self, facts: Facts) -> str:
        """The scene's text alone. It is asked for at every frame, so make it quick."""
        if (given := self.text_expression) is None:
            return self.scene(facts).text
        return str(facts.value(facts.reading.parser.text_of(given)))

    @abstractmethod
    def map(self, facts: Facts) -> Map:
        """The map that the player is on. It is asked for only while the player can move."""

    def brake(self, scene: Scene) -> str | None:
        """On a slope, a button that keeps the player still, and passes text. A must brake too."""
        return None

    def world(self, gameboy: GameBoy) -> World | None:
        """Every map, by the pack's `map` field. It depends only on the ROM."""
        return None
