"""Who may ask: the API key, and the checks that keep other sites' pages away from a service on loopback."""

import hmac
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl

from ghirbal.errors import InputError
from ghirbal.serve.limits import Refusal

Headers = Mapping[bytes, bytes]

KEY_VARIABLE = "GHIRBAL_API_KEY"
_is_key = re.compile(rb"[!-~]{16,1000}").fullmatch
_is_local = re.compile(rb"(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE).fullmatch
# A browser sends these to any site without asking it first.
_FORM_TYPES = (b"", b"text/plain", b"application/x-www-form-urlencoded", b"multipart/form-data")


def read_key(file: Path | None) -> bytes | None:
    """Never from the command line, which every user of the machine can read."""
    if file is None and KEY_VARIABLE not in os.environ:
        return None
    key = file.read_bytes().removeprefix(b"\xef\xbb\xbf") if file else os.fsencode(os.environ[KEY_VARIABLE])
    if not _is_key(key.strip()):
        raise InputError(
            f"The API key in {file or KEY_VARIABLE} must be 16 to 1,000 ASCII characters with no spaces. "
            "Make one with: openssl rand -hex 24"
        )
    return key.strip()


def check_key(headers: Headers, key: bytes, query: bytes | None = None) -> None:
    """Only Google's protocol has the key in the `query`, which proxies may log."""
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
    if query is not None:
        asked = dict(parse_qsl(query.decode("latin-1"))).get("key", "")
        given = asked.encode() or headers.get(b"x-goog-api-key") or given
    if not hmac.compare_digest(given, key):
        form = "'Authorization: Bearer KEY'" if query is None else "?key=KEY"
        code = "wrong_key" if given else "missing_key"
        raise Refusal(401, f"The API key is missing or wrong. Send it as {form}.", code)


def check_local(headers: Headers) -> None:
    """A site can point its own name at 127.0.0.1, and its pages then count as this service's."""
    if not _is_local(headers.get(b"host", b"localhost")):
        raise Refusal(403, f"Without an API key the service answers only to localhost. Set {KEY_VARIABLE}.")


def check_origin(headers: Headers) -> None:
    if site := headers.get(b"sec-fetch-site"):
        foreign = site not in (b"same-origin", b"none")
    else:
        foreign = b"origin" in headers and headers[b"origin"].partition(b"://")[2] != headers.get(b"host")
    if foreign:
        raise Refusal(403, "The service takes no requests from the pages of other sites.")


def check_type(headers: Headers) -> None:
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() in _FORM_TYPES:
        raise Refusal(415, "Send 'Content-Type: application/json', or application/octet-stream for a file.")
