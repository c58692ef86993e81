"""`Workbench`: a pack that is being written, its ROM, and its saved states."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import Error, PackError, UsageError, check_choice, suggestion
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.media.recording import save_picture
from gbcore.parsers.regions import Area, hash_text
from gbcore.parsers.search import Candidate
from gbcore.parsers.text_search import TextCandidate
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, listed
from gbcore.support.files import (
    PathLike,
    as_path,
    make_folder,
    unused_path,
    write_atomically,
)
from gbcore.support.public import public

from ..packs import catalog
from ..packs.pack import MistakesError, Pack
from ..tasks.starts import Starts
from . import editing
from .takes import Take

STATES, CAPTURES = "states", "captures"  # folders in the pack


def _checked(name: str, what: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,59}", name):
        raise UsageError(f"Give the {what} a name of letters, digits and _.")
    return name


def _without_line(mistake: str) -> str:
    return re.sub(r", line \d+", "", mistake)


@public
class Workbench:
    """Each edit is checked first, and then written whole. One that would not load is refused."""

    def __init__(
        self, pack: PathLike, rom: RomSource | Cartridge | None = None, **console: Any
    ) -> None:
        self.folder = catalog.find(pack)
        self.pack = Pack.draft(self.folder)
        self.mistakes = self.pack.mistakes
        self._origin = self.pack.gameboy(rom, **console)
        self._starts = Starts(self.pack, self._origin)
        self._seen = self._stamps()

    def gameboy(self, state: str | None = None, audio: bool = False) -> GameBoy:
        """A new console, at power-on or in a state."""
        origin = self._origin
        options = {"symbols": self.pack.symbols_file, "boot_rom": origin.boot_rom}
        gb = GameBoy(origin.cartridge, origin.model, audio, **options)  # type: ignore[arg-type]
        if state:
            gb.restore(self.snapshot(state))
        return gb

    def _stamps(self) -> list[tuple[Path, int, int]]:
        layers = [layer.path for layer in self.pack.document.layers]
        stamps = []
        for path in sorted({*layers, *self.pack.document.files, *self.folder.glob("*.py")}):
            with suppress(OSError):
                stamps.append((path, path.stat().st_mtime_ns, path.stat().st_size))
        return stamps

    def reload_if_changed(self) -> bool:
        """While the files have mistakes, `mistakes` lists them and `pack` stays as it was."""
        if self._stamps() == self._seen:
            return False
        try:
            self._use(Pack.draft(self.folder))
        except PackError as error:
            self.mistakes = error.lines if isinstance(error, MistakesError) else [str(error)]
        self._seen = self._stamps()
        return True

    def _use(self, pack: Pack) -> None:
        self.mistakes = pack.mistakes
        if not pack.mistakes or self.pack.mistakes:
            self.pack, self._starts = pack, Starts(pack, self._origin)

    def edit(self, changes: editing.Changes) -> None:
        """Sets a value at each path of keys, or removes the key if the value is None."""
        self.reload_if_changed()
        text = editing.edited(self.folder, changes)
        pack, known = Pack.draft(self.folder, text), set(map(_without_line, self.mistakes))
        if new := [it for it in pack.mistakes if _without_line(it) not in known]:
            place = f"{self.folder / catalog.PACK_FILE}, "
            raise MistakesError([_without_line(it).removeprefix(place) for it in new])
        editing.save(self.folder, text)
        self._use(pack)
        self._seen = self._stamps()

    def saved_states(self) -> dict[str, Path]:
        """State files in the pack's `states` folder, which need not be among its `[states]`."""
        return {path.stem: path for path in sorted((self.folder / STATES).glob("*.state"))}

    def state_names(self) -> list[str]:
        """The pack's recipes, and the state files in its folder."""
        return list(dict.fromkeys([*self.pack.recipes, *self.saved_states()]))

    def snapshot(self, state: str) -> Snapshot:
        """One of the pack's states or saved states by name, or a file."""
        if state in self.pack.recipes:
            return self._starts.snapshot(state)
        path = self.saved_states().get(state) or as_path(state)
        if not path.exists():
            raise UsageError(
                f"There is no state {state!r}. {suggestion(state, self.state_names())}"
            )
        return self._starts.from_file(path)

    def next_to_build(self, state: str) -> str | None:
        """The first recipe on the way to a state that has not been built yet, if any."""
        return self._starts.next_to_build(state) if state in self.pack.recipes else None

    def origin_of(self, state: str) -> dict[str, str] | None:
        """The keys with which a recipe starts from a state."""
        if state in self.pack.recipes:
            return {"from": state}
        return {"file": f"{STATES}/{state}.state"} if state in self.saved_states() else None

    def _new_state_name(self, name: str) -> str:
        if _checked(name, "state") in self.state_names():
            raise UsageError(f"There is already a state called {name!r}.")
        return name

    def save_state(self, name: str, gb: GameBoy) -> Path:
        """Keeps a console as a state file in the pack, and returns its path."""
        self._new_state_name(name)
        path = make_folder(self.folder / STATES, PackError) / f"{name}.state"
        gb.save_state(path)
        return path

    def import_save(self, source: PathLike, name: str | None = None) -> str:
        """Copies a battery save into the pack, as a state at power-on. Returns the state's name."""
        source = as_path(source)
        name = self._new_state_name(name or re.sub(r"\W+|^(?=\d)", "_", source.stem))
        self._starts.from_save(source)  # a file that is no save is refused before it is copied
        path = unused_path(make_folder(self.folder / STATES, PackError) / f"{name}.sav")
        write_atomically(path, source.read_bytes(), PackError)
        if (clock := source.with_suffix(".rtc")).is_file():
            write_atomically(path.with_suffix(".rtc"), clock.read_bytes(), PackError)
        self.edit({("states", name, "save"): f"{STATES}/{path.name}"})
        return name

    def add_recipe(self, name: str, take: Take, end: int, until: str = "") -> None:
        """A state made by repeating a take up to a frame, and then waiting on any condition."""
        is_that_file = take.origin == {"file": f"{STATES}/{name}.state"}
        if name in self.pack.recipes or not is_that_file:
            self._new_state_name(name)
        if until:
            self.pack.parser.condition(until)
        origin = take.origin
        if origin is None:
            gb = self.gameboy()
            gb.restore(take.start)
            path = unused_path(
                make_folder(self.folder / STATES, PackError) / f"before_{name}.state"
            )
            write_atomically(path, gb.state_bytes(), Error)
            origin = {"file": f"{STATES}/{path.name}"}
        steps = [*take.steps(end), *([f"wait until {until}"] if until else [])]
        keys = {**({} if origin == {"from": "power_on"} else origin), "steps": steps}
        self.edit({("states", name, key): value for key, value in keys.items()})

    def add_field(self, name: str, field: Candidate | TextCandidate | Mapping[str, Any]) -> None:
        """Text that was found brings its charmap, under the same name."""
        _checked(name, "field")
        entries: Mapping[str, Mapping[str, Any]]
        if isinstance(field, Candidate | TextCandidate):
            entries, own = field.fields(name), field.own_charmap()
        else:
            entries, own = {name: field}, {}
        for each in entries.keys() & set(self.pack.parser.names):
            raise UsageError(f"There is already a field, region or event called {each!r}.")
        charmap = self._new_charmap(name, own) if own else {}
        self.edit({**charmap, **{("fields", each): keys for each, keys in entries.items()}})

    def _new_charmap(self, name: str, table: Mapping[str, Any]) -> editing.Changes:
        if name in self.pack.parser.charmaps:
            raise UsageError(f"There is already a charmap called {name!r}.")
        return editing.new_charmap(self.pack, name, table)

    def set_region(self, name: str, area: Sequence[int]) -> None:
        """A region that changes size loses its captures' contents, which could never match."""
        old = self.pack.regions.get(_checked(name, "region"))
        area = [checked(it, 255, "A side of an area") for it in listed(area, "The area")]
        if len(area) != len(Area._fields):
            raise UsageError(f"{area} is not an area (x, y, width, height).")
        changes: dict[tuple[str, ...], Any] = {
            ("regions", name, "area"): list(Area(*area).checked())
        }
        if old and old.area[2:] != tuple(area[2:]):
            changes |= {("regions", name, "captures", it): "" for it in old.captures}
        self.edit(changes)

    def expect(self, region: str, targets: Iterable[str]) -> None:
        """Names captures that are still to be made."""
        check_choice("region", region, self.pack.regions)
        new = [it for it in targets if it not in self.pack.regions[region].captures]
        self.edit({("regions", region, "captures", _checked(it, "capture")): "" for it in new})

    def capture(
        self, region: str, targets: Iterable[str], gb: GameBoy, tolerance: float | None = None
    ) -> None:
        """Adds what is on the screen to each target: as a hash, or a picture with a tolerance."""
        check_choice("region", region, self.pack.regions)
        area, changes = self.pack.regions[region].area, dict[tuple[str, ...], Any]()
        for target in targets:
            _checked(target, "capture")
            form: Any = hash_text(Machines(gb), area)
            if tolerance is not None:
                path = unused_path(
                    make_folder(self.folder / CAPTURES, PackError) / f"{region}-{target}.png"
                )
                save_picture(area.of(gb.screen[None])[0], path)
                form = {"picture": f"{CAPTURES}/{path.name}", "tolerance": tolerance}
            old = self.pack.document.data["regions"][region].get("captures", {}).get(target, [])
            forms = [it for it in (old if isinstance(old, list) else [old]) if it and it != form]
            changes["regions", region, "captures", target] = [*forms, form] if forms else form
        self.edit(changes)

    def set_task(self, name: str, **keys: Any) -> None:
        """Adds a task, or changes some of its keys."""
        self.edit({("tasks", _checked(name, "task"), key): value for key, value in keys.items()})
