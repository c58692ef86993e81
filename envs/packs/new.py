"""Starts a pack for a ROM."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackError
from gbcore.parsers.gb_studio.finding import doubts_about
from gbcore.support.files import make_folder, write_atomically

from ..engines import gb_studio
from . import catalog
from .document import FORMAT

_TEMPLATE = """\
# Fill this in here, or beside the game: gbcore play FOLDER --studio
format = {format}
title = {title}
authors = []

[rom]
sha256 = "{sha256}"

[controls]
buttons = ["none", "a", "b", "start", "right", "left", "up", "down"]
frame_skip = 8
hold = 4
{ready}
[fields]
"""
_ENGINE_NOTE = """
# GB Studio's engine gives the fields map, scene_kind, x, y, facing, waiting_for, text, variables.
# Name the scenes below as you meet them. The rest was found in the ROM.
"""


def default_folder(cartridge: Cartridge) -> Path:
    name = cartridge.path.stem if cartridge.path else cartridge.name
    name = "-".join(re.findall(r"[^\W_]+", name.lower()))[:60] or "pack"
    return Path(f"my-{name}" if catalog.is_taken(name) else name)  # an id is found before a path


def new_pack(cartridge: Cartridge, folder: Path, extends: str | None = None) -> Path:
    title = tomlkit.string(cartridge.title or folder.name).as_string()
    if extends:
        text = f"format = {FORMAT}\nextends = {tomlkit.string(extends).as_string()}\n"
        return write_pack(cartridge, folder, text)
    tables = gb_studio.tables_for(cartridge)
    ready = tomlkit.dumps(tables.pop("controls", {}))
    text = _TEMPLATE.format(format=FORMAT, title=title, sha256=cartridge.sha256, ready=ready)
    if tables:
        doubts = "".join(f"# {it}\n" for it in doubts_about(cartridge.data))
        text += _ENGINE_NOTE + doubts + tomlkit.dumps(_in_hex(tables))
    return write_pack(cartridge, folder, text)


def _in_hex(value: Any) -> Any:
    """Addresses, as they are written everywhere else."""
    if isinstance(value, dict):
        return {key: _in_hex(each) for key, each in value.items()}
    return tomlkit.value(f"0x{value:X}") if type(value) is int and value >= 0x4000 else value


def write_pack(cartridge: Cartridge, folder: Path, text: str) -> Path:
    """Also keeps the ROM in the library, where the pack will find it."""
    path = folder / catalog.PACK_FILE
    if path.exists():
        raise PackError(f"{path}: there is a pack here already.")
    make_folder(folder, PackError)
    library.store(cartridge.data)
    write_atomically(path, text.encode(), PackError)
    return path
