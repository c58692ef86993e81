import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gbcore import Error
from gbcore.envs.agents import Run
from tests.support import needs
from tests.support.agents import DEMO, arguments, served, solution

TOKEN = "correct-horse"


@pytest.fixture
def run(tmp_path):
    with Run(tmp_path / "run", game=DEMO, task="buy_lantern") as made:
        yield made


@pytest.mark.parametrize(
    "task",
    [pytest.param(it, marks=[pytest.mark.slow] * (it != "buy_lantern")) for it in DEMO.tasks],
)
def test_every_demo_task_is_solved_over_http(tmp_path, task):
    with Run(tmp_path, game=DEMO, task=task) as run, served(run) as client:
        seen = client.get("/observation").json()
        for call in solution(task):
            assert call.skill.name in [offer["name"] for offer in seen["actions"]]
            reply = client.post("/action", json={"action": str(call), "observation": seen["id"]})
            seen = reply.raise_for_status().json()["observation"]
    assert (run.metrics["success"], run.metrics["comparable"]) == (True, True)


async def solve_by_mcp(server, task):
    async with needs.module("mcp", "agents").Client(server) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool("observe")
        assert [part.type for part in result.content] == ["text", "image"]
        assert (await client.call_tool("move", {"direction": "sideways"})).is_error
        for call in solution(task):
            result = await client.call_tool(call.skill.name, arguments(call))
            assert (call.skill.name in tools, result.is_error) == (True, False)
    return result.content[0].text


@pytest.mark.parametrize("task", DEMO.tasks)
@pytest.mark.slow
def test_every_demo_task_is_solved_by_an_mcp_client(tmp_path, task):
    with Run(tmp_path, game=DEMO, task=task) as run, served(run) as client:
        asyncio.run(solve_by_mcp(f"{client.base_url}/mcp", task))
    assert run.metrics["success"]


@pytest.mark.slow
def test_gbcore_mcp_speaks_on_standard_input_and_output(tmp_path):
    words = ["-m", "gbcore", "mcp", "--task", "buy_lantern", "--out", str(tmp_path / "run")]
    server = needs.module("mcp", "agents").StdioServerParameters(command=sys.executable, args=words)
    assert "The run is over: success." in asyncio.run(solve_by_mcp(server, "buy_lantern"))
    assert json.loads((tmp_path / "run/summary.json").read_text("utf-8"))["success"]


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
@needs.posix
@pytest.mark.slow
def test_gbcore_mcp_ends_in_good_order_on_a_signal_while_its_input_is_open(tmp_path, sent):
    needs.module("mcp", "agents")
    command, pipe = [sys.executable, "-m", "gbcore", "mcp", "--out", tmp_path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(sent)
        assert (process.wait(30), (tmp_path / "movie.gbm").exists()) == (0, True)


def test_an_mcp_client_is_refused_when_a_person_has_played_since_it_looked(run):
    async def play(url):
        async with needs.module("mcp", "agents").Client(url) as client:
            await client.call_tool("observe")
            run.hand_to("human")
            run.act("wait", by="human")
            run.hand_to("agent")
            return [(await client.call_tool("wait")).content[0].text[:13] for _ in range(2)]

    with served(run) as client:
        assert asyncio.run(play(f"{client.base_url}/mcp")) == ["wait(): stale", "wait(): done\n"]


def over_mcp(run, *calls, at_once=True):
    """Returns the first line of each reply."""

    async def play(url):
        async with needs.module("mcp", "agents").Client(url) as client:
            await client.call_tool("observe")
            made = [client.call_tool(*it) for it in calls]
            results = await asyncio.gather(*made) if at_once else [await it for it in made]
        return [it.content[0].text.partition("\n")[0] for it in results]

    with served(run) as client:
        return asyncio.run(play(f"{client.base_url}/mcp"))


def test_the_same_press_three_times_at_once_is_three_presses(run):
    assert over_mcp(run, *[("press", {"buttons": "down"})] * 3) == ["press(down): done"] * 3
    assert run.observation.id == 3


def test_a_second_move_from_a_stated_observation_is_stale_and_no_retry(run):
    replies = over_mcp(run, *[("wait", {"observation": 0})] * 2, at_once=False)
    assert ([it[:13] for it in replies], run.observation.id) == (
        ["wait(): done", "wait(): stale"],
        1,
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_note_and_a_move_from_one_observation_are_both_applied(run, order):
    note = "note", {"topic": "shop", "text": "east", "observation": 0}
    over_mcp(run, *[note, ("wait", {"observation": 0})][::order], at_once=False)
    assert run.metrics["actions"] == {"note": 1, "wait": 1}


def test_tools_say_which_only_look_and_which_can_lose_progress(tmp_path):
    async def hints(url):
        async with needs.module("mcp", "agents").Client(url) as client:
            return {it.name: it.annotations for it in (await client.list_tools()).tools}

    with Run(tmp_path, game=DEMO, scored=False) as run, served(run) as client:
        found = asyncio.run(hints(f"{client.base_url}/mcp"))
    having = lambda hint: {name for name, it in found.items() if getattr(it, hint) is not False}  # noqa: E731
    assert having("read_only_hint") == {"observe", "zoom", "recall", "show_map"}
    assert (having("destructive_hint"), having("open_world_hint")) == (
        {"load_state", "write_memory"},
        set(),
    )


def test_history_and_maps_are_looked_up_over_http_and_mcp(run):
    run.act("go_to(shop)")
    [recalled, shown] = over_mcp(
        run, ("recall", {"words": "SHOP"}), ("show_map", {"place": "village"})
    )
    assert (recalled[:20], shown[:8], run.observation.id) == ("1. go_to(shop): done", "village,", 1)
    with served(run) as client:
        assert client.get("/recall?words=shop").json()["text"] == recalled
        assert client.get("/map?place=village").json()["text"] == run.show_map("village")
        assert client.get("/map?place=summit").status_code == 400


def test_a_persons_typos_are_not_the_agents(run):
    run.hand_to("human")
    assert run.act("mvoe(up)", by="human").status == "invalid"
    assert (run.metrics["invalid"], run.metrics["comparable"]) == (0, True)


def test_a_pause_outlasts_a_restart_of_the_server_and_holds_up_no_run_without_one(run):
    run.hand_to("nobody")
    run.note_stop("interrupted")
    run.close()
    with Run(run.folder.path) as again, served(again) as client:
        assert client.get("/watch").json()["stop"] is None
        assert client.post("/action", json={"action": "wait"}).status_code == 423
    with Run(run.folder.path) as alone:
        assert alone.act("wait").status == "done"
    with Run(run.folder.path) as again, served(again) as client:
        assert client.get("/health").json()["driver"] == "agent"


def test_each_refusal_has_its_status_and_the_api_is_described(run):
    def code(path="/action", **body):
        return client.post(path, json=body).status_code

    with served(run) as client:
        assert client.get("/health").json()["status"] == "ok"
        assert code(action={"name": "move", "arguments": {"direction": "right"}}) == 200
        assert [code(action="fly"), code(action="wait", observation=0), code(acton="wait")] == [
            422,
            409,
            400,
        ]
        assert [
            code("/human/action", action="wait"),
            code("/driver", driver="nobody"),
            code(action="wait"),
        ] == [423, 200, 423]
        for body in (b"{", b"\xff", b"[]", b'{"action": "wait", "\\ud800": 1}'):
            assert (
                client.post(
                    "/action", content=body, headers={"content-type": "application/json"}
                ).status_code
                == 400
            )
        assert [client.get(f"/watch/{step}").status_code for step in (1, 2, -1, "run.json")] == [
            200,
            404,
            404,
            400,
        ]
        assert {"/health", "/observation", "/action"} < set(
            client.get("/openapi.json").json()["paths"]
        )
    assert run.observation.id == 1


def test_foreign_hosts_and_origins_and_large_bodies_are_refused(run):
    with served(run) as client:
        port, wait = client.base_url.port, {"action": "wait"}
        hosts = [
            "evil.example",
            f"localhost.evil.example:{port}",
            "evil.example@localhost",
            "192.0.2.1",
            "[",
        ]
        origins = ["http://evil.example", "null", f"http://127.0.0.1:{port + 1}"]
        for headers in [*({"host": it} for it in hosts), *({"origin": it} for it in origins)]:
            for path in ("/action", "/mcp"):
                assert client.post(path, json=wait, headers=headers).status_code == 403
        large = json.dumps(wait | {"reasoning": "x" * 70_000}).encode()
        for content in (large, iter([large])):  # with a length, and in chunks
            assert (
                client.post(
                    "/action", content=content, headers={"content-type": "application/json"}
                ).status_code
                == 413
            )
        own = {"host": f"localhost:{port}", "origin": f"http://localhost:{port}"}
        assert client.post("/action", json=wait, headers=own).json()["observation"]["id"] == 1


def test_any_address_but_loopback_needs_a_token_on_every_route_with_data(run):
    with pytest.raises(Error, match="needs a token"), served(run, host="0.0.0.0"):
        pass
    with served(run, host="0.0.0.0", token=TOKEN, names=["lab"]) as client:
        for path in ("/health", "/observation", "/watch", "/watch/0", "/mcp", "/openapi.json"):
            for given in ("", "Bearer wrong", TOKEN):
                assert client.get(path, headers={"authorization": given}).status_code == 401
        client.headers["authorization"] = f"Bearer {TOKEN}"
        hosts = ("192.0.2.1:80", "lab", "evil.example")
        assert [client.get("/health", headers={"host": it}).status_code for it in hosts] == [
            200,
            200,
            403,
        ]


def test_watching_waits_for_no_action_and_changes_nothing(run):
    with served(run) as client, run._changed:
        before = run.game.gameboy.snapshot(), (run.folder.path / "log.jsonl").read_bytes()
        version = client.get("/watch").json()["version"]
        assert client.get("/watch", params={"after": version}).status_code == 204
        assert (
            client.get("/watch/0").json()["screen"] == client.get("/observation").json()["screen"]
        )
        assert (run.game.gameboy.snapshot(), (run.folder.path / "log.jsonl").read_bytes()) == before


def test_the_commands_explain_what_is_wrong(gbcore, monkeypatch):
    needs.module("fastapi", "agents")
    monkeypatch.delenv("GBCORE_TOKEN", raising=False)
    assert "needs a token" in gbcore("serve --host 0.0.0.0", 2)
    assert "either --model" in gbcore("agent", 2)
    assert "no program 'nosuch'" in gbcore("agent --command nosuch", 2)
    assert "'pixels', 'player' or 'everything'" in gbcore("serve --port 0 --level all", 2)
    assert "either an AGENT" in gbcore("evaluate random --level pixels", 2)


@needs.posix
@pytest.mark.slow
def test_evaluate_takes_a_program(gbcore):
    options = "--game demo --task enter_shop --seeds 2 --videos 0 --jobs 2 --json"
    Path("player.py").write_text("print('go_to(shop)')")
    player = f'"{Path(sys.executable).as_posix()} player.py"'
    assert gbcore(f"evaluate --command {player} {options}")["all"]["success"][0] == 1
