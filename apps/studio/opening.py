"""Finds the pack to work on for a ROM, or starts one."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs.authoring import Workbench
from gbcore.envs.authoring.starting import start_pack
from gbcore.envs.packs.catalog import PACK_FILE
from gbcore.envs.packs.document import Document
from gbcore.envs.packs.matching import packs_for
from gbcore.envs.packs.new import default_folder
from gbcore.envs.packs.roms import WantedRom
from gbcore.errors import Error


def _nearby_pack(sha256: str) -> Path | None:
    for file in (Path(PACK_FILE), *sorted(Path().glob(f"*/{PACK_FILE}"))):
        with suppress(Error):
            if sha256 in WantedRom.of(Document(file.parent)).hashes:
                return file.parent
    return None


def open_bench(
    rom: str, folder: Path | None, patches: list[Path] | None, mapper: str | None, **console: Any
) -> Workbench:
    """`rom` may be a pack's folder. A new pack extends any that gbcore knows for the ROM."""
    if not folder and (Path(rom) / PACK_FILE).is_file():
        return Workbench(Path(rom), **console)
    cartridge = load_cartridge(rom, patches, mapper)
    folder = folder or _nearby_pack(cartridge.sha256) or default_folder(cartridge)
    if not (folder / PACK_FILE).exists():
        start_pack(cartridge, folder, extends=next(iter(packs_for(cartridge.sha256)), None))
    return Workbench(folder, cartridge, **console)
