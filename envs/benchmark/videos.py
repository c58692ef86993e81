"""The videos that an evaluation lacks, made from its episodes' movies."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gbcore.errors import Error
from gbcore.gameboy import GameBoy
from gbcore.media.movie import SUFFIX, Movie, video_of
from gbcore.support.files import write_atomically

from .episode import Record
from .statistics import by_task


def _wanted(records: Sequence[Record], count: int) -> Iterator[Record]:
    """Each task's first episodes, and its first failures."""
    for episodes in by_task([it for it in records if it["movie"]]).values():
        yield from episodes[:count]
        yield from [it for it in episodes if not it["success"]][:count]


def add_videos(
    folder: Path, records: Sequence[Record], count: int, consoles: Mapping[str, GameBoy]
) -> bool:
    """Returns whether any record has changed."""
    is_changed = False
    for record in _wanted(records, count):
        # A folder may come from a stranger, so no path is taken from it.
        stem = f"episodes/{record['game']}/{record['task']}-{record['seed']}"
        gb, video = consoles.get(record["game"]), folder / f"{stem}.gif"
        if gb and record["movie"] == stem + SUFFIX and ".." not in video.relative_to(folder).parts:
            with suppress(Error):  # such as a movie that this release plays differently
                if not video.exists():
                    write_atomically(
                        video, video_of(Movie.load(folder / record["movie"]), gb), Error
                    )
                is_changed |= record["video"] != f"{stem}.gif"
                record["video"] = f"{stem}.gif"
    return is_changed
