"""The routes that classify messages."""

import asyncio

import numpy as np
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json
from starlette.routing import Route

from spamglove.classify.output import to_dicts, to_json_lines
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.messages.read import Batch
from spamglove.model.explain import explain
from spamglove.model.verdicts import Choices
from spamglove.server import schemas
from spamglove.server.batching import Batcher
from spamglove.server.bodies import JSON, documented, read_body, with_results
from spamglove.server.service import Service
from spamglove.text.texts import Texts


def add_verdict_routes(app: FastAPI, service: Service) -> None:
    """/classify, /classify/batch, /explain and /campaigns."""
    batcher, grouping_turn = Batcher(service), asyncio.Semaphore(2)
    one_message, many_messages = documented(schemas.Message), documented(schemas.Messages)

    @app.post("/classify", response_model=schemas.Answer, openapi_extra=one_message)
    async def classify(request: Request) -> Response:
        """Classify one message."""
        verdict = await batcher.classify(await read_body(request, schemas.Message))
        return Response(to_json(verdict), media_type=JSON)

    # The route above describes it; this one serves it, without FastAPI's cost on each request.
    app.router.routes.insert(
        0, Route("/classify", classify, methods=["POST"], include_in_schema=False)
    )

    @app.post("/classify/batch", response_model=schemas.Results, openapi_extra=many_messages)
    async def classify_batch(request: Request) -> Response:
        """Classify many messages."""
        messages = await read_body(request, schemas.Messages)
        return await run_in_threadpool(_classify_batch, service, messages)

    @app.post("/explain", openapi_extra=one_message)
    async def explain_message(request: Request) -> schemas.Explained:
        """Classify one message, and give each word's and link's share of the model's margin."""
        message = await read_body(request, schemas.Message)
        return await run_in_threadpool(_explained, service, message)

    @app.post("/campaigns", openapi_extra=documented(schemas.ManyTexts))
    async def campaigns(request: Request) -> schemas.Groups:
        """Group messages by their wording, whatever names, codes and hosts vary."""
        async with grouping_turn:
            body = await read_body(request, schemas.ManyTexts)
            return await run_in_threadpool(_grouped, service, body.texts)


def _grouped(service: Service, texts: list[str]) -> schemas.Groups:
    from spamglove.campaigns.log import read_log  # and pyarrow, which most servers never need

    corrected = CorrectedScorer(service.served.corrections.scorer)
    return schemas.Groups(groups=read_log([Batch.of(texts, "")], corrected, None).groups.tolist())


def _classify_batch(service: Service, messages: schemas.Messages) -> Response:
    corrections, model_id = service.served
    verdicts = corrections.verdicts(messages.texts, messages.senders)
    service.metrics.count_verdicts(verdicts)
    model = Choices([model_id], np.zeros(len(messages.texts), np.int32))
    return with_results(to_json_lines({**verdicts.fields(), "model": model}), model=model_id)


def _explained(service: Service, message: schemas.Message) -> schemas.Explained:
    corrections, model_id = service.served
    scored = corrections.current().score_batch(Texts.of([message.text]), [message.sender or ""])
    (verdict,) = to_dicts(scored.verdicts.fields())
    (explanation,) = explain(corrections.scorer, scored)
    return schemas.Explained(**verdict, model=model_id, explanation=explanation)
