"""What the skills of a game with an engine are made of: its scene and map, a tap, and a name."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from typing import Any

from gbcore.parsers.maps import Map
from gbcore.parsers.memo import memo_behind
from gbcore.parsers.reading import Facts
from gbcore.parsers.scenes import BUTTON, CHOICE, LETTER, STEERING, STEP, TEXT, Engine, Scene

from .control import Blocked, Control, Interrupted
from .plays import Play, Plays, Until, yields_plays
from .skill import by_scene

_WAITING = {
    STEP: "the player can walk",
    TEXT: "there is text to pass",
    CHOICE: "a menu is open",
    LETTER: "a name is being entered",
    STEERING: "the player is steered by the buttons",
    BUTTON: "the game is waiting for a button",
    None: "the game is busy",
}


def engine_of(control: Control) -> Engine:
    assert control.game.engine
    return control.game.engine


def _kept(control: Control, kind: type, read: Callable[[Facts], Any]) -> Any:
    found = (memo_behind(read, control.facts) or read)(control.facts)
    return control.reading.cache.setdefault(kind, found)


def scene_of(control: Control) -> Scene:
    return control.reading.cache.get(Scene) or _kept(control, Scene, engine_of(control).scene)  # type: ignore[no-any-return]


def map_of(control: Control) -> Map:
    return control.reading.cache.get(Map) or _kept(control, Map, engine_of(control).map)  # type: ignore[no-any-return]


def options_of(control: Control) -> Sequence[str]:
    menu = scene_of(control).menu
    return menu.options if menu else ()


def situation(control: Control) -> str:
    scene = scene_of(control)
    if scene.waiting == STEP:
        return f"now at {scene.position} in {scene.map_name}, facing {scene.facing}"
    options = f": {', '.join(scene.menu.options)}" if scene.menu and scene.waiting == CHOICE else ""
    return f"{_WAITING[scene.waiting]} ({scene.mode}){options}"


def refused(control: Control) -> Blocked:
    """The reason is the game's last words, before those of the menu that it is back at."""
    before_the_menu = [it for it in control.said if it != scene_of(control).text]
    return Blocked([situation(control), *control.said, *before_the_menu][-1])


@yields_plays
def tap(control: Control, button: str, frames: int | None = None) -> Plays[Scene]:
    frames = frames or engine_of(control).tap_frames
    if brake := engine_of(control).brake(scene_of(control)):
        yield from _tap_on_a_slope(control, button, frames, brake)
    elif noticed := engine_of(control).noticed_expression:
        yield Play(button, frames, until=noticed)
        yield Play.settle()
    else:
        yield Play.tap(button, frames)
    return scene_of(control)


def _tap_on_a_slope(control: Control, button: str, frames: int, brake: str) -> Plays[None]:
    """Some button stays down wherever the player might be left free to roll."""
    waiting = scene_of(control).waiting
    button = brake if (button, waiting) == ("a", TEXT) else button
    if button in ("a", brake):  # it may be down still, and must be seen to be pressed
        yield Play(brake if waiting == STEP else 0, frames)
    yield Play(button, frames)
    is_free = waiting == STEP and button != "start"
    try:
        yield Play(button if button in ("a", brake) else brake if is_free else 0, until=Until.READY)
    except Interrupted:  # the game is waiting for A to be let go
        yield Play(brake, until=Until.READY)


def pause(control: Control, frames: int = 0) -> Play:
    """Stands still for some frames, and until the game is ready."""
    if brake := engine_of(control).brake(scene_of(control)):
        return Play(brake, frames, until=Until.READY)
    return Play.settle(frames)


def waiting_for(*kinds: str) -> Callable[..., bool | str]:
    return by_scene(partial(is_waiting_for, kinds))


def is_waiting_for(kinds: Collection[str], control: Control, *arguments: object) -> bool | str:
    waiting = scene_of(control).waiting
    return waiting in kinds or _WAITING[waiting]


def _plain(name: str) -> str:
    return name.strip().lower().replace("é", "e")


def pick(wanted: str | int, names: Sequence[str]) -> int | None:
    """The index of a name in any letter case, of one that it begins, or of a place from 1.

    `#41`, after any words, picks the name that ends so. Last, a word picks the one name with it.
    """
    return _pick(str(wanted), tuple(names))


@lru_cache(4096)
def _pick(wanted: str, names: tuple[str, ...]) -> int | None:
    text, lowered = _plain(wanted), [_plain(name) for name in names]
    if text in lowered:
        return lowered.index(text)
    if text.isdecimal():
        return int(text) - 1 if 0 < int(text) <= len(names) else None
    _, mark, number = text.rpartition("#")
    tests: list[Callable[[str], bool]] = [
        lambda name: name.startswith(text),
        lambda name: name.endswith(f"#{number}") if mark else f" {text} " in f" {name} ",
    ]
    for fits in tests if text else ():
        if found := [index for index, name in enumerate(lowered) if fits(name)]:
            return found[0] if len({lowered[index] for index in found}) == 1 else None
    return None


def numbered(count: int) -> list[str]:
    return [str(place) for place in range(1, count + 1)]


def distinct(names: Sequence[str]) -> list[str]:
    """A name that several share is given as their places."""
    return [name if names.count(name) == 1 else str(at) for at, name in enumerate(names, 1)]
