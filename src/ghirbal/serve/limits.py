"""The service's stated limits, and how it refuses a request."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from ghirbal.errors import InputError
from ghirbal.limits import MAX_POST_CHARACTERS
from ghirbal.registry import choose


class Refusal(Exception):
    """An answer other than success. The message goes to the client alone, never to a log.

    `code` names the cause for a program, and `values` holds what the page needs to word it.
    """

    def __init__(self, status: int, message: str, code: str = "", values: Mapping[str, Any] | None = None) -> None:
        super().__init__(status, message, code, values)
        self.status, self.message, self.code, self.values = status, message, code, values or {}


@dataclass(frozen=True)
class Limits:
    # One request.
    body_bytes: int = 2_000_000
    body_seconds: int = 60
    texts: int = 1_000
    text_characters: int = 20_000
    explained_texts: int = 32
    explained_characters: int = 20_000
    # A file that is uploaded or downloaded.
    file_bytes: int = 20_000_000
    file_rows: int = 20_000
    file_characters: int = 4_000_000
    # All requests together.
    queued_requests: int = 500
    queued_texts: int = 4_000
    queued_jobs: int = 16
    held_bytes: int = 64_000_000
    connections: int = 4_000
    # After SIGTERM. Without it, a client that never reads its answer would keep the service running.
    stop_seconds: int = 120

    @classmethod
    def of(cls, changes: Mapping[str, str]) -> Self:
        for name, value in changes.items():
            choose("limit", name, asdict(cls()))
            if not (value.isdecimal() and len(value) < 16 and int(value) > 0):
                raise InputError(f"The limit {name} takes a whole number above 0, not {value!r}.")
        limits = cls(**{name: int(value) for name, value in changes.items()})
        if limits.text_characters > MAX_POST_CHARACTERS:
            raise InputError(f"The limit text_characters can be at most {MAX_POST_CHARACTERS:,}.")
        if limits.held_bytes < max(limits.body_bytes, limits.file_bytes):
            raise InputError("The limit held_bytes must be at least as large as body_bytes and file_bytes.")
        return limits

    def check(self, name: str, amount: int, status: int = 422) -> None:
        if amount > (limit := getattr(self, name)):
            message = f"The request is over the limit {name}, which is {limit:,}. Send less at a time."
            raise Refusal(status, message, name, {"limit": limit})

    def check_texts(self, texts: Sequence[str], most: str = "texts") -> None:
        self.check(most, len(texts))
        for number, text in enumerate(texts, 1):
            if len(text) > self.text_characters:
                raise Refusal(
                    422,
                    f"Text {number} has {len(text):,} characters; the limit text_characters is "
                    f"{self.text_characters:,}. Split it up.",
                    "text_characters",
                    {"limit": self.text_characters},
                )

    def check_room(self, name: str, waiting: int, status: int = 429) -> None:
        if waiting >= (limit := getattr(self, name)):
            raise Refusal(status, f"The service is busy: it is at its limit {name}, {limit:,}. Try again shortly.")
