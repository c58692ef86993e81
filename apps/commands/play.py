"""`gbcore play`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gbcore.errors import DisplayError, SaveInUseError, UsageError

from .shared import BootRom, Camera, Mapper, Model, Patches, Rom, State


def play(
    rom: Rom = "demo",
    model: Model = "auto",
    patch: Patches = None,
    mapper: Mapper = None,
    boot_rom: BootRom = None,
    state: State = None,
    camera: Camera = None,
    save: Annotated[
        Path | None, typer.Option(help="The battery save. Default: beside the ROM.")
    ] = None,
    no_save: Annotated[bool, typer.Option("--no-save", help="Use no battery save.")] = False,
    keys: Annotated[Path | None, typer.Option(help="A file of key bindings.")] = None,
    scale: Annotated[int, typer.Option(min=1, max=16, help="The window's size.")] = 4,
    mute: Annotated[bool, typer.Option("--mute", help="Start with the sound off.")] = False,
) -> None:
    """Play in a window. With no ROM, the demo game. F1 shows the keys."""
    from gbcore.cartridges.cartridge import load_cartridge
    from gbcore.display import is_visible

    load_cartridge(rom, patch, mapper)  # a bad ROM is the more useful thing to hear of first
    if not is_visible():
        raise DisplayError(
            "There is no display to open a window on. To run without one: "
            f"gbcore run {shlex.quote(rom)} --frames 600 --screenshot screen.png"
        )
    if keys and not keys.exists():
        raise UsageError(f"{keys}: no such file.")

    from ..window.bindings import Bindings, default_path
    from ..window.game import Game, Launch
    from ..window.player import Player

    bindings = Bindings(keys or default_path())
    try:
        game = Game(
            Launch(rom, model, tuple(patch or ()), mapper, boot_rom, state, save, not no_save)
        )
    except SaveInUseError as error:
        raise SaveInUseError(f"{error} See --save and --no-save.") from None
    if camera:
        game.gb.show_camera(camera)
    Player(game, bindings, scale, mute).run()
