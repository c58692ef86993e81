"""Start states: built from their recipes on first use, and kept on disk."""

import copy
import hashlib
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol

import gbcore
from gbcore import cartridges, parsers
from gbcore.cartridges.sniff import SAVE_SUFFIXES
from gbcore.errors import CartridgeWarning, Error, StateError, suggestion
from gbcore.gameboy import GameBoy
from gbcore.jit.folders import source_key
from gbcore.machines import Machines
from gbcore.parsers.specs import Keys, Mistake, under
from gbcore.parsers.terms import Term
from gbcore.state.snapshot import Snapshot
from gbcore.support.files import home

from ..format.specs import StateSpec
from ..skills.game import Game
from ..skills.script import ScriptCompiler, Step
from .building import CONTINUE_MACRO, Builder
from .task import POWER_ON
from .variants import Variants, kept_draw, parts_of

KEPT_VARIANTS = 8  # states, each with up to 300 snapshots
_PLAYING_LAYERS = "packs", "engines", "tasks", "skills", "format"  # a pack has its own digest

FindFile = Callable[[Keys, str], Path]


@dataclass(frozen=True)
class Recipe:
    parent: str | None  # None for power-on itself
    script: Step | None = None
    file: Path | None = None
    save: Path | None = None
    text: str = ""  # changes whenever the recipe does
    differs_by: Sequence[Term] = ()  # if it varies


class Origins(NamedTuple):
    """A game's start states."""

    game: Game
    recipes: dict[str, Recipe]
    digest: str = ""  # of all else that decides where they end up


class HasOrigins(Protocol):
    @property
    def origins(self) -> Origins: ...


def _recipe(game: Game, name: str, spec: StateSpec, find_file: FindFile) -> Recipe:
    states = game.spec.states
    if name == POWER_ON or sum(map(bool, (spec.parent, spec.file, spec.save))) > 1:
        raise Mistake(
            f"a state has at most one of `from`, `file` and `save`, and is not {POWER_ON}."
        )
    ancestors, parent = [name], spec.parent
    while parent and parent != POWER_ON and ("states", parent) not in game.set_aside:
        if parent in ancestors:
            raise Mistake(
                f"these start from each other: {' -> '.join([*ancestors, parent])}.", "from"
            )
        if parent not in states and len(ancestors) == 1:
            raise Mistake(f"there is no state {parent!r}. {suggestion(parent, states)}", "from")
        if parent in states and states[parent].differs_by:
            raise Mistake(f"{parent} varies, so no state can go on from it.", "from")
        ancestors.append(parent)
        parent = states[parent].parent if parent in states else None
    files: dict[str, Path] = {}
    for key in ("file", "save"):
        if given := getattr(spec, key):
            with under(key):
                files[key] = find_file(("states", name, key), given)
                if not files[key].is_file():
                    raise Mistake(f"there is no file {files[key]}.")
    with under("steps"):
        compiler = ScriptCompiler(game, ("states", name, "steps"), may_set=True)
        script = replace(compiler, may_draw=bool(spec.differs_by)).compile(spec.steps)
    with under("differs_by"):
        differs_by = [game.parser.compile(it) for it in spec.differs_by]
    if not (compiler.writes or files or differs_by):
        game.scripts[name] = script
    origin = spec.parent or POWER_ON, script, files.get("file"), files.get("save")
    return Recipe(*origin, repr(spec), differs_by)


def recipes_of(game: Game, find_file: FindFile) -> dict[str, Recipe]:
    recipes = {POWER_ON: Recipe(None)}
    for name, spec in game.spec.states.items():
        with game.parser.noting("states", name):
            recipes[name] = _recipe(game, name, spec, find_file)
    return recipes


@cache
def _code_key() -> str:
    """Of all of gbcore that could decide where a recipe ends up."""
    below = (Path(str(it.__file__)).parent for it in (gbcore, cartridges, parsers))
    return source_key([*below, *(Path(__file__).parents[1] / it for it in _PLAYING_LAYERS)])


@lru_cache(KEPT_VARIANTS)
def _variants(state: str, key: Path) -> Variants:
    """Shared by all the environments of a process."""
    return Variants(state)


class Starts:
    """Snapshots that fit a console, which must be at power-on and is left as it is."""

    def __init__(self, pack: Origins | HasOrigins, gameboy: GameBoy) -> None:
        self._game, self.recipes, self._digest = pack if isinstance(pack, Origins) else pack.origins
        self._gb = copy.copy(gameboy)
        self._snapshots = {(POWER_ON, 0): gameboy.snapshot()}
        self._last_save: tuple[Snapshot, Snapshot] | None = None
        self._variants: dict[str, tuple[Variants, Path]] = {}

    def varies(self, name: str) -> bool:
        return name in self.recipes and bool(self.recipes[name].differs_by)

    def __contains__(self, name: str) -> bool:
        """A state, or one of its variants."""
        return name in self.recipes or self.varies(parts_of(name)[0])

    def _variant(self, state: str, split: str, number: int) -> Snapshot:
        recipe = self.recipes[state]
        if state not in self._variants:
            self.snapshot(str(recipe.parent))
            path = self._path(state)
            self._variants[state] = _variants(state, path), path.with_suffix("")
        variants, folder = self._variants[state]

        def play(count: int) -> str:
            builder.note_draw(state, count)
            facts = builder.draw(self._load_origin(recipe), f"{state} {count}")
            return repr([facts.value(it) for it in recipe.differs_by])

        with closing(Builder(self._game, self._gb)) as builder:
            return variants.snapshot(split, number, partial(kept_draw, folder, self._gb, play))

    def snapshot(self, name: str, wait: int = 0) -> Snapshot:
        """A state, after `wait` more frames with no buttons."""
        if (name, wait) not in self._snapshots:
            if name not in self.recipes or self.varies(name):  # too many to keep with each wait
                return self._after(self._variant(*parts_of(name)), wait)
            if wait:
                self._snapshots[name, wait] = self._after(self.snapshot(name), wait)
            else:
                self._make(name)
        return self._snapshots[name, wait]

    def _after(self, snapshot: Snapshot, frames: int) -> Snapshot:
        if not frames:
            return snapshot
        self._gb.restore(snapshot)
        self._gb.run(frames)
        return self._gb.snapshot()

    def next_to_build(self, name: str) -> str | None:
        """The earliest recipe that must still be played to get to a state."""
        lineage = [it for it in self._lineage(name) if not self.varies(it)]
        is_built = ((it, 0) in self._snapshots or self._path(it).exists() for it in lineage)
        unbuilt = list(is_built).index(True)
        return lineage[unbuilt - 1] if unbuilt else None

    def from_file(self, path: Path) -> Snapshot:
        """A state file; or a battery save, inside its game if the pack knows the way there."""
        if path.suffix.lower() in SAVE_SUFFIXES:
            return self._continued(path)
        self._gb.load_state(path)
        return self._gb.snapshot()

    def from_save(self, path: Path) -> Snapshot:
        self._gb.restore(self.snapshot(POWER_ON))
        self._gb.load_save(path)
        return self._gb.snapshot()

    def _continued(self, path: Path) -> Snapshot:
        at_power_on, game = self.from_save(path), self._game
        if not (game.engine or CONTINUE_MACRO in game.spec.macros):
            return at_power_on
        if self._last_save is None or self._last_save[0] != at_power_on:  # each reset may ask
            with closing(Builder(game, self._gb)) as builder:
                is_inside = builder.continue_game()
            if not is_inside:
                message = f"{path}: the game offers no way to continue, so it starts at power-on."
                warnings.warn(message, CartridgeWarning, stacklevel=2)
            self._last_save = at_power_on, self._gb.snapshot() if is_inside else at_power_on
        return self._last_save[1]

    def _lineage(self, name: str) -> list[str]:
        names = [name]
        while parent := self.recipes[names[-1]].parent:
            names.append(parent)
        return names

    def _path(self, name: str) -> Path:
        recipes = [self.recipes[each].text for each in self._lineage(name)]
        edits = sorted(Machines(self._gb).rom.edits().items())
        rom = self._snapshots[POWER_ON, 0].identity, edits, self._gb.boot_rom
        key = _code_key(), self._digest, rom, recipes
        return home() / "states" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.state"

    def _make(self, name: str) -> None:
        missing = []
        for each in self._lineage(name):
            if (each, 0) not in self._snapshots:
                with suppress(StateError):  # not there yet, or damaged
                    self._snapshots[each, 0] = self.from_file(self._path(each))
            if (each, 0) in self._snapshots:
                break
            missing.append(each)
        with closing(Builder(self._game, self._gb, len(missing))) as builder:
            for each in reversed(missing):
                builder.play(self._load_origin(self.recipes[each]), each)
                self._snapshots[each, 0] = self._gb.snapshot()
                with suppress(OSError, Error):  # without a cache, it is only built again next time
                    self._path(each).parent.mkdir(parents=True, exist_ok=True)
                    self._gb.save_state(self._path(each))

    def _load_origin(self, recipe: Recipe) -> Step:
        """Returns the steps to take from there."""
        gb = self._gb
        assert recipe.parent
        assert recipe.script
        gb.restore(self._snapshots[recipe.parent, 0])
        if recipe.file:
            gb.load_state(recipe.file)
        if recipe.save:
            gb.load_save(recipe.save)
        return recipe.script
