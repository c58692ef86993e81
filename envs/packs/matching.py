"""Finds the packs that are for a ROM, without running any of their code."""

from collections.abc import Iterator
from contextlib import suppress

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import Error, UsageError

from . import catalog
from .index import read_pack
from .roms import WantedRom


def _wanted() -> Iterator[tuple[str, WantedRom]]:
    for name in catalog.ids():
        with suppress(Error):  # `gbcore pack check` is where a broken pack is explained
            yield name, read_pack(catalog.find(name), 0, WantedRom.of)


def packs_for(sha256: str) -> list[str]:
    return [name for name, rom in _wanted() if sha256 in rom.hashes]


def doubts_about(cartridge: Cartridge) -> list[str]:
    """A warning from each pack whose game this ROM only resembles."""
    doubts = (rom.doubt(cartridge) for _, rom in _wanted() if rom.resembles(cartridge))
    return [doubt.removeprefix(f"{cartridge.name}: ") for doubt in doubts]


def pack_of(cartridge: Cartridge) -> str:
    if not (found := packs_for(cartridge.sha256)):
        raise UsageError(f"{cartridge.name}: no pack is for this ROM. Give a pack's folder.")
    return found[0]
