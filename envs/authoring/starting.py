"""A pack for an author to begin from."""

from pathlib import Path

from gbcore.cartridges.cartridge import Cartridge

from ..packs.new import new_pack
from ..packs.pack import Pack
from . import editing


def start_pack(cartridge: Cartridge, folder: Path, extends: str | None = None) -> Path:
    """Its regions judge goals, and are not observed. Any that it inherits stay as they were."""
    path = new_pack(cartridge, folder, extends)
    pack = Pack.draft(folder)
    observed = (name for name in pack.regions if name not in pack.parser.hidden)
    changes: dict[tuple[str, ...], bool] = {("regions", it, "hidden"): False for it in observed}
    changes["hide_regions",] = True
    editing.save(folder, editing.edited(folder, changes))
    return path
