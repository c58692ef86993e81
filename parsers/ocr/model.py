"""Reads one line of glyphs with the recognition model that RapidOCR bundles."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gbcore.errors import ExtraError
from gbcore.support.extras import extra

from ..terms import Values
from .glyphs import Glyph

EXTRA = "ocr"
MODEL = "models/PP-OCRv6_rec_small.onnx"
INPUT_HEIGHT, STEP_WIDTH = 48, 8  # the model makes one guess for each step along its input

_PLAIN = str.maketrans("‘’“”–—―。、×▶▷", "''\"\"---.,x>>")  # noqa: RUF001


class View(NamedTuple):
    """A way to enlarge a line. The model makes other mistakes with each."""

    text_height: int
    interpolation: str  # OpenCV's name


SHARP, SOFT = View(28, "INTER_CUBIC"), View(34, "INTER_LINEAR")


class Guess(NamedTuple):
    text: str
    chance: float


class _Letter(NamedTuple):
    text: str
    chance: float
    x: float


class LineModel:
    """RapidOCR's own pipeline looks for lines, and pads each. We have the lines, and need the
    chance and the place of each letter, so this runs its model directly. It downloads nothing."""

    def __init__(self) -> None:
        modules = (extra(name, EXTRA) for name in ("rapidocr", "onnxruntime", "cv2"))
        rapidocr, runtime, self._cv2 = modules
        path = Path(str(rapidocr.__file__)).parent / MODEL
        if not path.is_file():
            raise ExtraError(f'{path} is missing. Install it: pip install "gbcore[{EXTRA}]"')
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session: Any = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
        listed = self._session.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._characters = ["", *map(_plain, listed), " "]  # the first is between letters

    def read(self, glyphs: Sequence[Glyph], view: View = SHARP) -> list[Guess]:
        """One for each glyph."""
        line, spans = _typeset(glyphs)
        height = len(glyphs[0].ink)
        picture = self._enlarged(line, view)
        letters = self._letters(picture, STEP_WIDTH * line.shape[1] / picture.shape[1])
        spaces = [it for it in letters if it.text == " "]
        shares = _shared_out([it for it in letters if it.text != " "], spans, height)
        return [_guess(*each, spaces, height) for each in zip(shares, spans, strict=True)]

    def _enlarged(self, line: Values, view: View) -> Values:
        margin = round((INPUT_HEIGHT / view.text_height * max(len(line), 7) - len(line)) / 2)
        line = np.pad(line, ((margin, margin), (0, 0)))
        width = round(INPUT_HEIGHT / len(line) * line.shape[1])
        picture: Values = self._cv2.resize(
            line, (width, INPUT_HEIGHT), interpolation=getattr(self._cv2, view.interpolation)
        )
        return picture.clip(0, 1)

    def _letters(self, picture: Values, step_width: float) -> list[_Letter]:
        batch = np.repeat((1 - 2 * picture)[None, None], 3, 1)
        guesses = self._session.run(None, {"x": batch})[0][0]
        best, letters = guesses.argmax(1).tolist(), list[_Letter]()
        for step, index in enumerate(best):
            if text := self._characters[index]:
                letter = _Letter(text, float(guesses[step, index]), (step + 0.5) * step_width)
                is_the_same = step and best[step - 1] == index
                letters.append(max(letters.pop(), letter) if is_the_same else letter)
        return letters


def _plain(character: str) -> str:
    """As a keyboard would have it: the model also knows full-width and typographic forms."""
    return unicodedata.normalize("NFKC", character).translate(_PLAIN).strip()


def _typeset(glyphs: Sequence[Glyph]) -> tuple[Values, list[tuple[int, int]]]:
    """Evenly spaced, as in print, with where each glyph then is."""
    height = len(glyphs[0].ink)
    gap, space = 1 + height // 12, 2 + height // 2
    spans, x = list[tuple[int, int]](), 0
    for glyph in glyphs:
        x += space if glyph.follows_space or not spans else gap
        spans.append((x, x + glyph.width))
        x += glyph.width
    line = np.zeros((height, x + space), np.float32)
    for glyph, (start, stop) in zip(glyphs, spans, strict=True):
        line[:, start:stop] = glyph.ink / glyph.ink.max()
    return line, spans


def _shared_out(
    letters: list[_Letter], spans: list[tuple[int, int]], height: int
) -> list[list[_Letter]]:
    """Each glyph's letters, in order. The model's places are a pixel or two out, so this finds
    the least sum of distances, with a fine for a glyph that gets none or more than it can hold."""
    best: dict[int, tuple[float, list[list[_Letter]]]] = {0: (0, [])}  # by letters given out
    for start, stop in spans:
        reached = dict[int, tuple[float, list[list[_Letter]]]]()
        room = max(round(1.5 * (stop - start) / height), 1)
        for first, (cost, shares) in best.items():
            for last in range(first, len(letters) + 1):
                if last > first:
                    x = letters[last - 1].x
                    cost += max(start - x, x - stop, 0) + (last - first > room) * height / 2
                total = cost + (last == first) * height / 2
                if last not in reached or total < reached[last][0]:
                    reached[last] = total, [*shares, letters[first:last]]
        best = reached
    return best[len(letters)][1]


def _guess(
    letters: list[_Letter], span: tuple[int, int], spaces: list[_Letter], height: int
) -> Guess:
    if not letters:
        return Guess("", 0)
    if len({it.text for it in letters}) == 1 and span[1] - span[0] < 0.7 * height:
        letters = [max(letters)]  # too narrow to be a double letter
    inner = [
        it
        for it in spaces
        if letters[0].x < it.x < letters[-1].x and span[1] - span[0] > 2 * height
    ]
    text = "".join(it.text for it in sorted(letters + inner, key=lambda it: it.x))
    return Guess(text, sum(it.chance for it in letters) / len(letters))


@cache
def line_model() -> LineModel:
    """One for the process. It keeps nothing between lines."""
    return LineModel()


def is_installed() -> bool:
    try:
        line_model()
    except ExtraError:
        return False
    return True
