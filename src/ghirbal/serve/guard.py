"""What every request passes through: access, room, a bounded body, safe headers and the metrics."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ghirbal.serve import access
from ghirbal.serve.answers import problem, refusal_for
from ghirbal.serve.limits import Limits, Refusal
from ghirbal.serve.metrics import Metrics

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


class Door(NamedTuple):
    """The terms of one path."""

    needs_key: bool = True
    # Refuses while the queue behind the path is full, before any work goes on the body, whose size it is given.
    check_room: Callable[[int], None] = lambda _: None
    body_limit: str = "body_bytes"
    # Puts a refusal in the protocol's shape.
    refuse: Callable[[Refusal], Response] = problem
    # Google takes the key in the query, and JSON of any stated type.
    is_googles: bool = False
    # Answers a posted body by a quicker way than the app's, where it can.
    shortcut: Callable[[bytes], Awaitable[Response | None]] | None = None


@dataclass
class Guard:
    app: ASGIApp
    doors: Mapping[str, Door]
    limits: Limits
    key: bytes | None
    metrics: Metrics
    _held_bytes: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, body = time.perf_counter(), bytearray()
        # Paths that clients make up must not become series of metrics.
        path = scope["path"] if scope["path"] in self.doors else "other"
        door = self.doors.get(path) or Door()

        async def replay() -> Message:
            return {"type": "http.request", "body": bytes(body)}

        async def finish(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                self.metrics.answered(path, message["status"], time.perf_counter() - start)
            await send(message)

        try:
            self._admit(scope, door)
            await self._read(receive, body, door)
            quick = await door.shortcut(bytes(body)) if door.shortcut and scope["method"] == "POST" else None
            await (quick or self.app)(scope, replay, finish)
        except Exception as error:
            await door.refuse(refusal_for(error))(scope, receive, finish)
        finally:
            self._held_bytes -= len(body)

    def _admit(self, scope: Scope, door: Door) -> None:
        headers = dict(scope["headers"])
        if self.key is None:
            access.check_local(headers)
        elif door.needs_key:
            access.check_key(headers, self.key, scope["query_string"] if door.is_googles else None)
        if scope["method"] == "POST":
            access.check_origin(headers)
            if not door.is_googles:
                access.check_type(headers)
        self.limits.check(door.body_limit, size := int(headers.get(b"content-length", 0)), 413)
        door.check_room(size)

    async def _read(self, receive: Receive, body: bytearray, door: Door) -> None:
        """Open paths take no body, so that a client without the key cannot use up the room for bodies."""
        more = door.needs_key
        try:
            async with asyncio.timeout(self.limits.body_seconds):
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise Refusal(400, "The request was cut off.")
                    part, more = message.get("body", b""), message.get("more_body", False)
                    self.limits.check(door.body_limit, len(body) + len(part), 413)
                    if part:
                        self.limits.check_room("held_bytes", self._held_bytes, 503)
                    body += part
                    self._held_bytes += len(part)
        except TimeoutError:
            raise Refusal(408, f"The body took over the limit body_seconds, {self.limits.body_seconds}.") from None
