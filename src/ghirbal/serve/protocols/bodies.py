"""Reading a request's JSON, with a refusal that each protocol can put in its own shape."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from ghirbal.serve.limits import Refusal


def parsed[Asked: BaseModel](schema: type[Asked], body: bytes) -> Asked:
    try:
        content = json.loads(body)
    except ValueError, RecursionError:
        raise Refusal(400, "Invalid JSON payload received.") from None
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:100] or "body"
        raise Refusal(400, f"Invalid value at '{place}': {first['msg']}.", values={"param": place}) from None


def described(schema: type[BaseModel], example: dict[str, Any]) -> dict[str, Any]:
    """For OpenAPI. The protocol's own documents hold the details."""
    content = {"schema": {"type": "object", "description": schema.__doc__}, "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}
