import shutil
import threading

import pytest

from gbcore.envs.agents import Action, LanguageAgent, Run
from gbcore.envs.agents.turns import Turn
from tests.support import needs
from tests.support.agents import DEMO, served

MARKUP = '<img src=x onerror="document.title=1">'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def browser():
    needs.program("chromium", "chromium")
    playwright = needs.module("playwright.sync_api", "dev")
    with playwright.sync_playwright() as tools:
        launched = tools.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield launched.new_page(), playwright.expect
        launched.close()


def test_the_dashboard_shows_recognised_text(browser, tmp_path):
    needs.ocr()
    page, expect = browser
    with Run(tmp_path, "demo", "none") as run, served(run) as client:
        run.act("wait(100)")
        page.goto(str(client.base_url))
        expect(page.locator("#recognised-card")).to_be_visible()
        expect(page.locator("#recognised-text")).to_contain_text("ADVENTURE")


def test_the_dashboard_shows_a_run_scrubs_it_and_takes_it_over(browser, tmp_path):
    page, expect = browser
    problems, urls = [], []
    page.on("pageerror", problems.append)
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
    expect(page.locator("#trouble")).to_contain_text("not answering")
    assert problems == []
