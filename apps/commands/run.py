"""`gbcore run`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from gbcore.buttons import button_mask
from gbcore.cartridges import library, outputs
from gbcore.errors import DivergenceError, UsageError

from .shared import BootRom, Camera, Json, Mapper, Model, Patches, State, print_json, say

if TYPE_CHECKING:
    from gbcore.gameboy import GameBoy
    from gbcore.media.movie import Movie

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


def _pressed(gb: GameBoy, presses: list[Press], frames: int, every_frame: bool) -> Iterator[int]:
    edges = {edge for each in presses for edge in (each.frames.start, each.frames.stop)}
    stops = range(1, frames + 1) if every_frame else sorted({frames, *edges} - {0})
    done = 0
    for stop in (stop for stop in stops if stop <= frames):
        if presses:
            held = 0
            for each in presses:
                held |= each.buttons if done in each.frames else 0
            gb.hold(held)
        gb.run(stop - done)
        done = stop
        yield done


def _rom_of(movie: Movie) -> str | bytes:
    return library.read(movie.identity.sha256) or library.DEMO


def _checked_outputs(wanted: list[tuple[Path, outputs.Output]], save: Path | None) -> list[Path]:
    """Before the run, so that none of it is wasted."""
    taken = {save.resolve()} if save else set()
    for path, kind in dict.fromkeys(wanted):
        if not path.parent.is_dir():
            raise UsageError(f"{path}: the folder {path.parent} does not exist.")
        if path.resolve() in taken:
            raise UsageError(f"{path}: two things would be written to this one file.")
        taken.add(path.resolve())
        kind.check(path)
    return [path for path, _ in wanted]


def run(
    rom: Annotated[
        str | None, typer.Argument(help="A ROM file, a zip or a library id. Default: the demo.")
    ] = None,
    frames: Annotated[
        int | None, typer.Option(min=0, help="How many frames. Default: 600, or the whole movie.")
    ] = None,
    press: Annotated[
        list[str] | None,
        typer.Option(help="Buttons to press, as 120:start or 200-260:right+a. May be repeated."),
    ] = None,
    movie: Annotated[Path | None, typer.Option(help="Replay this input movie.")] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame here.")] = None,
    record: Annotated[
        list[Path] | None,
        typer.Option(help="Record to a .gif, .wav, .mp4 or .gbm input movie. May be repeated."),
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
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Play the rest of a movie that diverges.")
    ] = False,
) -> None:
    """Run without a window, as fast as possible."""
    from gbcore.gameboy import GameBoy
    from gbcore.media.movie import SUFFIX, Movie, Recorder
    from gbcore.media.recording import GifRecording, picture_format, save_picture, start_recording

    presses, movies = [_parse_press(text) for text in press or ()], []
    replay = Movie.load(movie) if movie else None
    source: str | bytes = rom or library.DEMO
    if replay:
        if presses or state or save or any(it.suffix.lower() == SUFFIX for it in record or ()):
            raise UsageError("--movie brings its own start and buttons, and is a movie already.")
        source, mapper = rom or _rom_of(replay), mapper or replay.identity.mapper
        model = replay.identity.model if model == "auto" else model
        frames = replay.frames if frames is None else min(frames, replay.frames)
    frames = 600 if frames is None else frames
    recordings = {}
    for path in record or ():
        if path.suffix.lower() == SUFFIX:
            movies.append(path)
        else:
            recordings[path] = start_recording(path, frames)
    wanted = [(screenshot, outputs.PICTURE), (save_state, outputs.STATE)]
    wanted += [(it, outputs.MOVIE if it in movies else outputs.RECORDING) for it in record or ()]
    written = _checked_outputs([(path, kind) for path, kind in wanted if path], save)
    if screenshot:
        picture_format(screenshot)
    audio = any(not isinstance(recording, GifRecording) for recording in recordings.values())

    options: dict[str, Any] = {"save": save, "patch": patch, "mapper": mapper, "boot_rom": boot_rom}
    with GameBoy(source, model, audio, **options) as gb:
        if state:
            gb.load_state(state)
        if camera:
            gb.show_camera(camera)
        recorder, divergence = Recorder(gb) if movies else None, None
        began, done = time.perf_counter(), 0
        steps = _pressed(gb, presses, frames, bool(recordings))
        if replay:
            steps = replay.frames_on(gb, keep_going=keep_going)
        try:
            for done in steps:
                for recording in recordings.values():
                    recording.add(gb)
                if replay and frames <= done < replay.frames:
                    break
        except DivergenceError as error:
            divergence = error
            if done < error.frame:
                done = error.frame
                for recording in recordings.values():
                    recording.add(gb)
        seconds = time.perf_counter() - began
    if screenshot:
        save_picture(gb.screen, screenshot)
    if save_state:
        gb.save_state(save_state)
    for path, recording in recordings.items():
        outputs.RECORDING.write(path, recording.encode())
    if recorder:
        made = recorder.finish()
        for path in movies:
            made.save(path)

    if as_json:
        report = {
            "title": gb.cartridge.title,
            "model": gb.model,
            "frames": done,
            "seconds": seconds,
        }
        report |= {"locked": gb.locked, "serial_output": gb.serial_output.decode("latin-1")}
        print_json(report | {"diverged_at": divergence and divergence.frame})
    else:
        say(f"Ran {done:,} frames of {gb.cartridge.title or rom} in {seconds:.2f} s.")
        if replay:
            say(str(divergence or "Every frame matched the movie."), "red" if divergence else None)
        if gb.locked:
            say(f"An illegal opcode locked the CPU at ${gb.registers.pc:04X}.", "yellow")
        for path in written:
            say(f"Wrote {path}.")
    if divergence:
        raise typer.Exit(1)
