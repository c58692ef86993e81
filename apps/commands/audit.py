"""`gbcore tasks audit`."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gbcore.errors import UsageError

from .shared import (
    Category,
    Games,
    Json,
    PackRom,
    Tasks,
    print_json,
    progress_bar,
    say,
    table,
    terminal,
)
from .tasks import chosen, playable

if TYPE_CHECKING:
    from gbcore.envs.benchmark.audit import Finding

PICTURED_SEEDS = 4


def _save_pictures(finding: Finding, path: Path) -> None:
    """The first pictures in a row, over the last."""
    import numpy as np

    from gbcore.media.recording import save_picture

    if pairs := finding.pictures[:PICTURED_SEEDS]:
        save_picture(np.hstack([np.vstack(it) for it in pairs]), path)


def _print(rows: list[dict[str, Any]]) -> None:
    listing = table("Game", "Task", "Tier", numbers=("Random", "Solution"))
    listing.add_column("Why it does not count", overflow="fold")
    for it in rows:
        scores = (f"{it[name]:.4g}" for name in ("random_score", "solution_score"))
        listing.add_row(it["game"], it["task"], it["tier"], *scores, it["why"])
    terminal().print(listing)
    say(f"{sum(it['counted'] for it in rows)} of {len(rows)} tasks count.")


def audit(
    game: Games = None,
    task: Tasks = None,
    category: Category = None,
    rom: PackRom = None,
    pictures: Annotated[
        Path | None, typer.Option(help="Save each one's first and last pictures in this folder.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Write nothing, and fail if a pack's audit.toml differs."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Try the cheap ways to pass each task, and write its tier into its pack's audit.toml."""
    from gbcore.envs.benchmark import audit as auditing
    from gbcore.envs.packs.audits import audits_of, measured, store_audits
    from gbcore.envs.packs.document import LATEST_VERSION

    if pictures and not pictures.is_dir():
        raise UsageError(f"{pictures}: no such folder.")
    entries = playable(chosen(game, task, category, None, LATEST_VERSION), rom, bool(game))
    rows, stale = [], []
    with progress_bar() as bar:
        for pack, own in groupby(
            bar.track(entries, description="auditing"), lambda it: it.task.pack
        ):
            stored, cartridge = measured(pack.document), pack.cartridge(rom)
            for entry in own:
                finding = auditing.audit(entry.task, cartridge)
                stale += [f"{pack.id}/{entry.name}"] * (finding.audit != stored.get(entry.name))
                stored[entry.name] = finding.audit
                found = audits_of(pack.document, stored)[entry.name]
                named = {"game": pack.id, "task": entry.name, "version": entry.task.version}
                rows.append(
                    named | {"counted": found.counted} | found.model_dump(exclude={"digest"})
                )
                if not check:  # after each, so that a stop loses little
                    store_audits(pack.document, {entry.name: finding.audit})
                if pictures:
                    _save_pictures(finding, pictures / f"{pack.id}-{entry.name}.png")
    if as_json:
        print_json(rows)
    else:
        _print(rows)
    if check and stale:
        terminal(stderr=True).print(f"Not as in audit.toml: {', '.join(stale)}.", soft_wrap=True)
        raise typer.Exit(1)
