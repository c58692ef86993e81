"""A contact sheet: a row of pictures for each task, from its start to a little after its goal."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gbcore.gameboy import GameBoy
from gbcore.hardware.ppu.state import HEIGHT, WIDTH
from gbcore.machines import Machines

from ...format.buttons import Pace
from .selection import Chosen
from .trials import RANDOM_RUNS

SHARES = 0, 1 / 3, 2 / 3, 1  # of the solution, at which it is pictured
AFTER = 90  # frames
GAP, CAPTION = 4, 32  # pixels


def _pictures(gb: GameBoy, pace: Pace, it: Chosen) -> list[Image.Image]:
    gb.restore(it.start)
    pictures, done = [], 0
    for share in SHARES:
        for mask in it.solution[done : (done := round(share * len(it.solution)))]:
            pace.step(Machines(gb), np.array([mask], np.uint8), True, None)
        pictures.append(Image.fromarray(gb.screen).convert("RGB"))
    gb.release()
    gb.run(AFTER)
    return [*pictures, Image.fromarray(gb.screen).convert("RGB")]


def contact_sheet(gb: GameBoy, pace: Pace, chosen: Sequence[Chosen]) -> bytes:
    """As a PNG."""
    width, height = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGB", (GAP + (len(SHARES) + 1) * width, len(chosen) * height), "#202020")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for row, it in enumerate(chosen):
        top, milestone = row * height, it.milestone
        figures = f"{len(it.solution)} steps; random play {it.by_chance} of {RANDOM_RUNS}"
        pen.text((GAP, top + 1), f"{milestone.name}: {milestone.goal}", "white", font)
        pen.text((GAP, top + 16), f"{milestone.success}   ({figures})", "#a0c8ff", font)
        for column, picture in enumerate(_pictures(gb, pace, it)):
            sheet.paste(picture, (GAP + column * width, top + CAPTION))
    data = io.BytesIO()
    sheet.save(data, "PNG")
    return data.getvalue()
