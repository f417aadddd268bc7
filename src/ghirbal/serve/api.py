"""The paths under /v1. They write their own JSON, which is quicker than checking it against the schemas."""

from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from pydantic import ValidationError

from ghirbal.serve import probing, schemas, sheets
from ghirbal.serve.answers import answer
from ghirbal.serve.limits import Refusal
from ghirbal.serve.service import Service

_FILE: dict[str, Any] = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_CSV: dict[str, Any] = {"content": {"text/csv": {"schema": {"type": "string"}}}}


async def classify_directly(service: Service, body: bytes) -> Response | None:
    """The usual request, without FastAPI's routing and solving. That takes any other, and words its refusal."""
    try:
        asked = schemas.TextsToClassify.model_validate_json(body)
    except ValidationError:
        return None
    return await _classified(service, asked)


async def _classified(service: Service, asked: schemas.TextsToClassify) -> Response:
    return answer({"results": await service.classify(service.classifier, asked.texts, asked.mask)})


def add_api(app: FastAPI, service: Service) -> None:
    limits = service.limits

    @app.post("/v1/classify", response_model=schemas.Results)
    async def classify(asked: schemas.TextsToClassify) -> Response:
        """One result for each text, in order."""
        return await _classified(service, asked)

    @app.post("/v1/explain", response_model=schemas.Explanations)
    async def explain(asked: schemas.TextsToExplain) -> Response:
        """Each text's result, with a weight for each of its words."""
        limits.check_texts(asked.texts, "explained_texts")
        limits.check("explained_characters", sum(map(len, asked.texts)))
        classifier = service.classifier
        if asked.method not in (methods := classifier.details["methods"]):
            raise Refusal(422, f"This model can be explained with: {', '.join(methods)}.")
        return answer({"results": await service.job(classifier, probing.explained, asked.texts, asked.method)})

    @app.post("/v1/disguise", response_model=schemas.Disguises)
    async def disguise(asked: schemas.TextToDisguise) -> Response:
        """The text in each kind of disguise that fits it, with the result for each."""
        limits.check_texts([asked.text])
        return answer({"results": await service.job(service.classifier, probing.disguised, asked.text, asked.seed)})

    @app.post("/v1/upload", response_model=schemas.Upload, openapi_extra={"requestBody": _FILE | {"required": True}})
    async def upload(
        request: Request,
        name: Annotated[str, Query(max_length=300, description="Its suffix hints at the format.")] = "The file",
        text: Annotated[str, Query(max_length=300, description="The text column: a name, or a number from 1.")] = "",
    ) -> Response:
        """The posts in a file of any format that Ghirbal reads. The file is not kept."""
        content = await request.body()
        return answer(await service.job(service.classifier, sheets.uploaded, content, name, text or None, limits))

    @app.post("/v1/download", response_class=Response, responses={200: _CSV})
    async def download(asked: schemas.LabelledPosts) -> Response:
        """Labelled posts as a CSV file that `ghirbal train` reads and a spreadsheet opens safely."""
        limits.check("file_rows", len(asked.posts))
        if any(len(post.cells) != len(asked.columns) for post in asked.posts):
            raise Refusal(422, "Each post needs one of `cells` for each of `columns`.")
        return Response(await service.job(service.classifier, sheets.as_csv, asked), media_type="text/csv")

    @app.get("/v1/model", response_model=schemas.Details)
    async def model() -> Response:
        """The model's details and the service's limits."""
        return answer(service.classifier.details)
