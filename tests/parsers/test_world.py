"""Worlds, held against the running games. Pokémon's skip without their owners' cartridges."""

import numpy as np
import pytest

from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.pictures import HeatMap
from gbcore.errors import UsageError
from gbcore.parsers.pokemon.blocks import PokemonWorld
from gbcore.parsers.pokemon.compression import decompressed
from gbcore.parsers.video import VideoMemory
from gbcore.parsers.world import World, WorldMap
from tests.support.own_games import owned


def flat(width, height, shade, neighbours=()):
    picture = np.full((16 * height, 16 * width, 3), shade, np.uint8)
    return WorldMap("flat", (width, height), lambda: picture, dict(neighbours))


# Only map 5 knows that it joins map 2, and it names a map that does not exist.
SMALL = World({2: flat(3, 2, 20), 3: flat(1, 1, 30), 5: flat(2, 2, 50, {2: (2, -1), 9: (0, 2)})})


def test_maps_that_join_share_an_area_and_an_unknown_map_has_its_own():
    maps, ones = np.array([2, 5, 3, 0, 4, 6, -1, 1 << 40]), np.ones(8, np.int64)
    areas, xs, ys = SMALL.locate(maps, ones, ones)
    assert areas.tolist() == [2, 2, 3, 0, 4, 6, -1, 1 << 40]
    assert (xs.tolist(), ys.tolist()) == ([3, 1, 1, 1, 1, 1, 1, 1], [1, 2, 1, 1, 1, 1, 1, 1])


def test_positions_may_be_lists_and_pokemons_wrap_at_an_edge():
    world = PokemonWorld(SMALL.maps)
    assert np.array_equal(SMALL.locate([2], [255], [1]), [[2], [257], [1]])
    assert np.array_equal(world.locate([2], [255], [1]), [[2], [1], [1]])
    with pytest.raises(UsageError, match="integer arrays"):
        world.locate([2], ["left"], [1])


def test_a_picture_has_each_map_in_its_place_and_is_clear_between_them():
    whole = SMALL.picture(2)
    assert whole[::16, ::16, 0].tolist() == [
        [0, 0, 20, 20, 20],
        [50, 50, 20, 20, 20],
        [50, 50, 0, 0, 0],
    ]
    assert np.array_equal(whole[..., 3] == 255, whole[..., 0] > 0)
    assert np.array_equal(SMALL.picture(2, (1, 1, 3, 3)), whole[16:48, 16:48])


def test_each_command_of_crystals_compression_gives_what_its_description_says():
    commands = {
        "02 01 02 03": "01 02 03",  # literal
        "21 07": "07 07",  # one byte
        "42 08 09": "08 09 08",  # two in turn
        "60": "00",
        "81 00 01": "02 03",  # a copy, from the start
        "A1 81": "40 C0",  # one with its bits flipped, from two back
        "C2 00 02": "03 02 01",  # one backwards
        "E4 21 05": "05" * 34,  # a long count
        "FF 00 09": "00",  # the end
    }
    data, wanted = (bytes.fromhex(" ".join(it)) for it in (commands, commands.values()))
    assert decompressed(data, len(wanted)) == wanted


def playing(game, start, **options):
    task = {"goal": "Play.", "success": False, "start": start}
    env = PackEnv(pack=owned(game), task=task, obs_type="ram", **options)
    env.reset()
    return env, env.pack.engine.world(env.gameboy)


def located(env, world):
    fields = (env.facts.reading.array(env.pack.parser.terms[it]) for it in ("map", "x", "y"))
    return np.concatenate(world.locate(*fields))


def background(gb):
    video = VideoMemory(gb)
    scroll = -video.register("scy"), -video.register("scx")
    return np.roll(video.tile_map("background"), scroll, (0, 1))[:144, :160]


@pytest.mark.parametrize("start", ["home", "village", "meadow", "cave"])
def test_the_demos_world_is_what_its_screen_shows(start):
    env, world = playing("demo", start)
    area, x, y = located(env, world) - (0, env.facts["x"], env.facts["y"])
    drawn = world.picture(area, (x, y, x + 10, y + 8))
    assert np.array_equal(drawn[..., :3], background(env.gameboy)[:128])


def test_the_demos_doors_at_an_edge_lie_side_by_side():
    env, world = playing("demo", "village", actions="skills")
    env.step("walk_to 4 6")
    before = located(env, world)
    env.step("move down")
    assert (env.facts["map"], *(located(env, world) - before)) == ("pond", 0, 0, 3)


def assert_the_screen_shows(env, world):
    area, x, y = located(env, world)
    drawn = world.picture(area, (x - 4, y - 4, x + 6, y + 5))
    is_same = (drawn[..., :3] == background(env.gameboy)).all(-1)
    assert is_same[drawn[..., 3] > 0].mean() > 0.99  # flowers and water move


@pytest.mark.extended
@pytest.mark.parametrize(
    ("game", "start", "edge", "way", "step"),
    [
        ("pokemon-red", "rival_fought", "10 0", "up", (0, -1)),
        ("pokemon-crystal", "totodile", "0 8", "left", (-1, 0)),
    ],
)
def test_crossing_an_edge_is_one_step_and_the_screen_shows_the_world(game, start, edge, way, step):
    env, world = playing(game, start, actions="skills")
    env.step(f"walk_to {edge}")
    town, before = env.facts["map"], located(env, world)
    assert_the_screen_shows(env, world)
    env.step(f"move {way}")
    assert (env.facts["map"] != town, *(located(env, world) - before)) == (True, 0, *step)
    assert_the_screen_shows(env, world)


@pytest.mark.extended
@pytest.mark.parametrize("game", ["pokemon-red", "pokemon-crystal"])
def test_the_screen_shows_the_worlds_picture_of_a_room(game):
    assert_the_screen_shows(*playing(game, "lab"))


@pytest.mark.extended
def test_crystals_position_does_not_jump_in_the_frames_between_two_maps():
    _, world = playing("pokemon-crystal", "bedroom")
    _, xs, _ = world.locate(np.array([2404, 2404, 2403]), np.array([0, 255, 59]), np.full(3, 8))
    assert np.diff(xs).tolist() == [-1, 0]


@pytest.mark.extended
def test_all_of_reds_outdoors_join_with_no_seam_out_of_place():
    _, world = playing("pokemon-red", "bedroom")
    corners = world.areas[0]
    assert sorted(corners) == [*range(0x0B), *range(0x0C, 0x25)]
    for number, corner in corners.items():
        for other, offset in world.maps[number].neighbours.items():
            assert tuple(np.add(corner, offset)) == corners[other]


@pytest.mark.extended
def test_reds_position_is_not_counted_on_the_new_map_while_a_door_fades():
    env, _ = playing("pokemon-red", "pallet", frame_skip=2, hold=2)
    heat = HeatMap(env)
    for _ in range(40):
        env.step("up")
        heat.add()
    assert set(heat.counts) == {(0, 5, 6), (37, 2, 7)}
