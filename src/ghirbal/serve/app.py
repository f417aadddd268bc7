"""The service's parts, put together."""

from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse

from ghirbal import __version__
from ghirbal.serve.answers import answer
from ghirbal.serve.api import add_api, classify_directly
from ghirbal.serve.guard import Door, Guard
from ghirbal.serve.limits import Refusal
from ghirbal.serve.protocols import moderations, perspective
from ghirbal.serve.protocols.google_errors import google_error
from ghirbal.serve.schemas import Problem, Status
from ghirbal.serve.service import Service

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (400, 401, 403, 408, 413, 415, 422, 429, 503)
}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    # With no trusted types allowed, the browser refuses to parse any string as markup.
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "referrer-policy": "same-origin",
}


def create_app(service: Service, key: bytes | None) -> FastAPI:
    # FastAPI's own pages load scripts from elsewhere, and its telemetry would record posts that fail validation.
    app = FastAPI(
        title="Ghirbal", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False,
        responses=_PROBLEMS, telemetry={"logs": False}, exception_handlers={RequestValidationError: _invalid},
    )  # fmt: skip
    add_api(app, service)
    moderations.add_moderations(app, service)
    perspective.add_perspective(app, service)
    _add_monitoring(app, service)
    posts, jobs = Door(check_room=service.check_room_for_posts), Door(check_room=service.check_room_for_job)
    doors = {
        "/v1/classify": posts._replace(shortcut=partial(classify_directly, service)),
        moderations.PATH: posts._replace(refuse=moderations.openai_error),
        **dict.fromkeys(
            [perspective.ANALYZE, perspective.SUGGEST], posts._replace(refuse=google_error, is_googles=True)
        ),
        perspective.DISCOVERY: Door(needs_key=False, refuse=google_error),
        **dict.fromkeys(["/v1/explain", "/v1/disguise"], jobs),
        **dict.fromkeys(["/v1/upload", "/v1/download"], jobs._replace(body_limit="file_bytes")),
        **dict.fromkeys(["/v1/model", "/metrics"], Door()),
        **dict.fromkeys(["/health", "/ready", "/openapi.json", *_add_page(app)], Door(needs_key=False)),
    }
    if key:
        _describe_key(app.openapi(), doors)
    app.add_middleware(Guard, doors, service.limits, key, service.metrics)
    return app


async def _invalid(_: Request, error: Any) -> Response:
    """FastAPI's own answer quotes the whole input, and fails on a lone surrogate."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return answer({"detail": f"The body is not JSON: {first['ctx']['error']}."}, 400)
    return answer({"detail": f"{'.'.join(map(str, first['loc'])):.100}: {first['msg']}. See /openapi.json."}, 422)


def _add_monitoring(app: FastAPI, service: Service) -> None:
    @app.get("/health")
    async def health() -> Status:
        """The service is running, with its model loaded."""
        return {"status": "ok"}

    @app.get("/ready")
    async def ready() -> Status:
        """There is room for another post; 503 if not."""
        try:
            service.check_ready()
        except Refusal as full:
            raise Refusal(503, full.message) from None
        return {"status": "ready"}

    @app.get("/metrics", response_class=PlainTextResponse)
    async def prometheus() -> Response:
        """Metrics in Prometheus's text format."""
        service.update_gauges()
        return Response(service.metrics.text(), media_type="text/plain; version=0.0.4")


def _add_page(app: FastAPI) -> list[str]:
    assets = {
        "/" if file.name == "index.html" else f"/{file.name}": (file.read_bytes(), media_type)
        for file in files("ghirbal.serve").joinpath("page").iterdir()
        if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    }

    async def asset(request: Request) -> Response:
        content, media_type = assets[request.scope["path"]]
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    for path in assets:
        app.add_route(path, asset, include_in_schema=False)
    return list(assets)


def _describe_key(openapi: dict[str, Any], doors: dict[str, Door]) -> None:
    openapi["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in openapi["paths"].items():
        for operation in operations.values():
            operation["security"] = [{"key": []}] if doors[path].needs_key else []
