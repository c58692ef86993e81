"""`Pack`: one game's fields, skills, start states and tasks, checked and ready to use."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, overload

from gbcore.batch import Batch
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import PackWarning, UsageError, check_choice, suggestion
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.parsers.parser import Parser, python_field
from gbcore.parsers.reading import Facts, Reading
from gbcore.parsers.regions import Region
from gbcore.parsers.scenes import Engine
from gbcore.parsers.specs import Keys
from gbcore.parsers.terms import Term
from gbcore.support import notebooks
from gbcore.support.arguments import checked, of_type
from gbcore.support.files import PathLike
from gbcore.support.public import public

from ..format.buttons import Pace
from ..format.specs import PackSpec, TaskSpec, validated
from ..skills import Legality, Skill, adventure_skills
from ..skills.script import python_macro
from ..tasks.match import Match
from ..tasks.starts import Origins, Starts
from ..tasks.task import FREE_PLAY, Task
from ..tasks.trackers import Tracker
from ..tasks.variants import parts_of
from . import catalog, code
from .audits import Audit, audits_of
from .digests import as_released, digest_of, is_added
from .document import LATEST_VERSION, VERSION_FILE, Document
from .loading import Loader
from .loading import MistakesError as MistakesError

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


@public
def load_pack(pack: PathLike | Pack, version: int | None = None) -> Pack:
    """A pack by id, or by the path of its folder.

    Args:
        version: 1 for that of its `-v1` environment. By default 0, or what a `Pack` has already.
    """
    version = None if version is None else checked(version, LATEST_VERSION, "version")
    if isinstance(pack, Pack):
        is_same = version in (None, pack.version) or not (pack.folder / VERSION_FILE).is_file()
        return pack if is_same else reload_pack(pack.folder, pack.id, pack._additions, version or 0)
    name = pack if isinstance(pack, str) and pack in catalog.ids() else None
    return Pack(catalog.find(pack), name, version or 0)


class _OfGame(Generic[Value]):
    """An attribute that a pack's game holds."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, pack: Pack | None, owner: type) -> Value:
        return cast(Value, getattr(pack.game, self._name) if pack else self)

    def __set__(self, pack: Pack, value: Value) -> None:
        setattr(pack.game, self._name, value)


@public
class Pack:
    """A loaded pack: a game's fields, start states, tasks and skills. `load_pack` makes one."""

    # The layers below need only these of it, so they are kept in its `game`.
    id = _OfGame[str]()
    """The name of its folder."""
    title = _OfGame[str]()
    """The game's name."""
    spec = _OfGame[PackSpec]()
    """Its `game.toml`, checked, and merged with what that includes and extends."""
    parser = _OfGame[Parser]()
    """What compiles its fields and expressions."""
    skills = _OfGame[dict[str, Skill]]()
    """The skills that agents are offered, by name."""
    engine = _OfGame[Engine | None]()
    """What reads its scenes and maps, if it has one."""
    pace = _OfGame[Pace]()
    """Its buttons, and the frames in a step."""
    ready = _OfGame[Term]()
    """The condition under which the game is waiting for input."""
    set_aside = _OfGame[set[Keys]]()
    """In a draft, the entries that were left out for their mistakes."""

    def __init__(self, folder: Path, pack_id: str | None = None, version: int = 0) -> None:
        self.version = version
        self._load(folder, pack_id or folder.name)
        if mistakes := self.mistakes:
            # A pack that extends one of ours must load as it did before ours grew.
            if any(map(is_added, self.document.parts)):
                self._load(folder, self.id, is_as_released=True)
            if self.mistakes:
                raise MistakesError(mistakes)
            message = f"{folder}: loaded without its parent's newer states and tasks. {mistakes[0]}"
            warnings.warn(message, PackWarning, stacklevel=2)

    @classmethod
    def draft(cls, folder: Path, unsaved: str | None = None, version: int = 0) -> Pack:
        """As much of a pack as is sound. `mistakes` lists the rest."""
        pack = cls.__new__(cls)
        pack.version = version
        pack._load(folder, folder.name, unsaved)
        return pack

    def _load(
        self, folder: Path, name: str, unsaved: str | None = None, is_as_released: bool = False
    ) -> None:
        document = Document(
            folder, unsaved, lambda it: is_as_released and is_added(it), self.version
        )
        self.folder, self.document, self.version = folder, document, document.version
        self.game = game = (loader := Loader(document, name)).game
        self.tasks: dict[str, Task] = {}
        self.matches: dict[str, Match] = {}
        self.rom, self.symbols_file = loader.rom, loader.symbols_file
        self.trackers: list[Callable[[], Tracker]] = []
        self._additions: list[tuple[str, tuple[Any, ...]]] = []
        for layer in document.parts:
            if isinstance(file := layer.data.get("python"), str):
                code.extend_with(self, document.file(("python",), file, layer))
        self._additions.clear()  # the pack's own Python makes its additions again at each load
        loader.finish()
        self.tasks, self.matches, self.recipes = loader.tasks, loader.matches, loader.recipes
        self.mistakes, game.pack = loader.mistakes, self
        unplayed = "tasks", "matches", "states", "metrics", "features"
        self.play_digest = self._digest(
            {k: v for k, v in document.data.items() if k not in unplayed}
        )
        self.origins = Origins(game, self.recipes, self.play_digest)

    def _digest(self, data: dict[str, Any]) -> str:
        document = self.document
        python = (path for layer in document.layers for path in self.python_files(layer.path))
        return digest_of([data, self.rom.accepted], {*document.files, *python} - document.included)

    def python_files(self, pack_file: Path) -> list[Path]:
        """The Python files beside a `game.toml`, if that runs any."""
        has_any = any(it.path == pack_file and it.data.get("python") for it in self.document.layers)
        return sorted(pack_file.parent.glob("*.py")) if has_any else []

    @cached_property
    def audits(self) -> dict[str, Audit]:
        """Of the tasks that have not changed since `gbcore tasks audit` tried them."""
        return audits_of(self.document)

    @property
    def regions(self) -> Mapping[str, Region]:
        """Its rectangles of the screen, by name."""
        return self.parser.regions

    @property
    def digest(self) -> str:
        """Changes whenever anything in the pack does, but for its comments and layout."""
        return self._digest(as_released(self.document))

    def cartridge(self, rom: RomSource | Cartridge | None = None) -> Cartridge:
        """The pack's ROM from the library, or the given one checked, and patched if need be."""
        return self.rom.load(rom)

    def console_options(self) -> dict[str, Any]:
        """The arguments that `GameBoy` and `Batch` need for this game."""
        return {"model": self.spec.rom.model, "symbols": self.symbols_file}

    def gameboy(
        self, rom: RomSource | Cartridge | None = None, start: str | None = None, **options: Any
    ) -> GameBoy:
        """A console with the pack's ROM, at power-on or in one of the pack's states."""
        gb = GameBoy(self.cartridge(rom), **self.console_options() | options)
        if start is not None:
            check_choice("state", parts_of(of_type(start, str, "The start"))[0], self.recipes)
            gb.restore(Starts(self, gb).snapshot(start))
        return gb

    @overload
    def read(self, target: GameBoy) -> Facts: ...
    @overload
    def read(self, target: Batch) -> Reading: ...

    def read(self, target: GameBoy | Batch) -> Facts | Reading:
        """Fields and expressions by name, as they are at the moment that each is looked up."""
        reading = Reading(self.parser, Machines(target), live=True)
        return reading.of(0) if isinstance(target, GameBoy) else reading

    def task(self, task: str | Mapping[str, Any] | None) -> Task:
        """One of the pack's by name, its first, or a new one from the keys of a task's table."""
        if isinstance(task, str):
            if task not in self.tasks:
                raise UsageError(f"{self.id} has no task {task!r}. {suggestion(task, self.tasks)}")
            return self.tasks[task]
        if task is None and self.tasks:
            return next(iter(self.tasks.values()))
        spec, mistakes = validated(TaskSpec, FREE_PLAY if task is None else task)
        if spec and not (made := Task(self.game, "custom", spec)).mistakes:
            return made
        mistakes = made.mistakes if spec else mistakes
        places = (f"'s {'.'.join(map(str, it.keys))}" if it.keys else "" for it in mistakes)
        raise MistakesError(
            [f"The task{at}: {it}" for at, it in zip(places, mistakes, strict=True)]
        )

    def match(self, name: str | None = None) -> Match:
        """One of the pack's two-player games by name, or its first."""
        if not self.matches:
            raise UsageError(f"{self.id} has no match for two players.")
        if name is not None:
            check_choice("match", name, self.matches)
        return self.matches[name or next(iter(self.matches))]

    def add_field(
        self,
        name: str,
        value: str | Term | Callable[[Reading], Any],
        type: str = "number",
        values: Any = None,
        range: tuple[float, float] | None = None,
        hidden: bool = False,
    ) -> None:
        """A field from an expression, or from a function that gives a value for each machine.

        Args:
            type: What the function gives: "number", "bool" or "text".
            values: Names for its numbers, which make it an enum.
        """
        if isinstance(value, str | Term):
            term = self.parser.compile(value) if isinstance(value, str) else value
        else:
            term = python_field(name, value, type, values, range)
        if notebooks.cell() is not None:  # which may be run again
            self._forget_field(name)
        self.parser.add(name, term, hidden)
        self._additions.append(("add_field", (name, value, type, values, range, hidden)))

    def _forget_field(self, name: str) -> None:
        """Only one that `add_field` made."""
        for at, (method, arguments) in enumerate(self._additions):
            if method == "add_field" and arguments[0] == name:
                del self._additions[at], self.parser.terms[name]
                self.parser.hidden.discard(name)
                return

    def add_skill(self, skill: Skill) -> None:
        """Offers a skill to agents and scripts, in place of any with its name."""
        self.skills[skill.name] = skill
        self._additions.append(("add_skill", (skill,)))

    def add_macro(self, function: Function) -> Function:
        """Makes a step for scripts of a generator that takes a `Control` and then its parameters.

        It yields calls of skills, as text, and is sent each one's `Report`. No agent is offered it.
        """
        self.game.macros[function.__name__] = python_macro(function)
        self._additions.append(("add_macro", (function,)))
        return function

    def skill(self, when: Legality = None, **choices: Any) -> Callable[[Function], Function]:
        """Makes a skill of a function that takes a `Control` and then its parameters.

        Args:
            when: An expression, or a function with the same arguments, that says if it is legal.
            choices: Each parameter's possible values.
        """
        return partial(self._decorate_skill, when, choices)

    def _decorate_skill(self, when: Legality, choices: Any, function: Function) -> Function:
        self.add_skill(Skill.of(function, when, **choices))
        return function

    def add_tracker(self, tracker: Callable[[], Tracker]) -> None:
        """Each environment gets a tracker of its own from this class or function."""
        self.trackers.append(tracker)
        self._additions.append(("add_tracker", (tracker,)))

    def use_engine(self, engine: Engine) -> None:
        """Gives the game a map and a menu in its text, and the skills to get about them."""
        self.game.engine = engine
        self.skills |= {skill.name: skill for skill in adventure_skills(engine)}
        self._additions.append(("use_engine", (engine,)))

    def __reduce__(self) -> tuple[Any, ...]:
        return reload_pack, (self.folder, self.id, self._additions, self.version)

    def __repr__(self) -> str:
        return f"<Pack {self.id} with {len(self.tasks)} tasks>"


def reload_pack(
    folder: Path, pack_id: str, additions: Sequence[tuple[str, tuple[Any, ...]]], version: int = 0
) -> Pack:
    pack = Pack(folder, pack_id, version)
    for method, arguments in additions:
        getattr(pack, method)(*arguments)
    return pack
