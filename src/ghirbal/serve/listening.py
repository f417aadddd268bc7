"""Listening, and stopping without dropping what was accepted."""

import gc
import ipaddress
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ghirbal.errors import InputError
from ghirbal.progress import log
from ghirbal.serve.access import KEY_VARIABLE
from ghirbal.serve.app import create_app
from ghirbal.serve.service import Service

_HEAD_BYTES = 65_536


class _BoundedHead(HttpToolsProtocol):
    """Uvicorn's fast parser would hold a request line or headers of any length."""

    _head_bytes = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {_HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)


class HttpServer(uvicorn.Server):
    def __init__(self, service: Service, key: bytes | None) -> None:
        limits = service.limits
        # With no access log, a key in a query is written nowhere.
        config = uvicorn.Config(
            create_app(service, key), http=_BoundedHead, ws="none", lifespan="off",
            log_level="error", access_log=False, proxy_headers=False, server_header=False,
            limit_concurrency=limits.connections + 1, timeout_graceful_shutdown=limits.stop_seconds,
        )  # fmt: skip
        super().__init__(config)
        # Uvicorn raises a signal again once it has stopped, which would otherwise skip the cleaning up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        _collect_garbage_often()


@contextmanager
def repeating(chore: Callable[[], None], seconds: float) -> Iterator[None]:
    """Do a chore again and again, on a thread of its own."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            try:
                chore()
            except OSError as error:
                log.error(f"Trying again after: {error}")

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def bound(host: str, port: int, has_key: bool) -> socket.socket:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise InputError(f"--host takes an address such as 127.0.0.1 or 0.0.0.0, not {host!r}.") from None
    if not (address.is_loopback or has_key):
        raise InputError(f"Listening on {host} needs an API key. Set {KEY_VARIABLE}, or give --api-key-file.")
    try:
        return socket.create_server(
            (str(address), port), family=socket.AF_INET6 if address.version == 6 else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host.") from error


def _collect_garbage_often() -> None:
    """Commands collect seldom, but a service's garbage holds request bodies. Frozen objects are not searched."""
    gc.freeze()
    gc.set_threshold(5_000, 5, 5)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
