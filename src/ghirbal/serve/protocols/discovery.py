"""The discovery document, from which Google's clients build their methods."""

from typing import Any

_STRING, _BOOLEAN = {"type": "string"}, {"type": "boolean"}
_INTEGER, _NUMBER = {"type": "integer", "format": "int32"}, {"type": "number", "format": "float"}
_STRINGS = {"type": "array", "items": _STRING}
_SCORE, _TEXT = {"$ref": "Score"}, {"$ref": "TextEntry"}
_SCORES = {"type": "object", "additionalProperties": {"$ref": "AttributeScores"}}
_SCHEMAS: dict[str, dict[str, Any]] = {
    "AnalyzeCommentRequest": {
        "comment": _TEXT,
        "requestedAttributes": {"type": "object", "additionalProperties": {"$ref": "AttributeParameters"}},
        "languages": _STRINGS,
        "context": {"type": "object"},
        **dict.fromkeys(["spanAnnotations", "doNotStore", "dropUnsupportedAttributes"], _BOOLEAN),
        **dict.fromkeys(["clientToken", "sessionId", "communityId"], _STRING),
    },
    "AnalyzeCommentResponse": {
        "attributeScores": _SCORES,
        "languages": _STRINGS,
        "detectedLanguages": _STRINGS,
        "clientToken": _STRING,
    },
    "SuggestCommentScoreRequest": {"comment": _TEXT, "attributeScores": _SCORES},
    "SuggestCommentScoreResponse": {"clientToken": _STRING},
    "TextEntry": {"text": _STRING, "type": _STRING},
    "AttributeParameters": {"scoreThreshold": _NUMBER, "scoreType": _STRING},
    "AttributeScores": {"summaryScore": _SCORE, "spanScores": {"type": "array", "items": {"$ref": "SpanScore"}}},
    "SpanScore": {"begin": _INTEGER, "end": _INTEGER, "score": _SCORE},
    "Score": {"value": _NUMBER, "type": _STRING},
}
_METHODS = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
_QUERY = ("key", "alt", "fields", "prettyPrint", "quotaUser")


def discovery_document(root: str) -> dict[str, Any]:
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"v1alpha1/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": f"{message}Request"},
            "response": {"$ref": f"{message}Response"},
        }
        for name, message in _METHODS.items()
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "Ghirbal",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "basePath": "",
        "parameters": dict.fromkeys(_QUERY, _STRING | {"location": "query"}),
        "schemas": {name: {"id": name, "type": "object", "properties": fields} for name, fields in _SCHEMAS.items()},
        "resources": {"comments": {"methods": methods}},
    }
