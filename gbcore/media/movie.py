"""Input movies: a start, the buttons, and a check of every frame. See docs/formats.md."""

import copy
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from gbcore.cartridges import library, outputs
from gbcore.cartridges.archives import ZIP_ERRORS
from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.sniff import MOVIE_MEMBER

from .. import __version__
from ..errors import DivergenceError, Error, MovieError, UsageError
from ..gameboy import GameBoy
from ..hardware import hooks
from ..link import ALL_INPUTS, Link
from ..state import state_file
from ..state.snapshot import Identity
from ..support import notebooks
from ..support.arguments import limit_of, plain, positive
from ..support.files import MIB, PathLike, as_path, read_limited
from ..support.public import public
from ..tallies import cannot_stop
from .gifs import LINGER, VIDEO_FRAMES_APART, VIDEO_PICTURES, GifRecording

VERSION = 1
SUFFIX = ".gbm"
MOVIE_LIMIT = 64 * MIB
MOST_FRAMES = 32 * MIB
SUMMARY, START, CHECKS = MOVIE_MEMBER, "start.state", "checks.bin"

Inputs = list[tuple[int, int]]  # buttons, and for how many frames
Played = GameBoy | Link

_cartridges = WeakValueDictionary[str, Cartridge]()  # that movies were made on, by hash


def _consoles(played: Played) -> tuple[GameBoy, ...]:
    return played.consoles if isinstance(played, Link) else (played,)


def _check(played: Played) -> int:
    check = 0
    for gb in _consoles(played):
        wram, hram = gb._work_ram
        check = zlib.crc32(hram.data, zlib.crc32(wram.data, check))
    return check & 0xFF


def _digest(played: Played) -> str:
    memories = (gb.work_ram.tobytes() + gb._console.ram.tobytes() for gb in _consoles(played))
    return hashlib.sha256(b"".join(memories)).hexdigest()


@public
@dataclass(frozen=True)
class Movie:
    """A start and the buttons from there, which replay exactly. A `Recorder` makes one."""

    identity: Identity
    start: bytes = field(repr=False)  # a state file
    inputs: Inputs = field(repr=False)
    checks: bytes = field(repr=False)  # a byte for each frame
    digest: str  # of memory at the end
    notes: dict[str, Any] = field(default_factory=dict)
    name: str = field(default="The movie", compare=False)

    @property
    def frames(self) -> int:
        """Its length."""
        return sum(frames for _, frames in self.inputs)

    @classmethod
    def of_play(cls, gb: Played, start: bytes, inputs: Inputs, **notes: Any) -> "Movie":
        """Plays the inputs from a state file's bytes, for their checks. `gb` is left at the end."""
        if any(each._hooks.have(hooks.SET) for each in _consoles(gb)):
            raise MovieError("A movie holds only buttons, but a hook here changes the game.")
        cartridge = _consoles(gb)[0].cartridge
        _cartridges[cartridge.sha256] = cartridge
        parts = Identity.of(_consoles(gb)[0]._console), start, inputs
        draft = cls(*parts, b"", "")
        if draft.frames > MOST_FRAMES:
            raise MovieError(f"A movie has at most {MOST_FRAMES:,} frames.")
        checks = bytes(_check(gb) for _ in draft._unchecked(gb, 0))
        return cls(*parts, checks, _digest(gb), notes)

    def frames_on(self, gb: Played, draw_every: int = 1, keep_going: bool = False) -> Iterator[int]:
        """Replays a frame at a time, and yields each one's number, from 1.

        The last frame is drawn, and so is every `draw_every`th unless that is 0. A replay that
        differs from the recording raises `DivergenceError`, and leaves the console at that frame.
        With `keep_going`, it is raised only after every button has been played.
        """
        diverged_at = 0
        for frame in self._unchecked(gb, draw_every):
            if not diverged_at and _check(gb) != self.checks[frame - 1]:
                diverged_at = frame
                if not keep_going:
                    break
            yield frame
        if diverged_at or _digest(gb) != self.digest:
            raise self._divergence(diverged_at or self.frames)

    def check(self, gb: Played, frame: int) -> None:
        """Raises `DivergenceError` unless memory is as it was after that frame, from 1."""
        if _check(gb) != self.checks[positive(frame, "The frame", len(self.checks)) - 1]:
            raise self._divergence(frame)

    def play(self, gb: Played) -> None:
        """Replays all of it."""
        for _ in self.frames_on(gb, draw_every=0):
            pass

    def _repr_html_(self) -> str | None:
        """A video, if its ROM is in use or in the library, and it has one console."""
        rom = _cartridges.get(self.identity.sha256) or library.read(self.identity.sha256)
        try:
            return notebooks.html_of(
                video_of(self, GameBoy(rom or library.DEMO, self.identity.model))
            )
        except Error:
            return None

    def _unchecked(self, gb: Played, draw_every: int) -> Iterator[int]:
        if not isinstance(gb, Played):
            raise UsageError(f"A movie is played on a GameBoy or a Link, not {gb!r:.60}.")
        if any(each._hooks.have(hooks.STOP) for each in _consoles(gb)):
            raise cannot_stop("a movie")
        draw_every = limit_of(draw_every, "draw_every")
        gb.load_state_bytes(self.start, self.name)
        if not isinstance(gb, Link) and any(buttons > 0xFF for buttons, _ in self.inputs):
            raise MovieError(f"{self.name}: damaged, with buttons that one console lacks.")
        frame, last = 0, self.frames
        for buttons, frames in self.inputs:
            gb._hold(buttons)
            for _ in range(frames):
                frame += 1
                gb.run(1, render=frame == last or bool(draw_every and frame % draw_every == 0))
                yield frame

    def _divergence(self, frame: int) -> DivergenceError:
        message = f"{self.name}: the replay diverged at frame {frame:,} of {self.frames:,}."
        return DivergenceError(message, frame)

    def save(self, path: PathLike) -> None:
        """Writes it as a `.gbm` file."""
        summary = {
            "version": VERSION,
            "written_by": f"gbcore {__version__}",
            **self.identity._asdict(),
            "notes": self.notes,
            "digest": self.digest,
            "inputs": self.inputs,
        }
        members = {
            SUMMARY: json.dumps(summary, default=plain).encode(),
            START: self.start,
            CHECKS: self.checks,
        }
        outputs.MOVIE.write(as_path(path), state_file.zipped(members), MovieError)

    @classmethod
    def load(cls, path: PathLike) -> "Movie":
        """Reads a `.gbm` file. It needs no ROM until it is played."""
        data = read_limited(as_path(path), MOVIE_LIMIT, "a movie", MovieError)
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return cls._read(archive, str(path))
        except (*ZIP_ERRORS, KeyError, TypeError) as cause:
            detail = f"{cause} is missing" if isinstance(cause, KeyError) else cause
            raise MovieError(f"{path}: not a gbcore movie, or damaged ({detail}).") from cause

    @classmethod
    def _read(cls, archive: zipfile.ZipFile, name: str) -> "Movie":
        summary = json.loads(state_file.member(archive, SUMMARY, MOVIE_LIMIT))
        if summary["version"] > VERSION:
            raise MovieError(
                f"{name}: written by a newer release ({summary.get('written_by')}) in movie format "
                f"{summary['version']}; this one reads up to {VERSION}. Upgrade gbcore to open it."
            )
        movie = cls(
            Identity(*(str(summary[key]) for key in Identity._fields)),
            state_file.member(archive, START, state_file.STATE_LIMIT),
            [(int(buttons), int(frames)) for buttons, frames in summary["inputs"]],
            state_file.member(archive, CHECKS, MOST_FRAMES),
            str(summary["digest"]),
            dict(summary["notes"]),
            name,
        )
        possible = all(
            0 <= buttons <= ALL_INPUTS and frames >= 0 for buttons, frames in movie.inputs
        )
        if not possible or movie.frames != len(movie.checks):
            raise ValueError("its inputs do not fit its length")
        return movie


def video_of(movie: Movie, gb: GameBoy) -> bytes:
    """A short GIF, which ends on a still."""
    apart = max(-(-movie.frames // VIDEO_PICTURES), VIDEO_FRAMES_APART)
    video = GifRecording(apart, speed=apart / VIDEO_FRAMES_APART)
    for frame in movie.frames_on(gb, draw_every=apart):
        if frame >= apart:
            video.add(gb)
    video.linger_on(gb, LINGER)
    return video.encode()


def by_frame(inputs: Inputs) -> list[int]:
    return [buttons for buttons, frames in inputs for _ in range(frames)]


class ButtonLog:
    """Notes each change of a console's buttons, from now until `stop`."""

    def __init__(self, gb: Played) -> None:
        self._gb = gb
        self._changes = gb._button_log = [(gb.frame, gb._inputs)]

    def stop(self) -> Inputs:
        self._gb._button_log, changes = None, self._changes
        ends = [frame for frame, _ in changes[1:]] + [self._gb.frame]
        return [(mask, end - frame) for (frame, mask), end in zip(changes, ends, strict=True)]


@public
class Recorder:
    """Records a movie of a console, from now until `finish`."""

    def __init__(self, gb: Played) -> None:
        self._gb, self._start, self._log = gb, gb.state_bytes(), ButtonLog(gb)

    def finish(self, **notes: Any) -> Movie:
        """The checks come from a replay on a copy, which also proves that the movie is whole."""
        gb, twin = self._gb, copy.copy(self._gb)
        for each in _consoles(twin):
            each._console.rom.set_edits({})  # a movie holds neither these nor hooks
            each._hooks.put(None)
        movie = Movie.of_play(twin, self._start, self._log.stop(), **notes)
        if movie.digest != _digest(gb) or twin.frame != gb.frame:
            raise MovieError(
                "The buttons alone do not repeat this play: a state was loaded or memory was "
                "written while it was recorded, or a hook changed the game."
            )
        return movie
