"""Pokémon Red and Blue: what the game is doing, and its menus."""

from functools import cached_property
from types import MappingProxyType

from .. import terrain
from ..maps import Map, Thing
from ..scenes import CHOICE, LETTER, STEP, TEXT, Menu, Scene
from ..world import World
from .game import KEYBOARD_COLUMNS, Moment, PokemonEngine, Tables, countdown
from .hack_symbols import NAME_POINTERS
from .memory import END, LIST_END, SCREEN_WIDTH
from .red_addresses import ADDRESSES
from .red_layouts import arrivals, layout_in_rom
from .red_maps import LOOKS, MapReader, is_lift, map_name
from .red_things import fixtures, looks_by_label, things_in_memory, things_in_rom
from .red_world import read_world
from .signs import Clues
from .tables import SPECIES_NAME, Survey

FIRST_HM, FIRST_TM = 0xC4, 0xC9
POKEMON_LIST, MOVE_LIST, PRICED_LIST, ITEM_LIST = range(4)
KEYBOARD_TOP, DEX_LIST_WIDTH = 5, 14
BATTLE_MENU = ("FIGHT", "PKMN", "ITEM", "RUN")
SAFARI_BATTLE, SAFARI_MENU = 2, ((1, 14), (13, 14), (1, 16), (13, 16))
CARD_KEY, NOBODY, TOWNS, CYCLING_ROAD = 0x30, 0xFF, 11, 0x1C
PARTY_MON, BOX_MON, LEVEL_IN_PARTY, LEVEL_IN_BOX = 44, 33, 33, 3

WAITS = {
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
    "a town": (CHOICE, "LoadTownMap_Fly.inputLoop", "LoadTownMap_Fly.pressedA"),
    "the options": (CHOICE, "DisplayOptionMenu.getJoypadStateLoop", "DisplayOptionMenu.exitMenu"),
    "the summary": (TEXT, "MainMenu.inputLoop", "MainMenu.pressedA"),
    "the title": (
        TEXT,
        "DisplayTitleScreen.awaitUserInterruptionLoop",
        "DisplayTitleScreen.finishedWaiting",
    ),
}
MODES = {
    "naming": ("DisplayNamingScreen", "LoadEDTile"),
    "town_map": ("DisplayTownMap", "TownMapOrder"),
    "flying": ("LoadTownMap_Fly.inputLoop", "LoadTownMap_Fly.pressedA"),
    "options": ("DisplayOptionMenu", "TextSpeedOptionText"),
    "party": ("HandlePartyMenuInput", "DrawPartyMenu"),
    "battle_moves": ("SelectMenuItem", "MoveNoPPText"),
    "pokedex": ("ShowPokedexMenu", "HandlePokedexSideMenu"),
    "player_card": ("StartMenu_TrainerInfo", "DrawTrainerInfo"),
    "shop": ("DisplayPokemartDialogue", "LoadItemList"),
    "pc": ("BankswitchAndContinue", "BankswitchAndContinue+3"),
    "bag": ("DisplayListMenuIDLoop", "DisplayChooseQuantityMenu"),
    "battle_menu": ("DisplayBattleMenu", "BagWasSelected"),
    "start_menu": ("RedisplayStartMenu", "CloseStartMenu"),
    "title": ("DisplayTitleScreen", "TitleScreenPickNewMon"),
}

CLUES = Clues(
    WAITS,
    MODES,
    same_modes={"flying": "town_map"},
    printing=("TextCommand_START", "TextCommandJumpTable"),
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
    travel="min(wWalkBikeSurfState, 2)",
    is_listening="0 < hFrameCounter <= 5",
)


class RedTables(Tables):
    species_table, move_count, item_count = ("MonsterNames", 190), 165, 97
    looks = LOOKS

    def _size(self, table: str) -> int:
        """In bytes, if a hack's symbols tell where it ends, or else 0."""
        return self.at(end) - self.at(table) if (end := f"{table}.end") in self.symbols else 0

    def _names(self, table: str, usual_count: int) -> dict[int, str]:
        if (pointers := NAME_POINTERS[table]) in self.symbols:
            indices = range(min(self._size(pointers) // 2 or usual_count, LIST_END))
            starts = (self.pointed(self.pointer_table(pointers, it), pointers) for it in indices)
            return dict(enumerate(map(self.string, starts), 1))
        count = self.read(self.at(table), self._size(table)).count(END) or usual_count
        return dict(enumerate(self.strings(table, min(count, LIST_END)), 1))

    @cached_property
    def moves(self) -> dict[int, str]:
        return self._names("MoveNames", self.move_count)

    @cached_property
    def species(self) -> dict[int, str]:
        table, usual_count = self.species_table
        count = min(self._size(table) // SPECIES_NAME or usual_count, LIST_END)
        starts = (self.at(table) + SPECIES_NAME * index for index in range(count))
        return {number: self.string(at, SPECIES_NAME) for number, at in enumerate(starts, 1)}

    @cached_property
    def items(self) -> dict[int, str]:
        hidden = {at: f"HM{at - FIRST_HM + 1:02}" for at in range(FIRST_HM, FIRST_TM)}
        technical = {at: f"TM{at - FIRST_TM + 1:02}" for at in range(FIRST_TM, LIST_END)}
        return self._names("ItemNames", self.item_count) | hidden | technical

    def pokedex_number(self, species: int) -> int:
        return self.read(self.at("PokedexOrder") + species - 1, 1)[0]

    def labelled_looks(self) -> dict[int, str]:
        return looks_by_label(self) if "SpriteSheetPointerTable" in self.symbols else {}

    def price(self, item: int) -> int:
        if item < FIRST_HM:
            return int(f"0{self.read(self.at('ItemPrices') + 3 * (item - 1), 3).hex()}")
        pair, which = divmod(max(item - FIRST_TM, 0), 2)
        return 1000 * int(self.read(self.at("TechnicalMachinePrices") + pair, 1).hex()[which], 16)

    @cached_property
    def world(self) -> World:
        return read_world(self)


class RedMoment(Moment):
    rom: RedTables
    tables, clues, party_nicknames = RedTables, CLUES, "wPartyMonNicks"
    direction = "wSpritePlayerStateData1FacingDirection"
    first_pp, battle_only_moves = 25, (29, 127)
    field_moves = MappingProxyType(
        {
            terrain.TREE: (15, "cascade"),
            terrain.WATER: (57, "soul"),
            terrain.BOULDER: (70, "rainbow"),
        }
    )

    @property
    def place(self) -> str | None:
        is_clock_running = self.ram["wStatusFlags6"] & 1
        return map_name(self.rom, self.ram["wCurMap"]) if is_clock_running else None

    def ground(self) -> Map:
        return MapReader(self.rom, self.ram).read()

    def things(self) -> list[Thing]:
        return [
            *things_in_memory(self.ram, self.rom.looks),
            *fixtures(self.rom, self.ram["wCurMap"])[0],
        ]

    def _survey(self, number: int) -> Survey:
        ground = MapReader(self.rom, self.ram, layout_in_rom(self.rom, number)).read()
        return Survey(ground, {} if is_lift(self.rom, number) else arrivals(self.rom, number))

    def things_on(self, number: int) -> list[Thing]:
        return [
            *things_in_rom(self.rom, self.ram, number, self.rom.looks),
            *fixtures(self.rom, number)[0],
        ]

    def remedies(self) -> dict[str, str]:
        has_key = CARD_KEY in self._facts["bag.item"]
        return super().remedies() | ({terrain.GATE: "interact"} if has_key else {})

    @property
    def is_dark(self) -> bool:
        return self.ram["wMapPalOffset"] != 0

    @property
    def is_strong(self) -> bool:
        return bool(self.ram["wStatusFlags1"] & 1)

    @property
    def opponent_name(self) -> str:
        is_out = self.ram["wEnemyMonPartyPos"] != NOBODY or self._facts["battle"] == "wild"
        return self.nicknames("wEnemyMonNick", 1)[0] if is_out else ""

    @property
    def sent_out(self) -> int:
        return self.ram["wPlayerMonNumber"]

    @property
    def learner(self) -> tuple[list[int], list[int]]:
        it = self._facts["party"][self.ram["wWhichPokemon"]]
        return it["moves"], it["types"]

    @property
    def offered_move(self) -> int:
        return self.ram["wMoveNum"]

    @property
    def catch_rate(self) -> int:
        return self.ram["wEnemyMonActualCatchRate"]

    def wares(self) -> list[str]:
        count, *items = self.ram.bytes_of("wItemList", 16)
        return self.item_list(bytes(items[:count]), has_quantities=False)

    def towns(self) -> list[str]:
        visited = self.ram.word("wTownVisitedFlag")
        names = (map_name(self.rom, it) for it in range(TOWNS) if visited >> it & 1)
        return [name.rpartition(" #")[0] for name in names]

    def _towns(self) -> Menu:
        """Those that can be flown to, as the up button goes through them."""
        names, shown = self.towns()[::-1], self.label(2, 0, 16)
        return Menu(names, names.index(shown) if shown in names else 0)

    def _list(self) -> Menu:
        """All of a list that scrolls."""
        ram, kind, start = self.ram, self.ram["wListMenuID"], self.ram.word("wListPointer")
        count = ram["wListCount"]
        data = ram.read(start + 1, count * (1 + (kind == ITEM_LIST)))
        details: list[str] = []
        if kind == POKEMON_LIST:
            is_party = start == self.rom.symbols["wPartyCount"].address
            options = self.nicknames(None if is_party else "wBoxMonNicks", count)
            table = ("wPartyMons", PARTY_MON) if is_party else ("wBoxMons", BOX_MON)
            level = LEVEL_IN_PARTY if is_party else LEVEL_IN_BOX
            details = [f"L{it[level]}" for it in ram.records(*table, count)]
        elif kind == MOVE_LIST:
            options = [self.rom.moves.get(number, "?") for number in data]
        else:
            options = self.item_list(data, kind == ITEM_LIST)
            if kind == PRICED_LIST and ram["wPrintItemPrices"]:
                details = [f"¥{self.rom.price(it)}" for it in data]
        cursor = ram["wListScrollOffset"] + ram["wCurrentMenuItem"]
        return Menu([*options, "CANCEL"], cursor, details=details)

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
        if "a town" in running:
            return self._towns()
        if "the options" in running:
            return Menu([], 0)
        if "party" in running:
            return Menu(self.nicknames(), cursor, details=self.party_details(top=0))
        if "bag" in running:
            return self._list()
        if "battle_moves" in running:
            count = min(ram["wNumMovesMinusOne"], 3) + 1
            labels = [self.label(x, y + 1 + index) for index in range(count)]
            is_turn = ram["wMoveMenuType"] == 0
            return Menu(labels, cursor - 1, details=self.move_details() if is_turn else ())
        if "battle_menu" in running and ram["wBattleType"] == SAFARI_BATTLE:
            labels = [self.label(x, y, 12) for x, y in SAFARI_MENU]
            return Menu(labels, 2 * cursor + (x > SCREEN_WIDTH // 2), 2)
        if "battle_menu" in running and not ram["wBattleType"]:
            return Menu(BATTLE_MENU, 2 * cursor + (x > SCREEN_WIDTH // 2), 2)
        spacing = 1 if ram["hUILayoutFlags"] & 2 else 2
        width = DEX_LIST_WIDTH if "pokedex" in running and not x else SCREEN_WIDTH
        rows = range(y, y + spacing * (ram["wMaxMenuItem"] + 1), spacing)
        labels = [self.label(x, row, width) for row in rows]
        while labels and not labels[-1]:
            labels.pop()
        return Menu(labels, cursor)


class RedEngine(PokemonEngine):
    kind, bag = RedMoment, "item"
    menus, addresses = ("pokedex", "pokemon", "item", "save"), ADDRESSES

    def brake(self, scene: Scene) -> str | None:
        return "b" if (scene.map_name or "").endswith(f" #{CYCLING_ROAD}") else None
