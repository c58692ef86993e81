"""Pokémon's own skills, made of the menu choices that a player would make."""

from gbcore.parsers.pokemon.game import PokemonEngine
from gbcore.parsers.scenes import CHOICE, STEP, TEXT

from ..skills.adventure import (
    back,
    choose,
    numbered,
    open_menu,
    pass_dialogue,
    pick,
    scene_of,
    situation,
    tap,
)
from ..skills.control import Blocked, Control
from ..skills.plays import Plays, yields_plays
from ..skills.skill import Free, Legality, Skill, by_scene

FIGHT, POKEMON, BAG, RUN = "1", "2", "3", "4"  # places in the battle menu
BALL = "BALL"
DEEPEST_MENU = 4


def _options(control: Control) -> list[str]:
    menu = scene_of(control).menu
    return list(menu.options) if menu else []


def _read_on(control: Control) -> Plays[str]:
    return (
        (yield from pass_dialogue.plays(control))
        if scene_of(control).waiting == TEXT
        else situation(control)
    )


def _back_out(control: Control, *modes: str) -> Plays[None]:
    """Leaves the menus that a skill opened."""
    for _ in range(DEEPEST_MENU):
        if scene_of(control).waiting == CHOICE and scene_of(control).mode in modes:
            yield from back.plays(control)
            yield from _read_on(control)


def _engine(control: Control) -> PokemonEngine:
    assert isinstance(control.game.engine, PokemonEngine)
    return control.game.engine


def _find(control: Control, option: str) -> int | None:
    """As a menu is chosen from, or else by a word in the option."""
    options = _options(control)
    containing = (at for at, it in enumerate(options) if option.upper() in it.upper().split())
    return next(containing, None) if (index := pick(option, options)) is None else index


def _choose_or_leave(control: Control, option: str) -> Plays[None]:
    for _ in range(_engine(control).pockets if _engine(control).pockets > 1 else 0):
        if scene_of(control).mode == "bag" and _find(control, option) is None:
            yield from tap.plays(control, "right")
    if (index := _find(control, option)) is None:
        options = _options(control)
        yield from _back_out(control, "battle_moves", "party", "bag", "start_menu")
        raise Blocked(f"the choice is among: {', '.join(options)}")
    yield from choose.plays(control, str(index + 1))


def _confirm_use(control: Control) -> Plays[None]:
    if scene_of(control).waiting == CHOICE and pick("use", _options(control)) is not None:
        yield from choose.plays(control, "use")


def _take_turn(control: Control) -> Plays[str]:
    """A choice that the game refuses leaves the player in the menu that it was made in."""
    yield from _read_on(control)
    refusal = control.said[-1] if control.said else "the game refused"
    is_question = pick("yes", _options(control)) is not None
    if scene_of(control).mode in ("battle_moves", "bag") and not is_question:
        yield from _back_out(control, "battle_moves", "bag")
        raise Blocked(refusal)
    return situation(control)


def _in(*modes: str) -> Legality:
    @by_scene
    def is_legal(control: Control, *arguments: object) -> bool | str:
        scene = scene_of(control)
        is_there = scene.mode in modes and scene.waiting in (CHOICE, STEP)
        return is_there or f"it needs one of these: {', '.join(modes)}"

    return is_legal


@yields_plays
def fight(control: Control, move: str) -> Plays[str]:
    """Uses a move, by name or place, and reads on to the next choice."""
    yield from choose.plays(control, FIGHT)
    if scene_of(control).mode == "battle_moves":  # it is not, for one that is asleep or out of PP
        yield from _choose_or_leave(control, move)
    return (yield from _take_turn(control))


@yields_plays
def switch(control: Control, pokemon: str) -> Plays[str]:
    """Sends out another Pokémon, by name or place."""
    if scene_of(control).mode == "battle_menu":
        yield from choose.plays(control, POKEMON)
    yield from _choose_or_leave(control, pokemon)
    if pick("switch", _options(control)) is not None:
        yield from choose.plays(control, "switch")
    yield from _read_on(control)
    if scene_of(control).mode == "party" and "already out" in " ".join(control.said):
        yield from _back_out(control, "party")
        raise Blocked(control.said[-1])
    return situation(control)


@yields_plays
def run(control: Control) -> Plays[str]:
    """Tries to run from a battle."""
    yield from choose.plays(control, RUN)
    yield from _read_on(control)
    if scene_of(control).mode == "battle_menu":
        raise Blocked(situation(control))
    return situation(control)


@yields_plays
def use_item(control: Control, item: str, on: str = "1") -> Plays[str]:
    """Uses an item from the bag, on a Pokémon of the party if it needs one."""
    in_battle, items = scene_of(control).mode == "battle_menu", control.facts["items"]
    if in_battle:
        yield from choose.plays(control, BAG)
    else:
        yield from open_menu.plays(control, _engine(control).bag)
    yield from _choose_or_leave(control, item)
    yield from _confirm_use(control)
    if scene_of(control).mode == "town_map":
        return situation(control)
    if is_for_one := scene_of(control).mode == "party":
        yield from _choose_or_leave(control, on)
    if in_battle:
        return (yield from _take_turn(control))
    yield from _read_on(control)
    is_refused = is_for_one and scene_of(control).mode == "bag" and control.facts["items"] == items
    last_words = control.said[-1:]
    yield from _back_out(control, "bag", "start_menu")
    if is_refused:
        raise Blocked(*last_words)
    return situation(control)


@yields_plays
def throw_ball(control: Control, ball: str = "") -> Plays[str]:
    """Throws a ball: the one named, or the first in the bag."""
    yield from choose.plays(control, BAG)
    yield from _choose_or_leave(control, ball or BALL)
    yield from _confirm_use(control)
    return (yield from _take_turn(control))


@yields_plays
def buy(control: Control, item: str, quantity: int = 1) -> Plays[str]:
    """Buys from the shop's list, and comes back to it."""
    if pick("buy", _options(control)) is not None:
        yield from choose.plays(control, "buy")
    yield from _choose_or_leave(control, item)
    if str(quantity) not in _options(control):
        yield from back.plays(control)
        raise Blocked("the quantity is from 1 to 99")
    yield from choose.plays(control, str(quantity))
    yield from _read_on(control)
    money = control.facts["money"]
    yield from choose.plays(control, "yes")
    yield from _read_on(control)
    if control.facts["money"] == money:
        raise Blocked(situation(control))
    return situation(control)


def pokemon_skills() -> list[Skill]:
    turn, (four, six) = _in("battle_menu"), (Free(str, numbered(count)) for count in (4, 6))
    return [
        Skill.of(fight, turn, move=four),
        Skill.of(switch, _in("battle_menu", "party"), pokemon=six),
        Skill.of(run, turn),
        Skill.of(throw_ball, turn),
        Skill.of(use_item, _in("battle_menu", "roaming"), item=four),
        Skill.of(buy, _in("shop"), item=four),
    ]
