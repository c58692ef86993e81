"""Pokémon Crystal: what the game is doing, and its menus."""

from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from .. import terrain
from ..maps import Map, Thing
from ..scenes import CHOICE, LETTER, STEP, TEXT, Menu
from ..world import World
from .crystal_addresses import ADDRESSES
from .crystal_layouts import arrivals, header_of, layout_in_rom, records_at
from .crystal_maps import DOORWAYS, MapReader, landmark_name, map_name
from .crystal_things import LOOKS, things_in_memory, things_in_rom
from .crystal_world import read_world
from .game import KEYBOARD_COLUMNS, NICKNAME, Moment, PokemonEngine, Tables, countdown
from .memory import SCREEN_WIDTH
from .signs import Clues
from .tables import Survey

WITH_QUANTITIES, STANDING, EVENTS_OFF = 2, 0xFF, 1
KEYBOARD_CURSOR = 12  # its column and row, in the cursor's animation
DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
TMS, HMS, EGG, DARKNESS, NOBODY = 50, 7, 0xFD, 0xFF, 0xFF
JOHTO_TOWNS, TOWNS, BOXES, BOX_NAME = 12, 24, 14, 9
BASE_STATS, TYPES_IN_BASE_STATS, BOX_MON, LEVEL_IN_BOX = 32, 7, 32, 31

_WAITS = {
    "a step": (STEP, "HandleMap", "MapEvents"),
    "the title": (TEXT, "RunTitleScreen", "UnusedTitlePerspectiveScroll"),
    "the summary": (TEXT, "ConfirmContinue", "Continue_CheckRTC_RestartClock"),
    "the Pokédex": (CHOICE, "Pokedex.main", "Pokedex.exit"),
    "the card": (CHOICE, "TrainerCard.loop", "TrainerCard.quit"),
    "the gear": (CHOICE, "PokeGear.loop", "PokeGear.done"),
    "the town map": (CHOICE, "_TownMap.loop", "_TownMap.pressed_up"),
    "a town": (CHOICE, "_FlyMap.loop", "_FlyMap.pressedB"),
    "the puzzle": (CHOICE, "_UnownPuzzle.next", "_UnownPuzzle.quit"),
    "one to deposit": (CHOICE, "_DepositPKMN.loop+13", "_DepositPKMN.done"),
    "one to withdraw": (CHOICE, "_WithdrawPKMN.loop+13", "_WithdrawPKMN.done"),
    "one to move": (CHOICE, "_MovePKMNWithoutMail.loop+13", "_MovePKMNWithoutMail.done"),
    "the options": (CHOICE, "_Option.joypad_loop", "_Option.ExitOptions"),
    "the figures": (CHOICE, "StatsScreen_WaitAnim", "StatsScreen_SetJumptableIndex"),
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
    "flying": ("_FlyMap.loop", "_FlyMap.pressedB"),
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
    "machines": ("TMHM_JoypadLoop", "TMHM_ShowTMMoveDescription"),
    "battle_menu": ("LoadBattleMenu", "SafariBattleMenu"),
    "start_menu": ("StartMenu", "StartMenu_Exit"),
    "title": ("StartTitleScreen", "RunTitleScreen"),
    "list": ("ScrollingMenuJoyAction", "ScrollingMenu_GetCursorPosition"),
}
_CLUES = Clues(
    _WAITS,
    _MODES,
    same_modes={
        "home_pc": "pc",
        "battle_bag": "bag",
        "list": "choice",
        "flying": "town_map",
        "machines": "bag",
    },
    printing=("TextCommand_START", "TextCommand_FAR"),
    stack_top="wStackTop",
    tile_map="wTilemap",
    in_battle="wBattleMode",
    has_begun="wMapGroup",
    is_scripted="wScriptRunning",
    is_walking=f"wMapEventStatus == {EVENTS_OFF} or wPlayerWalking != {STANDING}",
    is_placed="wMapGroup",
    travel="(wPlayerState == 1) + 2 * (wPlayerState >= 4)",
    is_listening="0 < wTextDelayFrames <= 5",
)


class CrystalTables(Tables):
    species_table, move_count, item_count = ("PokemonNames", 251), 251, 255
    move_size, type_table = 7, "TypeMatchups"
    looks = LOOKS

    @cached_property
    def world(self) -> World:
        return read_world(self)


class CrystalMoment(Moment):
    tables, clues, party_nicknames = CrystalTables, _CLUES, "wPartyMonNicknames"
    direction, first_pp = "wPlayerDirection", 8
    picture_screens = MappingProxyType(
        {"the puzzle": "a picture in pieces. A picks one up and puts it down, and START leaves"}
    )
    field_moves = MappingProxyType(
        {
            terrain.TREE: (15, "hive"),
            terrain.WATER: (57, "fog"),
            terrain.BOULDER: (70, "plain"),
            terrain.WATERFALL: (127, "rising"),
            terrain.ROCK: (249, ""),
            terrain.WHIRLPOOL: (250, "glacier"),
        }
    )

    @property
    def place(self) -> str | None:
        group, number = self.ram.bytes_of("wMapGroup", 2)
        return map_name(self.rom, group, number) if group else None

    def ground(self) -> Map:
        return MapReader(self.rom, self.ram).read()

    def things(self) -> list[Thing]:
        return list(things_in_memory(self.rom, self.ram, self.rom.looks))

    def _survey(self, number: int) -> Survey:
        reader = MapReader(self.rom, self.ram, layout_in_rom(self.rom, number))
        doorways = {tile for it in DOORWAYS for tile in reader.places_of(it)}
        return Survey(reader.read(), arrivals(self.rom, number), doorways)

    def things_on(self, number: int) -> list[Thing]:
        return list(things_in_rom(self.rom, self.ram, number, self.rom.looks))

    @property
    def is_dark(self) -> bool:
        return self.ram["wTimeOfDayPalset"] == DARKNESS

    @property
    def is_strong(self) -> bool:
        return self.ram.bit("wBikeFlags", 0)

    @property
    def opponent_name(self) -> str:
        is_out = self.ram["wCurOTMon"] != NOBODY or self._facts["battle"] == "wild"
        return super().opponent_name if is_out and self._facts["foe.species"] else ""

    @property
    def sent_out(self) -> int:
        return self.ram["wCurBattleMon"]

    @property
    def learner(self) -> tuple[list[int], list[int]]:
        it = self._facts["party"][self.ram["wCurPartyMon"]]
        base = self.rom.at("BaseData") + BASE_STATS * (it["species"] - 1)
        return it["moves"], list(self.rom.read(base + TYPES_IN_BASE_STATS, 2))

    @property
    def offered_move(self) -> int:
        return self.ram["wPutativeTMHMMove"]

    @property
    def catch_rate(self) -> int:
        return self.ram["wEnemyMonCatchRate"]

    def eggs(self) -> set[int]:
        species = self.ram.bytes_of("wPartySpecies", len(self.nicknames()))
        return {at for at, it in enumerate(species) if it == EGG}

    def _machines_held(self) -> list[tuple[int, str, int]]:
        names = [f"TM{it + 1:02}" for it in range(TMS)] + [f"HM{it + 1:02}" for it in range(HMS)]
        counts = self.ram.bytes_of("wTMsHMs", TMS + HMS)
        return [(at, names[at], count) for at, count in enumerate(counts) if count]

    def machines(self) -> dict[str, int]:
        return {name: count for _, name, count in self._machines_held()}

    def wares(self) -> list[str]:
        start = self.rom.banked(self.ram["wMartPointerBank"], self.ram.bytes_of("wMartPointer", 2))
        return self.item_list(b"".join(self.rom.entries(start + 1)), has_quantities=False)

    def _flights(self) -> dict[int, str]:
        """The visited towns of this region, by their places in the game's table."""
        points = records_at(self.rom, self.rom.at("Flypoints"), 2, TOWNS)
        visited = {at for at, it in enumerate(points) if self.ram.bit("wVisitedSpawns", it[1])}
        landmark = header_of(self.rom, self.map_number).landmark
        is_kanto = landmark >= points[JOHTO_TOWNS][0] and TOWNS - 1 in visited
        region = range(JOHTO_TOWNS, TOWNS) if is_kanto else range(JOHTO_TOWNS)
        return {at: landmark_name(self.rom, points[at][0]) for at in region if at in visited}

    def towns(self) -> list[str]:
        return list(self._flights().values())

    def _towns(self) -> Menu:
        """As the up button goes through them."""
        places, shown = list(self._flights())[::-1], self.ram["wTownMapPlayerIconLandmark"]
        return Menu(self.towns()[::-1], places.index(shown) if shown in places else 0)

    def _machine_list(self) -> Menu:
        rom, held = self.rom, self._machines_held()
        moves = [rom.moves.get(rom.read(rom.at("TMHMMoves") + at, 1)[0], "?") for at, _, _ in held]
        cursor = self.ram["wTMHMPocketScrollPosition"] + self.ram["wMenuCursorY"] - 1
        return Menu([*(f"{name} x{count}" for _, name, count in held), "CANCEL"], cursor, 1, moves)

    def _stored_list(self, is_party: bool) -> Menu:
        ram = self.ram
        names, levels = self.nicknames(), self._facts["party.level"]
        if not is_party:
            count = min(ram.saved("sBoxCount", 1)[0], 20)
            spelt, mons = (
                ram.saved("sBoxMonNicknames", NICKNAME * 20),
                ram.saved("sBoxMons", BOX_MON * 20),
            )
            names = [self.rom.spell(spelt[NICKNAME * at :][:NICKNAME]) for at in range(count)]
            levels = mons[LEVEL_IN_BOX::BOX_MON][:count]
        cursor = ram["wBillsPC_ScrollPosition"] + ram["wBillsPC_CursorPosition"]
        return Menu([*names, "CANCEL"], cursor, details=[f"L{it}" for it in levels])

    def _list(self) -> Menu | None:
        """All of a list that scrolls."""
        ram, rom, start = self.ram, self.rom, self.ram.word("wMenuData_ItemsPointerAddr")
        cursor = ram["wMenuScrollPosition"] + ram["wMenuCursorY"] - 1
        has_quantities = ram["wMenuData_ScrollingMenuItemFormat"] == WITH_QUANTITIES
        data = ram.read(start + 1, ram.read(start, 1)[0] * (1 + has_quantities))
        details: list[str] = []
        if self.mode == "pc" and not has_quantities:
            options = [rom.spell(it) for it in ram.records("wBoxNames", BOX_NAME, BOXES)]
        elif self.mode in ("bag", "shop", "pc"):
            options = self.item_list(data, has_quantities)
            if self.mode == "shop" and start == rom.symbols["wCurMartCount"].address:
                prices = ram.records("wMartItem1BCD", 3, len(options))
                details = [f"¥{it.hex().lstrip('0')}" for it in prices]
        elif start == rom.symbols["wCurElevatorCount"].address:
            table = "ElevatorFloorNames"
            options = [rom.string(rom.pointed(rom.pointer_table(table, it), table)) for it in data]
        else:
            return None
        return Menu([*options, "CANCEL"], cursor, details=details)

    def _grid(self) -> Menu:
        ram = self.ram
        columns, rows = max(ram["w2DMenuNumCols"], 1), ram["w2DMenuNumRows"]
        down, across = divmod(ram["w2DMenuCursorOffsets"], 16)
        x, y = ram["w2DMenuCursorInitX"], ram["w2DMenuCursorInitY"]
        width = across if columns > 1 else SCREEN_WIDTH
        places = ((x + across * at, y + down * row) for row in range(rows) for at in range(columns))
        labels = [self.label(*place, width) for place in places]
        details: list[str] = []
        if "party" in self.running:
            labels[: len(self.nicknames())], details = self.nicknames(), self.party_details(top=1)
        elif "battle_moves" in self.running and ram["wMoveSelectionMenuType"] == 0:
            details = self.move_details()[: len(labels)]
        cursor = (ram["wMenuCursorY"] - 1) * columns + ram["wMenuCursorX"] - 1
        return Menu(labels, cursor, columns, details)

    def menu(self) -> Menu | None:
        ram = self.ram
        if self.waiting == LETTER:
            column, row = ram.read(
                ram.word("wNamingScreenCursorObjectPointer") + KEYBOARD_CURSOR, 2
            )
            is_for_a_box = self.rom.spell(self.screen[6][2:3]).upper() == "A"  # it has a fifth row
            keys = self.keys(6, 5) if is_for_a_box else self.keys(8, 4)
            return Menu(keys, row * KEYBOARD_COLUMNS + column, KEYBOARD_COLUMNS)
        if self.waiting != CHOICE:
            return None
        if "a menu" in (running := self.running):
            if "machines" in running:
                return self._machine_list()
            return ("list" in running and self._list()) or self._grid()
        if "a town" in running:
            return self._towns()
        if running & {"one to deposit", "one to withdraw"}:
            return self._stored_list(is_party="one to deposit" in running)
        if "a quantity" in running:
            return countdown(ram["wItemQuantity"], ram["wItemQuantityChange"])
        if "the day" in running:
            return replace(countdown(6, ram["wTempDayOfWeek"], least=0), details=DAYS[::-1])
        for name, most, symbol in (
            ("the hour", 23, "wInitHourBuffer"),
            ("the minutes", 59, "wInitMinuteBuffer"),
        ):
            if name in running:
                return countdown(most, ram[symbol], least=0)
        return Menu([], 0)


class CrystalEngine(PokemonEngine):
    kind, bag, pockets = CrystalMoment, "pack", 4
    menus = ("pokedex", "pokemon", "pack", "pokegear", "save")
    addresses = ADDRESSES
    accept_name = ("start", "a")
    tap_frames, step_frames = 6, 3  # the main menu looks at the buttons only every few frames
