"""Counts where a training's agents go, in a file that outlasts a stop."""

from pathlib import Path

from gbcore.errors import Error
from gbcore.support.files import MIB, write_atomically
from gbcore.support.text import read_text

from ..pictures import HeatMap

VISITS, HEADER = "visits.csv", "map,x,y,steps"
LIMIT, LARGEST = 256 * MIB, 1 << 48


def keep_visits(heat: HeatMap, folder: Path) -> None:
    rows = (f"{place},{x},{y},{steps}\n" for (place, x, y), steps in heat.counts.items())
    write_atomically(folder / VISITS, f"{HEADER}\n{''.join(rows)}".encode(), Error)


def resume_visits(heat: HeatMap, folder: Path) -> None:
    if not (path := folder / VISITS).exists():
        return
    try:
        for line in read_text(path, LIMIT, "a table of visits", Error).splitlines()[1:]:
            place, x, y, steps = numbers = [*map(int, line.split(","))]
            if max(map(abs, numbers)) > LARGEST:
                raise ValueError(line)
            heat.counts[place, x, y] += steps
    except ValueError:
        raise Error(f"{path}: damaged. Remove it, and the heat map begins anew.") from None
