"""Joining a cluster, and turning its errors into ours."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayTaskError

from gbcore.errors import Error

ATTEMPTS = 5  # at one piece of work whose worker keeps dying


class ClusterError(Error):
    """A cluster that cannot be reached, or that cannot do the work."""


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if host in ("localhost", "127.0.0.1"):  # by which Ray means this computer's own address
        host = ray.util.get_node_ip_address()
    if host and port.isdecimal():
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, OverflowError) as cause:
            raise ClusterError(f"No Ray cluster answers at {address}: {cause}.") from None


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the program has already is used, and left open."""
    if ray.is_initialized():
        yield
        return
    _check_reachable(address)
    own_cluster: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, **own_cluster)
    except (OSError, ValueError, RuntimeError) as cause:
        raise ClusterError(f"The Ray cluster at {address} cannot be joined: {cause}") from cause
    try:
        yield
    finally:
        ray.shutdown()


def result_of(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayTaskError as failure:
        if isinstance(failure.cause, Error):
            raise failure.cause from None
        if isinstance(failure.cause, ImportError):
            raise ClusterError(f"A worker lacks a library: {failure.cause}.") from failure
        raise
