"""What the dashboard reads. None of it touches the game, or waits for an action."""

import base64
import json
import secrets
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from gbcore.envs.agents import Run
from gbcore.envs.agents.metrics import CHARTED
from gbcore.envs.agents.run import View

_PAGES = {
    "/": ("index.html", "text/html"),
    "/dashboard.js": ("dashboard.js", "text/javascript"),
    "/dashboard.css": ("dashboard.css", "text/css"),
}
_OF_A_STEP = ("step", "by", "action", "status", "detail", "said", "reasoning")


def _overview(run: Run, view: View, version: str) -> bytes:
    game = run.game
    overview = {
        "version": version,
        "title": game.pack.title,
        "task": run.settings.task,
        "subgoals_in_all": len(game.task.subgoals),
        "driver": view.driver,
        "observation": view.observation.model_dump(mode="json", exclude={"text", "history"}),
        "metrics": view.metrics,
        "series": dict(zip(("steps", *CHARTED), zip(*view.series, strict=True), strict=True)),
        "feed": view.feed,
    }
    return json.dumps(overview).encode()


def watching_routes(run: Run) -> APIRouter:
    routes, cached = APIRouter(tags=["dashboard"]), dict[str, bytes]()
    birth = secrets.token_hex(4)  # so that a page left open notices a restart

    @routes.get("/watch", responses={204: {"description": "Nothing is new."}})
    async def watch(after: str = "") -> Response:
        """The run as it stands, unless `after` is its `version` already."""
        view = run.view
        if (version := f"{birth}-{view.version}") == after:
            return Response(status_code=204)
        if version not in cached:
            cached.clear()
            cached[version] = _overview(run, view, version)
        return Response(cached[version], media_type="application/json")

    @routes.get("/watch/{step}", responses={404: {"description": "There is no such step."}})
    def past_step(step: int) -> dict[str, Any]:
        """An earlier action, and what was seen after it."""
        if not (line := run.folder.step(step)):
            raise HTTPException(404, "There is no such step.")
        picture = run.folder.screen_path(step)
        screen = base64.b64encode(picture.read_bytes() if picture.is_file() else b"").decode()
        return {**{key: line.get(key) for key in _OF_A_STEP}, **line["sight"], "screen": screen}

    for path, (name, kind) in _PAGES.items():
        page = Path(__file__).with_name("dashboard").joinpath(name).read_bytes()
        routes.add_api_route(path, _serving(page, kind), include_in_schema=False)
    return routes


def _serving(page: bytes, kind: str) -> Any:
    async def serve() -> Response:
        return Response(page, media_type=kind)

    return serve
