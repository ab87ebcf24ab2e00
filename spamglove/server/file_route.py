"""The route that classifies a whole file."""

import asyncio
import io
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from spamglove.classify.records import Layout, score_messages, write_records
from spamglove.errors import InputError
from spamglove.messages.read import read_source
from spamglove.messages.source import Notes, ReadOptions, Source
from spamglove.server import schemas
from spamglove.server.bodies import with_results
from spamglove.server.service import Service

_MOST_UNPACKED = 50_000_000  # bytes of one file
_FILES_AT_ONCE = 2  # each can take hundreds of megabytes
_LONGEST_NAME = 255  # every record repeats it
_FILE_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}


def add_file_route(app: FastAPI, service: Service) -> None:
    """/classify/file."""
    file_turns = asyncio.Semaphore(_FILES_AT_ONCE)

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
            return await run_in_threadpool(_classify_file, service, body, name, options)


def _classify_file(service: Service, content: bytes, name: str, options: ReadOptions) -> Response:
    guesses: list[str] = []
    columns: list[str] = []
    corrections, model_id = service.served
    corrected, notes = corrections.current(), Notes(guesses.append, columns.append)
    lines, messages = [], 0
    for batch in read_source(io.BytesIO(content), Source(name, options, notes)):
        if (messages := messages + len(batch.rows)) > schemas.MOST_MESSAGES:
            raise InputError(f"{name} is too large to review here; use: spamglove classify FILE")
        scored = score_messages(corrected, batch)
        service.metrics.count_verdicts(scored.verdicts)
        lines.append(write_records(corrected.scorer, Layout("jsonl"), batch, scored).data)
    told = {"notes": +notes.counts, "guesses": guesses, "text_columns": sorted(set(columns))}
    return with_results(b"".join(lines), **told, model=model_id)
