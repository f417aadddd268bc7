"""Writing answers, and reporting failures without the posts that caused them."""

import json
import re
import traceback
from typing import Any

from fastapi import Response

from ghirbal.progress import log
from ghirbal.serve.limits import Refusal

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_SURROGATE = re.compile("[\ud800-\udfff]")
_RETRY = {"retry-after": "1"}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 408: {"connection": "close"}, 429: _RETRY, 503: _RETRY}


def answer(content: Any, status: int = 200) -> Response:
    text = _encode(content)
    try:
        body = text.encode()
    except UnicodeEncodeError:
        # Strict parsers refuse half of a surrogate pair even as an escape. Its replacement keeps every offset.
        body = _SURROGATE.sub("\ufffd", text).encode()
    return Response(body, status, _HEADERS.get(status), "application/json")


def problem(refusal: Refusal) -> Response:
    cause = {"code": refusal.code, "values": refusal.values} if refusal.code else {}
    return answer({"detail": refusal.message} | cause, refusal.status)


def refusal_for(error: BaseException) -> Refusal:
    """Log where an unexpected error arose, but not its message, which may quote a post."""
    if isinstance(error, Refusal):
        return error
    cause = error.__cause__ or error
    log.error("%s at:\n%s", type(cause).__name__, "".join(traceback.format_tb(cause.__traceback__)).rstrip())
    return Refusal(500, f"This request failed with {type(cause).__name__}. The service's log says where.")
