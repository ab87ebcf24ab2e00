"""The application: its routes and its page, behind the guards."""

from collections.abc import Callable, Iterable
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from spamglove.errors import InputError
from spamglove.server import schemas
from spamglove.server.bodies import describe, documented, read_body, refusal
from spamglove.server.file_route import add_file_route
from spamglove.server.guard import Guard, Tokens
from spamglove.server.metrics import Timing
from spamglove.server.service import Service
from spamglove.server.verdict_routes import add_verdict_routes

_PAGE_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_CORRECTIONS_LISTED = 100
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

    files = resources.files(__package__).joinpath("page").iterdir()
    page = {f"/{file.name.removesuffix('index.html')}": file for file in files}
    for path, file in page.items():
        app.add_route(path, _page_file(file), include_in_schema=False)
    routes = {route.path for route in app.routes if isinstance(route, Route)}
    # These hold no data, and a browser must be able to open the page before it has the token.
    app.add_middleware(Guard, hosts=hosts, tokens=tokens, open_paths={*page, "/health"})
    app.add_middleware(Timing, metrics=service.metrics, routes=routes)
    return app


def _add_correction_routes(app: FastAPI, service: Service) -> None:
    @app.get("/corrections")
    def listed(skip: Annotated[int, Query(ge=0)] = 0) -> schemas.Corrections:
        """A hundred corrections, the newest first, and how many there are."""
        stored = service.served.corrections.stored()[::-1]
        results = [row._asdict() for row in stored[skip : skip + _CORRECTIONS_LISTED]]
        return schemas.Corrections.model_validate({"results": results, "count": len(stored)})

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
    return refusal(detail)


def _page_file(file: Traversable) -> Callable[[Request], Response]:
    content, media_type = file.read_bytes(), _PAGE_TYPES.get(file.name.rpartition(".")[2])
    return lambda _: Response(content, headers=_PAGE_HEADERS, media_type=media_type)
