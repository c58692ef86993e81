import base64
import io
import itertools
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from gbcore import Error, GameBoy, Movie
from gbcore.envs.agents import Action, ChatModel, LanguageAgent, Program, Run
from gbcore.envs.agents.program import words_of
from gbcore.envs.agents.turns import turn_from_text
from gbcore.envs.benchmark import evaluate, select
from tests.support import needs
from tests.support.agents import DEMO, completion, endpoint

KEY = "sk-test-0123456789abcdef"
GO_TO_SHOP = ("go_to", '{"place": "shop"}')
SHOP = Action(name="go_to", arguments={"place": "shop"})
WAIT = completion(("wait", "{}"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Run(tmp_path / "run", game=DEMO, task="enter_shop") as made:
        yield made


def play(run, answers, model=(), **budgets):
    with endpoint(answers) as (url, requests):
        return LanguageAgent(ChatModel("m", url, **dict(model)), **budgets).play(run), requests


def asked(request):
    return request["messages"][1]["content"][0]["text"]


def test_a_model_gets_the_picture_the_words_and_the_legal_tools(run):
    stop, [request] = play(run, [completion(GO_TO_SHOP, text="The shop is east.")])
    picture = request["messages"][1]["content"][1]["image_url"]["url"].partition(",")[2]
    tools = [tool["function"]["name"] for tool in request["tools"]]
    assert Image.open(io.BytesIO(base64.b64decode(picture))).size == (480, 432)
    assert ("blue roof" in asked(request), "walk_to" in tools, "choose" in tools) == (
        True,
        True,
        False,
    )
    assert (stop, run.metrics["tokens"], request["key"]) == ("success", 110, f"Bearer {KEY}")
    assert run.folder.step(1)["reasoning"] == "The shop is east."


def test_rate_limits_time_outs_and_failures_are_tried_again_after_a_wait(run):
    faults = [(429, {}, ("retry-after", "0.3")), 1.0, (503, b"busy", ("retry-after", "0.01"))]
    stop, requests = play(run, [*faults, completion(GO_TO_SHOP)], {"timeout": 0.5})
    assert (stop, run.metrics["retries"], run.metrics["steps"]) == ("success", 3, 1)
    assert requests[1]["at"] - requests[0]["at"] >= 0.3


def test_malformed_answers_are_survived_and_explained(run):
    answers = [
        completion(("go_to", '{"place": ')),
        completion(("go_to", '["shop"]')),
        completion(("teleport", "{}")),
        completion(text="I am not sure."),
        (200, {"choices": [{"message": {"tool_calls": [7]}}], "usage": {"prompt_tokens": "many"}}),
        (400, {"error": {"code": "tool_use_failed"}}),
        completion(text="Off I go.\n`go_to(shop)`", usage=None),
    ]
    stop, requests = play(run, answers)
    assert (stop, run.metrics["invalid"], run.metrics["steps"]) == ("success", 6, 1)
    assert "not a JSON object" in asked(requests[1])
    assert "no action 'teleport'" in asked(requests[3])


def test_of_several_calls_the_notes_and_only_the_first_move_are_applied(run):
    right = ("move", '{"direction": "right"}')
    answers = [
        completion(("note", '{"topic": "t", "text": "x"}'), right, right),
        completion(GO_TO_SHOP),
    ]
    _, requests = play(run, answers)
    assert run.metrics["actions"] == {"move": 1, "note": 1, "go_to": 1}
    assert ("- t: x" in asked(requests[1]), "move(right): stale" in asked(requests[1])) == (
        True,
        True,
    )


@pytest.mark.parametrize(
    ("answer", "budgets", "stop", "turns"),
    [
        (WAIT, {"max_steps": 4}, "step_budget", 4),
        (WAIT, {"max_tokens": 300}, "token_budget", 3),
        (completion(text="Hmm."), {"patience": 5}, "no_valid_action", 5),
    ],
)
def test_it_stops_at_its_budget(run, answer, budgets, stop, turns):
    assert (play(run, itertools.repeat(answer), **budgets)[0], run.metrics["turns"]) == (
        stop,
        turns,
    )


def test_the_key_reaches_no_file_and_no_message_even_when_it_is_echoed(run):
    note = ("note", json.dumps({"topic": KEY, "text": KEY}))
    echoes = [
        completion(note, text=KEY),
        completion((KEY, "{}")),
        (503, KEY.encode(), ("retry-after", "0")),
    ]
    with pytest.raises(Error, match="Check the API key") as failure:
        play(run, [*echoes, (401, {"error": {"message": f"Wrong key: {KEY}"}})])
    run.close()
    kept = b"".join(path.read_bytes() for path in run.folder.path.glob("*.*"))
    assert (KEY in str(failure.value), KEY.encode() in kept, b"[secret]" in kept) == (
        False,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("move(up)", "move(up)"),
        ("I could wait(3).\n\n**Action:** `press(a)`.", "press(a)"),
        ("```\r\nwalk_to(3, 4)\r\n```\r\nThat should do it.", "walk_to(3, 4)"),
        ("Let me see.\nmove up", "move up"),
        (
            '<tool_call>{"name": "wait", "arguments": {"frames": 3}}</tool_call>',
            Action(name="wait", arguments={"frames": 3}),
        ),
        ("Final answer: go_to(shop)", "go_to(shop)"),
        ("The shop is east.\n**Final Answer:** $\\boxed{go_to(shop)}$", "go_to(shop)"),
        ("press(a) would not help.</think>go_to(shop)", "go_to(shop)"),
        ("<think>\npress(start)\n</think>\n<answer>go_to(shop)</answer>", "go_to(shop)"),
        ("[THINK]\npress(start)\n[/THINK]go_to(shop)  # to buy it", "go_to(shop)"),
        ("<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>wait()<|end|>", "wait()"),
        ("go_to(shop)\nWait for the door to open.", "go_to(shop)"),
        ("go_to(shop)\nmove on from there", "go_to(shop)"),
        ("go_to(shop)\nOption(s) are listed (above)", "go_to(shop)"),
        ("go_to(shop)\n- wait(3) would be slow", "go_to(shop)"),
        ("wait(3)\nteleport(shop)", "teleport(shop)"),
        ("note(door, it is (probably) locked)", "note(door, it is (probably) locked)"),
        ('{"name": "go_to", "parameters": {"place": "shop"}}', SHOP),
        ('wait(3)\n```json\n{\n "parameters": {"place": "shop"},\n "name": "go_to"\n}\n```', SHOP),
        ('{"function": {"name": "go_to", "arguments": "{\\"place\\": \\"shop\\"}"}}', SHOP),
        ('{"thought": "East.", "action": "go_to(shop)"}', "go_to(shop)"),
        (
            '{"name": "enter_name", "arguments": {"name": "ADA"}}',
            Action(name="enter_name", arguments={"name": "ADA"}),
        ),
        ("go_to(shop)\n\nNext steps:\n1. talk(clerk)\n2. choose(Buy)", "go_to(shop)"),
        ("Earlier I tried:\n- press(a)\nThat failed, so:\nmove up", "move up"),
        ("Options:\n1. press(a)\n2. wait(60)\nI will go with go_to(shop).", "go_to(shop)"),
        ("Options:\n- go_to(shop)\n- press(b)\n\nBest action: go_to(shop)", "go_to(shop)"),
        ("go_to(shop)\n<reasoning>\npress(b)\n</reasoning>", "go_to(shop)"),
        ("go_to(shop)\nThen I can talk(clerk).", "go_to(shop)"),
        *((it, "go_to(shop)") for it in ("__go_to(shop)__", r"+ go\_to(shop)", '"go_to(shop)"')),
        *((it, "go_to(shop)") for it in ("[go_to(shop)]", "The answer is go_to(shop)")),
        ('{"action": "go_to", "place": "shop", "reason": "East."}', SHOP),
        ('{"tool_calls": [{"function": {"name": "go_to", "arguments": {"place": "shop"}}}]}', SHOP),
        ('note(x, {"name": "Ada"})', 'note(x, {"name": "Ada"})'),
        ("Options:\n1. press(a)\n2. wait(60)", None),
        ("I should not press(start).", None),
        *((f"{it}\npress(start)", None) for it in ("◁think▷", "<seed:think>", "<|channel>thought")),
        ("<think>I could\npress(start)", None),
        ("<think>Hm.</think>\nwait()\n<think>Or rather\npress(start)", None),
        ("<think>\npress(start)\n</think>", None),
        pytest.param(f"<think>{'Hm. ' * 20_000}\npress(start)", None, id="long thinking"),
        ("Assume nothing about this place.", None),
        ("Hello there.", None),
        ("", None),
    ],
)
def test_an_action_is_found_in_plain_text(run, text, action):
    assert turn_from_text(text, run.observation).actions == ([action] if action else [])


def test_a_command_on_windows_keeps_its_paths():
    command = r"""C:\Users\O'Neil\py.exe "C:\My Agents\new.py" \\lab\share --at=#1 {screen}"""
    words = [
        r"C:\Users\O'Neil\py.exe",
        r"C:\My Agents\new.py",
        r"\\lab\share",
        "--at=#1",
        "{screen}",
    ]
    assert words_of(command, is_windows=True) == words
    assert words_of(r"py my\ agent.py 'a b' #1", is_windows=False) == [
        "py",
        "my agent.py",
        "a b",
        "#1",
    ]


def script(tmp_path, body):
    (tmp_path / "player.py").write_text(f"import json, os, pathlib, sys, time\n{body}")
    return [sys.executable, "-S", str(tmp_path / "player.py")]


@pytest.mark.slow
def test_a_program_reads_the_question_and_is_tried_again_when_it_fails_or_hangs(run, tmp_path):
    body = f"""
tries = pathlib.Path({str(tmp_path / "tries")!r})
tries.open("a").write(".")
[sys.exit, time.sleep, int][len(tries.read_text("utf-8")) - 1](60)
assert "blue roof" in sys.stdin.read() and open(sys.argv[1], "rb").read(4) == b"\\x89PNG"
print("go_to(shop)" if json.load(open(os.environ["GBCORE_OBSERVATION"]))["id"] == 0 else "")
"""
    program = Program([*script(tmp_path, body), "{screen}", "--key", "not-in-the-environment"], 1.5)
    assert (LanguageAgent(program).play(run), run.metrics["retries"]) == ("success", 2)
    assert "not-in-the" not in str(program.description)
    with pytest.raises(Error, match=r"exit status 1\. no luck"):
        Program(script(tmp_path, "sys.exit('no luck')"), retries=0)(run.observation, "")


@pytest.mark.slow
@needs.posix
def test_after_kill_9_the_same_command_goes_on_from_the_last_action(tmp_path):
    body = "print('move(%s)' % ['right', 'left'][json.load(open(sys.argv[1]))['id'] % 2])"
    player = " ".join([*script(tmp_path, body), "{observation}"])
    options = ["--start", "village", "--command", player, "--max-steps", "40", "--json"]
    command = [sys.executable, "-m", "gbcore", "agent", *options, "--out", tmp_path / "run"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        while not (tmp_path / "run/screens/000009.png").exists():
            assert first.poll() is None
            time.sleep(0.002)
        os.kill(first.pid, signal.SIGKILL)
    second = subprocess.run(command, capture_output=True, text=True, check=True)
    figures = json.loads(second.stdout)
    assert (figures["statuses"], figures["comparable"]) == ({"done": 40}, True)
    assert "going on from step" in second.stderr
    movie = Movie.load(tmp_path / "run/movie.gbm")
    movie.play(GameBoy("demo"))
    assert movie.frames == figures["frames"]


def test_evaluate_takes_a_language_agent_and_goes_on_within_an_episode(tmp_path):
    entries = select([DEMO], ["enter_shop"])
    with endpoint([WAIT, (403, {}), completion(GO_TO_SHOP)]) as (url, _):
        agent = LanguageAgent(ChatModel("m", url), level="everything")
        [failed], [record] = (evaluate(agent, entries, tmp_path, 1, processes=1) for _ in range(2))
    assert (failed["reason"], record["reason"], record["metrics"]["tokens"]) == (
        "error",
        "success",
        220,
    )
    assert (tmp_path / record["video"]).exists()
    with pytest.raises(Error, match="agent_details"):
        evaluate(LanguageAgent(ChatModel("m", url), level="pixels"), entries, tmp_path, 1)
