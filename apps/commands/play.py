"""`gbcore play`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gbcore.errors import DisplayError, SaveInUseError, UsageError

from .shared import BootRom, Camera, Mapper, Model, Patches, State


def play(
    rom: Annotated[
        str | None, typer.Argument(help="A ROM file, a zip, or an id from `gbcore roms list`.")
    ] = None,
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
    studio: Annotated[
        bool, typer.Option("--studio", help="Build a pack beside the game. ROM may be a pack.")
    ] = False,
    pack: Annotated[
        Path | None, typer.Option(help="A pack's folder. Default: the ROM's own pack.")
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Two consoles and a cable, side by side.")
    ] = False,
    second: Annotated[
        str | None, typer.Option(help="The other linked ROM. Default: the same.")
    ] = None,
    match: Annotated[
        str | None, typer.Option(help="Start linked in this match of the pack.")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(help="Who plays the second console: random, a bot, or a checkpoint."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="Watch one play: a training's folder, solutions, or as for evaluate."),
    ] = None,
    task: Annotated[str | None, typer.Option(help="The agent's task. Default: its own.")] = None,
    shades: Annotated[
        str, typer.Option(help="The original's: grey, green, pocket, light, or four hex colours.")
    ] = "grey",
    color_correction: Annotated[
        bool, typer.Option("--color-correction", help="Show colours as the Color's LCD does.")
    ] = False,
    blend: Annotated[
        bool, typer.Option("--blend", help="Mix each frame with the last, to steady flicker.")
    ] = False,
    cheat: Annotated[
        list[str] | None, typer.Option(help="A GameShark or Game Genie code. May be repeated.")
    ] = None,
) -> None:
    """Play in a window. With no ROM, the demo game. F1 shows the keys."""
    from gbcore.cartridges.cartridge import load_cartridge
    from gbcore.media.display import is_visible

    from ..window.look import Look

    if (second or match or opponent) and not link:
        raise UsageError("--second, --match and --opponent are for --link.")
    if link and studio:
        raise UsageError("The studio has one console. Leave out --link.")
    if pack and not (studio or match or opponent or agent):
        raise UsageError("--pack is for --studio, --match, --opponent and --agent.")
    if task and not agent:
        raise UsageError("--task is for --agent.")
    if agent and any((link, studio, state, save, patch, mapper, boot_rom, camera, model != "auto")):
        raise UsageError("With --agent, the task chooses the console and where it starts.")
    if cheat and (agent or studio):
        raise UsageError("--cheat is not for --agent or --studio.")
    if studio and (shades != "grey" or color_correction or blend):
        raise UsageError("The studio shows the picture as an agent sees it, and no other way.")
    look = Look(shades, color_correction, blend)
    given_rom, rom = rom, rom or "demo"
    if studio and save:
        raise UsageError("The studio keeps no battery save. Import one as a state, in its window.")
    if not is_visible():
        if not studio:
            load_cartridge(rom, patch, mapper)  # a bad ROM is the more useful thing to hear of
        raise DisplayError(
            "There is no display to open a window on. To run without one: "
            f"gbcore run {shlex.quote(rom)} --frames 600 --screenshot screen.png"
        )
    if keys and not keys.exists():
        raise UsageError(f"{keys}: no such file.")

    from ..window.bindings import Bindings, default_path
    from ..window.game import Launch, LoadedGame
    from ..window.linked import LinkedGame
    from ..window.player import Player

    bindings = Bindings(keys or default_path())
    if agent:
        from ..window.watched import WatchedGame

        Player(WatchedGame(agent, given_rom, pack, task), bindings, scale, mute, look).run()
        return
    if studio:
        from ..studio.opening import open_bench
        from ..studio.session import Session
        from ..studio.window import Studio

        console = {"boot_rom": boot_rom, **({} if model == "auto" else {"model": model})}
        session = Session(open_bench(rom, pack, patch, mapper, **console))
        if state:
            session.load(str(state))
        if camera:
            session.gb.show_camera(camera)
        Studio(session, bindings, mute).run()
        return
    try:
        launch = Launch(
            rom,
            model,
            tuple(patch or ()),
            mapper,
            boot_rom,
            state,
            save,
            not no_save,
            cheats=tuple(cheat or ()),
        )
        game = LinkedGame(launch, second, pack, match, opponent) if link else LoadedGame(launch)
    except SaveInUseError as error:
        raise SaveInUseError(f"{error} See --save and --no-save.") from None
    if camera:
        game.gb.show_camera(camera)
    Player(game, bindings, scale, mute, look).run()
