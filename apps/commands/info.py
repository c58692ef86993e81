"""`gbcore info`."""

from typing import Any

from gbcore.cartridges import library
from gbcore.cartridges.cartridge import load_cartridge

from .shared import Json, Mapper, Patches, Rom, print_json, say


def _size(count: int) -> str:
    return f"{count // 1024:,} KiB" if count % 1024 == 0 else f"{count:,} bytes"


def _engine_in_words(engine: dict[str, Any]) -> str:
    scenes = (f"{count} {kind.replace('_', '-')}" for kind, count in engine["scenes"].items())
    return f"{engine['name']} {engine['releases']}. Scenes: {', '.join(scenes)}"


def info(rom: Rom, patch: Patches = None, mapper: Mapper = None, as_json: Json = False) -> None:
    """Show a ROM's header, its mapper, its engine, its packs, and anything odd about it."""
    from gbcore.envs.packs.matching import doubts_about, packs_for
    from gbcore.parsers.gb_studio import finding

    cartridge = load_cartridge(rom, patch, mapper)
    header = cartridge.header
    ids = [name for name, sha256 in library.hashes().items() if sha256 == cartridge.sha256]
    packs = packs_for(cartridge.sha256)
    warnings = [*cartridge.warnings, *(() if packs else doubts_about(cartridge))]
    warnings += finding.doubts_about(cartridge.data)
    engine = finding.summary_of(cartridge.data)
    parts = {"battery": cartridge.battery, "clock": cartridge.clock, "rumble": cartridge.rumble}
    if as_json:
        print_json(
            {
                "title": cartridge.title,
                "model": "cgb" if header.color else "dmg",
                "color_only": header.color_only,
                "mapper": cartridge.mapper,
                "rom_bytes": len(cartridge.data),
                "ram_bytes": cartridge.ram_size,
                **parts,
                "sha256": cartridge.sha256,
                "library_id": ids[0] if ids else None,
                "engine": engine,
                "packs": packs,
                "warnings": warnings,
            }
        )
        return
    console = "Game Boy and Game Boy Color" if header.color else "Game Boy"
    rows = [
        ("Title", cartridge.title or "(none)"),
        ("Console", "Game Boy Color only" if header.color_only else console),
        ("Mapper", " + ".join([cartridge.mapper.upper(), *filter(parts.get, parts)])),
        ("ROM", _size(len(cartridge.data))),
        ("RAM", _size(cartridge.ram_size) if cartridge.ram_size else "none"),
        ("SHA-256", cartridge.sha256),
        *(("Library", name) for name in ids),
        *([("Engine", _engine_in_words(engine))] if engine else []),
        *(("Pack", name) for name in packs),
        *(("Warning", warning) for warning in warnings),
    ]
    for label, value in rows:
        say(f"{label:<9}{value}", "yellow" if label == "Warning" else None)
