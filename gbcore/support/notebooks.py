"""For notebooks: pictures that show themselves, and cells that can be run again."""

import base64
import io
import math
import os
import sys
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SCALE = 2
MOST_SCREENS, COLUMNS = 16, 4


def png_of(screens: NDArray[np.uint8]) -> bytes:
    """One screen enlarged, or the first of several in rows."""
    screens = screens[None] if screens.ndim == 3 else screens[:MOST_SCREENS]
    columns, scale = min(len(screens), COLUMNS), SCALE if len(screens) <= 2 else 1
    height, width = screens.shape[1:3]
    sheet = Image.new("RGB", (columns * width, math.ceil(len(screens) / columns) * height))
    for at, screen in enumerate(screens):
        sheet.paste(Image.fromarray(screen), (at % columns * width, at // columns * height))
    sheet = sheet.resize((scale * sheet.width, scale * sheet.height), Image.Resampling.NEAREST)
    sheet.save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def html_of(gif: bytes) -> str:
    """Notebooks show a GIF only inside HTML."""
    source = f"data:image/gif;base64,{base64.b64encode(gif).decode()}"
    return f'<img src="{source}" alt="A video" style="zoom: {SCALE}; image-rendering: pixelated">'


class Holder(Protocol):
    def close(self) -> None: ...


_holders = WeakValueDictionary[tuple[str, int], Holder]()  # by path, and the cell that made each


def cell() -> int | None:
    """The number of the one that is running, if any is."""
    shell: Any = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return None if shell is None else int(shell.execution_count)


def take_over(path: Path, holder: Holder) -> None:
    """Closes what an earlier cell opened on a path. When `run = Run(...)` is run again, the old
    one still has the name, and the lock, while the new one is made."""
    if (now := cell()) is None:
        return
    wanted = os.path.realpath(path)
    for key, earlier in list(_holders.items()):
        if key[0] == wanted and key[1] != now:
            earlier.close()
            del _holders[key]
    _holders.setdefault((wanted, now), holder)
