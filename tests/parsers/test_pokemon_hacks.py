"""Packs that extend Red with a `.sym` file, which is made here from Red's own addresses."""

import pytest

from gbcore.envs import load_pack
from gbcore.errors import PackWarning
from gbcore.parsers.pokemon.red import RedEngine
from tests.parsers.test_pokemon import Game

pytestmark = pytest.mark.filterwarnings("error::gbcore.errors.PackWarning")


@pytest.fixture
def hack(tmp_path):
    def write(toml="", without=(), **added):
        symbols = RedEngine.usual_symbols() | load_pack("pokemon-red").parser.symbols | added
        lines = (
            f"{bank or 0:02X}:{address:04X} {name}\n"
            for name, (bank, address) in symbols.items()
            if name not in without
        )
        (tmp_path / "hack.sym").write_text("".join(lines))
        (tmp_path / "game.toml").write_text(
            f'extends = "pokemon-red"\n[rom]\nsymbols = "hack.sym"\n{toml}'
        )
        return str(tmp_path)

    return write


def moment(game):
    return game.pack.engine.moment(game.facts)


@pytest.mark.parametrize("name", ["wPlayerMoney", "MapHeaderBanks"])  # the pack's; the engine's
def test_a_symbol_that_the_hack_lacks_is_warned_of_by_name(hack, name):
    with pytest.warns(PackWarning, match=rf"hack.sym lacks {name}\. .*\[symbols\]"):
        load_pack(hack(without=[name]))


def test_the_hacks_pack_can_give_a_missing_symbol_its_name_or_address(hack):
    toml = '[symbols]\nwPlayerMoney = "wCash"\nMapHeaderBanks = "05:4000"'
    pack = load_pack(hack(toml, ["wPlayerMoney", "MapHeaderBanks"], wCash=(0, 0xC800)))
    assert pack.parser.symbols["wPlayerMoney"].address == 0xC800
    assert pack.parser.symbols["MapHeaderBanks"] == (5, 0x4000)


def test_an_older_name_is_accepted(hack):
    game = Game(hack(without=["wStatusFlags1"], wd728=(0, 0xC800)), "POKEMON RED")
    assert not moment(game).is_strong
    game.put(wd728=1)
    assert moment(game).is_strong


def test_a_table_of_names_is_as_long_as_the_symbols_say(hack):
    folder = hack(MoveNames=(0x40, 0x4000), NextTable=(0x40, 0x4000 + 2 * 200))
    game = Game(folder, "POKEMON RED", MoveNames=lambda it: it.text("A") * 199 + it.text("Z") * 9)
    assert [*moment(game).rom.moves.items()][-1] == (200, "Z")


def test_names_may_be_reached_through_pointers(hack):
    folder = hack(without=["MoveNames"], MoveNameJumpTable=(0x40, 0x4000), Words=(0x40, 0x4004))
    game = Game(
        folder,
        "POKEMON RED",
        MoveNameJumpTable=lambda it: it.pointer("Words", 5) + it.pointer("Words"),
        Words=lambda it: it.text("POKE") + it.text("PROD"),
    )
    assert moment(game).rom.moves == {1: "PROD", 2: "POKE"}


def test_the_hacks_pack_can_say_what_a_picture_looks_like(hack):
    game = Game(hack('[enums.looks]\n1 = "wizard"\n0x70 = "boulder"'), "POKEMON RED")
    game.put(wNumSprites=3, wToggleableObjectList=0xFF)
    for slot, picture in enumerate((1, 0x70, 2), 1):
        game.put(16 * slot, wSpriteStateData1=picture)
    assert [(it.name, it.kind) for it in moment(game).things()] == [
        ("wizard #1", "person"),
        ("boulder #2", "boulder"),
        ("rival #3", "person"),
    ]
