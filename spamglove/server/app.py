"""The routes."""

import io
import json
from collections import Counter
from collections.abc import Callable, Iterable
from importlib import metadata, resources

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.routing import Route

from spamglove.classify.api import Corrections
from spamglove.classify.output import to_dicts, to_json_lines
from spamglove.classify.records import Layout, render
from spamglove.errors import InputError
from spamglove.messages.columns import ReadOptions
from spamglove.messages.read import read_stream
from spamglove.model.explain import explain
from spamglove.server import schemas
from spamglove.server.batching import Batcher
from spamglove.server.guard import LARGEST_REQUEST, Guard
from spamglove.text.texts import Texts

_PAGE_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_JSON = "application/json"
_FILE_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}


def create_app(
    corrections: Corrections, hosts: Iterable[str] = (), token: str | None = None
) -> FastAPI:
    """The API and the page. `hosts` are the names it answers to, besides loopback's."""
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="spamglove", version=metadata.version("spamglove"), docs_url=None, redoc_url=None
    )
    app.add_middleware(Guard, hosts=hosts, token=token)
    app.add_exception_handler(
        InputError, lambda _, error: JSONResponse({"detail": str(error)}, 422)
    )
    for kind in (ValidationError, RequestValidationError):
        app.add_exception_handler(kind, _invalid)
    _add_verdict_routes(app, corrections)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded."""
        return {"status": "ok"}

    @app.post("/corrections")
    def learn(correction: schemas.Correction) -> schemas.Count:
        """Record a correction. It is on disk when this answers."""
        return schemas.Count(count=corrections.learn([correction.text], correction.label))

    @app.post("/corrections/forget")
    def forget(message: schemas.Message) -> schemas.Count:
        """Undo the correction of a text."""
        return schemas.Count(count=corrections.forget([message.text]))

    for path, (name, media_type) in _PAGE_FILES.items():
        app.add_route(path, _page_file(name, media_type), include_in_schema=False)
    corrections.verdicts(["Load the kernels before the first request."])
    return app


def _add_verdict_routes(app: FastAPI, corrections: Corrections) -> None:
    batcher = Batcher(corrections)
    body = {
        "requestBody": {
            "required": True,
            "content": {_JSON: {"schema": {"$ref": "#/components/schemas/Message"}}},
        }
    }

    @app.post("/classify", response_model=schemas.Verdict, openapi_extra=body)
    async def classify(request: Request) -> Response:
        """Classify one message."""
        verdict = await batcher.classify(schemas.Message.model_validate_json(await request.body()))
        return Response(to_json(verdict), media_type=_JSON)

    # The route above describes it; this one serves it, without FastAPI's cost on each request.
    app.router.routes.insert(
        0, Route("/classify", classify, methods=["POST"], include_in_schema=False)
    )

    @app.post("/classify/batch", response_model=schemas.Results)
    def classify_batch(messages: schemas.Messages) -> Response:
        """Classify many messages."""
        verdicts = corrections.verdicts(messages.texts, messages.senders)
        return Response(
            b'{"results":%b}' % _array(to_json_lines(verdicts.fields())), media_type=_JSON
        )

    @app.post("/classify/file", response_model=schemas.Records, openapi_extra=_FILE_BODY)
    async def classify_file(
        request: Request, name: str = "messages.txt", text_column: str | None = None
    ) -> Response:
        """Classify a message file, sent as the body. The suffix of `name` gives its format."""
        options = ReadOptions(text_column=text_column or None)
        content = await run_in_threadpool(
            _classify_file, corrections, await request.body(), name, options
        )
        return Response(content, media_type=_JSON)

    @app.post("/explain")
    def explain_message(message: schemas.Message) -> schemas.Explained:
        """Classify one message, and give each word's and link's share of the model's margin."""
        scored = corrections.current().score_batch(Texts.of([message.text]), [message.sender])
        (verdict,) = to_dicts(scored.verdicts.fields())
        return schemas.Explained(**verdict, explanation=explain(corrections.scorer, scored)[0])


def _classify_file(
    corrections: Corrections, content: bytes, name: str, options: ReadOptions
) -> bytes:
    corrected, notes = corrections.current(), Counter[str]()
    lines, messages, size = [], 0, 0
    for batch in read_stream(io.BytesIO(content), name, options, notes):
        messages, size = messages + len(batch.rows), size + len(batch.texts.data)
        if messages > schemas.MOST_MESSAGES or size > 2 * LARGEST_REQUEST:
            raise InputError(f"{name} is too large to review here; use: spamglove classify FILE")
        lines.append(render(corrected, Layout("jsonl"), batch).data)
    return b'{"results":%b,"notes":%b}' % (
        _array(b"".join(lines)),
        json.dumps(+notes).encode(),
    )


def _array(json_lines: bytes) -> bytes:
    return b"[%b]" % json_lines[:-1].replace(b"\n", b",")


def _invalid(_: Request, error: Exception) -> Response:
    """Name the fields at fault, without echoing what was sent."""
    assert isinstance(error, ValidationError | RequestValidationError)
    faults = (
        f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"
        for fault in error.errors()[:5]
    )
    return JSONResponse({"detail": "; ".join(faults)}, 422)


def _page_file(name: str, media_type: str) -> Callable[[Request], Response]:
    content = resources.files(__package__).joinpath(name).read_bytes()
    return lambda _: Response(content, headers=_PAGE_HEADERS, media_type=media_type)
