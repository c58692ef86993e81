"""Pokémon Red and Blue: what the game is doing, and its menus."""

from functools import cached_property

from ..maps import Map, Thing
from ..scenes import CHOICE, LETTER, STEP, TEXT, Menu
from ..world import World
from .game import KEYBOARD_COLUMNS, Moment, PokemonEngine, Tables, countdown
from .memory import LIST_END, SCREEN_WIDTH
from .red_maps import MapReader, map_name, things
from .red_world import read_world
from .signs import Clues

FIRST_HM, FIRST_TM = 0xC4, 0xC9
POKEMON_LIST, MOVE_LIST, PRICED_LIST, ITEM_LIST = range(4)
KEYBOARD_TOP = 5
BATTLE_MENU = ("FIGHT", "PKMN", "ITEM", "RUN")

_WAITS = {
    "a step": (STEP, "OverworldLoop", "OverworldLoopLessDelay+3"),
    "text": (TEXT, "WaitForTextScrollButtonPress", "ManualTextScroll"),
    "a menu": (CHOICE, "HandleMenuInput_.loop2", "HandleMenuInput_.keyPressed"),
    "a quantity": (
        CHOICE,
        "DisplayChooseQuantityMenu.waitForKeyPressLoop",
        "DisplayChooseQuantityMenu.incrementQuantity",
    ),
    "a letter": (
        LETTER,
        "DisplayNamingScreen.inputLoop",
        "DisplayNamingScreen.checkForPressedButton",
    ),
    "a page": (TEXT, "ShowPokedexDataInternal.waitForButtonPress", "HeightWeightText"),
    "the town map": (TEXT, "DisplayTownMap.inputLoop", "DisplayTownMap.pressedUp"),
    "the options": (CHOICE, "DisplayOptionMenu.getJoypadStateLoop", "DisplayOptionMenu.exitMenu"),
    "the summary": (TEXT, "MainMenu.inputLoop", "MainMenu.pressedA"),
    "the title": (
        TEXT,
        "DisplayTitleScreen.awaitUserInterruptionLoop",
        "DisplayTitleScreen.finishedWaiting",
    ),
}
_MODES = {
    "naming": ("DisplayNamingScreen", "LoadEDTile"),
    "town_map": ("DisplayTownMap", "TownMapOrder"),
    "options": ("DisplayOptionMenu", "TextSpeedOptionText"),
    "party": ("HandlePartyMenuInput", "DrawPartyMenu"),
    "battle_moves": ("SelectMenuItem", "MoveNoPPText"),
    "pokedex": ("ShowPokedexMenu", "HandlePokedexSideMenu"),
    "player_card": ("StartMenu_TrainerInfo", "DrawTrainerInfo"),
    "shop": ("DisplayPokemartDialogue", "PokemartGreetingText"),
    "pc": ("BankswitchAndContinue", "BankswitchAndContinue+3"),
    "bag": ("DisplayListMenuIDLoop", "DisplayChooseQuantityMenu"),
    "battle_menu": ("DisplayBattleMenu", "BagWasSelected"),
    "start_menu": ("RedisplayStartMenu", "CloseStartMenu"),
    "title": ("DisplayTitleScreen", "TitleScreenPickNewMon"),
}

_CLUES = Clues(
    _WAITS,
    _MODES,
    same_modes={},
    printing=("TextCommand_START", "TextCommand_BCD"),
    stack_top="wStack",
    tile_map="wTileMap",
    in_battle="wIsInBattle",
    has_begun="wStatusFlags6 & 1",
    is_scripted="wJoyIgnore | wCurOpponent | wMiscFlags & 1"
    " | wStatusFlags5 & 0xA1 | wStatusFlags7 & 8",
    is_walking="wWalkCounter | wMovementFlags & 0xC3",
    # A door changes the map, and the position only after the screen has faded.
    is_placed="wStatusFlags6 & 1"
    " and (wait != 'nothing' or wWalkCounter or wIsInBattle or len(text) > 0)",
)


class RedTables(Tables):
    species_table, move_count, item_count = ("MonsterNames", 190), 165, 97

    @cached_property
    def items(self) -> dict[int, str]:
        hidden = {at: f"HM{at - FIRST_HM + 1:02}" for at in range(FIRST_HM, FIRST_TM)}
        technical = {at: f"TM{at - FIRST_TM + 1:02}" for at in range(FIRST_TM, LIST_END)}
        return super().items | hidden | technical

    @cached_property
    def world(self) -> World:
        return read_world(self)


class RedMoment(Moment):
    tables, clues, party_nicknames = RedTables, _CLUES, "wPartyMonNicks"
    direction = "wSpritePlayerStateData1FacingDirection"

    @property
    def place(self) -> str | None:
        is_clock_running = self.ram["wStatusFlags6"] & 1
        return map_name(self.rom, self.ram["wCurMap"]) if is_clock_running else None

    def ground(self) -> Map:
        return MapReader(self.rom, self.ram).read()

    def things(self) -> list[Thing]:
        return list(things(self.ram))

    def _list(self) -> Menu:
        """All of a list that scrolls."""
        ram, kind, start = self.ram, self.ram["wListMenuID"], self.ram.word("wListPointer")
        count = ram["wListCount"]
        data = ram.read(start + 1, count * (1 + (kind == ITEM_LIST)))
        if kind == POKEMON_LIST:
            is_party = start == self.rom.symbols["wPartyCount"].address
            options = self.nicknames(None if is_party else "wBoxMonNicks", count)
        elif kind == MOVE_LIST:
            options = [self.rom.moves.get(number, "?") for number in data]
        else:
            options = self.item_list(data, kind == ITEM_LIST)
        return Menu([*options, "CANCEL"], ram["wListScrollOffset"] + ram["wCurrentMenuItem"])

    def menu(self) -> Menu | None:
        ram, waiting = self.ram, self.waiting
        if waiting == LETTER:
            # The icon's animation borrows the usual variable, so go by where the cursor is drawn.
            drawn_at = ram.word("wMenuCursorLocation") - self.rom.symbols["wTileMap"].address
            row, column = divmod(drawn_at, SCREEN_WIDTH)
            key = (row - KEYBOARD_TOP) // 2 * KEYBOARD_COLUMNS + column // 2
            return Menu(self.keys(KEYBOARD_TOP, 5), key, KEYBOARD_COLUMNS)
        if waiting != CHOICE:
            return None
        running = self.running
        cursor, x, y = ram["wCurrentMenuItem"], ram["wTopMenuItemX"], ram["wTopMenuItemY"]
        if "a quantity" in running:
            return countdown(ram["wMaxItemQuantity"], ram["wItemQuantity"])
        if "the options" in running:
            return Menu([], 0)
        if "party" in running:
            return Menu(self.nicknames(), cursor)
        if "bag" in running:
            return self._list()
        if "battle_moves" in running:
            count = min(ram["wNumMovesMinusOne"], 3) + 1
            return Menu([self.label(x, y + 1 + index) for index in range(count)], cursor - 1)
        if "battle_menu" in running and not ram["wBattleType"]:
            return Menu(BATTLE_MENU, 2 * cursor + (x > SCREEN_WIDTH // 2), 2)
        spacing = 1 if ram["hUILayoutFlags"] & 2 else 2
        labels = [self.label(x, y + spacing * index) for index in range(ram["wMaxMenuItem"] + 1)]
        while labels and not labels[-1]:
            labels.pop()
        return Menu(labels, cursor)


class RedEngine(PokemonEngine):
    kind, bag = RedMoment, "item"
    menus = ("pokedex", "pokemon", "item", "save")
