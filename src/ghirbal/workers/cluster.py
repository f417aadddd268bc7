"""Joining the Ray cluster that the user named, or starting a private one. No other is ever looked for."""

import logging
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import ray
from ray._private import node, ray_constants
from ray._private.accelerators import tpu

from ghirbal.errors import InputError

_CONNECT_SECONDS = 10


@contextmanager
def on_loopback() -> Iterator[None]:
    """Nodes that start in this block listen on loopback alone, and contact nothing else.

    Ray has no public switch for this. If it renames any of these parts, the patch fails and nothing starts.
    """
    with (
        patch.dict(os.environ, {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        # With clusters enabled, each process finds its own address by opening a socket towards a public DNS server.
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # It asks the clouds' metadata addresses where it is, even with the dashboard and usage reporting off.
        patch.object(node.Node, "start_api_server"),
        patch.object(tpu, "_get_tpu_metadata", return_value=None),
        # The autoscaler has nothing to do here, and takes a fixed port.
        patch.object(node.Node, "start_monitor"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has called `ray.init` keeps its own connection."""
    if ray.is_initialized():
        yield
        return
    if address != "local":
        _check_answers(address)
    # Joining starts no node, but Ray would take a loopback address to mean this machine's outside one.
    with on_loopback():
        try:
            # Workers' output would land among the rows on standard output.
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError) as error:
            raise InputError(f"Cannot use Ray at {address}: {error}. Run this on a node of the cluster.") from error
        try:
            yield
        finally:
            ray.shutdown()


def _check_answers(address: str) -> None:
    """Ray would go on trying a wrong address for minutes."""
    if not (parts := re.fullmatch(r"\[?([\w.:-]+)\]?:([0-9]{1,5})", str(address))) or not 1024 <= int(parts[2]) < 65536:
        raise InputError(f"--ray takes HOST:PORT, or nothing for a cluster on this machine alone; not {address!r}.")
    try:
        socket.create_connection((parts[1], int(parts[2])), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}. Give the address of its head.") from error
