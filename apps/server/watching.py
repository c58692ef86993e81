"""What the dashboard reads. None of it touches the game, or waits for an action."""

import base64
import json
import secrets
import time
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from gbcore.envs.agents import Run
from gbcore.envs.agents.metrics import CHARTED, STUCK_AFTER
from gbcore.envs.agents.run import View

FRESH_FOR = 0.2  # seconds, so that many watchers cost little more than one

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
        "full_scale": {"subgoals": len(game.task.subgoals), "stuck_for": STUCK_AFTER},
        "driver": view.driver,
        "observation": view.observation.model_dump(mode="json", exclude={"text", "history"}),
        "metrics": view.metrics,
        "series": dict(zip(("steps", *CHARTED), zip(*view.series, strict=True), strict=True)),
        "feed": view.feed,
    }
    return json.dumps(overview).encode()


def watching_routes(run: Run) -> APIRouter:
    routes = APIRouter(tags=["dashboard"])
    version, overview, made_at = "", b"", -FRESH_FOR
    birth = secrets.token_hex(4)  # so that a page left open notices a restart

    @routes.get("/watch", responses={204: {"description": "Nothing is new."}})
    async def watch(after: str = "") -> Response:
        """The run as it stands, unless `after` is its `version` already."""
        nonlocal version, overview, made_at
        view, now = run.view, time.monotonic()
        if now - made_at >= FRESH_FOR and (latest := f"{birth}-{view.version}") != version:
            version, overview, made_at = latest, _overview(run, view, latest), now
        if after == version:
            return Response(status_code=204)
        return Response(overview, media_type="application/json")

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
