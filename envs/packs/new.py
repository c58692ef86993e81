"""Starts a pack for a ROM."""

import re
from pathlib import Path

import tomlkit

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.files import reason, write_atomically
from gbcore.errors import PackError

from .catalog import PACK_FILE
from .document import FORMAT

_TEMPLATE = """\
format = {format}
title = {title}
authors = []

[rom]
sha256 = "{sha256}"

[controls]
buttons = ["none", "a", "b", "start", "right", "left", "up", "down"]
frame_skip = 8
hold = 4

[fields]
# score = {{ at = 0xC0A0, type = "bcd", bytes = 2 }}

[states]
# playing = ["wait until frame > 300", "press start", "wait until lives == 3"]

# [tasks.first_points]
# goal = "Score ten points."
# category = "score"
# start = "playing"
# success = "score >= 10"
# max_steps = 500
# solution = ["press right+a until score >= 10"]
"""


def default_folder(cartridge: Cartridge) -> Path:
    name = cartridge.path.stem if cartridge.path else cartridge.name
    return Path("-".join(re.findall(r"[^\W_]+", name.lower()))[:60] or "pack")


def new_pack(cartridge: Cartridge, folder: Path) -> Path:
    """Also keeps the ROM in the library, where the pack will find it."""
    path = folder / PACK_FILE
    if path.exists():
        raise PackError(f"{path}: there is a pack here already.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as cause:
        raise PackError(f"{folder}: cannot be created: {reason(cause)}.") from cause
    library.store(cartridge.data)
    title = tomlkit.string(cartridge.title or folder.name).as_string()
    text = _TEMPLATE.format(format=FORMAT, title=title, sha256=cartridge.sha256)
    write_atomically(path, text.encode(), PackError)
    return path
