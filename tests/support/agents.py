"""A run behind a real server, a stand-in for a model's endpoint, and solutions as plain actions."""

import json
import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.authoring.verify import Solver
from tests.support import needs

DEMO = load_pack("demo")
KEY_HEADERS = "authorization", "x-api-key", "x-goog-api-key"


@cache
def solution(task):
    env, solver, calls = PackEnv(pack=DEMO, task=task, actions="skills"), Solver(), []
    _, info = env.reset(seed=0)
    solver.reset(env, 0)
    while not info["success"]:
        calls.append(solver(None, info))
        *_, info = env.step(calls[-1])
    return calls


def arguments(call):
    return {it.name: value for it, value in zip(call.skill.parameters, call.arguments, strict=True)}


@contextmanager
def served(run, port=0, **access):
    needs.module("fastapi", "agents")
    httpx = needs.module("httpx", "dev")
    from gbcore.apps.server.guard import Access
    from gbcore.apps.server.hosting import hosted, listen

    with (
        listen(Access(), port) as listener,
        hosted(run, Access(**access), listener) as url,
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        yield client


def completion(*calls, text=None, usage=(100, 10), reason=None):
    """Each call is a name, and its arguments as the model wrote them."""
    tool_calls = [
        {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": given}}
        for at, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls or None}
    counts = usage and dict(zip(("prompt_tokens", "completion_tokens"), usage, strict=True))
    return 200, {
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": counts,
    }


@contextmanager
def endpoint(answers):
    """Gives its URL and the requests so far. An answer is a status and a body, or seconds to hang."""
    needs.module("openai", "agents")
    answers, requests = iter(answers), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            key = next(filter(None, map(self.headers.get, KEY_HEADERS)), None)
            requests.append({**body, "key": key, "path": self.path, "at": time.monotonic()})
            if not isinstance(answer := next(answers), tuple):
                time.sleep(answer)
                return
            status, body, *headers = answer
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in [("content-type", "application/json"), *headers]:
                self.send_header(name, value)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
