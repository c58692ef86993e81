"""Runs the HTTP server on a thread of its own."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from gbcore.envs.agents import Run
from gbcore.envs.agents.reading import StoredRun
from gbcore.errors import Error, UsageError
from gbcore.support.files import reason

from .guard import Access
from .http import http_app

FAREWELL = 1.5  # seconds, in which an open dashboard gets the ending


def listen(access: Access, port: int) -> socket.socket:
    """Port 0 is any that is free."""
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except (OSError, UnicodeError, TypeError) as cause:
        why = reason(cause).partition(" (")[0] if isinstance(cause, OSError) else "not an address"
        raise UsageError(f"Cannot listen on {access.host}, port {port}: {why}.") from None
    # Headers and body go out apart, and the second would wait 40 ms for the first's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def hosted(run: Run | StoredRun, access: Access, listener: socket.socket) -> Iterator[str]:
    """Gives the server's URL. A run that was left paused or taken over is so again."""
    if isinstance(run, Run) and run.ledger.driver != run.view.driver:
        run.hand_to(run.ledger.driver)
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    options = {"access_log": False, "server_header": False, "proxy_headers": False}
    config = uvicorn.Config(
        app := http_app(run, access),
        log_level="error",
        ws="none",
        timeout_graceful_shutdown=2,
        **options,  # type: ignore[arg-type]
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise Error("The server could not start.")
            time.sleep(0.005)
        yield f"http://{f'[{host}]' if ':' in host else host}:{port}"
    finally:
        if app.state.overview.is_watched and (run.view.stop or run.view.observation.ending):
            time.sleep(FAREWELL)
        app.state.overview.is_closing = True
        server.should_exit = True
        thread.join()
