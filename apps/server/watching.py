"""What the dashboard reads. None of it touches the game, or waits for an action."""

import asyncio
import json
import secrets
import time
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from gbcore.envs.agents import Run
from gbcore.envs.agents.atlas import Place
from gbcore.envs.agents.ledger import FEED_LENGTH, View, feed_entry
from gbcore.envs.agents.metrics import CHARTED, STUCK_AFTER
from gbcore.envs.agents.motion import Motion
from gbcore.envs.agents.reading import StoredRun, screen_after

FRESH_FOR = 0.2  # seconds, so that many watchers cost little more than one
LONGEST_WAIT = 10  # seconds
STILL_WATCHING = 5  # seconds after a request

_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FILES = [it for it in Path(__file__).with_name("dashboard").iterdir() if it.suffix in _KINDS]
PAGES = {f"/{it.name}".removesuffix("index.html"): it for it in _FILES}
_OF_A_STEP = ("step", "by", "action", "status", "detail", "said", "reasoning", "trail")
_MISSING: dict[int | str, dict[str, Any]] = {404: {"description": "There is no such thing."}}
_STRIP: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/png": {}}},
    204: {"description": "It took no time, or cannot be played again."},
}


class Overview:
    """The run as it stands, in JSON that all watchers share."""

    def __init__(self, run: Run | StoredRun) -> None:
        self._run = run
        self._birth = secrets.token_hex(4)  # so that a page left open notices a restart
        self._version, self._json, self._made_at = "", b"", -FRESH_FOR
        self._asked_at: float | None = None
        self.is_closing = False

    @property
    def is_watched(self) -> bool:
        return self._asked_at is not None and time.monotonic() - self._asked_at < STILL_WATCHING

    def unless(self, version: str) -> bytes | None:
        self._asked_at = now = time.monotonic()
        if now - self._made_at >= FRESH_FOR:
            view = self._run.view
            if (latest := f"{self._birth}-{view.version}") != self._version:
                self._version, self._json, self._made_at = latest, self._of(view, latest), now
        return None if version == self._version else self._json

    def _of(self, view: View, version: str) -> bytes:
        run, heading = self._run, self._run.heading
        overview = {
            "version": version,
            "title": heading["title"],
            "task": heading["task"],
            "folder": run.folder.path.name,
            "is_stored": isinstance(run, StoredRun),
            "full_scale": {"subgoals": heading["subgoals"], "stuck_for": STUCK_AFTER},
            "driver": view.driver,
            "stop": view.stop,
            "observation": view.observation.model_dump(mode="json", exclude={"text", "history"}),
            "metrics": view.metrics,
            "series": dict(zip(("steps", *CHARTED), zip(*view.series, strict=True), strict=True)),
            "feed": view.feed,
        }
        return json.dumps(overview).encode()


def _motion_of(run: Run | StoredRun) -> Motion | None:
    if isinstance(run, Run):
        return Motion(run.folder, run.game.gameboy.cartridge, run.game.gameboy.model)
    return Motion(run.folder, run.cartridge, run.model) if run.cartridge else None


def _drawn(place: Place) -> dict[str, Any]:
    return {"rows": [*place.rows], "markers": dict(place.markers), "ways": dict(place.ways)}


def watching_routes(run: Run | StoredRun, overview: Overview | None = None) -> APIRouter:
    routes, motion = APIRouter(tags=["dashboard"]), _motion_of(run)
    shared = overview or Overview(run)

    @routes.get("/watch", responses={204: {"description": "Nothing is new."}})
    async def watch(
        after: str = "", wait: Annotated[float, Query(ge=0, le=LONGEST_WAIT)] = 0
    ) -> Response:
        """The run as it stands, unless `after` is its `version` still, after `wait` seconds."""
        until = time.monotonic() + wait
        while not (found := shared.unless(after)) and time.monotonic() < until:
            if shared.is_closing:
                break
            await asyncio.sleep(FRESH_FOR / 2)
        return Response(found, 200 if found else 204, media_type="application/json")

    @routes.get("/watch/history")
    def history(before: int, invalid: bool = False) -> list[dict[str, Any]]:
        """The actions and refusals just before one's `number`, or only the refusals."""
        with run.folder.blaming_damage():
            lines = run.folder.entries_before(before, FEED_LENGTH, invalid)
        return [feed_entry(*it) for it in lines.items()]

    @routes.get("/watch/atlas")
    def atlas(place: str = "") -> dict[str, Any]:
        """The names of the places that the run has visited, and all that it has seen of one."""
        known = run.ledger.atlas
        places, name = dict(known.places), place or known.here
        return {"places": [*places], "name": name, **_drawn(places.get(name, Place()))}

    @routes.get("/watch/{step}", responses=_MISSING)
    def past_step(step: int) -> dict[str, Any]:
        """An earlier action, and what was seen after it."""
        with run.folder.blaming_damage():
            if not (line := run.folder.step(step)):
                raise HTTPException(404, "There is no such step.")
            seen = line["sight"] | {"screen": screen_after(run.folder, step)}
            return {**{key: line.get(key) for key in _OF_A_STEP}, **seen}

    @routes.get("/watch/{step}/motion", response_class=Response, responses=_STRIP)
    def motion_of_step(step: int) -> Response:
        """Pictures of an action, one below another. The header `frames-apart` has their pace."""
        if not (strip := motion and motion.strip(step)):
            return Response(status_code=204)
        return Response(strip.png, 200, {"frames-apart": str(strip.frames_apart)}, "image/png")

    for path, file in PAGES.items():
        page = _serving(file.read_bytes(), _KINDS[file.suffix])
        routes.add_api_route(path, page, include_in_schema=False)
    return routes


def _serving(page: bytes, kind: str) -> Any:
    async def serve() -> Response:
        return Response(page, media_type=kind)

    return serve
