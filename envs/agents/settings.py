"""What a run is of, and finding its game."""

from __future__ import annotations

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gbcore import __version__
from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge, load_cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import RomError, UsageError, check_choice
from gbcore.support.files import PathLike

from ..format.specs import TaskSpec, validate
from ..packs import catalog
from ..packs.loading import bare_game
from ..packs.matching import packs_for
from ..packs.pack import Pack, load_pack
from ..tasks.task import FREE_PLAY, Task
from .folder import SETTINGS, VERSION, RunError
from .history import SMALLEST_BUDGET
from .messages import Level

ENVIRONMENT_OPTIONS = (
    "max_steps",
    "random_wait",
    "frame_skip",
    "hold",
    "model",
    "version",
    "split",
)
NO_PACK = "none"


class RunSettings(BaseModel):
    """docs/agents.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str | None = None
    start: str | None = None
    seed: int = Field(0, ge=0)
    level: Level = "player"
    scored: bool = True
    goal: str | None = None
    prompt: str | None = None
    history: int = Field(6000, ge=SMALLEST_BUDGET)
    options: dict[str, int | str] = {}
    screen_text: bool | None = Field(None, exclude_if=lambda it: it is None)

    @classmethod
    def of(cls, given: dict[str, Any], stored: dict[str, Any] | None, folder: Path) -> RunSettings:
        """Those of a run that exists need not be given again, and cannot be changed."""
        for name in given:
            check_choice("setting", name, list(cls.model_fields))
        given = {name: value for name, value in given.items() if value is not None}
        settings = cls._checked(given, "The setting", UsageError)
        if not stored:
            return settings
        old = cls._checked(stored.get("settings"), f"{folder / SETTINGS}: the setting", RunError)
        old = old.model_copy(update={"screen_text": bool(old.screen_text)})
        if "version" in old.options:  # which a pack that is given may imply
            options = {"version": old.options["version"], **settings.options}
            settings = settings.model_copy(update={"options": options})
        if changed := [name for name in given if getattr(old, name) != getattr(settings, name)]:
            raise RunError(f"{folder}: holds a run with another {changed[0]}. Choose a new folder.")
        return old

    @classmethod
    def _checked(cls, values: Any, what: str, error: type[Exception]) -> RunSettings:
        settings = validate(cls, values, what, error)
        for name in settings.options:
            check_choice("option of a run", name, ENVIRONMENT_OPTIONS)
        return settings


def find_game(
    rom: RomSource | Cartridge | None,
    game: PathLike | Pack | None,
    stored: dict[str, Any] | None,
    folder: Path,
    version: Any = None,
) -> tuple[Pack | None, Cartridge]:
    """A folder may come from a stranger, so it names a pack only by id, and a ROM by hash."""
    if stored and game is None:
        game = str(stored.get("game"))
        if game not in (NO_PACK, *catalog.ids()):
            raise RunError(f"{folder}: a run of the pack {game!r}. Give that pack's folder.")
    is_pack_id = isinstance(rom, str) and rom in catalog.ids() and not Path(rom).is_file()
    if is_pack_id and game in (None, rom):
        game, rom = str(rom), None
    if rom is None and stored:
        rom = library.read(str(stored.get("sha256")))
    cartridge = rom if rom is None or isinstance(rom, Cartridge) else load_cartridge(rom)
    if game is None:
        game = next(iter(packs_for(cartridge.sha256)), NO_PACK) if cartridge else library.DEMO
    pack = None if game == NO_PACK else load_pack(game, version)
    cartridge = pack.cartridge(cartridge) if pack else cartridge or load_cartridge(library.DEMO)
    if stored and stored.get("sha256") != cartridge.sha256:
        raise RomError(f"{folder}: a run of {stored.get('title')!r}. Give the ROM that it played.")
    if stored and stored.get("game") != (pack.id if pack else NO_PACK):
        raise RunError(f"{folder}: holds a run with another pack. Choose a new folder.")
    return pack, cartridge


def find_task(pack: Pack | None, cartridge: Cartridge, name: str | None) -> Task:
    if pack:
        return pack.task(name or FREE_PLAY)
    if name:
        raise UsageError(f"{cartridge.name}: no pack is for this ROM, so it has no tasks.")
    return Task(bare_game(cartridge), "custom", TaskSpec.model_validate(FREE_PLAY))


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy")}
    return {"gbcore": __version__, "python": platform.python_version(), **libraries}


def summary(settings: RunSettings, pack: Pack | None, cartridge: Cartridge) -> dict[str, Any]:
    return {
        "version": VERSION,
        "versions": versions(),
        "game": pack.id if pack else NO_PACK,
        "title": cartridge.title,
        "sha256": cartridge.sha256,
        "settings": settings.model_dump(),
    }
