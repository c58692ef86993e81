"""Who may speak to the server."""

import ipaddress
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gbcore.envs.agents.texts import SHORTEST_SECRET, keep_secret
from gbcore.errors import UsageError

from .watching import PAGES

OPEN_PATHS = tuple(PAGES)  # they hold nothing of the run

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = None
    names: Sequence[str] = ()  # others that the server is known by

    def __post_init__(self) -> None:
        for host in (self.host, *self.names):
            if not is_loopback(host) and not self.token:
                raise UsageError(
                    f"{host or 'Every address'} can be reached from other computers, so it needs a "
                    "token. Set GBCORE_TOKEN, or pass --token."
                )
        if self.token and (len(self.token) < SHORTEST_SECRET or not _fits_a_header(self.token)):
            raise UsageError(f"A token has {SHORTEST_SECRET} or more ASCII characters, no spaces.")
        keep_secret(self.token)

    def knows(self, host_header: str) -> bool:
        """A page can point a name of its own at us, but not an address."""
        try:
            parts = urlsplit(f"//{host_header}")
        except ValueError:
            return False
        host = parts.hostname or ""
        if parts.netloc != host_header or "@" in host_header:
            return False
        if is_loopback(host) or host in (each.lower() for each in (self.host, *self.names)):
            return True
        bound = _address(self.host)
        is_everywhere = bool(bound and bound.is_unspecified)
        return is_everywhere and (
            _address(host) is not None or host == socket.gethostname().lower()
        )

    def objection(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host = headers.get("host", "")
        if not self.knows(host):
            return 403, "This server does not go by that Host. See --allow-host."
        own_origins = f"http://{host}".lower(), f"https://{host}".lower()
        if any(origin.lower() not in own_origins for origin in headers.getlist("origin")):
            return 403, "Requests from another Origin are refused."
        if self.token and path not in OPEN_PATHS:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = secrets.compare_digest(given.encode(), self.token.encode())
            if scheme.lower() != "bearer" or not is_right:
                return 401, "Send the token, as `Authorization: Bearer TOKEN`."
        return None


def _fits_a_header(token: str) -> bool:
    return token.isascii() and token.isprintable() and " " not in token


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (
            objection := self._access.objection(Headers(scope=scope), scope["path"])
        ):
            app = JSONResponse({"detail": objection[1]}, objection[0])
        await app(scope, receive, send_with_headers)
