"""Joining the Ray cluster that the user named, or starting a private one. No other is ever looked for."""

import logging
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import ray
from ray._private import node, ray_constants

from ghirbal.errors import InputError

_CONNECT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@contextmanager
def on_loopback() -> Iterator[None]:
    """Nodes that start in this block listen on loopback alone, and contact nothing else.

    Ray has no public switch for its API server, which asks the clouds' metadata addresses where it is even when the
    dashboard and usage reporting are off.
    """
    with (
        patch.dict(os.environ, {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(node.Node, "start_api_server"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has called `ray.init` keeps its own connection."""
    if ray.is_initialized():
        yield
        return
    # Left to itself, Ray takes a loopback address to mean this machine's outside one.
    with on_loopback() if address == "local" or _answering_host(address) in _LOOPBACK else nullcontext():
        try:
            # Workers' output would land among the rows on standard output.
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError) as error:
            raise InputError(f"Cannot use Ray at {address}: {error}. Run this on a node of the cluster.") from error
        try:
            yield
        finally:
            ray.shutdown()


def _answering_host(address: str) -> str:
    """Ray would go on trying a wrong address for minutes."""
    if not (parts := re.fullmatch(r"\[?([\w.:-]+)\]?:([0-9]{1,5})", str(address))) or int(parts[2]) > 65535:
        raise InputError(f"--ray takes HOST:PORT, or nothing for a cluster on this machine alone; not {address!r}.")
    try:
        socket.create_connection((parts[1], int(parts[2])), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}. Give the address of its head.") from error
    return parts[1]
