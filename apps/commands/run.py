"""`gbcore run`."""

import re
import time
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from gbcore.buttons import button_mask
from gbcore.cartridges.files import write_atomically
from gbcore.errors import Error, UsageError

from .shared import BootRom, Camera, Json, Mapper, Model, Patches, Rom, State, print_json, say

TAP_FRAMES = 8


class Press(NamedTuple):
    frames: range
    buttons: int


def _parse_press(text: str) -> Press:
    match = re.fullmatch(r"\s*(\d{1,12})(?:-(\d{1,12}))?\s*:(.+)", text)
    if not match or (match[2] and int(match[2]) <= int(match[1])):
        raise UsageError(f"--press {text}: expected the likes of 120:start or 200-260:right+a.")
    start = int(match[1])
    return Press(range(start, int(match[2] or start + TAP_FRAMES)), button_mask(match[3]))


def run(
    rom: Rom = "demo",
    frames: Annotated[int, typer.Option(min=0, help="How many frames to run.")] = 600,
    press: Annotated[
        list[str] | None,
        typer.Option(help="Buttons to press, as 120:start or 200-260:right+a. May be repeated."),
    ] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame here.")] = None,
    record: Annotated[
        list[Path] | None, typer.Option(help="Record to a .gif or a .wav. May be repeated.")
    ] = None,
    state: State = None,
    save_state: Annotated[Path | None, typer.Option(help="Save the final state here.")] = None,
    save: Annotated[Path | None, typer.Option(help="A battery save to load and update.")] = None,
    model: Model = "auto",
    patch: Patches = None,
    mapper: Mapper = None,
    boot_rom: BootRom = None,
    camera: Camera = None,
    as_json: Json = False,
) -> None:
    """Run without a window, as fast as possible."""
    from gbcore.gameboy import GameBoy

    from ..recording import WavRecording, picture_format, save_picture, start_recording

    presses = [_parse_press(text) for text in press or ()]
    recordings = {path: start_recording(path, frames) for path in record or ()}
    outputs = [path for path in (screenshot, save_state, *recordings) if path]
    for path in outputs:
        if not path.parent.is_dir():
            raise UsageError(f"{path}: the folder {path.parent} does not exist.")
    if screenshot:
        picture_format(screenshot)
    audio = any(isinstance(recording, WavRecording) for recording in recordings.values())
    edges = {edge for each in presses for edge in (each.frames.start, each.frames.stop)}
    stops = range(1, frames + 1) if recordings else sorted({frames, *edges} - {0})

    with GameBoy(rom, model, audio, save=save, patch=patch, mapper=mapper, boot_rom=boot_rom) as gb:
        if state:
            gb.load_state(state)
        if camera:
            gb.show_camera(camera)
        began, done = time.perf_counter(), 0
        for stop in (stop for stop in stops if stop <= frames):
            if presses:
                held = 0
                for each in presses:
                    held |= each.buttons if done in each.frames else 0
                gb.hold(held)
            gb.run(stop - done)
            done = stop
            for recording in recordings.values():
                recording.add(gb)
        seconds = time.perf_counter() - began
    if screenshot:
        save_picture(gb.screen, screenshot)
    if save_state:
        gb.save_state(save_state)
    for path, recording in recordings.items():
        write_atomically(path, recording.encode(), Error)

    if as_json:
        report = {
            "title": gb.cartridge.title,
            "model": gb.model,
            "frames": frames,
            "seconds": seconds,
        }
        print_json(
            {**report, "locked": gb.locked, "serial_output": gb.serial_output.decode("latin-1")}
        )
        return
    say(f"Ran {frames:,} frames of {gb.cartridge.title or rom} in {seconds:.2f} s.")
    if gb.locked:
        say(f"An illegal opcode locked the CPU at ${gb.registers.pc:04X}.", "yellow")
    for path in outputs:
        say(f"Wrote {path}.")
