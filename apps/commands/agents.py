"""`gbcore serve`, `gbcore mcp`, `gbcore agent` and `gbcore view`."""

from __future__ import annotations

import os
import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from platformdirs import user_data_path

from gbcore.errors import UsageError

from .models import Briefing, ModelChoice
from .option_groups import option, with_groups
from .shared import Json, named_values, print_json, say, terminal

if TYPE_CHECKING:
    from gbcore.envs.agents import Reply, Run

    from ..server.guard import Access

_RUN, _SERVER = "The run", "The server"
_CAUTIONS = {
    "cut_off": "Answers cut off at a limit of tokens: {:,}.",
    "declined": "Answers that the model declined to give: {:,}.",
    "history_cut_to": "The history was cut to {:,} characters, to fit the model's context.",
}

Port = Annotated[int, option(_SERVER, "0 is any that is free.", min=0, max=65535)]
OptionalPort = Annotated[
    int | None, option(_SERVER, "Serve the dashboard and HTTP on this port.", min=0, max=65535)
]


@dataclass
class RunChoice:
    rom: Annotated[
        str | None, typer.Argument(help="A ROM, or a pack's id. Default: the demo game.")
    ] = None
    game: Annotated[str | None, option(_RUN, "A pack's id or folder, or none.")] = None
    task: Annotated[str | None, option(_RUN, "Default: free play, from power-on.")] = None
    start: Annotated[str | None, option(_RUN, "A pack's state, a state file or a save.")] = None
    goal: Annotated[str | None, option(_RUN, "In words. Default: the task's.")] = None
    seed: Annotated[int | None, option(_RUN, "Chooses among the task's starts.")] = None
    unscored: Annotated[
        bool, typer.Option("--unscored", help="Allow states and writes.", rich_help_panel=_RUN)
    ] = False
    option: Annotated[list[str] | None, option(_RUN, "As frame_skip=8. May be repeated.")] = None
    out: Annotated[Path | None, option(_RUN, "Its folder. A run that is there goes on.")] = None
    screen_text: Annotated[
        bool | None,
        option(_RUN, "Recognise the screen's text. Default: if nothing else gives any."),
    ] = None
    env_version: Annotated[
        int | None, option(_RUN, "That of the environments: 0 for -v0, or 1.", min=0, max=1)
    ] = None

    def open(self, briefing: Briefing, agent: dict[str, Any] | None) -> Run:
        from gbcore.envs.agents import Run

        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        settings = {
            it: getattr(self, it) for it in ("task", "start", "goal", "seed", "screen_text")
        }
        settings["scored"] = False if self.unscored else None
        settings["options"] = named_values("--option", self.option) or None
        if self.env_version is not None:
            settings["options"] = {**(settings["options"] or {}), "version": self.env_version}
        folder = self.out or user_data_path("gbcore") / "runs" / name
        return Run(folder, self.rom, self.game, agent, **settings, **briefing.settings())


@dataclass
class Address:
    host: Annotated[str, option(_SERVER, "Any but loopback needs a token.")] = "127.0.0.1"
    token: Annotated[str | None, option(_SERVER, "Default: GBCORE_TOKEN, if it is set.")] = None
    allow_host: Annotated[
        list[str] | None, option(_SERVER, "Another name for the server. May be repeated.")
    ] = None

    def access(self) -> Access:
        from ..server.guard import Access

        token = self.token or os.environ.get("GBCORE_TOKEN")
        return Access(self.host, token, self.allow_host or ())


def _tell(text: str) -> None:
    terminal(stderr=True).print(text, soft_wrap=True)


@contextmanager
def _running(
    choice: RunChoice,
    briefing: Briefing,
    address: Address,
    port: int | None,
    agent: dict[str, Any] | None = None,
) -> Iterator[Run]:
    """Ctrl-C and SIGTERM end it in good order."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        if port is not None:
            from ..server.hosting import hosted, listen

            listener = stack.enter_context(listen(access := address.access(), port))
        elif address != Address():
            raise UsageError("--host, --token and --allow-host need --port.")
        run = stack.enter_context(choice.open(briefing, agent))
        step = run.observation.id
        _tell(f"The run is in {run.folder.path}{f', going on from step {step}' if step else ''}")
        stack.callback(_tell, "Writing the movie.")
        if port is not None:
            _tell(f"Watch at {stack.enter_context(hosted(run, access, listener))}/")
            if run.view.driver != "agent":
                _tell("It was left paused or taken over, and still is. Go on from the dashboard.")
        with suppress(KeyboardInterrupt):
            yield run


@with_groups
def serve(choice: RunChoice, briefing: Briefing, address: Address, port: Port = 8765) -> None:
    """Let an agent play over HTTP, with a dashboard at / and MCP at /mcp."""
    with _running(choice, briefing, address, port):
        while True:
            time.sleep(3600)


@with_groups
def mcp(choice: RunChoice, briefing: Briefing, address: Address, port: OptionalPort = None) -> None:
    """Let a chat app or a coding agent play, over MCP on standard input and output."""
    from ..server.mcp_tools import serve_on_stdio

    with _running(choice, briefing, address, port) as run:
        serve_on_stdio(run)


def _show(reply: Reply) -> None:
    brief = str(reply).partition(" Legal now:")[0]
    _tell(f"{'' if reply.is_refusal else reply.observation.id:>5}  {brief}")


@with_groups
def agent(
    choice: RunChoice,
    model: ModelChoice,
    briefing: Briefing,
    address: Address,
    port: OptionalPort = None,
    as_json: Json = False,
) -> None:
    """Let a language model, or any program, play. With the same --out, it goes on after a stop."""
    from gbcore.envs.agents.loop import NO_VALID_ACTION

    player, stop = model.agent(briefing), "interrupted"
    with _running(choice, briefing, address, port, player.model.description) as run:
        stop = player.play(run, _show)
    metrics = run.metrics
    if as_json:
        print_json({"folder": str(run.folder.path), "stop": stop, **metrics})
    else:
        figures = ", ".join(f"{metrics[it]:,} {it}" for it in ("steps", "invalid", "tokens"))
        doubts = "".join(f" Not comparable: {it}." for it in metrics["not_comparable_because"])
        cost = "" if metrics["cost"] is None else f", ${metrics['cost']:,.4f}"
        say(f"Stopped: {stop.replace('_', ' ')}, after {figures}{cost}.{doubts}")
        for name, words in _CAUTIONS.items():
            if metrics[name] or (name == "history_cut_to" and metrics[name] == 0):
                say(words.format(metrics[name]))
        say(f"To watch it again, give its folder to `gbcore view`: {run.folder.path}")
    if stop == NO_VALID_ACTION:
        raise typer.Exit(1)


@with_groups
def view(
    folder: Annotated[Path, typer.Argument(help="A run, or an episode of an evaluation.")],
    address: Address,
    rom: Annotated[
        str | None, typer.Option(help="Its ROM, for motion, if that is not in the library.")
    ] = None,
    port: Port = 8765,
) -> None:
    """Open a run in the dashboard, whether it has finished or not. Nothing in it is changed."""
    from gbcore.envs.agents.reading import StoredRun

    from ..server.hosting import hosted, listen

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run, access = StoredRun(folder, rom), address.access()
    if not run.cartridge:
        _tell("Its ROM is not in the library, so its actions are stills. See --rom.")
    with listen(access, port) as listener, hosted(run, access, listener) as url:
        _tell(f"Watch at {url}/")
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3600)
