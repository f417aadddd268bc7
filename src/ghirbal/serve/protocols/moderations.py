"""OpenAI's moderation protocol."""

import secrets
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

from ghirbal.serve.answers import answer
from ghirbal.serve.limits import Refusal
from ghirbal.serve.protocols.bodies import described, parsed
from ghirbal.serve.protocols.harms import TOXIC, harms, thresholds
from ghirbal.serve.schemas import Details, Result
from ghirbal.serve.service import Service

PATH = "/v1/moderations"
# The kind of harm whose score each of OpenAI's categories takes. The rest are not judged.
CATEGORIES = {
    "harassment": "insult",
    "harassment/threatening": "threat",
    "hate": "hate",
    "sexual": "obscene",
    "violence": "threat",
    **dict.fromkeys(["hate/threatening", "illicit", "illicit/violent", "sexual/minors", "violence/graphic"], ""),
    **dict.fromkeys(["self-harm", "self-harm/instructions", "self-harm/intent"], ""),
}
_LIKELY = 0.5
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}
_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


class _Asked(BaseModel):
    """OpenAI's moderation request. `model` is taken, and has no effect."""

    input: Any
    model: str | None = None


def add_moderations(app: FastAPI, service: Service) -> None:
    @app.post(PATH, openapi_extra=described(_Asked, {"input": ["يا غ ب ي"]}))
    async def moderations(request: Request) -> Response:
        """OpenAI's request, answer and errors."""
        texts, classifier = _texts(parsed(_Asked, await request.body()).input), service.classifier
        results = [_moderation(result, classifier.details) for result in await service.classify(classifier, texts)]
        about = {"id": f"modr-{secrets.token_hex(12)}", "model": f"ghirbal-{classifier.version}"}
        return answer(about | {"results": results})


def openai_error(refusal: Refusal) -> Response:
    error = {
        "message": refusal.message,
        "type": _ERROR_TYPES.get(refusal.status, "invalid_request_error"),
        "param": refusal.values.get("param", "input" if refusal.status == 422 else None),
        "code": _ERROR_CODES.get(refusal.status, refusal.code or None),
    }
    return answer({"error": error}, 400 if refusal.status == 422 else refusal.status)


def _texts(given: Any) -> list[str]:
    """Strings get a result each. Parts make up one post, and get one together."""
    items = given if isinstance(given, list) and given else [given]
    if all(isinstance(item, str) for item in items):
        return items
    parts = [item if isinstance(item, dict) else {} for item in items]
    if any(part.get("type") == "image_url" for part in parts):
        raise Refusal(422, "This service judges text alone. Leave out the parts of type image_url.")
    if not all(part.get("type") == "text" and isinstance(part.get("text"), str) for part in parts):
        raise Refusal(422, "The input must be a string, a list of strings, or a list of parts of type text.")
    return ["\n".join(part["text"] for part in parts)]


def _moderation(result: Result, details: Details) -> dict[str, Any]:
    if result["decision"] is None:
        raise Refusal(400, "This model has no harmful class, so it cannot moderate. Use /v1/classify.")
    found = harms(result, details)
    if TOXIC in found and not result["categories"]:
        # Harassment is OpenAI's widest category, so it stands for harm of no named kind.
        found.setdefault("insult", found[TOXIC])
    judged = {kind: found[kind] for kind in CATEGORIES.values() if kind in found}
    # Clients act on `flagged`, so a harmless post that only awaits review is not flagged.
    is_harmful = result["label"] in details["harmful"] and result["decision"] != "allow"
    flagged, above = is_harmful or result["decision"] == "block", thresholds(details)
    named = {kind for kind, score in judged.items() if flagged and score > above.get(kind, _LIKELY)}
    if is_harmful and judged and not named:
        named.add(max(judged, key=judged.__getitem__))
    return {
        "flagged": flagged,
        "categories": {name: kind in named for name, kind in CATEGORIES.items()},
        "category_scores": {name: judged.get(kind, 0.0) for name, kind in CATEGORIES.items()},
        "category_applied_input_types": {name: ["text"] * (kind in judged) for name, kind in CATEGORIES.items()},
        "decision": result["decision"],
        "reason": result["reason"],
    }
