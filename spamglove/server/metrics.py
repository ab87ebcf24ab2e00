"""What Prometheus is told. Every label comes from a fixed set, so no text can reach it."""

import time
from collections.abc import Container
from functools import cache
from itertools import product

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spamglove.model.verdicts import CATEGORY_NAMES, Verdicts

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """With `shared_folder`, where each worker keeps its counts, they are added up."""

    def __init__(self, shared_folder: str | None = None) -> None:
        self._registry = CollectorRegistry()
        own = None if shared_folder else self._registry
        if shared_folder:
            MultiProcessCollector(self._registry, shared_folder)
        verdicts = Counter(
            "spamglove_verdicts",
            "Messages classified.",
            ["category", "label", "unsure"],
            registry=own,
        )
        kinds = product(CATEGORY_NAMES, ("ham", "spam"), ("false", "true"))
        self._verdict_kinds, self._verdicts = list(kinds), cache(verdicts.labels)
        seconds = Histogram(
            "spamglove_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            registry=own,
            buckets=_BUCKETS,
        )
        self._seconds = cache(seconds.labels)
        reloads = Counter("spamglove_reloads", "Reloads of the model.", ["outcome"], registry=own)
        self._reloads = {True: reloads.labels("loaded"), False: reloads.labels("failed")}

    def count_verdicts(self, verdicts: Verdicts) -> None:
        """Count a batch."""
        kinds = 4 * verdicts.categories + 2 * verdicts.spam + verdicts.unsure
        for kind, count in enumerate(np.bincount(kinds).tolist()):
            if count:
                self._verdicts(*self._verdict_kinds[kind]).inc(count)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Count an answer."""
        self._seconds(route, status).observe(seconds)

    def count_reload(self, loaded: bool) -> None:
        """Count an attempt to load the model again."""
        self._reloads[loaded].inc()

    def text(self) -> bytes:
        """Everything, in Prometheus's text format."""
        return generate_latest(self._registry)


class Timing:
    """Times every request, refused ones too. A path that is none of `routes` counts as `other`."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Container[str]) -> None:
        self._app, self._metrics, self._routes = app, metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            route = scope["path"] if scope["path"] in self._routes else "other"
            self._metrics.count_request(route, status, time.perf_counter() - start)
