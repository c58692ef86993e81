"""The game in the window, and the files that belong to it: save, states and screenshots."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from gbcore.cartridges.archives import unpacked_path
from gbcore.cartridges.battery import SAVE_LIMIT
from gbcore.cartridges.cartridge import Cartridge, load_cartridge
from gbcore.console import Bytes
from gbcore.errors import SaveError, StateError, UsageError
from gbcore.gameboy import GameBoy
from gbcore.link import Link
from gbcore.media.recording import save_picture
from gbcore.support.files import (
    make_folder,
    read_limited,
    unused_path,
    write_atomically,
)

from .cheats import Cheats
from .controls import Controls
from .rewind import Rewind


@dataclass(frozen=True)
class Launch:
    rom: str
    model: str = "auto"
    patches: tuple[Path, ...] = ()
    mapper: str | None = None
    boot_rom: Path | None = None
    state: Path | None = None
    save: Path | None = None
    keep_saves: bool = True
    tag: str = ""  # added to the names of its files
    cheats: tuple[str, ...] = ()


class LoadedGame:
    players = 1
    status: str | None = None  # shown in a corner

    def __init__(self, launch: Launch, cartridge: Cartridge | None = None) -> None:
        cartridge = cartridge or load_cartridge(launch.rom, launch.patches, launch.mapper)
        self.launch = launch
        self.notes = [f"{Path(cartridge.name).name}: {each}" for each in cartridge.warnings]
        # A patched game is another game, and must not write over the original's save.
        rom_stem = unpacked_path(cartridge.path).stem if cartridge.path else cartridge.name
        self._stem = "+".join([rom_stem, *(patch.stem for patch in launch.patches)]) + launch.tag
        self._folder = self._choose_folder(cartridge)
        save = None
        if launch.keep_saves and (launch.save or cartridge.battery):
            save = launch.save or self._find_save(cartridge)
        self.gb = GameBoy(
            cartridge,
            launch.model,
            audio=True,
            save=save,
            boot_rom=launch.boot_rom,
            wall_clock=True,
        )
        try:
            self.cheats = Cheats(self.gb, launch.cheats)
        except UsageError:
            self.gb.close()
            raise
        self.title = cartridge.title or rom_stem
        self.played: GameBoy | Link = self.gb
        self.rewind = Rewind(self.gb)
        self.slot = 1
        if launch.state:
            self.gb.load_state(launch.state)

    def _choose_folder(self, cartridge: Cartridge) -> Path:
        """Beside the ROM, unless it has no folder of its own that can be written."""
        if cartridge.path and os.access(cartridge.path.parent, os.W_OK):
            return cartridge.path.parent
        folder = user_data_path("gbcore") / "saves"
        if cartridge.path:
            folder /= cartridge.sha256[:12]
            self.notes.append(f"The ROM's folder is read-only, so saves go to {folder}")
        make_folder(folder, SaveError)
        return folder

    def _find_save(self, cartridge: Cartridge) -> Path:
        """Our own name for it, or else the one that another emulator gave it."""
        ours = self._folder / f"{self._stem}.sav"
        if ours.exists() or not cartridge.path or self.launch.patches or self.launch.tag:
            return ours
        stems = self._stem, cartridge.path.name
        names = (stem + suffix for stem in stems for suffix in (".sav", ".srm", ".ram"))
        theirs = next(filter(Path.is_file, map(cartridge.path.with_name, names)), None)
        if theirs and theirs.parent != self._folder:
            data = read_limited(theirs, SAVE_LIMIT, "a battery save", SaveError)
            write_atomically(ours, data, SaveError)
            return ours
        return theirs or ours

    @property
    def state_path(self) -> Path:
        return self._folder / f"{self._stem}.{self.slot}.state"

    def load_slot(self) -> None:
        if not self.state_path.exists():
            raise StateError(f"Slot {self.slot} is empty")
        self.load_state(self.state_path)

    def load_state(self, path: Path) -> None:
        self.played.load_state(path)

    def screenshot(self, picture: Bytes) -> Path:
        path = unused_path(self._folder / f"{self._stem}-frame{self.gb.frame}.png")
        save_picture(picture, path)
        return path

    @property
    def consoles(self) -> tuple[GameBoy, ...]:
        return (self.gb,)

    def hold(self, controls: Controls) -> None:
        self.gb.hold(controls.buttons_for_next_frame())

    def run(self, controls: Controls, frames: int) -> None:
        self.hold(controls)
        if self.gb.cartridge.mapper == "mbc7":
            held = self.gb.held
            self.gb.tilt(("right" in held) - ("left" in held), ("down" in held) - ("up" in held))
        for left in reversed(range(frames)):
            self.cheats.apply()
            self.played.run(render=not left)

    def pass_time(self, seconds: float) -> None:
        self.gb.advance_clock(seconds)

    def close(self) -> None:
        self.gb.close()
