"""A run as it can be watched from outside: from its folder alone, which is left as it is."""

import base64
import threading
from contextlib import suppress
from typing import Any

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge, load_cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import RomError
from gbcore.support.files import MIB, PathLike, as_path, blaming, read_limited

from ..packs import catalog
from ..packs.pack import load_pack
from .folder import SETTINGS, screen_path, stored_settings
from .ledger import Ledger, View
from .log import Log, RunError
from .messages import Observation
from .settings import RunSettings


def screen_after(log: Log, step: int) -> str:
    """A PNG in base 64, or nothing if it has been deleted."""
    with suppress(RunError):
        data = read_limited(screen_path(log.path, step), MIB, "a picture", RunError)
        return base64.b64encode(data).decode()
    return ""


def _heading(stored: dict[str, Any], settings: RunSettings) -> dict[str, Any]:
    """An older run did not store it."""
    heading = {"title": stored.get("title"), "task": settings.task, "goal": settings.goal or ""}
    heading |= {"level": settings.level, "subgoals": 0}
    if isinstance(stored.get("heading"), dict):
        return heading | dict(stored["heading"])
    if (game := str(stored.get("game"))) in catalog.ids() and catalog.is_built_in(game):
        pack = load_pack(game, settings.options.get("version"))  # type: ignore[arg-type]
        heading["title"] = pack.title
        if task := pack.tasks.get(settings.task or ""):
            heading |= {"goal": settings.goal or task.goal, "subgoals": len(task.subgoals)}
    return heading


class StoredRun:
    """It follows a run that another process is still playing. The ROM is only for its motion."""

    def __init__(self, folder: PathLike, rom: RomSource | None = None) -> None:
        path = as_path(folder).absolute()
        if not (stored := stored_settings(path)):
            inside = next(path.glob(f"episodes/*/*/{SETTINGS}"), None)
            hint = f" Each of its episodes is, such as {inside.parent}." if inside else ""
            raise RunError(f"{path}: not a run, since it has no {SETTINGS}.{hint}")
        settings = RunSettings.of({}, stored, path)
        self.heading, self.folder = _heading(stored, settings), Log(path)
        self.model = str(stored.get("model") or settings.options.get("model", "auto"))
        self.cartridge = self._cartridge(rom, stored)
        self.ledger = Ledger.of(self.folder, settings.history)
        if not self.folder.steps:
            raise RunError(f"{path}: this run has not begun.")
        self._lock, self._begun_at = threading.Lock(), self._beginning()
        self._view = self._latest()

    @staticmethod
    def _cartridge(rom: RomSource | None, stored: dict[str, Any]) -> Cartridge | None:
        wanted = str(stored.get("sha256"))
        if rom is not None and (cartridge := load_cartridge(rom)).sha256 != wanted:
            raise RomError(f"{cartridge.name}: not the ROM that this run played.")
        found = (load_cartridge(it) for it in (rom, library.read(wanted), library.DEMO) if it)
        return next((it for it in found if it.sha256 == wanted), None)

    def _beginning(self) -> int:
        with blaming(path := self.folder.path / SETTINGS, "read", RunError):
            return path.stat().st_mtime_ns

    def _latest(self) -> View:
        step, ledger = self.folder.steps - 1, self.ledger
        with self.folder.blaming_damage():
            line = self.folder.step(step) or {}
            observation = Observation(
                **line["sight"],
                **ledger.notes.model_dump(),
                **{name: self.heading[name] for name in ("level", "goal")},
                **dict.fromkeys(("prompt", "history", "text"), ""),
                id=step,
                frame=ledger.metrics.counts["frames"],
                actions=[],
                ending=line["standing"]["ending"],
                screen=screen_after(self.folder, step),
            )
        return ledger.view(self.folder.index.size, observation, ledger.driver)

    @property
    def view(self) -> View:
        with self._lock:
            if self._beginning() != self._begun_at:
                raise RunError(f"{self.folder.path}: holds another run now. Open it again.")
            self.ledger.catch_up(self.folder)
            if self._view.version != self.folder.index.size:
                self._view = self._latest()
            return self._view
