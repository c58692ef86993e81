"""From a pack's document to its game, in two halves. The pack's own Python runs between them."""

import warnings
from collections.abc import Collection, Sequence
from copy import deepcopy

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.symbols import Symbols
from gbcore.errors import Error, PackError, PackWarning
from gbcore.parsers.parser import Parser
from gbcore.parsers.specs import Keys, Mistake

from ..engines import gb_studio
from ..format.specs import PackSpec, validated
from ..skills import button_skills
from ..skills.game import Game
from ..skills.scripted import scripted_skill
from ..tasks.match import Match
from ..tasks.observations import feature_term
from ..tasks.starts import recipes_of
from ..tasks.task import Task
from .document import Document
from .roms import WantedRom

_BARE_CONTROLS = {"frame_skip": 24, "hold": 8}


class MistakesError(PackError):
    """Everything that is wrong in a pack, a line each, with its place."""

    def __init__(self, lines: Sequence[str]) -> None:
        super().__init__(list(lines))
        self.lines = list(lines)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def new_game(name: str, spec: PackSpec, parser: Parser) -> Game:
    """With the skills that every game has, and those of an engine that it names."""
    game = Game(name, spec.title or name, spec, parser, {it.name: it for it in button_skills()})
    with parser.noting("controls"):
        game.pace = game.pace.changed_by(spec.controls)
    if spec.gb_studio:
        gb_studio.equip(game)
    return game


def bare_game(cartridge: Cartridge) -> Game:
    """For a ROM that has no pack: a pace that suits most games, and GB Studio's engine if any."""
    title, rom = cartridge.title or "a game with no title", {"sha256": cartridge.sha256}
    tables = gb_studio.tables_for(cartridge)
    tables["controls"] = _BARE_CONTROLS | tables.get("controls", {})
    spec = PackSpec.model_validate({"title": title, "rom": rom, **tables})
    game = new_game("no-pack", spec, Parser(spec))
    game.parser.build()
    game.ready = game.parser.condition(spec.controls.ready or "true")
    return game


class Loader:
    def __init__(self, document: Document, name: str) -> None:
        self._document, self._mistakes = document, list[Mistake]()
        spec, set_aside = self._sound_part()
        parser = Parser(spec, listed := self._symbols(spec), document.file)
        parser.set_aside(str(keys[1]) for keys in set_aside if keys[0] in parser.SECTIONS)
        self.rom = WantedRom(spec.title or name, ())
        with parser.noting():
            self.rom = WantedRom.of(document)
        if spec.rom.library == library.DEMO:
            parser.use_symbols(Symbols(None, library.DEMO_ROM))
        self.game = new_game(name, spec, parser)
        self.game.place, self.game.set_aside = document.place, set_aside
        if listed is not None:
            self.game.assumed_symbols = self._inherited_addresses(spec, set(listed))

    def _sound_part(self) -> tuple[PackSpec, set[Keys]]:
        """Entries with bad keys are set aside, so that the rest can be checked too."""
        spec, self._mistakes = validated(PackSpec, self._document.data)
        set_aside = {mistake.keys[:2] for mistake in self._mistakes}
        if not spec:
            data = deepcopy(self._document.data)
            for section, *name in set_aside:
                if name and isinstance(table := data.get(str(section)), dict):
                    table.pop(name[0], None)
            spec, _ = validated(PackSpec, data)
            # A whole table that is lost would make a false mistake of each use of it.
            if not spec or any(len(keys) == 1 or keys[0] == "rom" for keys in set_aside):
                raise MistakesError(self._placed())
        return spec, set_aside

    def _placed(self, *more: Mistake) -> list[str]:
        lines = (f"{self._document.place(it.keys)}: {it}" for it in (*self._mistakes, *more))
        return list(dict.fromkeys(lines))

    def _symbols(self, spec: PackSpec) -> Symbols | None:
        self.symbols_file = None
        if not spec.rom.symbols:
            return None
        try:
            self.symbols_file = self._document.file(("rom", "symbols"), spec.rom.symbols)
            return Symbols(self.symbols_file, None)
        except Error as cause:
            raise MistakesError(self._placed(Mistake(str(cause), "rom", "symbols"))) from None

    def _inherited_addresses(self, spec: PackSpec, listed: Collection[str]) -> set[str]:
        """The symbols whose addresses come from before the pack with the `.sym` file."""
        document = self._document
        ancestors = document.parts[: document.parts.index(document.layer_of(("rom", "symbols")))]
        return {
            name
            for name, at in spec.symbols.items()
            if name not in listed
            and (isinstance(at, int) or Symbols.literal(at))
            and document.layer_of(("symbols", name)) in ancestors
        }

    def _warn_of_assumed_symbols(self) -> None:
        if names := sorted(self.game.assumed_symbols):
            warnings.warn(
                f"{self.symbols_file} lacks {', '.join(names)}. For each, the original game's "
                "address is used, and will read wrongly if it has moved. Give its name in this "
                f'build, or its address, under [symbols]: "{names[0]}" = "ItsNameHere".',
                PackWarning,
                stacklevel=2,
            )

    def finish(self) -> None:
        game, parser, spec = self.game, self.game.parser, self.game.spec
        self._warn_of_assumed_symbols()
        parser.build()
        with parser.noting("controls", "ready"):
            game.ready = parser.condition(spec.controls.ready or "true")
        for index, feature in enumerate(spec.features or ()):
            with parser.noting("features", index):
                feature_term(parser, feature)
        for name, skill in spec.skills.items():
            with parser.noting("skills", name):
                game.skills[name] = scripted_skill(game, name, skill)
        self.recipes = recipes_of(game, self._document.file)
        self.tasks = {name: Task(game, name, task) for name, task in spec.tasks.items()}
        parser.mistakes += (mistake for task in self.tasks.values() for mistake in task.mistakes)
        self.matches = {name: Match(game, name, match) for name, match in spec.matches.items()}
        self.mistakes = self._placed(*parser.mistakes)
