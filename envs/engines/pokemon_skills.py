"""Pokémon's own skills, made of the menu choices that a player would make."""

from gbcore.parsers.pokemon.game import Moment, PokemonEngine
from gbcore.parsers.scenes import CHOICE, STEP, TEXT

from ..skills.adventure import back, choose, open_menu, pass_dialogue, point_at
from ..skills.basics import distinct, numbered, options_of, pick, refused, scene_of, situation, tap
from ..skills.control import Blocked, Control
from ..skills.plays import Plays, yields_plays
from ..skills.skill import Free, Legality, Skill, by_scene

FIGHT, POKEMON, BAG, RUN = "1", "2", "3", "4"  # places in the battle menu
BALL = "BALL"
DEEPEST_MENU = 4
_OUT_OF_PLACE = ("isn't the time", "No cycling", "can't get off")


def _read_on(control: Control) -> Plays[str]:
    if scene_of(control).waiting == TEXT:
        yield from pass_dialogue.plays(control)
    return situation(control)


def back_out(control: Control, *modes: str) -> Plays[None]:
    """Leaves the menus that a skill opened."""
    for _ in range(DEEPEST_MENU):
        if scene_of(control).waiting == CHOICE and scene_of(control).mode in modes:
            yield from back.plays(control)
            yield from _read_on(control)


def _engine(control: Control) -> PokemonEngine:
    assert isinstance(control.game.engine, PokemonEngine)
    return control.game.engine


def moment_of(control: Control) -> Moment:
    return _engine(control).moment(control.facts)


def _find(control: Control, option: str) -> int | None:
    """As a menu is chosen from, or else by a word in the option."""
    options = options_of(control)
    containing = (at for at, it in enumerate(options) if option.upper() in it.upper().split())
    return next(containing, None) if (index := pick(option, options)) is None else index


def _choose_or_leave(control: Control, option: str) -> Plays[None]:
    """The descriptions of what the cursor passes over are not reported."""
    heard = len(control.said)
    for _ in range(_engine(control).pockets if _engine(control).pockets > 1 else 0):
        if scene_of(control).mode == "bag" and _find(control, option) is None:
            yield from tap.plays(control, "right")
    if (index := _find(control, option)) is None:
        options = options_of(control)
        yield from back_out(control, "battle_moves", "party", "bag", "start_menu")
        raise Blocked(f"the choice is among: {', '.join(options)}")
    yield from point_at.plays(control, index)
    del control.said[heard:]
    yield from choose.plays(control, str(index + 1))


def _confirm_use(control: Control) -> Plays[None]:
    if scene_of(control).waiting == CHOICE and pick("use", options_of(control)) is not None:
        yield from choose.plays(control, "use")


def _take_turn(control: Control) -> Plays[str]:
    """A choice that the game refuses leaves the player in the menu that it was made in."""
    yield from _read_on(control)
    refusal = refused(control)
    is_question = pick("yes", options_of(control)) is not None
    if scene_of(control).mode in ("battle_moves", "bag") and not is_question:
        yield from back_out(control, "battle_moves", "bag")
        raise refusal
    return situation(control)


def _is_safari(control: Control) -> bool:
    return scene_of(control).mode == "battle_menu" and pick("fight", options_of(control)) is None


def _in(*modes: str, on_safari: bool = False) -> Legality:
    @by_scene
    def is_legal(control: Control, *arguments: object) -> bool | str:
        scene = scene_of(control)
        if _is_safari(control) and not on_safari:
            return f"the options are: {', '.join(options_of(control))}"
        is_there = scene.mode in modes and scene.waiting in (CHOICE, STEP)
        return is_there or f"it is for {' or '.join(modes)}; {situation(control)}"

    return is_legal


@yields_plays
def fight(control: Control, move: str) -> Plays[str]:
    """Uses a move, by name or place, and reads on to the next choice."""
    yield from choose.plays(control, FIGHT)
    if scene_of(control).mode == "battle_moves":  # it is not, for one that is asleep or out of PP
        yield from _choose_or_leave(control, move)
    return (yield from _take_turn(control))


def _cannot_fight(control: Control) -> str | None:
    refusals = (it for it in control.said if "already out" in it or "no will" in it)
    return next(refusals, None)


@yields_plays
def switch(control: Control, pokemon: str) -> Plays[str]:
    """Sends out another Pokémon, by name or place."""
    if scene_of(control).mode == "battle_menu":
        yield from choose.plays(control, POKEMON)
    yield from _choose_or_leave(control, pokemon)
    if pick("switch", options_of(control)) is not None:
        yield from choose.plays(control, "switch")
    yield from _read_on(control)
    if scene_of(control).mode == "party" and (why := _cannot_fight(control)):
        if control.facts["fighter.hp"]:
            yield from back_out(control, "party")
        raise Blocked(why)
    return situation(control)


@yields_plays
def run(control: Control) -> Plays[str]:
    """Tries to run from a battle."""
    yield from choose.plays(control, RUN)
    yield from _read_on(control)
    if scene_of(control).mode == "battle_menu":
        raise Blocked(" ".join(control.said) or situation(control))
    return situation(control)


@yields_plays
def use_item(control: Control, item: str, on: str = "1") -> Plays[str]:
    """Uses an item from the bag, on a Pokémon of the party if it needs one."""
    if pick(f"{item} {on}", _items(control)) is not None:  # a name of two words, with no quotes
        item, on = f"{item} {on}", "1"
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
    if pick("yes", options_of(control)) is not None:  # a machine asks whether to teach its move
        return situation(control)
    is_refused = is_for_one and scene_of(control).mode == "bag" and control.facts["items"] == items
    is_refused |= any(it in " ".join(control.said) for it in _OUT_OF_PLACE)
    reason = refused(control)
    yield from back_out(control, "bag", "start_menu")
    if is_refused:
        raise reason
    return situation(control)


@yields_plays
def throw_ball(control: Control, ball: str = "") -> Plays[str]:
    """Throws a ball: the one named, or the first in the bag."""
    if _is_safari(control):
        yield from choose.plays(control, "1")
    else:
        yield from choose.plays(control, BAG)
        yield from _choose_or_leave(control, ball or BALL)
        yield from _confirm_use(control)
    return (yield from _take_turn(control))


@yields_plays
def buy(control: Control, item: str, quantity: int = 1) -> Plays[str]:
    """Buys from the shop's list, and comes back to it."""
    if pick("buy", options_of(control)) is not None:
        yield from choose.plays(control, "buy")
    yield from _choose_or_leave(control, item)
    if str(quantity) not in options_of(control):
        yield from back.plays(control)
        raise Blocked("the quantity is from 1 to 99")
    yield from choose.plays(control, str(quantity))
    yield from _read_on(control)
    money, heard = control.facts["money"], len(control.said)
    yield from choose.plays(control, "yes")
    yield from _read_on(control)
    if control.facts["money"] == money:
        raise Blocked(*control.said[heard : heard + 1])
    return situation(control)


def _moves(control: Control) -> list[str]:
    rom, fighter = moment_of(control).rom, control.facts["fighter"]
    known = zip(fighter["moves"], fighter["pp"], strict=False)
    return [rom.moves.get(move, "?") for move, pp in known if pp] or ["1"]


def _party(control: Control) -> list[str]:
    return distinct(moment_of(control).nicknames()) or ["1"]


def _reserves(control: Control) -> list[str]:
    out, healths = moment_of(control).sent_out, control.facts["party.hp"]
    party = enumerate(zip(_party(control), healths, strict=False))
    is_battle = control.facts["battle"] != "none"
    return [name for at, (name, hp) in party if is_battle and hp and at != out]


def _items(control: Control) -> list[str]:
    return [it.rpartition(" x")[0] for it in control.facts["items"].split(", ") if it]


def _balls(control: Control) -> list[str]:
    return [""] if _is_safari(control) else [it for it in _items(control) if BALL in it.split()]


def _wares(control: Control) -> list[str]:
    return moment_of(control).wares() if scene_of(control).mode == "shop" else []


def pokemon_skills() -> list[Skill]:
    turn, any_turn = _in("battle_menu"), _in("battle_menu", on_safari=True)
    items = {"item": Free(str, numbered(4), _items), "on": Free(now=_party)}
    return [
        Skill.of(fight, turn, move=Free(str, numbered(4), _moves)),
        Skill.of(switch, _in("battle_menu", "party"), pokemon=Free(str, numbered(6), _reserves)),
        Skill.of(run, any_turn),
        Skill.of(throw_ball, any_turn, ball=Free(now=_balls)),
        Skill.of(use_item, _in("battle_menu", "roaming"), **items),
        Skill.of(buy, _in("shop"), item=Free(str, numbered(4), _wares)),
    ]
