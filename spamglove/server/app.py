"""The application: its routes and its page, behind the guards."""

import json
from collections.abc import Callable, Iterable
from importlib import metadata, resources

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from spamglove.errors import InputError
from spamglove.server import schemas
from spamglove.server.bodies import JSON, describe, documented, read_body
from spamglove.server.file_route import add_file_route
from spamglove.server.guard import Guard, Tokens
from spamglove.server.metrics import Timing
from spamglove.server.service import Service
from spamglove.server.verdict_routes import add_verdict_routes

_PAGE_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(service: Service, hosts: Iterable[str], tokens: Tokens) -> FastAPI:
    """The API and the page. `hosts` are the names it answers to, besides loopback's."""
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="spamglove", version=metadata.version("spamglove"), docs_url=None, redoc_url=None
    )
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    add_verdict_routes(app, service)
    add_file_route(app, service)
    _add_correction_routes(app, service)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, and names it."""
        return {"status": "ok", "model": service.served.model_id}

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Verdicts, categories and latency, for Prometheus."""
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    for path, (name, media_type) in _PAGE_FILES.items():
        app.add_route(path, _page_file(name, media_type), include_in_schema=False)
    routes = {route.path for route in app.routes if isinstance(route, Route)}
    app.add_middleware(Guard, hosts=hosts, tokens=tokens)
    app.add_middleware(Timing, metrics=service.metrics, routes=routes)
    return app


def _add_correction_routes(app: FastAPI, service: Service) -> None:
    @app.post("/corrections", openapi_extra=documented(schemas.Correction))
    async def learn(request: Request) -> schemas.Count:
        """Record a correction. It is on disk when this answers."""
        body = await read_body(request, schemas.Correction)
        count = await run_in_threadpool(service.served.corrections.learn, [body.text], body.label)
        return schemas.Count(count=count)

    @app.post("/corrections/forget", openapi_extra=documented(schemas.Forgetting))
    async def forget(request: Request) -> schemas.Count:
        """Undo a correction."""
        body = await read_body(request, schemas.Forgetting)
        forget = service.served.corrections.forget
        count = await run_in_threadpool(forget, [body.text or ""], ids=[body.id or 0])
        return schemas.Count(count=count)


def _refused(_: Request, error: Exception) -> Response:
    detail = describe(error.errors()) if isinstance(error, RequestValidationError) else str(error)
    return Response(json.dumps({"detail": detail}), 422, media_type=JSON)


def _page_file(name: str, media_type: str) -> Callable[[Request], Response]:
    content = resources.files(__package__).joinpath(name).read_bytes()
    return lambda _: Response(content, headers=_PAGE_HEADERS, media_type=media_type)
