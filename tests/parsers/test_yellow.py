"""Yellow's decoders, on memory images and a ROM that are made here."""

import pytest

from gbcore.envs import load_pack
from gbcore.parsers.pokemon.red import RedEngine
from gbcore.parsers.pokemon.red_layouts import map_numbers
from gbcore.parsers.pokemon.yellow import YellowEngine
from tests.parsers.test_pokemon import CALL, Game


def yellow(**tables):
    return Game("pokemon-yellow", "POKEMON YELLOW", **tables)


def things(game):
    return [(it.name, it.kind, it.tile) for it in game.pack.engine.moment(game.facts).things()]


def test_yellow_gets_its_own_engine_and_blue_keeps_reds():
    engines = [type(load_pack(it).engine) for it in ("pokemon-yellow", "pokemon-blue")]
    assert engines == [YellowEngine, RedEngine]


def test_yellow_inherits_none_of_reds_addresses():
    pack = load_pack("pokemon-yellow")
    homes = {pack.document.layer_of(("symbols", it)).path.parent for it in pack.spec.symbols}
    assert homes == {pack.folder}
    lacking = RedEngine.usual_symbols().keys() - YellowEngine.usual_symbols().keys()
    assert lacking == {"HiddenEventPointers"}  # Yellow keeps each pointer beside its map


def test_an_item_ball_has_a_later_picture_than_in_red():
    game = yellow()
    game.put(wNumSprites=2, wToggleableObjectList=0xFF)
    game.put(16, wSpriteStateData1=0x47, wSpriteStateData2=[0, 0, 0, 0, 7, 5])
    game.put(32, wSpriteStateData1=0x3E, wSpriteStateData2=[0, 0, 0, 0, 4, 4])
    assert things(game) == [("item ball #1", "item", (1, 3)), ("policewoman #2", "person", (0, 0))]


@pytest.mark.parametrize(("flags", "tiles"), [(0, []), (0x02, [(2, 5)]), (0x0A, [])])
def test_pikachu_is_in_the_way_only_where_it_stays_put_in_sight(flags, tiles):
    game = yellow()
    game.put(wPikachuOverworldStateFlags=flags)
    game.put(16 * 15 + 4, wSpriteStateData2=[9, 6])
    assert [tile for *_, tile in things(game)] == tiles


def test_a_map_exists_if_its_header_is_sound():
    header = bytes([0, 4, 4, 0, 0x50, 0, 0x51, 0, 0x52, 0])
    game = yellow(
        ItemNames=header + bytes([0, 200, 200]) + header[3:],
        MapHeaderBanks=lambda it: bytes([it.symbols["ItemNames"].bank, 0x70] * 2),
        MapHeaderPointers=lambda it: it.pointer("ItemNames") * 2 + it.pointer("ItemNames", 10),
    )
    assert map_numbers(game.pack.engine.moment(game.facts).rom) == [0]


def test_a_pointer_that_the_text_engine_saved_is_no_way_back():
    game = yellow(DisplayTownMap=bytes([CALL]), TextCommand_BCD=bytes([CALL]))
    way_back = game.pointer("DisplayTownMap", 3)
    bank = bytes([0x80, game.symbols["DisplayTownMap"].bank])
    game.called_from("wStack", bank, way_back)
    assert game.scene.mode == "town_map"
    game.called_from("wStack", bank, game.pointer("TextCommand_BCD", 3), way_back)
    assert game.scene.mode == "cutscene"


def test_a_word_is_a_saved_bank_only_with_flags_that_the_cpu_can_have():
    game = yellow(DisplayTownMap=bytes([CALL]))
    not_flags = bytes([0xC4, game.symbols["DisplayTownMap"].bank])
    game.called_from("wStack", not_flags, game.pointer("DisplayTownMap", 3))
    assert game.scene.mode == "cutscene"
