"""The Perspective API's protocol."""

import re
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ghirbal.serve.answers import answer
from ghirbal.serve.limits import Refusal
from ghirbal.serve.protocols.bodies import described, parsed
from ghirbal.serve.protocols.discovery import discovery_document
from ghirbal.serve.protocols.google_errors import LANGUAGE_NOT_SUPPORTED
from ghirbal.serve.protocols.harms import TOXIC, harms
from ghirbal.serve.schemas import Result
from ghirbal.serve.service import Service

ANALYZE, SUGGEST, DISCOVERY = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore", "/$discovery/rest"
# The kind of harm that each attribute takes. Any other attribute is refused.
ATTRIBUTES = {
    "TOXICITY": TOXIC,
    "INSULT": "insult",
    "IDENTITY_ATTACK": "hate",
    "PROFANITY": "obscene",
    "OBSCENE": "obscene",
    "THREAT": "threat",
    "SPAM": "spam",
}
_LANGUAGE_CODES = {"Arabic": "ar", "Arabizi": "ar", "Persian": "fa"}
_SENTENCE_END = re.compile(r"[.!?؟…\n]\s++(?=\S)|\n(?=\S)")
# Google takes names without quotes, and Perspective's own example of curl has them so.
_STRING_OR_NAME = re.compile(rb'"(?:[^"\\]|\\.)*+"?|\b(\w++)(?=\s*+:)', re.DOTALL)
_has_bare_name = re.compile(rb"\s*+\{\s*+\w").match


class _Message(BaseModel):
    # As in any of Google's APIs, a field has two spellings, and an unknown one is an error.
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, extra="forbid", allow_inf_nan=False)


class _Comment(_Message):
    text: str | None = None
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class _Attribute(_Message):
    score_threshold: float | None = None
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or []


class _Asked(_Message):
    """Perspective's AnalyzeCommentRequest."""

    comment: _Comment | None = None
    requested_attributes: Annotated[dict[str, _Attribute | None], Field(max_length=100)] | None = None
    languages: Annotated[list[str], Field(max_length=100, fail_fast=True), BeforeValidator(_listed)] = []
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: str | None = None
    # No post is ever stored, and none is judged by its context.
    do_not_store: bool | None = None
    context: dict[str, Any] | None = None
    session_id: str | None = None
    community_id: str | None = None


def add_perspective(app: FastAPI, service: Service) -> None:
    example = {"comment": {"text": "يا غ ب ي"}, "requestedAttributes": {"TOXICITY": {}}}

    @app.post(ANALYZE, openapi_extra=described(_Asked, example))
    async def analyze(request: Request) -> Response:
        """Perspective's request, answer and errors."""
        if _has_bare_name(body := await request.body()):
            body = _STRING_OR_NAME.sub(lambda found: b'"%s"' % found[1] if found[1] else found[0], body)
        return answer(await _analysis(parsed(_Asked, body), service))

    @app.post(SUGGEST, include_in_schema=False)
    async def suggest() -> Response:
        raise Refusal(501, "This service stores no posts, so it takes no suggested scores.")

    @app.get(DISCOVERY)
    async def discovery(request: Request) -> Response:
        """What Google's clients build their methods from."""
        # Behind a proxy with TLS, the client must not be sent to a plain address with its key.
        scheme = "https" if request.headers.get("x-forwarded-proto", "").startswith("https") else "http"
        return answer(discovery_document(f"{scheme}://{request.url.netloc}/"))


async def _analysis(asked: _Asked, service: Service) -> dict[str, Any]:
    if not (text := asked.comment and asked.comment.text):
        raise Refusal(400, "Comment must be non-empty.", "COMMENT_EMPTY")
    if not asked.requested_attributes:
        raise Refusal(400, "Missing requested_attributes.", "MISSING_REQUESTED_ATTRIBUTES")
    classifier = service.classifier
    (result,) = await service.classify(classifier, [text])
    whole, detected = harms(result, classifier.details), _detected(result)
    unread = _unread_languages(asked.languages, classifier.details["languages"], result)
    kinds = {}
    for name in asked.requested_attributes:
        if (kind := _kind(name)) in whole and not unread:
            kinds[name] = kind
        elif not asked.drop_unsupported_attributes:
            raise _unsupported(name, whole, unread, detected)

    # Past the limit on texts, the comment is one span.
    sentences = _sentences(text) if asked.span_annotations and kinds else [text]
    if not 1 < len(sentences) <= service.limits.texts:
        sentences, parts = [text], [whole]
    else:
        parts = [harms(each, classifier.details) for each in await service.results(classifier, sentences)]
    spans = list(zip(pairwise(accumulate(map(_utf16_length, sentences), initial=0)), parts, strict=True))
    scores = {
        name: _attribute_scores(whole[kind], [(*span, part[kind]) for span, part in spans], parameters)
        for name, parameters in asked.requested_attributes.items()
        if (kind := kinds.get(name, ""))
    }
    analysis = {"attributeScores": _filled(scores), "languages": asked.languages or [detected]}
    return _filled(analysis | {"detectedLanguages": [detected], "clientToken": asked.client_token})


def _kind(attribute: str) -> str:
    return ATTRIBUTES.get(attribute.removesuffix("_EXPERIMENTAL"), "")


def _detected(result: Result) -> str:
    if result["script"] != "Arabic" or result["reason"] == "unreadable-text":
        return "und"
    return "ar-Latn" if "arabizi" in result["disguises"] else "ar"


def _unread_languages(named: list[str], learned: list[str] | None, result: Result) -> list[str]:
    """The languages that keep a comment from being scored. Naming only those that the model reads forces a score."""
    known = {_LANGUAGE_CODES.get(name) for name in learned or [""]}
    # Of a model that learned another script, or has no record, it is not known which languages it reads.
    others = [] if None in known else [code for code in named if code.lower().partition("-")[0] not in known]
    if result["reason"] == "unreadable-text":
        return others if named else ["und"]
    return others if others == named else []


def _unsupported(attribute: str, whole: dict[str, float], languages: list[str], detected: str) -> Refusal:
    if _kind(attribute) not in whole:
        given = ", ".join(name for name, kind in ATTRIBUTES.items() if kind in whole) or "none"
        return Refusal(400, f"Unknown requested attribute: {attribute:.100}. This model gives: {given}.")
    message = f"Attribute {attribute} does not support request languages: {', '.join(languages):.100}"
    return Refusal(400, message, LANGUAGE_NOT_SUPPORTED, {"detectedLanguages": [detected], "attribute": attribute})


def _sentences(text: str) -> list[str]:
    """They add up to the text."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _attribute_scores(summary: float, spans: list[tuple[int, int, float]], asked: _Attribute | None) -> dict[str, Any]:
    least = (asked and asked.score_threshold) or 0.0

    def score(value: float) -> dict[str, Any] | None:
        return {"value": value, "type": "PROBABILITY"} if value >= least else None

    kept = [{"begin": begin, "end": end, "score": score(value)} for begin, end, value in spans if value >= least]
    return _filled({"spanScores": kept, "summaryScore": score(summary)})


def _filled(message: dict[str, Any]) -> dict[str, Any]:
    """Google leaves empty fields out."""
    return {name: value for name, value in message.items() if value}
