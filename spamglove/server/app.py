"""The routes."""

import asyncio
import io
import json
from collections.abc import Callable, Iterable
from importlib import metadata, resources
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from spamglove.classify.api import Corrections
from spamglove.classify.output import to_dicts, to_json_lines
from spamglove.classify.records import Layout, render
from spamglove.errors import InputError
from spamglove.messages.read import read_source
from spamglove.messages.source import Notes, ReadOptions, Source
from spamglove.model.explain import explain
from spamglove.server import schemas
from spamglove.server.batching import Batcher
from spamglove.server.bodies import describe, documented, read_body
from spamglove.server.guard import Guard
from spamglove.text.texts import Texts

_MOST_UNPACKED = 50_000_000  # bytes of one file
_FILES_AT_ONCE = 2  # each can take hundreds of megabytes
_LONGEST_NAME = 255  # every record repeats it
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
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    _add_verdict_routes(app, corrections)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded."""
        return {"status": "ok"}

    @app.post("/corrections", openapi_extra=documented(schemas.Correction))
    async def learn(request: Request) -> schemas.Count:
        """Record a correction. It is on disk when this answers."""
        body = await read_body(request, schemas.Correction)
        count = await run_in_threadpool(corrections.learn, [body.text], body.label)
        return schemas.Count(count=count)

    @app.post("/corrections/forget", openapi_extra=documented(schemas.Forgetting))
    async def forget(request: Request) -> schemas.Count:
        """Undo a correction."""
        body = await read_body(request, schemas.Forgetting)
        count = await run_in_threadpool(corrections.forget, [body.text or ""], ids=[body.id or 0])
        return schemas.Count(count=count)

    for path, (name, media_type) in _PAGE_FILES.items():
        app.add_route(path, _page_file(name, media_type), include_in_schema=False)
    corrections.verdicts(["Load the kernels before the first request."])
    return app


def _add_verdict_routes(app: FastAPI, corrections: Corrections) -> None:
    batcher, file_turns = Batcher(corrections), asyncio.Semaphore(_FILES_AT_ONCE)
    one_message, many_messages = documented(schemas.Message), documented(schemas.Messages)

    @app.post("/classify", response_model=schemas.Verdict, openapi_extra=one_message)
    async def classify(request: Request) -> Response:
        """Classify one message."""
        verdict = await batcher.classify(await read_body(request, schemas.Message))
        return Response(to_json(verdict), media_type=_JSON)

    # The route above describes it; this one serves it, without FastAPI's cost on each request.
    app.router.routes.insert(
        0, Route("/classify", classify, methods=["POST"], include_in_schema=False)
    )

    @app.post("/classify/batch", response_model=schemas.Results, openapi_extra=many_messages)
    async def classify_batch(request: Request) -> Response:
        """Classify many messages."""
        messages = await read_body(request, schemas.Messages)
        content = await run_in_threadpool(_classify_batch, corrections, messages)
        return Response(content, media_type=_JSON)

    @app.post("/classify/file", response_model=schemas.Records, openapi_extra=_FILE_BODY)
    async def classify_file(
        request: Request,
        name: Annotated[str, Query(max_length=_LONGEST_NAME)] = "messages.txt",
        text_column: str | None = None,
        encoding: str | None = None,
    ) -> Response:
        """Classify a message file, sent as the body. The suffix of `name` tells CSV from lines."""
        options = ReadOptions(None, encoding, text_column or None, most_unpacked=_MOST_UNPACKED)
        body = await request.body()
        async with file_turns:
            content = await run_in_threadpool(_classify_file, corrections, body, name, options)
        return Response(content, media_type=_JSON)

    @app.post("/explain", openapi_extra=one_message)
    async def explain_message(request: Request) -> schemas.Explained:
        """Classify one message, and give each word's and link's share of the model's margin."""
        message = await read_body(request, schemas.Message)
        return await run_in_threadpool(_explained, corrections, message)


def _classify_batch(corrections: Corrections, messages: schemas.Messages) -> bytes:
    verdicts = corrections.verdicts(messages.texts, messages.senders)
    return b'{"results":%b}' % _array(to_json_lines(verdicts.fields()))


def _explained(corrections: Corrections, message: schemas.Message) -> schemas.Explained:
    scored = corrections.current().score_batch(Texts.of([message.text]), [message.sender or ""])
    (verdict,) = to_dicts(scored.verdicts.fields())
    return schemas.Explained(**verdict, explanation=explain(corrections.scorer, scored)[0])


def _classify_file(
    corrections: Corrections, content: bytes, name: str, options: ReadOptions
) -> bytes:
    guesses: list[str] = []
    columns: list[str] = []
    corrected, notes = corrections.current(), Notes(guesses.append, columns.append)
    lines, messages = [], 0
    for batch in read_source(io.BytesIO(content), Source(name, options, notes)):
        if (messages := messages + len(batch.rows)) > schemas.MOST_MESSAGES:
            raise InputError(f"{name} is too large to review here; use: spamglove classify FILE")
        lines.append(render(corrected, Layout("jsonl"), batch).data)
    told = {"notes": +notes.counts, "guesses": guesses, "text_columns": sorted(set(columns))}
    return b'{"results":%b,%b' % (_array(b"".join(lines)), json.dumps(told)[1:].encode())


def _array(json_lines: bytes) -> bytes:
    return b"[%b]" % json_lines[:-1].replace(b"\n", b",")


def _refused(_: Request, error: Exception) -> Response:
    detail = describe(error.errors()) if isinstance(error, RequestValidationError) else str(error)
    return Response(json.dumps({"detail": detail}), 422, media_type=_JSON)


def _page_file(name: str, media_type: str) -> Callable[[Request], Response]:
    content = resources.files(__package__).joinpath(name).read_bytes()
    return lambda _: Response(content, headers=_PAGE_HEADERS, media_type=media_type)
