"""A run over MCP: a tool for each action, one to observe, and those that look things up."""

import base64
import hashlib
import threading
from concurrent.futures import Future, wait
from typing import Any
from uuid import uuid4

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from gbcore import __version__
from gbcore.envs.agents import Action, Observation, Reply, Run
from gbcore.envs.agents.actions import JUMPS, offer_of
from gbcore.envs.agents.history import said_in_words
from gbcore.envs.agents.lookups import Found, look_up, lookups_of
from gbcore.envs.agents.messages import Offer
from gbcore.envs.agents.rendering import enlarged
from gbcore.errors import Error
from gbcore.support.workers import POLL_SECONDS

_OBSERVE = Offer(
    name="observe",
    description="Shows the game, the goal, your history and notes, and what is legal now.",
    parameters={"type": "object", "properties": {}},
)
_OF_EVERY_ACTION = {
    "observation": {
        "type": "integer",
        "description": "The number of the last one that you saw, to be refused if the game has "
        "moved on since. Leave it out to send several moves at once.",
    },
    "reasoning": {"type": "string", "description": "Why, in a sentence."},
}


def _tool(offer: Offer, is_action: bool, is_repeatable: bool) -> types.Tool:
    """A client asks its user before a tool that may destroy something, which is its default."""
    properties = offer.parameters["properties"] | (_OF_EVERY_ACTION if is_action else {})
    title = offer.name.replace("_", " ").capitalize()
    return types.Tool(
        name=offer.name,
        title=title,
        description=offer.description,
        input_schema=offer.parameters | {"properties": properties},
        annotations=types.ToolAnnotations(
            title=title,
            read_only_hint=not is_action,
            destructive_hint=offer.name in JUMPS,
            idempotent_hint=is_repeatable,
            open_world_hint=False,
        ),
    )


def _result(observation: Observation, reply: Reply | None = None) -> types.CallToolResult:
    """A client keeps its own history, so only `observe` repeats ours."""
    text = observation.text
    if reply:
        said = [said_in_words(reply.said, reply.recognised)] if reply.said else []
        again = ["This was a retry, and was not applied again."] if reply.repeated else []
        brief = text.replace(f"{observation.history}\n\n", "", 1) if observation.history else text
        text = "\n".join([str(reply), *said, *again, "", brief])
    picture = base64.b64encode(enlarged(observation.screen)).decode()
    return types.CallToolResult(
        content=[
            types.TextContent(text=text),
            types.ImageContent(data=picture, mime_type="image/png"),
        ],
        is_error=bool(reply and reply.is_refusal),
    )


def _looked_up(found: Found, observation: Observation) -> types.CallToolResult:
    text = types.TextContent(text=found.text or f"{found.call}, of observation {observation.id}")
    image = types.ImageContent(data=found.picture, mime_type="image/png")
    return types.CallToolResult(content=[text, image] if found.picture else [text])


class _Calls:
    """Takes a client's calls in the order that they came. Its own moves do not make them stale."""

    def __init__(self, run: Run) -> None:
        self._run, self.lookups = run, lookups_of(run)
        self._in_order = anyio.Lock()
        self._shown: int | None = None
        self._own = range(0)  # the observations since someone else last played

    async def take(self, name: str, arguments: dict[str, Any], id: Any) -> types.CallToolResult:
        shown = self._shown
        async with self._in_order:
            return await anyio.to_thread.run_sync(self._answer, name, arguments, id, shown)

    def _answer(
        self, name: str, arguments: dict[str, Any], id: Any, shown: int | None
    ) -> types.CallToolResult:
        if skill := self.lookups.get(name):
            found = look_up(self._run, skill, Action(name=name, arguments=arguments))
            return _looked_up(found, self._run.observation)
        reply = None if name == _OBSERVE.name else self._act(name, arguments, id, shown)
        observation = reply.observation if reply else self._run.observation
        self._shown = observation.id
        return _result(observation, reply)

    def _act(self, name: str, arguments: dict[str, Any], id: Any, shown: int | None) -> Reply:
        stated, reasoning = arguments.pop("observation", None), arguments.pop("reasoning", "")
        if isinstance(stated, str) and stated.isdecimal() and len(stated) < 20:
            stated = int(stated)
        seen: int | None
        if type(stated) is int:
            # Only the same request is a retry: a model may well want the same press twice.
            seen, key = (
                stated,
                hashlib.sha256(ascii((id, stated, name, arguments)).encode()).hexdigest(),
            )
        else:
            seen, key = self._own[-1] if shown in self._own else shown, uuid4().hex
        reply = self._run.act(Action(name=name, arguments=arguments), seen, key, str(reasoning))
        if not (reply.is_refusal or reply.repeated):
            step = reply.observation.id
            self._own = range(self._own.start if step - 1 in self._own else step - 1, step + 1)
        return reply


def mcp_server(run: Run) -> Server[Any]:
    """The tools are always the same, since many clients list them only once."""
    calls = _Calls(run)
    tools = [_tool(it, False, True) for it in (_OBSERVE, *map(offer_of, calls.lookups.values()))]
    tools += (_tool(it, True, run.actions.is_writing(it.name)) for it in run.actions.every())

    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await calls.take(call.name, dict(call.arguments or {}), context.request_id)
        except Error as cause:
            return types.CallToolResult(content=[types.TextContent(text=str(cause))], is_error=True)

    instructions = f"{run.prompt} Begin with `observe`."
    handlers: dict[str, Any] = {"on_list_tools": list_tools, "on_call_tool": call_tool}
    return Server("gbcore", version=__version__, instructions=instructions, **handlers)


def serve_on_stdio(run: Run) -> None:
    """Nothing can interrupt a read of the input, so this thread only waits, and hears Ctrl-C."""
    outcome = Future[None]()

    async def serve() -> None:
        server = mcp_server(run)
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    def work() -> None:
        try:
            outcome.set_result(anyio.run(serve))
        except BaseException as cause:
            outcome.set_exception(cause)

    threading.Thread(target=work, daemon=True).start()
    while wait([outcome], POLL_SECONDS).not_done:
        pass
    outcome.result()
