"""`gbcore compile`."""

from typing import Annotated

import typer

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.errors import UsageError
from gbcore.support.files import home

from .shared import progress_bar, say

REHEARSAL_MINUTES = 20.0


def compile_ahead(
    roms: Annotated[
        list[str] | None, typer.Argument(help="ROMs or library ids, whose code to translate.")
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=0.1, max=10_000, help="Of game time, played from each start.")
    ] = REHEARSAL_MINUTES,
) -> None:
    """Fill the caches ahead of time, for an image or a cluster."""
    from gbcore.hardware import entries
    from gbcore.jit import folders
    from gbcore.recompiler import fallback
    from gbcore.vm import entries as expressions

    from ..rehearsal import rehearse

    cartridges = {rom: load_cartridge(rom) for rom in roms or ()}
    # Any other program would fall back on the temporary folder, which an image does not keep.
    if not folders.is_writable(home()):
        raise UsageError(f"{home()} cannot be written. Set GBCORE_HOME to a folder that can.")
    entries.load()
    expressions.load()
    say(f"The emulator is compiled, in {home()}.")
    with progress_bar() as bar:
        for name, cartridge in bar.track(cartridges.items(), description="translating"):
            translated = rehearse(cartridge, minutes)
            if fallback.has_failed:
                raise typer.Exit(1)
            say(f"{name}: {translated:,} instructions are translated.")
