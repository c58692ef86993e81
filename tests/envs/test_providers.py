"""Each protocol, against a loopback server whose replies the provider's own library accepts."""

import itertools
import json
import re

import pytest

from gbcore import Error
from gbcore.envs.agents import ChatModel, LanguageAgent, Run, turns
from gbcore.envs.agents.apis.prices import cost_of
from gbcore.envs.agents.exchange import Usage
from gbcore.envs.benchmark import compare, evaluate, select
from tests.support import needs
from tests.support.agents import DEMO, completion, endpoint

APIS = ["chat", "responses", "anthropic", "gemini"]
SHOP, WAIT = ("go_to", {"place": "shop"}), ("wait", {})
CUT_OFF, DECLINED = "cut off", "declined"


def chat(call, text, thinking, ending):
    reason = {CUT_OFF: "length"}.get(ending, "stop")
    calls = [(call[0], json.dumps(call[1]))] if call else []
    _, body = completion(*calls, text=text, reason=reason)
    body["choices"][0]["message"] |= {
        "reasoning_content": thinking,
        "refusal": "No." if ending == DECLINED else None,
    }
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 10,
        "total_tokens": 150,
    }  # thinking is in the total
    body |= {"id": "1", "created": 0, "model": "m", "object": "chat.completion"}
    body["usage"] = usage | {"prompt_tokens_details": {"cached_tokens": 60}}
    needs.module("openai.types.chat", "agents").ChatCompletion.model_validate(body)
    return body


def responses(call, text, thinking, ending):
    said = {"type": "output_text", "text": text, "annotations": []}
    content = [{"type": "refusal", "refusal": "No."} if ending == DECLINED else said]
    output = [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": thinking}]},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": content,
        },
    ]
    if call:
        output.append(
            {
                "type": "function_call",
                "call_id": "c",
                "name": call[0],
                "arguments": json.dumps(call[1]),
            }
        )
    usage = {"input_tokens": 100, "output_tokens": 50, "total_tokens": 150}
    usage["input_tokens_details"] = {"cached_tokens": 60, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 40}
    body = {"id": "1", "created_at": 0, "model": "m", "object": "response", "status": "completed"}
    body |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "error": None}
    if ending == CUT_OFF:
        body |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    body |= {"output": output, "usage": usage}
    needs.module("openai.types.responses", "agents").Response.model_validate(body)
    return body


def anthropic(call, text, thinking, ending):
    content = [
        {"type": "thinking", "thinking": thinking, "signature": "s"},
        {"type": "text", "text": text},
    ]
    content += [{"type": "tool_use", "id": "t", "name": call[0], "input": call[1]}] if call else []
    usage = {"input_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10}
    body = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": content}
    body["stop_reason"] = {CUT_OFF: "max_tokens", DECLINED: "refusal"}.get(ending, "end_turn")
    body["usage"] = usage | {"output_tokens": 50}
    needs.module("anthropic.types", "agents").Message.model_validate(body)
    return body


def gemini(call, text, thinking, ending):
    parts = [{"text": thinking, "thought": True}, {"text": text}]
    parts += [{"functionCall": {"name": call[0], "args": call[1]}}] if call else []
    reason = {CUT_OFF: "MAX_TOKENS", DECLINED: "SAFETY"}.get(ending, "STOP")
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "totalTokenCount": 150}
    body = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]}
    body["usageMetadata"] = usage | {"candidatesTokenCount": 10, "thoughtsTokenCount": 40}
    needs.module("google.genai.types", "agents").GenerateContentResponse.model_validate(body)
    return body


def answer(api, call=None, text="", thinking="", ending=None):
    """Of 100 tokens in, 60 of them cached, and 50 out with its thinking."""
    return 200, globals()[api](call, text, thinking, ending)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(turns, "FIRST_WAIT", 0.01)
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", f"key-of-{name.lower()}")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def run(tmp_path):
    with Run(tmp_path / "run", game=DEMO, task="enter_shop") as made:
        yield made


def play(run, api, answers, name="m", budgets=(), **model):
    with endpoint(answers) as (url, requests):
        url = url if api in ("chat", "responses") else url.removesuffix("/v1")
        return LanguageAgent(ChatModel(name, url, api=api, **model), **dict(budgets)).play(
            run
        ), requests


@pytest.mark.parametrize(
    ("api", "path", "key"),
    [
        ("chat", "/v1/chat/completions", "key-of-openai"),
        ("responses", "/v1/responses", "key-of-openai"),
        ("anthropic", "/v1/messages", "key-of-anthropic"),
        ("gemini", "/v1beta/models/m:generateContent", "key-of-gemini"),
    ],
)
def test_each_protocol_plays_with_its_own_key_and_counts_all_its_tokens(run, api, path, key):
    stop, [request] = play(run, api, [answer(api, SHOP, "East.", "Where?")], price=(2, 10, 0.5))
    assert (stop, request["path"], request["key"].split()[-1]) == ("success", path, key)
    assert ("blue roof" in json.dumps(request), "iVBORw0KGgo" in json.dumps(request)) == (
        True,
        True,
    )
    assert run.folder.step(1)["reasoning"] == "Where?\n\nEast."
    assert [run.metrics[it] for it in ("tokens_in", "tokens_cached", "tokens_out")] == [100, 60, 50]
    writing = 10 * 0.5 * (api == "anthropic")
    assert run.metrics["cost"] == pytest.approx((40 * 2 + 60 * 0.5 + 50 * 10 + writing) / 1e6)


@pytest.mark.parametrize("api", APIS)
def test_nothing_is_taken_from_an_answer_that_was_cut_off_or_declined(run, api):
    start = "press", {"buttons": "start"}
    answers = [
        answer(api, start, ending=CUT_OFF),
        answer(api, None, "press(start)", ending=CUT_OFF),
    ]
    answers += [
        answer(api, None, "press(start)", ending=DECLINED),
        answer(api, None, "", "press(start)"),
    ]
    _, requests = play(run, api, [*answers, answer(api, SHOP)])
    assert [run.metrics[it] for it in ("actions", "invalid", "cut_off", "declined")] == [
        {"go_to": 1},
        4,
        2,
        1,
    ]
    assert ("cut off" in json.dumps(requests[1]), run.metrics["cost"]) == (True, None)


OUTAGES = {
    "chat": [
        (200, {"error": {"code": 502, "message": "Provider returned error"}}),
        completion(text="press(start)", reason="error"),
        (200, {"choices": [{"message": {"content": "press(start)"}, "error": {"code": 429}}]}),
        (200, {"choices": []}),
        completion(text="press(start)", reason="network_error"),
        completion(),
    ],
    "responses": [
        (200, {"status": "failed", "output": [], "error": {"code": "server_error", "message": ""}}),
        (200, {"status": "cancelled", "output": []}),
    ],
    "anthropic": [
        (status, {"type": "error", "error": {"type": "overloaded_error"}}) for status in (529, 200)
    ],
    "gemini": [
        (503, {"error": {"code": 503, "status": "UNAVAILABLE"}}),
        (200, {"candidates": [{"finishReason": "OTHER"}]}),
    ],
}


@pytest.mark.parametrize("api", APIS)
@pytest.mark.slow
def test_an_outage_is_tried_again_and_is_never_the_models_answer(run, api):
    outages = [*OUTAGES[api], (200, b"<html>"), (429, {}), 0]  # the last hangs up
    with pytest.raises(Error, match="goes on from here"):
        play(run, api, outages, retries=len(outages) - 1)
    assert (run.metrics["turns"], run.view.stop["why"]) == (0, "error")
    assert play(run, api, [*outages, answer(api, SHOP)])[0] == "success"
    assert [run.metrics[it] for it in ("retries", "invalid", "steps")] == [len(outages), 0, 1]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_error_that_the_model_or_a_filter_caused_costs_a_turn(run, api):
    errors = [(400, "tool_use_failed"), (400, "content_filter"), (200, "bio_policy")]
    play(
        run, api, [*((status, {"error": {"code": it}}) for status, it in errors), answer(api, SHOP)]
    )
    assert [run.metrics[it] for it in ("invalid", "declined", "retries")] == [3, 2, 0]


def test_a_refused_request_is_not_sent_again_and_says_what_to_do(run):
    message = "Function tools with reasoning_effort are not supported. Please use /v1/responses."
    for refusal, said in (
        ((400, {"error": {"message": message}}), "Add --api responses"),
        ((200, {"error": {"code": 401, "message": "No auth"}}), "Check the API key"),
    ):
        with pytest.raises(Error, match=said):
            play(run, "chat", [refusal])


OVERFLOWS = {
    "chat": {
        "type": "exceed_context_size_error",
        "message": "request exceeds the available context size",
    },
    "responses": {"code": "context_length_exceeded"},
    "anthropic": {
        "type": "invalid_request_error",
        "message": "prompt is too long: 9 tokens > 8 maximum",
    },
    "gemini": {
        "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."
    },
}


@pytest.mark.parametrize("api", APIS)
def test_a_context_that_overflows_halves_the_history_and_keeps_the_newest(run, api):
    for frames in range(1, 41):
        run.act(f"wait({frames})")
    overflow = 400, {"error": OVERFLOWS[api]}
    _, requests = play(run, api, [overflow, answer(api, WAIT), answer(api, SHOP)])
    listed = [[*map(int, re.findall(r"(\d+)\. wait", json.dumps(it)))] for it in requests]
    assert [(it[0] > 19, it[-1]) for it in listed] == [(False, 40), (True, 40), (True, 41)]
    assert (run.metrics["invalid"], 300 < run.metrics["history_cut_to"] < 500) == (0, True)


def test_a_context_that_is_too_small_for_any_question_is_an_error(run):
    run.act("wait")
    with pytest.raises(Error, match="with no history"):
        play(run, "chat", itertools.repeat((400, {"error": OVERFLOWS["chat"]})))


def test_thinking_that_is_only_in_the_total_counts_against_the_budget(run):
    stop, requests = play(
        run, "chat", itertools.repeat(answer("chat", WAIT)), budgets={"max_tokens": 300}
    )
    assert (stop, len(requests)) == ("token_budget", 2)


@pytest.mark.parametrize(
    ("api", "reasoning", "part", "sent"),
    [
        ("chat", "low", "reasoning_effort", "low"),
        ("responses", "high", "reasoning", {"effort": "high", "summary": "auto"}),
        ("anthropic", "high", "output_config", {"effort": "high"}),
        ("anthropic", 2000, "thinking", {"type": "enabled", "budget_tokens": 2000}),
        ("anthropic", "none", "thinking", {"type": "disabled"}),
        (
            "gemini",
            "low",
            "generationConfig",
            {"thinkingConfig": {"thinkingLevel": "LOW", "includeThoughts": True}},
        ),
        (
            "gemini",
            0,
            "generationConfig",
            {"thinkingConfig": {"thinkingBudget": 0, "includeThoughts": False}},
        ),
    ],
)
def test_reasoning_is_asked_for_in_each_protocols_words(run, api, reasoning, part, sent):
    _, [request] = play(run, api, [answer(api, SHOP)], reasoning=reasoning)
    camel = re.sub(
        r"(thinking|include)_(\w)", lambda it: it[1] + it[2].upper(), json.dumps(request[part])
    )
    assert json.loads(camel) == sent  # Gemini takes a name in either form


def test_parameters_join_what_is_sent_already(run):
    more = {"temperature": 0, "reasoning": {"summary": "detailed"}}
    _, [request] = play(
        run,
        "responses",
        [answer("responses", WAIT)],
        budgets={"max_steps": 1},
        reasoning="low",
        parameters=more,
    )
    assert (request["temperature"], request["reasoning"]) == (
        0,
        {"effort": "low", "summary": "detailed"},
    )
    _, [request] = play(
        run, "gemini", [answer("gemini", SHOP)], reasoning=9, parameters={"top_p": 0.5}
    )
    assert sorted(request["generationConfig"]) == ["thinkingConfig", "topP"]


@pytest.mark.parametrize(
    ("api", "start"),
    [
        ("responses", lambda it: (it["tools"], it["input"][0])),
        ("anthropic", lambda it: (it["tools"], it["system"])),
        ("gemini", lambda it: (it["tools"], it["systemInstruction"])),
    ],
)
def test_what_a_provider_caches_is_the_same_when_the_legal_actions_change(run, api, start):
    answers = [answer(api, ("open_menu", {"entry": "bag"})), answer(api, WAIT)]
    _, (walking, in_menu) = play(run, api, answers, "gpt-6-sol", {"max_steps": 2})
    assert (start(walking) == start(in_menu), "go_to(place" in json.dumps(in_menu)) == (True, False)
    marks = {
        "responses": "prompt_cache_breakpoint",
        "anthropic": "cache_control",
        "gemini": "go_to",
    }
    assert marks[api] in json.dumps(start(in_menu))


def test_an_older_gpt_gets_no_breakpoint(run):
    _, [request] = play(run, "responses", [answer("responses", SHOP)], "gpt-5.4-mini")
    assert "prompt_cache" not in json.dumps(request)


def test_a_cost_is_the_providers_own_or_its_list_price_or_unknown():
    needs.module("genai_prices", "agents")
    usage = Usage(1_000_000, 100_000, cached=500_000, written=100_000)
    # Claude Haiku 4.5: $1 in, $0.10 read, $1.25 written and $5 out.
    assert cost_of(usage, "claude-haiku-4-5", "https://api.anthropic.com", None) == pytest.approx(
        1.075
    )
    for model, url in (
        ("gpt-4o", "https://api.openai.com/v1"),
        ("gemini-2.5-flash", "https://generativelanguage.googleapis.com"),
    ):
        assert cost_of(Usage(1000, 100, 500), model, url, None) > 0
    assert cost_of(usage, "claude-haiku-4-5", "http://127.0.0.1:8080/v1", None) is None
    assert cost_of(Usage(1, 1, cost=0.25), "m", "http://127.0.0.1:8080/v1", None) == 0.25


def test_a_name_chooses_its_protocol_only_where_no_endpoint_is_given():
    needs.module("google.genai", "agents")
    made = (
        ChatModel("claude-x"),
        ChatModel("gemini-x"),
        ChatModel("claude-x", "http://127.0.0.1:1/v1"),
    )
    assert [it.api for it in made] == ["anthropic", "gemini", "chat"]
    assert sorted(made[2].description) == ["images", "model", "parameters", "tools"]  # as released
    for wrong in ({"api": "claude"}, {"reasoning": 100}, {"reasoning": "hard"}, {"price": [1]}):
        with pytest.raises(Error):
            ChatModel("m", **wrong)


@pytest.mark.parametrize("api", APIS)
def test_a_constrained_answer_has_a_schema_in_place_of_tools(run, api):
    said = json.dumps({"thought": "<think>", "action": "go_to(shop)"})
    stop, [request] = play(run, api, [answer(api, None, said)], constrained=True)
    assert (stop, run.folder.step(1)["reasoning"], "tools" in request) == (
        "success",
        "<think>",
        False,
    )
    assert '"go_to(shop)"' in json.dumps(request)


@pytest.mark.parametrize("before", [[], ["open_menu(bag)"], ["go_to(shop)", "talk", "choose(Buy)"]])
def test_every_listed_call_is_legal_and_illegal_ones_fit_no_pattern(tmp_path, before):
    with Run(tmp_path, game=DEMO, task="buy_lantern") as run:
        for action in before:
            run.act(action)
        listed, *free = run.legal_calls()["anyOf"]
        calls = map(run.actions.read, listed["enum"])
        assert [it for it in calls if run.actions.refusal(it, None)] == []
        assert '"' not in "".join(listed["enum"])
        assert any(it.startswith("walk_to") for it in listed["enum"]) == (not before)
    tried = [
        "press(up*3 a+b)",
        "wait()",
        "hold(a, 30)",
        "note(a, b c)",
        "press(jump)",
        "wait(9999)",
        "walk_to(0, 0)",
    ]
    assert [it for it in tried if any(re.search(each["pattern"], it) for each in free)] == tried[:4]


def test_an_evaluation_leaves_an_outages_episodes_unfinished_and_unscored(tmp_path, gbcore):
    down, up = OUTAGES["chat"][0], answer("chat", SHOP)
    with endpoint([up, *[down] * 5, *[up] * 7]) as (url, requests):
        command = f"evaluate --model m --base-url {url} --game demo --task enter_shop --seeds 8"
        command += f" --retries 0 --jobs 1 --videos 0 --price 1,2 --out {tmp_path / 'out'}"
        said = gbcore(command, 1)
        assert (len(requests), "in no score: 7" in said, "Success: 100%" in said) == (6, True, True)
        assert "not complete" in (tmp_path / "out/report.html").read_text("utf-8")
        assert "unfinished episodes" in compare([tmp_path / "out"]).cautions[0]
        found = gbcore(f"{command} --json")
    assert (found["played"], found["unfinished"], found["all"]["success"][0]) == (7, 0, 1)
    assert (found["spent"]["tokens"], found["spent"]["cost"]) == (1200, pytest.approx(0.0016))


def test_an_evaluation_that_met_only_an_outage_has_no_score(tmp_path):
    with endpoint([(503, {})]) as (url, _):
        agent = LanguageAgent(ChatModel("m", url, retries=0))
        records = evaluate(agent, select(tasks=["buy_lantern"], suite="quick"), tmp_path)
    assert (len(records), records.normalised) == (1, None)
    assert "Succeeded in" not in (tmp_path / "report.html").read_text("utf-8")
