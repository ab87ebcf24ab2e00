"""The route that classifies a whole file."""

import asyncio
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Annotated, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from spamglove.classify.records import Layout, score_messages, write_records
from spamglove.errors import InputError
from spamglove.messages.read import Batch, read_source
from spamglove.messages.source import Notes, ReadOptions, Source
from spamglove.server import schemas
from spamglove.server.bodies import refusal, with_results, without_options
from spamglove.server.guard import LARGE_FILE_FORMATS
from spamglove.server.service import Service
from spamglove.server.uploads import on_disk

_MOST_UNPACKED = 50_000_000  # bytes of one file
_FILES_AT_ONCE = 2  # each can take hundreds of megabytes
_LONGEST_NAME = 255  # every record repeats it
# Always the same columns, so that the CSV of several files can be joined.
_LAYOUTS = {
    "json": Layout("jsonl"),
    "csv": Layout("csv", input_names=("sender", "date", "contact")),
}
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_FILE_BODY = {
    "requestBody": {
        "content": dict.fromkeys(["application/octet-stream", *LARGE_FILE_FORMATS], _BYTES)
    }
}


def add_file_route(app: FastAPI, service: Service) -> None:
    """/classify/file."""
    file_turns, disk_turns = asyncio.Semaphore(_FILES_AT_ONCE), asyncio.Semaphore(_FILES_AT_ONCE)

    @app.post("/classify/file", response_model=schemas.Records, openapi_extra=_FILE_BODY)
    async def classify_file(
        request: Request,
        name: Annotated[str, Query(max_length=_LONGEST_NAME)] = "messages.txt",
        text_column: str | None = None,
        encoding: str | None = None,
        format: Literal["json", "csv"] = "json",
        log_size: Annotated[int | None, Query(ge=0)] = None,
        contacts_size: Annotated[int, Query(ge=0)] = 0,
    ) -> Response:
        """Classify a message file, sent as the body. The suffix of `name` tells CSV from lines."""
        options = ReadOptions(
            None, encoding or None, text_column or None, most_unpacked=_MOST_UNPACKED
        )

        async def answer(file: IO[bytes], options: ReadOptions) -> Response:
            async with file_turns:
                return await run_in_threadpool(_answer, service, file, name, options, format)

        if not (large_format := LARGE_FILE_FORMATS.get(request.headers.get("content-type", ""))):
            return await answer(io.BytesIO(await request.body()), options)
        async with disk_turns, on_disk(request, log_size, contacts_size) as file:
            return await answer(file, replace(options, format=large_format))


def _answer(
    service: Service, file: IO[bytes], name: str, options: ReadOptions, format: str
) -> Response:
    guesses: list[str] = []
    text_columns: list[str] = []
    columns: dict[str, None] = {}
    notes = Notes(
        guesses.append, text_columns.append, lambda names: columns.update(dict.fromkeys(names))
    )
    corrections, model_id = service.served
    corrected, layout, lines = corrections.current(), _LAYOUTS[format], []
    try:
        for batch in _batches(file, Source(name, options, notes)):
            scored = score_messages(corrected, batch)
            service.metrics.count_verdicts(scored.verdicts)
            lines.append(write_records(corrected.scorer, layout, batch, scored).data)
    except InputError as error:
        return refusal(str(error), columns=list(columns))
    if format == "csv":
        return Response(b"".join([layout.header, *lines]), media_type="text/csv")
    return with_results(
        b"".join(lines),
        notes={without_options(what): count for what, count in (+notes.counts).items()},
        guesses=list(map(without_options, guesses)),
        text_columns=sorted(set(text_columns)),
        columns=list(columns),
        model=model_id,
    )


def _batches(file: IO[bytes], source: Source) -> Iterator[Batch]:
    messages = size = 0
    for batch in read_source(file, source):
        messages, size = messages + len(batch.rows), size + len(batch.texts.data)
        if messages > schemas.MOST_MESSAGES or size > _MOST_UNPACKED:
            raise InputError(
                f"{source.name} holds too many messages to review here; "
                "use: spamglove classify FILE"
            )
        yield batch
