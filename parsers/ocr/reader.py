"""`ScreenReader`: the text on a console's screen, and the text that passes as it runs."""

from collections.abc import Iterable

from gbcore.gameboy import GameBoy
from gbcore.machines import Machines
from gbcore.state.snapshot import Snapshot
from gbcore.support.arguments import checked, of_type
from gbcore.support.locks import synchronized
from gbcore.support.public import public

from .finding import shapes_in
from .glyphs import Shape
from .layers import Layer, Layers
from .learner import Learner
from .page import TextLine, lines_of, rows_of
from .passing import passages, steady

GLANCE_FRAMES = 8  # between looks at a running game


class Recogniser:
    """A `ScreenReader`'s work, for one who runs the frames and keeps the lessons."""

    def __init__(self, gameboy: GameBoy) -> None:
        self.learner, self._gameboy, self._layers = Learner(), gameboy, Layers(gameboy)
        self._last_split: tuple[Snapshot | None, list[Shape]] = None, []
        self._last_shapes: dict[str, tuple[bytes, list[Shape]]] = {}  # of each layer
        self._glances: list[list[Shape]] = []
        self._glanced_at = b""

    def _shapes_in(self, layer: Layer) -> list[Shape]:
        seen = b"".join(it.tobytes() for it in layer[1:] if it is not None)
        if self._last_shapes.get(layer.name, (None,))[0] != seen:
            self._last_shapes[layer.name] = seen, shapes_in(layer)
        return self._last_shapes[layer.name][1]

    def _shapes(self) -> list[Shape]:
        if (now := self._gameboy.snapshot()) != self._last_split[0]:
            layers = self._layers.split()
            self._last_split = now, [shape for it in layers for shape in self._shapes_in(it)]
        return self._last_split[1]

    def lines(self) -> list[TextLine]:
        self.learner.study([shapes := self._shapes()])
        return lines_of(shapes, self.learner.font)

    def begin(self) -> None:
        """What is on the screen now does not count as passing."""
        self._glances, self._glanced_at = [], b""
        self.glance()

    def glance(self) -> None:
        """Keeps the shapes of the last picture. They are read at the end, when they are whole."""
        picture = self._layers.picture().tobytes()
        self._glances.append(self._glances[-1] if picture == self._glanced_at else self._shapes())
        self._glanced_at = picture

    def passed(self) -> list[str]:
        """Since `begin`."""
        if self._layers.picture().tobytes() != self._glanced_at:
            self.glance()
        pictures, self._glances = steady(self._glances), []
        self.learner.study(pictures)
        return passages([lines_of(shapes, self.learner.font) for shapes in pictures])


def as_text(lines: Iterable[TextLine]) -> str:
    return "\n".join("  ".join(it.text for it in row) for row in rows_of(lines))


@public
class ScreenReader:
    """Recognises the text on a console's screen. It needs the `ocr` extra.

    Keep one for as long as you play: it learns the game's font, and gets quicker and surer.
    """

    def __init__(self, gameboy: GameBoy) -> None:
        self._gameboy = of_type(gameboy, GameBoy, "The console")
        self._recogniser, self._lock = Recogniser(gameboy), Machines(gameboy).lock

    @synchronized
    def lines(self) -> list[TextLine]:
        """Those of the last frame, which must have been drawn, from the top."""
        lines = self._recogniser.lines()
        self._recogniser.learner.take_lessons()
        return lines

    def text(self) -> str:
        """The same, with a line for each row of the screen."""
        return as_text(self.lines())

    @synchronized
    def run(self, frames: int = 1) -> list[str]:
        """Runs the console, and returns the text that appeared meanwhile."""
        left = checked(frames, 1 << 48, "The number of frames")
        self._recogniser.begin()
        while left:
            self._gameboy.run(count := min(left, GLANCE_FRAMES))
            self._recogniser.glance()
            left = 0 if self._gameboy.stopped else left - count
        passed = self._recogniser.passed()
        self._recogniser.learner.take_lessons()
        return passed
