import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from gbcore import Error, GameBoy, Movie, Recorder
from gbcore.errors import DivergenceError
from gbcore.media.movie import video_of
from tests.support.roms import make_rom


@pytest.fixture
def movie(demo):
    recorder = Recorder(demo)
    for buttons, frames in (("left", 20), ((), 0), ("left", 5), ("right+a", 40), ((), 35)):
        demo.hold(buttons)
        demo.run(frames)
    return recorder.finish(note="a test")


def test_a_saved_movie_replays_to_the_very_same_state(demo, movie, tmp_path):
    movie.save(tmp_path / "play.gbm")
    loaded, gb = Movie.load(tmp_path / "play.gbm"), GameBoy("demo")
    loaded.play(gb)
    assert (loaded, loaded.frames, gb.snapshot()) == (movie, 100, demo.snapshot())
    assert (tmp_path / "play.gbm").stat().st_size < 20_000


def test_a_replay_that_differs_names_the_first_frame_that_does(movie):
    gb = GameBoy("demo")
    frames = movie.frames_on(gb)
    while next(frames) < 60:
        pass
    gb.memory["best"] = 9
    with pytest.raises(DivergenceError, match="frame 61 of 100") as raised:
        list(frames)
    assert raised.value.frame == 61


def test_a_difference_in_the_cartridges_ram_alone_is_found_at_the_end(movie):
    with pytest.raises(DivergenceError, match="frame 100"):
        replace(movie, digest="0" * 64).play(GameBoy("demo"))


def test_play_that_buttons_do_not_explain_is_refused(demo):
    recorder = Recorder(demo)
    demo.run(5)
    demo.memory["lives"] = 9
    with pytest.raises(Error, match="memory was written"):
        recorder.finish()


def test_a_movie_for_another_rom_says_so(movie):
    with pytest.raises(Error, match="another ROM, 'STARFALL'"):
        movie.play(GameBoy(make_rom()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer release"),
        ({"inputs": [[1, 5]]}, "damaged"),
        ({"inputs": 3}, "damaged"),
    ],
)
def test_a_bad_movie_file_is_a_clear_error(movie, tmp_path, change, message):
    movie.save(tmp_path / "good.gbm")
    with (
        zipfile.ZipFile(tmp_path / "good.gbm") as good,
        zipfile.ZipFile(tmp_path / "bad.gbm", "w") as bad,
    ):
        for name in good.namelist():
            data = good.read(name)
            bad.writestr(
                name, json.dumps(json.loads(data) | change) if name.endswith("json") else data
            )
    with pytest.raises(Error, match=message):
        Movie.load(tmp_path / "bad.gbm")


def test_a_video_that_ends_on_a_blank_screen_shows_what_follows():
    gb = GameBoy("demo")
    recorder = Recorder(gb)
    gb.run(1)
    assert len(Image.fromarray(gb.screen).getcolors()) == 1
    video = Image.open(io.BytesIO(video_of(recorder.finish(), gb)))
    video.seek(video.n_frames - 1)
    assert gb.frame == 1
    gb.run(40)
    assert np.array_equal(video.convert("RGB"), gb.screen)
