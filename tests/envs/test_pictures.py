import gymnasium
import numpy as np
import pytest
from PIL import Image, ImageSequence

from gbcore import Error
from gbcore.envs import load_pack
from gbcore.envs.pictures import GridVideo, HeatMap, grid_video
from gbcore.envs.pictures.heat_drawing import OPACITY, PLAIN, RAMP, drawing
from gbcore.parsers.world import World
from tests.support import needs

WALK = {"goal": "Walk.", "start": "village", "success": False}


def demo(count=2, task=WALK, **options):
    envs = gymnasium.make_vec("gbcore/demo-v0", count, task=task, obs_type="features", **options)
    envs.reset(seed=0)
    return envs


def bare(folder, fields):
    """A pack for the demo's ROM, with no engine."""
    (folder / "game.toml").write_text(f'format = 1\n[rom]\nlibrary = "demo"\n[fields]\n{fields}')
    env = gymnasium.make("gbcore/Pack-v0", pack=load_pack(folder))
    env.reset()
    return env


def share_in(picture, color):
    """Of the pixels that have that heat over a plain background."""
    blended = (OPACITY * color + (255 - OPACITY) * np.array(PLAIN)) / 255
    return (abs(np.array(picture) - blended) < 2).all(-1).mean()


def test_each_step_of_each_environment_is_counted_where_it_ends(tmp_path):
    envs = demo()
    heat, eastern = HeatMap(gymnasium.wrappers.vector.ClipReward(envs, 0)), HeatMap(envs, "x > 1")
    for actions in (["down", "none"], ["right", "none"]):
        envs.step(actions)
        heat.add()
        eastern.add()
    assert heat.counts == {(1, 1, 2): 2, (1, 1, 3): 1, (1, 2, 3): 1}
    assert eastern.counts == {(1, 2, 3): 1}
    heat.save(tmp_path / "heat.png")
    assert np.array_equal(Image.open(tmp_path / "heat.png"), heat.picture())


def test_single_environments_in_gymnasiums_own_vector_are_counted():
    envs = demo(vectorization_mode="sync")
    heat = HeatMap(envs)
    heat.add()
    assert heat.counts == {(1, 1, 2): 2}


@pytest.mark.parametrize("has_expression", [True, False])
def test_the_title_screen_is_nowhere(has_expression, monkeypatch):
    envs = demo(task={"goal": "Wait.", "success": False})
    if not has_expression:
        monkeypatch.setattr(envs.pack.engine, "placed_expression", None)
    heat = HeatMap(envs)
    heat.add()
    assert (heat.counts, heat.picture().ndim) == ({}, 3)
    envs.reset(options={"start_state": "village"})
    heat.add()
    assert heat.counts == {(1, 1, 2): 2}


def test_a_position_off_its_map_is_not_drawn_and_a_visited_room_is():
    heat = HeatMap(demo())
    heat.counts[1, 4, 4] = 1
    village = heat.picture()
    heat.counts[1, 255, 4] = 9
    assert np.array_equal(heat.picture(), village)
    heat.counts[0, 4, 4] = 1
    assert heat.picture().size > 1.5 * village.size


def test_colours_follow_the_logarithm_of_the_count():
    picture = drawing(np.array([(0, 0, 0, 1), (0, 1, 0, 100), (0, 3, 0, 10_000)]), World({}), {})
    cell = 32 * 32 / picture.width / picture.height
    assert [round(share_in(picture, it) / cell) for it in RAMP] == [1, 0, 1, 0, 1]


def test_positions_far_apart_fit_in_a_picture_of_bounded_size():
    picture = drawing(np.array([(0, -9, 0, 1), (0, 60_000, 60_000, 5)]), World({}), {})
    assert max(picture.size) < 2000
    assert share_in(picture, RAMP[-1]) > 0


@pytest.mark.parametrize(("when", "counts"), [("false", {(0, 3, 4): 1}), ("y < 0", {})])
def test_with_no_engine_a_position_counts_while_its_field_matters(tmp_path, when, counts):
    heat = HeatMap(bare(tmp_path, f'x = {{ value = "3", when = "{when}" }}\ny = {{ value = "4" }}'))
    heat.add()
    assert heat.counts == counts
    assert (share_in(heat.picture(), RAMP[0]) > 0) == bool(counts)


def test_mistakes_are_clear(tmp_path):
    video = GridVideo(demo(render_mode="rgb_array"))
    for mistake, message in [
        (lambda: HeatMap(bare(tmp_path, "x = 0xC000")), "needs numbers `x` and `y`"),
        (lambda: HeatMap(gymnasium.make("gbcore/GameBoy-v0")), "needs a pack's environment"),
        (lambda: HeatMap(demo(), "coin > 1"), "Did you mean 'coins'"),
        (lambda: GridVideo(demo()), 'render_mode="rgb_array"'),
        (lambda: video.save(tmp_path / "grid.avi"), r"\.gif or an \.mp4"),
        (lambda: video.save(tmp_path / "grid.gif"), "no pictures"),
    ]:
        with pytest.raises(Error, match=message):
            mistake()


def test_a_grid_shows_each_screen_though_the_observation_has_no_picture(tmp_path):
    envs = demo(4, render_mode="rgb_array")
    video = GridVideo(envs, screens=3)
    envs.step(["none", "right", "down", "start"])
    video.add()
    video.save(tmp_path / "grid.gif")
    grid = np.array(Image.open(tmp_path / "grid.gif").convert("RGB")).reshape(2, 146, 2, 162, 3)
    *cells, spare = grid[:, 1:-1, :, 1:-1].swapaxes(1, 2).reshape(4, 144, 160, 3)
    assert np.array_equal(cells, envs.render()[:3])
    assert (len({it.tobytes() for it in cells}), np.ptp(spare)) == (3, 0)


class Counting:
    """Each of its screens is one shade lighter."""

    render_mode, shade = "rgb_array", 0

    def render(self):
        return np.full((144, 160, 3), self.shade, np.uint8)


def test_a_long_video_keeps_steps_evenly_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr(grid_video, "MOST_PICTURES", 8)
    video = GridVideo([env := Counting()])
    for env.shade in range(100):
        video.add()
    video.save(tmp_path / "grid.gif")
    frames = ImageSequence.Iterator(Image.open(tmp_path / "grid.gif"))
    assert [it.convert("L").getpixel((9, 9)) for it in frames] == [*range(0, 100, 16)]


def test_an_mp4_has_a_frame_for_each_step(tmp_path):
    av, video = needs.module("av", "video"), GridVideo([env := Counting(), env])
    for env.shade in (0, 100, 200):
        video.add()
    video.save(tmp_path / "grid.mp4")
    with av.open(tmp_path / "grid.mp4") as file:
        frames = [it.to_ndarray(format="rgb24") for it in file.decode(video=0)]
    assert [it[99, 99, 0] for it in frames] == pytest.approx([0, 100, 200], abs=3)
