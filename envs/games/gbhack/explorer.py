"""Macros that walk the dungeon by its whole map, fight what is in the way, and work the menus."""

import heapq
from collections.abc import Callable, Collection, Iterator

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps

Tile = tuple[int, int]

WIDTH, HEIGHT = 40, 30
WALL, FLOOR, DOOR, STAIRS_UP, STAIRS_DOWN = 0, 1, 3, 5, 6
MAP, BAG, BAG_COUNT = 0xC0B1, 0xC62C, 0xCC1E
WORN, CURSED = 0x04, 0x10
SHOPKEEPER, WIZARD, STILL_MONSTERS = 22, 24, (7, 8, 14, 18)
MOST_TURNS, FERAL_GAP = 600, 15

MOVES = {
    (0, -1): "up",
    (0, 1): "down",
    (-1, 0): "left",
    (1, 0): "right",
    (-1, -1): "up+left+b",
    (1, -1): "up+right+b",
    (-1, 1): "down+left+b",
    (1, 1): "down+right+b",
}
KINDS = {
    "dagger": 0, "short_sword": 1, "long_sword": 2, "mace": 3, "leather_armor": 6, "chain_mail": 7,
    "plate_mail": 8, "shield": 9, "helmet": 10, "healing": 11, "poison": 12, "blindness": 13,
    "invisibility": 14, "speed": 15, "booze": 16, "teleport": 18, "enchant_weapon": 19,
    "remove_curse": 20, "fire": 21, "blank": 22, "apple": 29, "pickaxe": 34, "lamp": 37,
    "whistle": 39, "identify": 17,
}  # fmt: skip


def _here(control: Control) -> Tile:
    return control.facts["x"], control.facts["y"]


def _terrain(control: Control) -> list[int]:
    return [it & 15 for it in control.gameboy.memory[MAP : MAP + WIDTH * HEIGHT]]


def _tiles_of(control: Control, kind: int) -> list[Tile]:
    return [(at % WIDTH, at // WIDTH) for at, it in enumerate(_terrain(control)) if it == kind]


def _foes(control: Control) -> dict[Tile, int]:
    monsters = control.facts["monsters"]
    return {(it["x"], it["y"]): it["kind"] for it in monsters if it["alive"] and not it["tame"]}


def _around(tile: Tile) -> Iterator[Tile]:
    return ((tile[0] + across, tile[1] + down) for across, down in MOVES)


def _path(control: Control, goals: Collection[Tile], digs: bool = False) -> list[Tile]:
    terrain, monsters = _terrain(control), control.facts["monsters"]
    costs = {STAIRS_UP: 6, STAIRS_DOWN: 6} | ({DOOR: 0, WALL: 3} if digs else {DOOR: 2, WALL: 0})
    taken = {(it["x"], it["y"]): it["kind"] for it in monsters if it["alive"]}
    waiting: list[tuple[int, Tile, list[Tile]]] = [(0, _here(control), [])]
    seen = {_here(control)}
    while waiting:
        cost, tile, way = heapq.heappop(waiting)
        if tile in goals and way:
            return way
        for x, y in _around(tile):
            if (x, y) in seen or not (0 < x < WIDTH - 1 and 0 < y < HEIGHT - 1):
                continue
            seen.add((x, y))
            if (more := costs.get(terrain[y * WIDTH + x], 1)) and taken.get((x, y)) != SHOPKEEPER:
                more += 4 * (taken.get((x, y)) in STILL_MONSTERS)
                heapq.heappush(waiting, (cost + more, (x, y), [*way, (x, y)]))
    raise Blocked("there is no way there")


def _row_of(control: Control, words: str) -> int | None:
    return next((at for at, it in enumerate(control.facts["page"]) if words in it), None)


def _choose(control: Control, row: int) -> Steps[None]:
    while (now := _row_of(control, ">")) != row:
        yield "press none" if now is None else "press down" if now < row else "press up"
    yield "press a"


def _answer(control: Control, answer: str) -> Steps[None]:
    while _row_of(control, "--More--") is not None:
        yield "press a"
    if _row_of(control, "scend?") is not None:
        yield "press none"
        yield from _choose(control, _row_of(control, answer) or 0)
        yield "wait 200" if answer == "Yes" else "press none"


def _toward(control: Control, tile: Tile) -> str:
    x, y = _here(control)
    return f"press {MOVES[tile[0] - x, tile[1] - y]}"


def _attackers(control: Control) -> list[Tile]:
    foes = _foes(control)
    return [it for it in _around(_here(control)) if it in foes and foes[it] not in STILL_MONSTERS]


def _travel(
    control: Control,
    goals: Callable[[], Collection[Tile]],
    fights: bool = True,
    digs: bool = False,
) -> Steps[None]:
    """Until the player is on one of the goals, or there are none."""
    for _ in range(MOST_TURNS):
        if not (wanted := goals()) or _here(control) in wanted:
            return
        if not control.facts["hp"]:
            break
        yield from _answer(control, "No")
        near = _attackers(control) if fights else []
        yield _toward(control, (near or _path(control, wanted, digs))[0])
    raise Blocked("the player did not get there")


def _take_stairs(control: Control, kind: int, digs: bool = False) -> Steps[None]:
    stairs = _tiles_of(control, kind)
    if _here(control) in stairs:
        yield _toward(control, _path(control, set(_around(stairs[0])))[0])
    yield from _travel(control, lambda: stairs, digs=digs)
    yield from _confirm(control)


def _confirm(control: Control) -> Steps[None]:
    for _ in range(10):
        if _row_of(control, "scend?") is None:
            yield "press none" if _row_of(control, "--More--") is None else "press a"
    yield from _answer(control, "Yes")


def descend(control: Control, depth: int) -> Steps[None]:
    for _ in range(depth - control.facts["depth"]):
        yield from _take_stairs(control, STAIRS_DOWN)


def climb(control: Control) -> Steps[None]:
    yield from _take_stairs(control, STAIRS_UP)


def tunnel(control: Control) -> Steps[None]:
    yield from _take_stairs(control, STAIRS_DOWN, digs=True)


def stand_on(control: Control, kind: int) -> Steps[None]:
    tiles = _tiles_of(control, kind)
    yield from _travel(control, lambda: tiles)


def tour(control: Control) -> Steps[None]:
    left = [
        {(it["x"] + x, it["y"] + y) for x in range(it["width"]) for y in range(it["height"])}
        for it in control.facts["rooms"]
    ]
    while left := [it for it in left if _here(control) not in it]:
        yield from _travel(control, lambda: set[Tile]().union(*left))


def _lying(control: Control, kinds: str) -> set[Tile]:
    return {(it["x"], it["y"]) for it in control.facts["lying"] if it["kind"] in kinds.split()}


def fetch(control: Control, kinds: str) -> Steps[None]:
    """A corpse may have fallen on the same tile, and the pet moves things about."""
    for _ in range(20):
        if control.facts["gold"] if kinds == "gold" else _slot(control, kinds) is not None:
            return
        yield from _travel(control, lambda: _lying(control, kinds))
        yield "press b"


def _slot(control: Control, kinds: str) -> int | None:
    held = [it["kind"] for it in control.facts["bag"] if it["kind"] != "none"]
    return next((at for at, it in enumerate(held) if it in kinds.split()), None)


def _act_on(control: Control, action: str, kinds: str) -> Steps[None]:
    if (slot := _slot(control, kinds)) is None:
        raise Blocked("the player has no such thing")
    yield from _answer(control, "No")
    while (row := _row_of(control, action)) is None:
        yield "press a" if _row_of(control, "Actions") is None else "press none"
    yield from _choose(control, row)
    yield from _pick(control, slot)


def _pick(control: Control, slot: int) -> Steps[None]:
    while (first := _row_of(control, "a) ")) is None:
        yield "press none"
    yield from _choose(control, first + slot)
    yield "press none"


def pick(control: Control, kinds: str) -> Steps[None]:
    """From a list that is already open."""
    yield from _pick(control, _slot(control, kinds) or 0)


def use(control: Control, kinds: str) -> Steps[None]:
    yield from _act_on(control, "Inventory", kinds)


def drop(control: Control, kinds: str) -> Steps[None]:
    yield from _act_on(control, "Drop", kinds)


def hunt(control: Control, rank: int) -> Steps[None]:
    yield from _travel(control, lambda: _foes(control) if control.facts["rank"] < rank else ())


def slay(control: Control, kind: int) -> Steps[None]:
    yield from _travel(control, lambda: [at for at, it in _foes(control).items() if it == kind])


def burn(control: Control) -> Steps[None]:
    def beside_foes() -> set[Tile]:
        return {tile for at in _foes(control) for tile in _around(at)}

    while _slot(control, "fire") is not None:
        yield from _travel(control, beside_foes, fights=False)
        yield "press none"
        yield from use(control, "fire")


def sneak(control: Control) -> Steps[None]:
    stairs = _tiles_of(control, STAIRS_DOWN)
    yield from _travel(control, lambda: stairs, fights=False)
    yield from _confirm(control)


def scavenge(control: Control) -> Steps[None]:
    def has_fallen() -> bool:
        return bool(control.facts["'corpse' in lying"])

    while _slot(control, "corpse") is None:
        yield from _travel(control, lambda: () if has_fallen() else _foes(control))
        if not has_fallen():
            raise Blocked("no monster left a corpse")
        yield from _travel(control, lambda: _lying(control, "corpse"))
        yield "press b"
    yield from use(control, "corpse")


def stand_by(control: Control) -> Steps[None]:
    """Goes up to a monster and rests, while the pet catches up and fights."""
    before = control.facts["xp"]
    for _ in range(120):
        if control.facts["xp"] > before or not control.facts["hp"]:
            return
        yield from _answer(control, "No")
        beside = {tile for at in _foes(control) for tile in _around(at)}
        is_there = _here(control) in beside
        yield "press b" if is_there else _toward(control, _path(control, beside)[0])


def outrun(control: Control) -> Steps[None]:
    """A pet heads straight for the player, so walls hold it up."""
    pet = next(at for at, it in enumerate(control.facts["monsters"]) if it["tame"])
    floor, goal = _tiles_of(control, FLOOR), _here(control)
    for _ in range(140):
        it = control.facts["monsters"][pet]
        if not (it["alive"] and control.facts["hp"]):
            break
        if not it["tame"]:
            return
        yield from _answer(control, "No")
        gaps = {(x, y): abs(x - it["x"]) + abs(y - it["y"]) for x, y in [*floor, _here(control)]}
        if near := _attackers(control):
            yield _toward(control, near[0])
        elif gaps[_here(control)] > FERAL_GAP + 1:
            yield "press b"
        else:
            goal = max(floor, key=gaps.__getitem__) if goal == _here(control) else goal
            yield _toward(control, _path(control, [goal])[0])
    raise Blocked("the pet kept up")


def duel(control: Control) -> Steps[None]:
    def needs_a_drink() -> bool:
        return control.facts["hp"] <= 40 and _slot(control, "healing") is not None

    def goals() -> list[Tile]:
        return [at for at, it in _foes(control).items() if it == WIZARD and not needs_a_drink()]

    while control.facts["boss_hp"] and control.facts["hp"]:
        yield from use(control, "healing") if needs_a_drink() else _travel(control, goals)


def plunder(control: Control) -> Steps[None]:
    """Clears the first level of gold and then of monsters, for as long as it is safe."""

    def while_safe(tiles: Collection[Tile]) -> Collection[Tile]:
        return tiles if control.facts["hp"] > 6 else ()

    yield from hunt(control, 2)
    for _ in range(10):
        yield from _travel(control, lambda: while_safe(_lying(control, "gold")))
        yield "press b"
    yield from _travel(control, lambda: while_safe(_foes(control)))


# The rest write memory or draw by chance, for the starts.


def _give(control: Control, kind: int, flags: int = 0) -> None:
    memory = control.gameboy.memory
    at = next(it for it in range(BAG, BAG + 100, 5) if memory[it] == 255)
    memory[at : at + 5] = [kind, 255, 255, 30 if kind == KINDS["pickaxe"] else 1, flags]
    memory[BAG_COUNT] += 1


def pack(control: Control, kinds: str) -> Steps[None]:
    for kind in control.draws.sample(kinds.split(), len(kinds.split())):
        plain = kind.removeprefix("cursed_")
        _give(control, KINDS[plain], 0 if plain == kind else WORN | CURSED)
    yield "press b"  # a turn, which redraws the figures at the top


def season(control: Control, rank: int) -> Steps[None]:
    """The figures that a player would have by this experience level."""
    hp, xp = 14 + 6 * rank, 25 << rank - 2
    figures = [10 + rank // 2, rank, *xp.to_bytes(2, "little")]
    control.gameboy.memory[0xC98E:0xC995] = [hp, hp, control.facts["armour"], *figures]
    yield "press b"


def equip(control: Control, rank: int) -> Steps[None]:
    for kind in ("long_sword", "plate_mail", "shield", "helmet"):
        _give(control, KINDS[kind], WORN)
    control.gameboy.memory[0xC990] = 8
    control.reading.refresh()
    yield from season(control, rank)


def check_survival(control: Control, aim: str) -> Steps[None]:
    """Many deals cannot be won, so this plays ahead and then goes back."""
    before, hp, xp = control.gameboy.snapshot(), control.facts["hp"], control.facts["xp"]
    plan, is_done = {
        "stairs": (descend(control, 2), "True"),
        "rank": (hunt(control, 2), "rank >= 2"),
        "unhurt": (sneak(control), f"hp == {hp} and depth == 2"),
        "corpse": (scavenge(control), "True"),
        "pet": (stand_by(control), f"xp > {xp}"),
        "feral": (outrun(control), "True"),
        "wizard": (duel(control), "True"),
    }[aim]
    yield from plan
    if not (control.facts["hp"] and control.facts[is_done]):
        raise Blocked("the player did not survive")
    control.gameboy.restore(before)
    control.reading.refresh()


def arrive(control: Control, depth: int) -> Steps[None]:
    """Steps onto the stairs from the level above, so that the game deals this one itself."""
    memory, (x, y) = control.gameboy.memory, _tiles_of(control, STAIRS_DOWN)[0]
    memory[0xC98C:0xC98E], memory[0xC999] = [x - 1, y], depth - 1
    yield "hold right 6"
    yield "wait 80"
    yield from _answer(control, "Yes")
    yield "wait 120"


def check_the_way(control: Control, fewest: int = 1, clearance: int = 0) -> Steps[None]:
    """That the stairs are so many steps away, and likewise every monster."""
    x, y = _here(control)
    nearest = min((max(abs(a - x), abs(b - y)) for a, b in _foes(control)), default=0)
    if len(_path(control, _tiles_of(control, STAIRS_DOWN))) < fewest or nearest < clearance:
        raise Blocked("it is too near")
    yield "press none"


def extend(game: Pack) -> None:
    for macro in (
        *(descend, climb, tunnel, stand_on, tour, fetch, use, drop, hunt, slay, burn),
        *(pick, sneak, scavenge, stand_by, outrun, duel, plunder),
        *(pack, season, equip, check_survival, arrive, check_the_way),
    ):
        game.add_macro(macro)
