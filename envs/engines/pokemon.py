"""What a Pokémon pack gets from Python: its skills, and the fields that need names from the ROM."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gbcore.parsers.memo import Memo, memo_of
from gbcore.parsers.pokemon.game import Moment, PokemonEngine
from gbcore.parsers.pokemon.hack_symbols import renamed, table_ends
from gbcore.parsers.pokemon.yellow import YellowEngine
from gbcore.parsers.reading import Facts, Reading

from ..skills.game import Game
from .extensible import Extensible
from .pokemon_field_skills import field_skills
from .pokemon_macros import MACROS
from .pokemon_skills import pokemon_skills

POCKETS = ("bag", "balls", "key_items")
# A pack runs its parent's Python, so a symbol that only one game has picks that game's engine.
_VARIANTS = {"wPikachuOverworldStateFlags": YellowEngine}
_AILMENTS = {0x07: "asleep", 0x08: "poisoned", 0x10: "burnt", 0x20: "frozen", 0x40: "paralysed"}


def _ailments(status: int) -> str:
    return "".join(f" {name}" for bits, name in _AILMENTS.items() if status & bits)


def _team(now: Moment, facts: Facts) -> str:
    def words(name: str, it: dict[str, Any]) -> str:
        known = zip(it["moves"], it["pp"], strict=False)
        moves = ", ".join(f"{now.rom.moves.get(move, '?')} {pp}" for move, pp in known)
        health = f"{it['hp']}/{it['max_hp']}{_ailments(it['status'])}"
        return (
            f"{name} ({now.rom.species.get(it['species'], '?')}) L{it['level']} {health}: {moves}"
        )

    members, eggs = enumerate(zip(now.nicknames(), facts["party"], strict=False)), now.eggs()
    return "; ".join(name if at in eggs else words(name, it) for at, (name, it) in members)


def _opponent(now: Moment, facts: Facts) -> str:
    """Only what the battle screen shows."""
    if facts["battle"] == "none" or not (name := now.opponent_name):
        return ""
    ailments = _ailments(facts["foe.status"])
    return f"{name} L{facts['foe.level']}, {facts['foe_bar']}/48 of its health{ailments}"


def _sent_out(now: Moment, facts: Facts) -> str:
    names, it = now.nicknames()[now.sent_out :], facts["fighter"]
    if facts["battle"] == "none" or not (names and it["species"] and now.opponent_name):
        return ""
    known = zip(it["moves"], now.move_details(), strict=False)
    moves = ", ".join(f"{now.rom.moves.get(move, '?')} ({details})" for move, details in known)
    return f"{names[0]} L{it['level']} {it['hp']}/{it['max_hp']}{_ailments(it['status'])}: {moves}"


def _items(*fields: str) -> Callable[[Moment, Facts], str]:
    return lambda now, facts: ", ".join(
        f"{now.rom.items.get(it['item'], '?')} x{it.get('quantity', 1)}"
        for field in fields
        for it in facts[field]
    )


def _carried(in_pockets: Callable[[Moment, Facts], str], now: Moment, facts: Facts) -> str:
    machines = (f"{name} x{count}" for name, count in now.machines().items())
    return ", ".join(filter(None, [in_pockets(now, facts), *machines]))


def _engine_for(game: Game, kind: type[PokemonEngine]) -> PokemonEngine:
    parser = game.parser
    for symbol, variant in _VARIANTS.items():
        if symbol in parser.symbols and issubclass(variant, kind):
            kind = variant
    if game.spec.rom.symbols:
        game.assumed_symbols |= kind.usual_symbols().keys() - parser.symbols.keys()
        listed = {
            name: it for name, it in parser.symbols.items() if name not in game.assumed_symbols
        }
        found = renamed(listed, game.assumed_symbols)
        game.assumed_symbols -= found.keys()
        parser.symbols |= found | table_ends(listed)
    return kind(parser.symbols, parser.charmaps["font"], parser.enums.get("looks"))


def equip(pack: Extensible, kind: type[PokemonEngine]) -> None:
    parser, spec = pack.game.parser, pack.game.spec
    engine = _engine_for(pack.game, kind)
    pack.use_engine(engine)
    for skill in pokemon_skills():
        pack.add_skill(skill)
    for skill in field_skills():
        if skill.name not in spec.skills:  # a pack's own comes first, as with the last two fields
            pack.add_skill(skill)
    for macro in MACROS:
        pack.add_macro(macro)

    texts: list[Callable[[Facts], str]] = []
    memos: dict[str, list[Memo[str]]] = {}  # of those, for each ROM

    def for_each(index: int, reading: Reading) -> list[str]:
        if (rom := reading.machines.sha256) not in memos:
            memos[rom] = [memo_of(reading.of(0), it) for it in texts]
        if memos[rom][index].known[0] not in reading.cache:
            reading.arrays([it.known[0] for it in memos[rom]])  # in one call
        return memos[rom][index].for_each(reading)

    def add(name: str, read: Callable[[Moment, Facts], str], hidden: bool = False) -> None:
        pack.add_field(name, partial(for_each, len(texts)), "text", hidden=hidden)
        texts.append(lambda facts: read(engine.moment(facts), facts))

    pack.add_field("mode", engine.signs.mode)
    pack.add_field("waiting_for", engine.signs.waiting)
    add("place", lambda now, facts: now.place or "")
    add("team", _team)
    add("items", partial(_carried, _items(*(it for it in POCKETS if it in spec.fields))))
    add("stored_items", _items("pc"), hidden=True)
    add("opponent", _opponent)
    if "sent_out" not in spec.fields:
        add("sent_out", _sent_out)
        parser.relevance["sent_out"] = parser.condition("battle != 'none'")
    if "travel" not in spec.fields:
        pack.add_field("travel", engine.signs.travel)
