"""The MCP door: a tool for each action, one to observe, and one to zoom."""

import base64
import threading
from concurrent.futures import Future, wait
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from gbcore import __version__
from gbcore.envs.agents import Action, Observation, Reply, Run
from gbcore.envs.agents.history import said_in_words
from gbcore.envs.agents.messages import Offer
from gbcore.envs.agents.rendering import enlarged
from gbcore.envs.agents.zooming import ZOOM_OFFER, zoom_as_asked
from gbcore.errors import Error
from gbcore.support.workers import POLL_SECONDS

_OBSERVE = types.Tool(
    name="observe",
    description="Shows the game, the goal, your history and notes, and what is legal now.",
    input_schema={"type": "object", "properties": {}},
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_ZOOM = types.Tool(
    name=ZOOM_OFFER.name,
    description=ZOOM_OFFER.description,
    input_schema=ZOOM_OFFER.parameters,
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_OF_EVERY_ACTION = {
    "observation": {"type": "integer", "description": "The number of the last one that you saw."},
    "reasoning": {"type": "string", "description": "Why, in a sentence."},
}


def _tool(offer: Offer) -> types.Tool:
    properties = offer.parameters["properties"] | _OF_EVERY_ACTION
    schema = offer.parameters | {"properties": properties}
    return types.Tool(name=offer.name, description=offer.description, input_schema=schema)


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


def _zoomed(observation: Observation, action: Action) -> types.CallToolResult:
    call, picture = zoom_as_asked(observation.screen, action)
    text = types.TextContent(text=f"{call}, of observation {observation.id}")
    image = types.ImageContent(data=picture, mime_type="image/png")
    return types.CallToolResult(content=[text, image])


def mcp_server(run: Run) -> Server[Any]:
    """The tools are always the same, since many clients list them only once."""
    zooms = _ZOOM.name not in run.actions.skills  # a pack may have a skill of that name
    tools = [_OBSERVE, *[_ZOOM] * zooms, *map(_tool, run.actions.every())]
    shown: int | None = None

    def answer(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        nonlocal shown
        if zooms and name == _ZOOM.name:
            return _zoomed(run.observation, Action(name=name, arguments=arguments))
        reply = None
        if name != _OBSERVE.name:
            seen, reasoning = arguments.pop("observation", None), arguments.pop("reasoning", "")
            seen = (
                int(seen) if isinstance(seen, str) and seen.isdecimal() and len(seen) < 20 else seen
            )
            action = Action(name=name, arguments=arguments)
            reply = run.act(action, seen if type(seen) is int else shown, None, str(reasoning))
        observation = reply.observation if reply else run.observation
        shown = observation.id
        return _result(observation, reply)

    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await anyio.to_thread.run_sync(answer, call.name, dict(call.arguments or {}))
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
