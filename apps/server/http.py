"""The routes of a run that is being played, and of one that is only watched."""

import json
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from pydantic import BaseModel, ConfigDict, Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from gbcore import __version__
from gbcore.envs.agents import Action, Observation, Reply, Run
from gbcore.envs.agents.messages import INVALID, OVER, PAUSED, STALE, Driver
from gbcore.envs.agents.reading import StoredRun
from gbcore.errors import Error, UsageError

from .guard import Access, Guard
from .mcp_tools import mcp_server
from .watching import Overview, watching_routes

BODY_LIMIT = 64 * 1024

_CODES = {INVALID: 422, STALE: 409, PAUSED: 423, OVER: 410}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    code: {"model": Reply, "description": f"Nothing changed: {status}."}
    for status, code in _CODES.items()
}
_REFUSALS[400] = {"description": "The body is not a request."}
_PICTURE: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/png": {}}},
    400: {"description": "That is not a part of the screen."},
}
_LOOKUP: dict[int | str, dict[str, Any]] = {400: {"description": "It cannot be looked up."}}


class ActionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Annotated[str | Action, Field(examples=["press(start)", "walk_to(3, 4)"])]
    observation: Annotated[
        int | None,
        Field(description="The id of the one it was chosen from. An old one is refused."),
    ] = None
    id: Annotated[
        str | None, Field(max_length=200, description="Any text that is the same in a retry.")
    ] = None
    reasoning: Annotated[str, Field(description="For the log and the dashboard.")] = ""


class Handover(BaseModel):
    driver: Driver


def _json(text: str, status: int = 200) -> Response:
    return Response(text, status, media_type="application/json")


async def _bad_request(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    problems = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors()[:5])
    example = 'Send JSON, as application/json, such as {"action": "press(a)"}.'
    advice = f" {example}" if request.method == "POST" else ""
    return _json(json.dumps({"detail": f"{'; '.join(problems)}.{advice}"}), 400)


async def _failure(request: Request, error: Exception) -> Response:
    return _json(json.dumps({"detail": str(error)}), 400 if isinstance(error, UsageError) else 500)


def _guarded(run: Run | StoredRun, access: Access, **more: Any) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="gbcore",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: _bad_request, Error: _failure},
        **more,
    )
    app.state.overview = Overview(run)
    app.include_router(watching_routes(run, app.state.overview))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_LIMIT)
    app.add_middleware(Guard, access=access)
    return app


def http_app(run: Run | StoredRun, access: Access) -> FastAPI:
    if isinstance(run, StoredRun):
        return _guarded(run, access)
    mcp = StreamableHTTPSessionManager(mcp_server(run), json_response=True, stateless=True)
    app = _guarded(run, access, lifespan=lambda app: mcp.run())

    def apply(request: ActionRequest, by: Driver) -> Response:
        reply = run.act(request.action, request.observation, request.id, request.reasoning, by)
        return _json(reply.model_dump_json(), _CODES.get(reply.status, 200))

    @app.get("/health")
    async def health() -> dict[str, Any]:
        view = run.view
        standing = {"observation": view.observation.id, "ending": view.observation.ending}
        return {"status": "ok", "version": __version__, "driver": view.driver, **standing}

    @app.get("/observation", response_model=Observation)
    async def observation() -> Response:
        """The picture and the state, of one frame."""
        return _json(run.observation.model_dump_json())

    @app.get("/zoom", response_class=Response, responses=_PICTURE)
    def zoom(x: int = 0, y: int = 0, width: int = 0, height: int = 0, grid: int = 0) -> Response:
        """A part of the picture, enlarged. By default it reaches the edges. `grid` draws labelled
        lines that many pixels apart."""
        return Response(run.zoom(x, y, width, height, grid), media_type="image/png")

    @app.get("/recall", responses=_LOOKUP)
    def recall(words: str = "", before: int = 0) -> dict[str, str]:
        """The newest actions that have all the words. `before` is a step, to go further back."""
        return {"text": run.recall(words, before)}

    @app.get("/map", responses=_LOOKUP)
    def show_map(place: str = "") -> dict[str, str]:
        """All that has been seen of a visited place, by default this one."""
        return {"text": run.show_map(place)}

    @app.post("/action", response_model=Reply, responses=_REFUSALS)
    def action(request: ActionRequest) -> Response:
        """Takes one action, as text or by name and arguments."""
        return apply(request, "agent")

    @app.post("/driver", tags=["dashboard"])
    def driver(handover: Handover) -> Handover:
        """Gives the controls to the agent, to a person, or to nobody."""
        run.hand_to(handover.driver)
        return handover

    @app.post("/human/action", response_model=Reply, responses=_REFUSALS, tags=["dashboard"])
    def human_action(request: ActionRequest) -> Response:
        """A person's action, after which the run is not comparable."""
        return apply(request, "human")

    app.router.add_route("/mcp", StreamableHTTPASGIApp(mcp), include_in_schema=False)  # type: ignore[arg-type]
    return app
