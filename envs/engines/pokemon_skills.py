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
from ..skills.skill import Free, Legality, Skill

FIGHT, POKEMON, BAG, RUN = "1", "2", "3", "4"  # places in the battle menu
BALL = "BALL"
DEEPEST_MENU = 4


def _options(control: Control) -> list[str]:
    menu = scene_of(control).menu
    return list(menu.options) if menu else []


def _read_on(control: Control) -> str:
    return pass_dialogue(control) if scene_of(control).waiting == TEXT else situation(control)


def _back_out(control: Control, *modes: str) -> None:
    """Leaves the menus that a skill opened."""
    for _ in range(DEEPEST_MENU):
        if scene_of(control).waiting == CHOICE and scene_of(control).mode in modes:
            back(control)
            _read_on(control)


def _engine(control: Control) -> PokemonEngine:
    assert isinstance(control.pack.engine, PokemonEngine)
    return control.pack.engine


def _find(control: Control, option: str) -> int | None:
    """As a menu is chosen from, or else by a word in the option."""
    options = _options(control)
    containing = (at for at, it in enumerate(options) if option.upper() in it.upper().split())
    return next(containing, None) if (index := pick(option, options)) is None else index


def _choose_or_leave(control: Control, option: str) -> None:
    for _ in range(_engine(control).pockets if _engine(control).pockets > 1 else 0):
        if scene_of(control).mode == "bag" and _find(control, option) is None:
            tap(control, "right")
    if (index := _find(control, option)) is None:
        options = _options(control)
        _back_out(control, "battle_moves", "party", "bag", "start_menu")
        raise Blocked(f"the choice is among: {', '.join(options)}")
    choose(control, str(index + 1))


def _confirm_use(control: Control) -> None:
    if scene_of(control).waiting == CHOICE and pick("use", _options(control)) is not None:
        choose(control, "use")


def _take_turn(control: Control) -> str:
    """A choice that the game refuses leaves the player in the menu that it was made in."""
    _read_on(control)
    refusal = control.said[-1] if control.said else "the game refused"
    is_question = pick("yes", _options(control)) is not None
    if scene_of(control).mode in ("battle_moves", "bag") and not is_question:
        _back_out(control, "battle_moves", "bag")
        raise Blocked(refusal)
    return situation(control)


def _in(*modes: str) -> Legality:
    def is_legal(control: Control, *arguments: object) -> bool | str:
        scene = scene_of(control)
        is_there = scene.mode in modes and scene.waiting in (CHOICE, STEP)
        return is_there or f"it needs one of these: {', '.join(modes)}"

    return is_legal


def fight(control: Control, move: str) -> str:
    """Uses a move, by name or place, and reads on to the next choice."""
    choose(control, FIGHT)
    if scene_of(control).mode == "battle_moves":  # it is not, for one that is asleep or out of PP
        _choose_or_leave(control, move)
    return _take_turn(control)


def switch(control: Control, pokemon: str) -> str:
    """Sends out another Pokémon, by name or place."""
    if scene_of(control).mode == "battle_menu":
        choose(control, POKEMON)
    _choose_or_leave(control, pokemon)
    if pick("switch", _options(control)) is not None:
        choose(control, "switch")
    _read_on(control)
    if scene_of(control).mode == "party" and "already out" in " ".join(control.said):
        _back_out(control, "party")
        raise Blocked(control.said[-1])
    return situation(control)


def run(control: Control) -> str:
    """Tries to run from a battle."""
    choose(control, RUN)
    _read_on(control)
    if scene_of(control).mode == "battle_menu":
        raise Blocked(situation(control))
    return situation(control)


def use_item(control: Control, item: str, on: str = "1") -> str:
    """Uses an item from the bag, on a Pokémon of the party if it needs one."""
    in_battle, items = scene_of(control).mode == "battle_menu", control.facts["items"]
    if in_battle:
        choose(control, BAG)
    else:
        open_menu(control, _engine(control).bag)
    _choose_or_leave(control, item)
    _confirm_use(control)
    if scene_of(control).mode == "town_map":
        return situation(control)
    if is_for_one := scene_of(control).mode == "party":
        _choose_or_leave(control, on)
    if in_battle:
        return _take_turn(control)
    _read_on(control)
    is_refused = is_for_one and scene_of(control).mode == "bag" and control.facts["items"] == items
    last_words = control.said[-1:]
    _back_out(control, "bag", "start_menu")
    if is_refused:
        raise Blocked(*last_words)
    return situation(control)


def throw_ball(control: Control, ball: str = "") -> str:
    """Throws a ball: the one named, or the first in the bag."""
    choose(control, BAG)
    _choose_or_leave(control, ball or BALL)
    _confirm_use(control)
    return _take_turn(control)


def buy(control: Control, item: str, quantity: int = 1) -> str:
    """Buys from the shop's list, and comes back to it."""
    if pick("buy", _options(control)) is not None:
        choose(control, "buy")
    _choose_or_leave(control, item)
    if str(quantity) not in _options(control):
        back(control)
        raise Blocked("the quantity is from 1 to 99")
    choose(control, str(quantity))
    _read_on(control)
    money = control.facts["money"]
    choose(control, "yes")
    _read_on(control)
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
