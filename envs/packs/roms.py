"""Which ROMs a pack is for, and getting from the user's ROM to one of them."""

from __future__ import annotations

import hashlib
import warnings
from dataclasses import dataclass
from pathlib import Path

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge, load_cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import CartridgeWarning, PackError, RomError, check_choice
from gbcore.parsers.specs import Mistake, under

from ..format.specs import RomSpec, validated
from .document import Document, Layer


class MissingRomError(RomError):
    """The pack's ROM is not in the library, and none was given."""


def _library_hash(game_id: str) -> str:
    check_choice("ROM in the library called", game_id, library.ids())
    if game_id == library.DEMO:
        return hashlib.sha256(library.read_game(game_id)).hexdigest()
    return library.hashes()[game_id]


@dataclass(frozen=True)
class WantedRom:
    name: str
    hashes: tuple[str, ...]
    patch: Path | None = None
    base: WantedRom | None = None  # that the patch is for
    header: str | None = None  # the title of ROMs that may be tried, with a warning

    @classmethod
    def of(cls, document: Document) -> WantedRom:
        wanted = None
        for layer in document.layers:
            spec, _ = validated(RomSpec, layer.data.get("rom", {}))
            if spec and (spec.sha256 or spec.library or spec.patch):
                with under("rom"):
                    wanted = cls._of_layer(document, layer, spec, wanted)
        if not wanted:
            raise Mistake("a pack needs its ROM's `sha256`, which `gbcore info` prints.", "rom")
        return wanted

    @classmethod
    def _of_layer(
        cls, document: Document, layer: Layer, spec: RomSpec, parent: WantedRom | None
    ) -> WantedRom:
        name = spec.name or str(layer.data.get("title") or layer.path.parent.name)
        with under("library"):
            from_library = [_library_hash(spec.library)] if spec.library else []
        hashes = tuple(each.lower() for each in (*spec.sha256, *from_library))
        if not spec.patch:
            return cls(name, hashes, header=spec.header)
        if spec.base:
            parent = cls(f"the base of {name}", tuple(each.lower() for each in spec.base))
        if not parent:
            raise Mistake("a patch needs `base`, the hash of the ROM that it is for.", "patch")
        with under("patch"):
            return cls(name, hashes, document.file(("rom", "patch"), spec.patch, layer), parent)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The hashes of every ROM that serves, as it is or once patched."""
        return self.hashes + (self.base.accepted if self.base else ())

    def in_library(self) -> RomSource | None:
        if _library_hash(library.DEMO) in self.accepted:
            return library.DEMO
        ids = {sha256: name for name, sha256 in library.hashes().items()}
        for sha256 in self.accepted:
            if (data := library.read(sha256)) is not None:
                return ids[sha256] if sha256 in ids and not Path(ids[sha256]).exists() else data
        return None

    def load(self, given: RomSource | Cartridge | None) -> Cartridge:
        source = self.in_library() if given is None else given
        if source is None:
            is_free = any(game.file.sha256 in self.accepted for game in library.games().values())
            command = library.FETCH_COMMAND if is_free else "gbcore roms add FILE"
            raise MissingRomError(
                f"{self._description()} is not in the ROM library. Run `{command}`, or give the "
                "ROM's path."
            )
        cartridge = source if isinstance(source, Cartridge) else load_cartridge(source)
        if self.resembles(cartridge):
            warnings.warn(self.doubt(cartridge), CartridgeWarning, stacklevel=2)
        elif cartridge.sha256 not in self.accepted:
            raise RomError(
                f"{cartridge.name}: this is {cartridge.title!r} (SHA-256 {cartridge.sha256}), but "
                f"the pack wants {self._description()}."
            )
        return self._patched(cartridge)

    def resembles(self, cartridge: Cartridge) -> bool:
        is_unknown = cartridge.sha256 not in self.accepted
        return is_unknown and bool(self.header) and cartridge.title.startswith(str(self.header))

    def doubt(self, cartridge: Cartridge) -> str:
        return (
            f"{cartridge.name}: has the header of {self.name}, but not its hash. If it is a hack "
            "or in another language, its fields may read wrongly: extend the pack with its .sym "
            "file."
        )

    def _patched(self, cartridge: Cartridge) -> Cartridge:
        if cartridge.sha256 in self.hashes or not self.base:
            return cartridge
        patched = load_cartridge(self.base._patched(cartridge).data, self.patch)
        if self.hashes and patched.sha256 not in self.hashes:
            raise PackError(
                f"{self.patch}: makes a ROM with SHA-256 {patched.sha256}, but the pack wants "
                f"{' or '.join(self.hashes)}."
            )
        return patched

    def _description(self) -> str:
        own = [f"{self.name} (SHA-256 {' or '.join(self.hashes)})"] if self.hashes else []
        return ", or ".join(
            [*own, *([f"{self.base._description()} to patch"] if self.base else [])]
        )
