"""Refusals in the shape that Google's clients read."""

from typing import Any

from fastapi import Response

from ghirbal.serve.answers import answer
from ghirbal.serve.limits import Refusal

LANGUAGE_NOT_SUPPORTED = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
_STATUSES = {
    403: "PERMISSION_DENIED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    501: "UNIMPLEMENTED",
    503: "UNAVAILABLE",
}
_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


def google_error(refusal: Refusal) -> Response:
    # Google answers a missing key with 403, and a wrong one with 400.
    status = 403 if refusal.code == "missing_key" else refusal.status if refusal.status in _STATUSES else 400
    error = {"code": status, "message": refusal.message, "status": _STATUSES.get(status, "INVALID_ARGUMENT")}
    details = _details(refusal)
    return answer({"error": error | ({"details": [details]} if details else {})}, status)


def _details(refusal: Refusal) -> dict[str, Any]:
    if refusal.code == "wrong_key":
        return {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
    if refusal.code == LANGUAGE_NOT_SUPPORTED:
        return {"@type": _ERROR, "errorType": refusal.code, "languageNotSupportedByAttributeError": refusal.values}
    # Perspective's own codes are in capitals.
    return {"@type": _ERROR, "errorType": refusal.code} if refusal.code.isupper() else {}
