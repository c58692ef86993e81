"""Works the camp's menus, and plans each day by rules of thumb."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps

PAGES = {"saman": 7, "dakota": 6, "ivor": 8, "randy": 5, "dozer": 9}
PLACES = {"hospital": 12, "school": 11, "library": 10, "office": 13, "warehouse": 14}
FIRES, SUPPLIES = (3, 47, 48, 49, 50), 4


def _press_until(control: Control, button: str, condition: str, most: int = 40) -> Steps[None]:
    """A page takes a while to answer, so each press is followed by a pause."""
    for _ in range(most):
        if control.holds(condition):
            return
        yield f"press {button}"
        yield "press none"


def _party(control: Control) -> list[str]:
    return [it for it in PAGES if control.facts[f"has_{it}"]]


def _turn_to(control: Control, *scenes: int) -> Steps[None]:
    yield from _press_until(control, "right", f"scene in {list(scenes)}")


def assign(control: Control, who: str, job: str) -> Steps[None]:
    now = f"jobs[{list(PAGES).index(who)}]"
    if control.facts[now] != job:
        yield from _turn_to(control, PAGES[who])
        toggled = control.facts[now] if job == "rest" else job
        yield from _press_until(control, "a" if toggled == "guard" else "b", f"{now} == '{job}'", 4)


def _night(control: Control) -> Steps[None]:
    """Up to the next morning. The guards only shoot."""
    yield from _press_until(control, "a", "not at_camp and not 10 <= scene <= 14")
    for _ in range(400):
        if control.facts["at_camp"] or not control.facts["party"]:
            break
        yield "press a"
    yield "press none"


def pass_the_day(control: Control) -> Steps[None]:
    yield from _turn_to(control, *FIRES)
    yield from _night(control)


def travel(control: Control, place: str) -> Steps[None]:
    if control.facts["place"] != place:
        if control.facts["party"] > 2:  # or else the game chooses the guards
            for who in _by_health(control)[:2]:
                yield from assign(control, who, "guard")
        yield from _turn_to(control, *FIRES)
        yield from _press_until(control, "b", "10 <= scene <= 14")
        yield from _turn_to(control, PLACES[place])
        yield from _night(control)


def give(control: Control, item: str, who: str) -> Steps[None]:
    """The item is `meds` or `gunmods`."""
    count, row = control.facts[item], _party(control).index(who)
    yield from _turn_to(control, SUPPLIES)
    yield from _press_until(control, "a" if item == "meds" else "b", "'Cancel' in text", 4)
    yield "press none"
    yield from _press_until(control, "down", f"menu_row == {row}", 6)
    yield from _press_until(control, "a", f"{item} < {count}", 4)
    yield from _press_until(control, "b", "'Cancel' not in text", 4)


def _by_health(control: Control) -> list[str]:
    return sorted(_party(control), key=lambda it: -control.facts[f"{it}_hearts"])


def heal_the_weakest(control: Control) -> Steps[None]:
    yield from give(control, "meds", _by_health(control)[-1])


def work(control: Control, guards: int, search_from: int) -> Steps[None]:
    """The healthiest guard, and of the others, those with enough hearts search."""
    while control.facts["meds"] and control.facts[f"{_by_health(control)[-1]}_hearts"] <= 2:
        before = control.facts["meds"]
        yield from heal_the_weakest(control)
        if control.facts["meds"] == before:
            break
    guarding = _by_health(control)[:guards]
    for who in _party(control):
        is_fit = control.facts[f"{who}_hearts"] >= search_from
        yield from assign(
            control, who, "guard" if who in guarding else "search" if is_fit else "rest"
        )
    yield from pass_the_day(control)


def extend(pack: Pack) -> None:
    for macro in (assign, pass_the_day, travel, give, heal_the_weakest, work):
        pack.add_macro(macro)
