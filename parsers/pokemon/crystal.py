"""Pokémon Crystal: what the game is doing, and its menus."""

from functools import cached_property

from ..maps import Map, Thing
from ..scenes import CHOICE, LETTER, STEP, TEXT, Menu
from ..world import World
from .crystal_maps import MapReader, map_name, things
from .crystal_world import read_world
from .game import KEYBOARD_COLUMNS, Moment, PokemonEngine, Tables, countdown
from .memory import SCREEN_WIDTH
from .signs import Clues

WITH_QUANTITIES, STANDING, EVENTS_OFF = 2, 0xFF, 1
KEYBOARD_CURSOR = 12  # its column and row, in the cursor's animation

_WAITS = {
    "a step": (STEP, "HandleMap", "MapEvents"),
    "the title": (TEXT, "RunTitleScreen", "UnusedTitlePerspectiveScroll"),
    "the summary": (TEXT, "ConfirmContinue", "Continue_CheckRTC_RestartClock"),
    "the Pokédex": (CHOICE, "Pokedex.main", "Pokedex.exit"),
    "the card": (CHOICE, "TrainerCard.loop", "TrainerCard.quit"),
    "the gear": (CHOICE, "PokeGear.loop", "PokeGear.done"),
    "the town map": (CHOICE, "_TownMap.loop", "_TownMap.pressed_up"),
    "the options": (CHOICE, "_Option.joypad_loop", "_Option.ExitOptions"),
    "the figures": (CHOICE, "StatsScreenMain.loop", "StatsScreenMobile"),
    "the hour": (CHOICE, "InitClock.SetHourLoop", "InitClock.SetHourLoop+8"),
    "the minutes": (CHOICE, "InitClock.SetMinutesLoop", "InitClock.SetMinutesLoop+8"),
    "the day": (CHOICE, "SetDayOfWeek.loop2", "SetDayOfWeek.loop2+8"),
    "a letter": (LETTER, "NamingScreenJoypadLoop", "NamingScreenJoypadLoop.quit"),
    "a quantity": (CHOICE, "Toss_Sell_Loop.loop", "Toss_Sell_Loop.nope"),
    "a menu": (CHOICE, "MenuJoypadLoop", "Menu_WasButtonPressed"),
    "a button": (TEXT, "JoyWaitAorB", "WaitButton"),
    "a page": (TEXT, "WaitPressAorB_BlinkCursor", "PromptButton"),
    "text": (TEXT, "PromptButton.input_wait_loop", "PromptButton.received_input"),
}
# The narrower an extent, the less likely that a saved register looks like a way back into it.
_MODES = {
    "naming": ("NamingScreen", "NamingScreenJumptable"),
    "town_map": ("_TownMap", "PlayRadio"),
    "pokegear": ("PokeGear", "Pokegear_LoadGFX"),
    "options": ("_Option", "StringOptions"),
    "party": ("PartyMenuSelect", "PlacePartyMenuText"),
    "battle_moves": ("MoveSelectionScreen", "MoveInfoBox"),
    "pokedex": ("Pokedex", "InitPokedex"),
    "player_card": ("TrainerCard", "TrainerCard_IncrementJumptable"),
    "shop": ("OpenMartDialog", "MartTypeDialogs"),
    "pc": ("PokemonCenterPC", "PC_CheckPartyForPokemon"),
    "home_pc": ("_PlayersHousePC", "PlayersPCTurnOnText"),
    "bag": ("Pack", "Pack.done"),
    "battle_bag": ("BattlePack", "BattlePack.end"),
    "battle_menu": ("LoadBattleMenu", "SafariBattleMenu"),
    "start_menu": ("StartMenu", "StartMenu_Exit"),
    "title": ("StartTitleScreen", "RunTitleScreen"),
    "list": ("ScrollingMenuJoyAction", "ScrollingMenu_GetCursorPosition"),
}
_CLUES = Clues(
    _WAITS,
    _MODES,
    same_modes={"home_pc": "pc", "battle_bag": "bag", "list": "choice"},
    printing=("TextCommand_START", "TextCommand_FAR"),
    stack_top="wStackTop",
    tile_map="wTilemap",
    in_battle="wBattleMode",
    has_begun="wMapGroup",
    is_scripted="wScriptRunning",
    is_walking=f"wMapEventStatus == {EVENTS_OFF} or wPlayerWalking != {STANDING}",
    is_placed="wMapGroup",
)


class CrystalTables(Tables):
    species_table, move_count, item_count = ("PokemonNames", 251), 251, 255

    @cached_property
    def world(self) -> World:
        return read_world(self)


class CrystalMoment(Moment):
    tables, clues, party_nicknames = CrystalTables, _CLUES, "wPartyMonNicknames"
    direction, first_pp = "wPlayerDirection", 8

    @property
    def place(self) -> str | None:
        group, number = self.ram.bytes_of("wMapGroup", 2)
        return map_name(self.rom, group, number) if group else None

    def ground(self) -> Map:
        return MapReader(self.rom, self.ram).read()

    def things(self) -> list[Thing]:
        return list(things(self.rom, self.ram))

    def _list(self) -> Menu | None:
        """All of a list of items that scrolls."""
        ram, start = self.ram, self.ram.word("wMenuData_ItemsPointerAddr")
        if self.mode not in ("bag", "shop"):
            return None
        has_quantities = ram["wMenuData_ScrollingMenuItemFormat"] == WITH_QUANTITIES
        data = ram.read(start + 1, ram.read(start, 1)[0] * (1 + has_quantities))
        cursor = ram["wMenuScrollPosition"] + ram["wMenuCursorY"] - 1
        return Menu([*self.item_list(data, has_quantities), "CANCEL"], cursor)

    def _grid(self) -> Menu:
        ram = self.ram
        columns, rows = max(ram["w2DMenuNumCols"], 1), ram["w2DMenuNumRows"]
        down, across = divmod(ram["w2DMenuCursorOffsets"], 16)
        x, y = ram["w2DMenuCursorInitX"], ram["w2DMenuCursorInitY"]
        width = across if columns > 1 else SCREEN_WIDTH
        places = ((x + across * at, y + down * row) for row in range(rows) for at in range(columns))
        labels = [self.label(*place, width) for place in places]
        if "party" in self.running:
            labels[: len(self.nicknames())] = self.nicknames()
        return Menu(labels, (ram["wMenuCursorY"] - 1) * columns + ram["wMenuCursorX"] - 1, columns)

    def menu(self) -> Menu | None:
        ram = self.ram
        if self.waiting == LETTER:
            column, row = ram.read(
                ram.word("wNamingScreenCursorObjectPointer") + KEYBOARD_CURSOR, 2
            )
            return Menu(self.keys(8, 4), row * KEYBOARD_COLUMNS + column, KEYBOARD_COLUMNS)
        if self.waiting != CHOICE:
            return None
        if "a menu" in (running := self.running):
            return ("list" in running and self._list()) or self._grid()
        if "a quantity" in running:
            return countdown(ram["wItemQuantity"], ram["wItemQuantityChange"])
        for name, most, symbol in (
            ("the hour", 23, "wInitHourBuffer"),
            ("the minutes", 59, "wInitMinuteBuffer"),
            ("the day", 6, "wTempDayOfWeek"),
        ):
            if name in running:
                return countdown(most, ram[symbol], least=0)
        return Menu([], 0)


class CrystalEngine(PokemonEngine):
    kind, bag, pockets = CrystalMoment, "pack", 4
    menus = ("pokedex", "pokemon", "pack", "pokegear", "save")
    accept_name = ("start", "a")
    tap_frames, step_frames = 6, 3  # the main menu looks at the buttons only every few frames
