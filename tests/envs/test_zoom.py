import asyncio
import base64
import io
import sys

import numpy as np
import pytest
from PIL import Image

from gbcore import Error
from gbcore.envs.agents import ChatModel, LanguageAgent, Program, Run
from gbcore.envs.agents.zooming import MARGIN
from tests.support import needs
from tests.support.agents import DEMO, completion, endpoint, served

ZOOM = completion(("zoom", '{"x": 16, "y": 96, "width": 64, "grid": 8}'))
WAIT = completion(("wait", "{}"))


@pytest.fixture
def run(tmp_path):
    with Run(tmp_path, "demo", "none", screen_text=False) as made:
        made.act("wait(100)")
        yield made


def pixels(png):
    return np.array(Image.open(io.BytesIO(png)))


def pictures_in(request):
    urls = (it["image_url"]["url"] for it in request["messages"][1]["content"][1:])
    return [base64.b64decode(it.partition(",")[2]) for it in urls]


def test_a_crop_is_the_screens_own_pixels_and_takes_no_time(run):
    before, crop = run.observation, pixels(run.zoom(40, 56, 80, 24))
    assert (crop == run.game.gameboy.screen[56:80, 40:120].repeat(8, 0).repeat(8, 1)).all()
    assert (run.observation, run.game.gameboy.frame) == (before, before.frame)


def test_a_grid_lies_on_the_screens_coordinates_with_labels_beside_it(run):
    plain, gridded = (pixels(run.zoom(10, 20, 40, 40, grid)) for grid in (0, 16))
    is_changed = (gridded[MARGIN:, MARGIN:][:640, :640] != plain).any(-1)
    assert (np.flatnonzero(is_changed.all(0)) / 16 + 10).tolist() == [16, 32, 48]
    assert (np.flatnonzero(is_changed.all(1)) / 16 + 20).tolist() == [32, 48]
    labels = np.flatnonzero((gridded[: MARGIN - 5] < 128).all(-1).any(0))
    assert {round((x - MARGIN) / 16 + 10) for x in labels} == {16, 32, 48}


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"x": 160}, "x must be from 0 to 159"),
        ({"y": 100, "height": 50}, "the height must be from 0 to 44"),
        ({"width": -1}, "the width must be"),
        ({"grid": 1}, "at least 4"),
    ],
)
def test_a_part_that_is_not_on_the_screen_is_refused(run, wrong, complaint):
    with pytest.raises(Error, match=complaint):
        run.zoom(**wrong)


def test_http_and_mcp_give_the_same_picture(run):
    async def by_mcp(url):
        async with needs.module("mcp", "agents").Client(url) as client:
            assert "zoom" in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("zoom", {"x": 500})).is_error
            return (await client.call_tool("zoom", {"y": 96, "grid": 16})).content[1].data

    with served(run) as client:
        assert client.get("/zoom?y=96&grid=16").content == run.zoom(y=96, grid=16)
        assert [client.get(f"/zoom?x={it}").status_code for it in (500, "left")] == [400, 400]
        picture = asyncio.run(by_mcp(f"{client.base_url}/mcp"))
    assert (base64.b64decode(picture), run.observation.id) == (run.zoom(y=96, grid=16), 1)


def test_a_model_gets_what_it_zoomed_in_on_in_its_next_turn_only(run):
    wanted = run.zoom(16, 96, 64, grid=8)
    with endpoint([ZOOM, WAIT, WAIT]) as (url, requests):
        LanguageAgent(ChatModel("m", url), max_steps=3).play(run)
    assert [pictures_in(it)[1:] for it in requests] == [[], [wanted], []]
    assert (run.metrics["turns"], run.metrics["invalid"]) == (3, 0)


def test_a_model_that_only_zooms_is_stopped(run):
    with endpoint([ZOOM] * 5) as (url, requests):
        stop = LanguageAgent(ChatModel("m", url), patience=2).play(run)
    assert (stop, len(requests), run.observation.id) == ("no_valid_action", 5, 1)
    assert "now take an action" in requests[-1]["messages"][1]["content"][0]["text"]


def test_a_program_can_zoom(run):
    script = (
        "import sys; from PIL import Image; width = Image.open(sys.argv[1]).width;"
        "print('zoom(0, 0, 20, 10)' if width == 480 else f'note(width, {width})')"
    )
    LanguageAgent(Program([sys.executable, "-c", script, "{screen}"]), max_steps=2).play(run)
    assert run.observation.notes == {"width": "640"}


@pytest.mark.parametrize("zoom", [None, True])
def test_with_a_pack_a_model_is_offered_it_only_on_request(tmp_path, zoom):
    with Run(tmp_path, game=DEMO) as run, endpoint([WAIT]) as (url, requests):
        agent = LanguageAgent(ChatModel("m", url), max_steps=1, zoom=zoom)
        agent.play(run)
    tools = [it["function"]["name"] for it in requests[0]["tools"]]
    assert ("zoom" in tools, "zoom" in agent.description) == (bool(zoom), bool(zoom))
