"""Finds the packs that are for a ROM, without running any of their code."""

from contextlib import suppress

from gbcore.errors import Error

from . import catalog
from .document import Document
from .roms import WantedRom


def packs_for(sha256: str) -> list[str]:
    found = []
    for name in catalog.ids():
        with suppress(Error):  # `gbcore pack check` is where a broken pack is explained
            if sha256 in WantedRom.of(Document(catalog.find(name))).hashes:
                found.append(name)
    return found
