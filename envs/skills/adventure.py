"""Skills for any game of walking, talking and menus. They know its engine, never its story."""

from gbcore.parsers.scenes import CHOICE, LETTER, STEP, TEXT, Engine, Menu

from .basics import engine_of, is_waiting_for, options_of, pause
from .basics import map_of as map_of
from .basics import numbered as numbered
from .basics import pick as pick
from .basics import scene_of as scene_of
from .basics import situation as situation
from .basics import tap as tap
from .basics import waiting_for as waiting_for
from .control import Blocked, Control, Interrupted
from .plays import Plays, yields_plays
from .skill import Free, Skill, by_scene
from .walking import PATIENCE as PATIENCE
from .walking import YIELD_FRAMES as YIELD_FRAMES
from .walking import face as face
from .walking import go_to as go_to
from .walking import interact as interact
from .walking import move as move
from .walking import read_on, walking_skills
from .walking import talk as talk
from .walking import walk_to as walk_to


@yields_plays
def pass_dialogue(control: Control) -> Plays[str]:
    """Reads on until there is a choice to make, or the player can walk."""
    control.note(scene_of(control).text)
    if scene_of(control).waiting is None:
        yield pause(control)
    yield from read_on(control)
    return situation(control)


def _towards(menu: Menu, index: int) -> str:
    if menu.moves:
        first_moves = [(to, way) for way, to in menu.moves[menu.cursor].items()]
        for option, way in first_moves:  # it grows, in order of distance
            if option == index:
                return way
            reached = dict(first_moves)
            first_moves += [(to, way) for to in menu.moves[option].values() if to not in reached]
        raise Blocked("the cursor cannot get there")
    (row, column), (to_row, to_column) = (divmod(it, menu.columns) for it in (menu.cursor, index))
    # Left comes first and right last, since the last row may be short.
    ways = {"left": column > to_column, "up": row > to_row, "down": row < to_row, "right": True}
    return next(filter(ways.__getitem__, ways))


@yields_plays
def point_at(control: Control, index: int) -> Plays[None]:
    """Moves a menu's cursor."""
    waiting = scene_of(control).waiting
    while (menu := scene_of(control).menu) and scene_of(control).waiting == waiting:
        if menu.cursor == index:
            return
        after = (yield from tap.plays(control, _towards(menu, index))).menu
        if after and after.cursor == menu.cursor:
            raise Blocked("the cursor would not move")
    raise Interrupted(situation(control))


def _menu(control: Control) -> Menu:
    menu = scene_of(control).menu
    if not menu:
        raise Interrupted(situation(control))
    return menu


@yields_plays
def choose(control: Control, option: str) -> Plays[str]:
    """Chooses from the open menu, by the option's text or its place from 1."""
    options = _menu(control).options
    index = pick(option, options)
    if index is None:
        raise Blocked(f"the options are: {', '.join(options)}")
    yield from point_at.plays(control, index)
    yield from tap.plays(control, "a")
    return f"chose {options[index]}; {situation(control)}"


@by_scene
def _can_choose(control: Control, option: str) -> bool | str:
    if (legal := is_waiting_for([CHOICE], control)) is not True:
        return legal
    options = _menu(control).options
    return pick(option, options) is not None or f"the options are: {', '.join(options)}"


@yields_plays
def back(control: Control) -> Plays[str]:
    """Leaves the open menu."""
    before = scene_of(control)
    if (yield from tap.plays(control, "b")) == before:
        raise Blocked("this menu cannot be left")
    return situation(control)


@yields_plays
def open_menu(control: Control, entry: str) -> Plays[str]:
    """Opens the game's menu, and one of its entries."""
    yield from tap.plays(control, "start")
    return (yield from choose.plays(control, entry))


@yields_plays
def enter_name(control: Control, name: str = "") -> Plays[str]:
    """Types a name on the naming screen, and accepts it."""
    for _ in range(engine_of(control).longest_name):
        yield from tap.plays(control, "b")
    for letter in name:
        keys = list(_menu(control).options)
        yield from point_at.plays(control, keys.index(letter if letter in keys else letter.upper()))
        yield from tap.plays(control, "a")
    for button in engine_of(control).accept_name:
        if scene_of(control).waiting == LETTER:
            yield from tap.plays(control, button)
    return situation(control)


@by_scene
def _can_enter(control: Control, name: str) -> bool | str:
    if (legal := is_waiting_for([LETTER], control)) is not True:
        return legal
    keys, longest = _menu(control).options, engine_of(control).longest_name
    if missing := [letter for letter in name if letter not in keys and letter.upper() not in keys]:
        return f"there is no key for {missing[0]!r}"
    return len(name) <= longest or f"a name has at most {longest} letters"


@by_scene
def _has_text(control: Control) -> bool | str:
    return scene_of(control).waiting is None or is_waiting_for([TEXT], control)


def adventure_skills(engine: Engine) -> list[Skill]:
    return [
        *walking_skills(engine.places, engine.most_things),
        Skill.of(pass_dialogue, _has_text),
        Skill.of(choose, _can_choose, option=Free(str, numbered(engine.most_options), options_of)),
        Skill.of(back, waiting_for(CHOICE)),
        Skill.of(open_menu, waiting_for(STEP), entry=engine.menus),
        Skill.of(enter_name, _can_enter),
    ]
