import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from gbcore.envs.agents import Action, LanguageAgent, Run
from gbcore.envs.agents.turns import Turn
from tests.support import needs
from tests.support.agents import DEMO, served

MARKUP = '<img src=x onerror="document.title=1">'
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def chromium():
    needs.program("chromium", "chromium")
    playwright = needs.module("playwright.sync_api", "dev")
    with playwright.sync_playwright() as tools:
        launched = tools.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        playwright.expect.set_options(timeout=15_000)
        yield launched, playwright.expect
        launched.close()


@pytest.fixture
def browser(chromium, request):
    launched, expect = chromium
    page, problems = launched.new_page(**getattr(request, "param", {})), []
    page.on("pageerror", problems.append)
    yield page, expect
    page.close()
    assert problems == []


@pytest.fixture
def run(tmp_path):
    with Run(tmp_path / "run", game=DEMO, task="buy_lantern") as made:
        yield made


@contextmanager
def command(*words):
    """Gives the process and the URL that it serves."""
    needs.module("fastapi", "agents")
    words = [sys.executable, "-m", "gbcore", *words, "--port", "0"]
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, next(it.split()[-1] for it in process.stderr if it.startswith("Watch"))
        finally:
            process.kill()


def picture(observation):
    return f"data:image/png;base64,{observation.screen}"


@pytest.mark.slow
def test_the_dashboard_shows_recognised_text(browser, tmp_path):
    needs.ocr()
    page, expect = browser
    with Run(tmp_path, "demo", "none") as run, served(run) as client:
        run.act("wait(100)")
        page.goto(str(client.base_url))
        expect(page.locator("#recognised-card")).to_be_visible()
        expect(page.locator("#recognised-text")).to_contain_text("ADVENTURE")


@pytest.mark.slow
def test_the_dashboard_shows_a_run_scrubs_it_and_takes_it_over(browser, tmp_path):
    page, expect = browser
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    with (
        Run(tmp_path, game=DEMO, task="buy_lantern") as run,
        served(run, token="open-sesame") as client,
    ):
        run.act(Action(name="note", arguments={"topic": MARKUP, "text": MARKUP}), reasoning=MARKUP)
        page.goto(str(client.base_url))
        page.get_by_label("Token").fill("open-sesame")
        page.get_by_role("button", name="Watch").click()
        expect(page.locator("#feed .reasoning")).to_have_text(MARKUP)
        expect(page.locator("#notes dd")).to_have_text(MARKUP)
        assert page.locator("img").count() == 1

        run.act("go_to(shop)")
        expect(page.locator("#map-name")).to_have_text("Map: shop")
        expect(page.locator("#screen")).to_have_attribute(
            "src", f"data:image/png;base64,{run.observation.screen}"
        )
        expect(page.locator("#charts")).to_contain_text("Subgoals1 of 1")
        page.get_by_label("Step").fill("1")
        expect(page.locator("#map-name")).to_have_text("Map: village")
        page.get_by_role("button", name="Live").click()
        expect(page.locator("#map-name")).to_have_text("Map: shop")

        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#badges")).to_contain_text("paused")
        agent = LanguageAgent(lambda seen, feedback: Turn("Mine again.", ["talk"]), max_steps=4)
        playing = threading.Thread(target=agent.play, args=(run,), daemon=True)
        playing.start()
        page.get_by_role("button", name="Take over").click()
        expect(page.locator("#badges")).to_contain_text("taken over")
        assert (run.observation.id, run.metrics["comparable"]) == (2, True)
        page.keyboard.press("ArrowUp")
        expect(page.locator("#badges")).to_contain_text("not comparable: a person played")
        page.get_by_role("button", name="Hand back").click()
        expect(page.locator("#options")).to_have_text("BuySellLeave")
        playing.join()
        assert [run.folder.step(it)["action"] for it in (3, 4)] == ["press(up)", "talk()"]
        assert [url for url in urls if not url.startswith((str(client.base_url), "data:"))] == []
    expect(page.locator("#badges")).to_contain_text("stopped: step budget")


@pytest.mark.slow
@needs.posix
def test_the_ending_outlasts_the_agents_server_and_view_opens_the_run(browser, tmp_path):
    page, expect = browser
    go, folder = tmp_path / "go", tmp_path / "run"
    player = f"sh -c 'until [ -e {go} ]; do sleep 0.05; done; echo East.; echo go_to shop'"
    with command("agent", "--task", "enter_shop", "--command", player, "--out", folder) as (
        agent,
        url,
    ):
        page.goto(url)
        expect(page.locator("#badges")).to_contain_text("playing")
        go.touch()
        assert agent.wait(60) == 0
    expect(page.locator("#trouble")).to_contain_text("gbcore view")
    expect(page.locator("#badges")).to_contain_text("over: success")
    expect(page.locator("#ending")).to_contain_text("The goal was reached.")
    expect(page.locator("#now")).to_contain_text("East.")
    with command("view", folder) as (viewer, url):
        page.goto(url)
        expect(page.locator("#ending")).to_contain_text("The goal was reached.")
        expect(page.get_by_role("button", name="Pause")).to_be_hidden()
        page.get_by_role("button", name="Replay").click()
        expect(page.locator("#motion")).to_be_visible()
        assert page.request.post(f"{url}action", data={"action": "wait"}).status == 404
        viewer.terminate()
        assert viewer.wait(30) == 0


@pytest.mark.slow
@needs.posix
def test_a_hung_server_is_not_playing_and_no_number_stands_over_another_picture(browser, run):
    page, expect = browser
    last = [run.act(it).observation for it in ("move(left)", "go_to(shop)")][-1]
    run.close()
    with command("serve", "--out", run.folder.path) as (server, url):
        page.goto(url)
        expect(page.locator("#badges")).to_contain_text("playing")
        server.send_signal(signal.SIGSTOP)
        with page.expect_event("requestfailed", lambda it: it.url.endswith("watch/1")):
            page.get_by_label("Step").fill("1")
        expect(page.locator("#badges")).to_contain_text("no connection")
        server.send_signal(signal.SIGCONT)
        expect(page.locator("#badges")).to_contain_text("playing")
        expect(page.get_by_label("Step")).to_have_value("2")
        expect(page.locator("#position")).to_have_text("2 of 2")
        expect(page.locator("#screen")).to_have_attribute("src", picture(last))


@pytest.mark.slow
def test_an_action_is_seen_moving_and_the_visited_map_grows(browser, run):
    page, expect = browser
    with served(run) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#atlas-name")).to_have_text("Visited: village")
        page.evaluate("""() => {
            window.seen = new Set();
            setInterval(() => motion.hidden || seen.add(motion.toDataURL()), 20);
        }""")
        run.act("go_to(shop)")
        run.act("mark(3, 3, <b>counter</b>)")
        expect(page.locator("#markers")).to_have_text("<b>counter</b> (3, 3)")
        expect(page.locator("#motion")).to_be_hidden()
        assert page.evaluate("seen.size") > 5
        page.get_by_label("Place", exact=True).select_option("village")
        expect(page.locator("#ways")).to_have_text("to shop")


@pytest.mark.slow
def test_the_history_holds_still_for_a_reader_and_reaches_every_invalid_action(browser, run):
    page, expect = browser
    run.act("teleport")
    for _ in range(70):
        run.act("wait(1)", reasoning="A long thought.\n" * 40)
    with served(run) as client:
        page.goto(str(client.base_url))
        entry = page.locator('#feed [data-step="70"]')
        entry.locator(".reasoning").evaluate("it => it.scrollTop = 100")
        entry.locator("code").hover()
        page.mouse.down()
        run.act("wait(2)")
        expect(page.locator("#newer")).to_have_text("1 newer")
        page.mouse.up()
        expect(page.locator("#position")).to_have_text("70 of 71")
        page.mouse.move(0, 0)
        expect(page.locator("#feed article").first).to_contain_text("wait(2)")
        assert entry.locator(".reasoning").evaluate("it => it.scrollTop") == 100
        for entries in (61, 72):
            page.get_by_role("button", name="Older").click()
            expect(page.locator("#feed article")).to_have_count(entries)
        expect(page.get_by_role("button", name="Older")).to_be_hidden()
        page.get_by_label("Only invalid").check()
        expect(page.locator("#feed code")).to_have_text(["teleport"])
        run.act("fly")
        expect(page.locator("#feed code")).to_have_text(["fly", "teleport"])


@pytest.mark.slow
def test_no_key_is_lost_to_a_slow_server_or_to_the_slider(browser, run):
    page, expect = browser
    run.act("wait")
    run.hand_to("human")
    with served(run) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#pad")).to_be_visible()
        page.get_by_label("Step").fill("0")
        page.get_by_label("Step").focus()
        with run._changed:
            for key in ("ArrowLeft", "ArrowRight", "Z", "ArrowDown"):
                page.keyboard.press(key)
        expect(page.locator("#position")).to_have_text("5 of 5")
    pressed = [it["arguments"][0] for it in run.folder.steps_from(2, 5)]
    assert pressed == ["left", "right", "b", "down"]


@pytest.mark.slow
@pytest.mark.parametrize("browser", [PHONE], indirect=True)
def test_a_phone_shows_the_picture_with_its_reasoning_or_with_a_pad_for_thumbs(browser, run):
    page, expect = browser
    run.act("go_to(shop)", reasoning="The shop is east.")
    with served(run) as client:
        page.goto(str(client.base_url))
        for part in ("#screen", "#now .reasoning"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Take over").tap()
        for part in ("#screen", "#pad"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        boxes = [it.bounding_box() for it in page.locator("#pad button").all()]
        assert min(min(it["width"], it["height"]) for it in boxes) >= 44
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
