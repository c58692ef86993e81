"""Makes a pack's folder from a stable-retro integration's."""

import hashlib
import json
from pathlib import Path
from typing import Any

import tomlkit

from gbcore.cartridges.cartridge import Cartridge
from gbcore.errors import PackError, RomError
from gbcore.support.files import MIB
from gbcore.support.text import read_text

from ..format.specs import Model, validate
from . import catalog
from .document import FORMAT
from .new import write_pack
from .pack import MistakesError, Pack
from .retro import Data, Scenario, Translation

_NOT_SCENARIOS = ("data.json", "metadata.json")


def _text_of(path: Path) -> str:
    return read_text(path, MIB, "an integration's file", PackError)


def _read(path: Path, model: type[Model]) -> Model:
    try:
        data = json.loads(_text_of(path))
    except (ValueError, RecursionError) as cause:
        raise PackError(f"{path}: not valid JSON: {cause}.") from None
    return validate(model, data, f"{path}:", PackError)


def _check_rom(integration: Path, cartridge: Cartridge) -> None:
    path, sha1 = integration / "rom.sha", hashlib.sha1(cartridge.data).hexdigest()
    if path.exists() and sha1 not in (wanted := _text_of(path).lower().split()):
        raise RomError(
            f"{cartridge.name}: has SHA-1 {sha1}, but {path} wants {' or '.join(wanted)}."
        )


def _toml(head: dict[str, Any], fields: dict[str, Any], tasks: dict[str, Any]) -> str:
    document = tomlkit.item(head | {"fields": {}, "tasks": tasks})
    for name, field in fields.items():
        (line := tomlkit.inline_table()).update(field)
        if "at" in field:
            line["at"] = tomlkit.value(f"0x{field['at']:04X}")
        document["fields"][name] = line
    return tomlkit.dumps(document)


def import_retro(integration: Path, cartridge: Cartridge, folder: Path) -> list[str]:
    """Each scenario becomes a task. Returns what could not be carried over."""
    translation = Translation(_read(integration / "data.json", Data))
    _check_rom(integration, cartridge)
    tasks = {
        path.stem: translation.task(path.name, _read(path, Scenario))
        for path in sorted(integration.glob("*.json"))
        if path.name not in _NOT_SCENARIOS and catalog.is_id(path.stem)
    }
    left_out = translation.left_out + [
        f"{path.name}: a state of another emulator. Tasks start at power-on until you record one"
        for path in sorted(integration.glob("*.state"))
    ]
    head = {
        "format": FORMAT,
        "title": cartridge.title or folder.name,
        "hide_regions": True,
        "rom": {"sha256": cartridge.sha256},
        "controls": {"frame_skip": 1},
    }
    notes = "".join(f"# Not carried over: {ascii(it)[1:-1]}\n" for it in left_out)
    text = notes + _toml(head, translation.fields, tasks)
    if mistakes := Pack.draft(folder.absolute(), text).mistakes:
        raise MistakesError([f"{integration}: cannot be made into a pack.", *mistakes])
    write_pack(cartridge, folder, text)
    return left_out
