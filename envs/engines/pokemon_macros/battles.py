"""Seeing a battle or a conversation through."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from gbcore.parsers.pokemon.tables import Move
from gbcore.parsers.scenes import CHOICE, LETTER, STEP

from ...skills.basics import options_of, pick, scene_of
from ...skills.control import BLOCKED, INTERRUPTED, Blocked, Control
from ...skills.script import Steps
from ..pokemon_skills import moment_of

Fighter = dict[str, Any]
Wild = Callable[[Control], str]
FIRST_SPECIAL_TYPE, SAME_TYPE_BONUS = 0x14, 1.5
LOW_HEALTH, AMPLE_PP = 0.4, 15
ASLEEP, POISONED, FROZEN = 0x07, 0x08, 0x20
MOST_PROMPTS = 5000  # in one battle or conversation

POTIONS = {"POTION": 20, "SUPER POTION": 50, "HYPER POTION": 200}
POTIONS |= {"MAX POTION": 999, "FULL RESTORE": 999}
# By number: Cut, Fly, Surf, Strength, Waterfall, Flash and Whirlpool.
_HIDDEN_MOVES = (15, 19, 57, 70, 127, 148, 250)
# What a move's power is really worth, where it costs a turn or worse, or hits several times.
_WORTH = {
    **dict.fromkeys((120, 153, 138, 117, 99, 173, 248), 0.0),  # such as Explosion and Rage
    **dict.fromkeys((13, 19, 63, 76, 91, 130, 143), 0.45),  # such as Dig and Skull Bash
    **dict.fromkeys((36, 37, 38, 66, 80, 200), 0.7),  # such as Take Down and Thrash
    **dict.fromkeys((24, 41, 155), 2.0),
    **dict.fromkeys((3, 4, 31, 42, 131, 140, 154), 3.0),
}


def bag_of(control: Control) -> dict[str, int]:
    return {
        name: int(count)
        for name, count in re.findall(r"([^,]+?) x(\d+)(?:, |$)", control.facts["items"])
    }


def _strength(number: int, move: Move, own_types: Sequence[int]) -> float:
    bonus = SAME_TYPE_BONUS if move.type in own_types else 1
    return move.power * (move.power > 1) * move.accuracy * bonus * _WORTH.get(number, 1)


def _damage(control: Control, number: int) -> float:
    """Roughly, and at most what is left of the foe."""
    rom, fighter, foe = moment_of(control).rom, control.facts["fighter"], control.facts["foe"]
    move = rom.move(number)
    attack, defence = (3, -1) if move.type >= FIRST_SPECIAL_TYPE else (0, 1)
    odds = fighter["stats"][attack] / max(foe["stats"][defence], 1)
    power = _strength(number, move, fighter["types"]) * rom.effectiveness(move.type, foe["types"])
    least = (0.4 * fighter["level"] + 2) * power * odds / 50 * 0.85
    return float(min(least, foe["hp"] * move.accuracy * min(_WORTH.get(number, 1), 1)))


def potion_for(control: Control, it: Fighter) -> str | None:
    """The weakest that fills it up, or else the strongest."""
    held = sorted((name for name in bag_of(control) if name in POTIONS), key=POTIONS.__getitem__)
    enough = (name for name in held if POTIONS[name] >= it["max_hp"] - it["hp"])
    return next(enough, held[-1] if held else None)


def _is_low(control: Control) -> bool:
    return bool(control.facts["fighter.hp"] < LOW_HEALTH * control.facts["fighter.max_hp"])


def _turn(control: Control) -> Steps[None]:
    fighter, place = control.facts["fighter"], moment_of(control).sent_out + 1
    potion = potion_for(control, fighter)
    if _is_low(control) and potion and POTIONS[potion] > fighter["max_hp"] / 4:
        yield f'use_item "{potion}" {place}'
        return
    cure = next((it for it in ("FULL HEAL", "FULL RESTORE") if it in bag_of(control)), None)
    if cure and fighter["status"] & (FROZEN | ASLEEP):
        yield f'use_item "{cure}" {place}'
        return
    moves = [*zip(fighter["moves"], fighter["pp"], strict=False)]
    ranks = [(bool(pp), _damage(control, move), pp) for move, pp in moves]
    for index in sorted(range(len(moves)), key=ranks.__getitem__, reverse=True):
        if (yield f"fight {index + 1}").status != BLOCKED:  # as it is for a disabled move
            return


def least_useful(control: Control, moves: Sequence[int], own_types: Sequence[int]) -> int:
    """Its index. A move counts for little beside a stronger one of its type."""
    rom = moment_of(control).rom
    supply = {it: min(rom.move(it).pp / AMPLE_PP, 1) for it in moves}
    strengths = {it: supply[it] * _strength(it, rom.move(it), own_types) for it in moves}

    def worth(index: int) -> tuple[bool, float]:
        own, kind = strengths[moves[index]], rom.move(moves[index]).type
        is_outdone = any(rom.move(it).type == kind and strengths[it] > own for it in moves)
        return moves[index] in _HIDDEN_MOVES, own / 3 if is_outdone else own

    return min(range(len(moves)), key=worth)


def _answer(control: Control, answers: list[str]) -> str:
    """To a menu other than the battle's own."""
    scene, options, now = scene_of(control), options_of(control), moment_of(control)
    text = scene.text.lower()
    if "make room" in text or "room for" in text or "forgotten" in text:
        moves, types = now.learner
        if pick("yes", options) is None:
            return f"choose {least_useful(control, moves, types) + 1}"
        is_better = least_useful(control, [now.offered_move, *moves], types) > 0
        return "choose yes" if is_better or answers == ["learn"] else "choose no"
    if "learning" in text or "use next" in text:
        return "choose yes"
    if scene.mode == "party" and control.facts["battle"] != "none":
        able = (it["level"] * (it["hp"] > 0) for it in control.facts["party"])
        return f"switch {max(enumerate(able), key=lambda it: it[1])[0] + 1}"
    if (
        answers
        and answers != ["learn"]
        and control.facts["battle"] == "none"
        and "nickname" not in text
    ):
        return f"choose {answers.pop(0)}"
    return "choose no" if pick("no", options) is not None and len(options) == 2 else "back"


def best_ball(control: Control) -> str | None:
    best_first = ("ULTRA BALL", "GREAT BALL", "POKé BALL")
    return next((it for it in best_first if it in bag_of(control)), None)


def _next_move(control: Control, answers: list[str], aim: str) -> Steps[None]:
    scene = scene_of(control)
    if scene.waiting == LETTER:
        yield "enter_name A"
    elif scene.waiting != CHOICE:
        if (yield "pass_dialogue").status == INTERRUPTED and scene_of(control).page:
            yield "press b"
    elif scene.mode != "battle_menu":
        yield _answer(control, answers)
    elif pick("fight", options_of(control)) is None:  # a safari
        yield "throw_ball" if aim == "catch" else "run"
    elif aim == "catch" and (ball := best_ball(control)) and not _is_low(control):
        if (report := (yield f"throw_ball {ball}")).status == BLOCKED:
            raise Blocked(report.detail)
    elif aim == "fight" or ((yield "run").status == BLOCKED and control.facts["battle"] == "wild"):
        yield from _turn(control)


def finish(control: Control, answers: list[str], wild: Wild = lambda control: "run") -> Steps[None]:
    """`wild` says whether to run from, fight or catch the wild Pokémon at hand."""
    for _ in range(MOST_PROMPTS):
        if (scene := scene_of(control)).waiting == STEP:
            return
        is_wild = scene.mode == "battle_menu" and control.facts["battle"] == "wild"
        yield from _next_move(control, answers, wild(control) if is_wild else "fight")
    raise Blocked(f"this does not end: {scene_of(control).text}")


def carry_on(control: Control) -> Steps[None]:
    """One move of `see_through`, for a scene after which the player will not walk."""
    if scene_of(control).waiting == STEP:
        yield "wait"
    else:
        yield from _next_move(control, [], "fight")


def see_through(control: Control, answers: str = "", wild: str = "run") -> Steps[None]:
    """Reads and fights on until the player can walk.

    `answers` are for the questions that come, with `+` between; any others are declined.
    `wild` is run, fight or catch.
    """
    yield from finish(control, [it for it in answers.split("+") if it], lambda control: wild)
