"""Score the single messages that arrive together in one call, which costs little more than one."""

import asyncio
from typing import Any

from spamglove.classify.output import to_dicts
from spamglove.server.schemas import Message
from spamglove.server.service import Service
from spamglove.text.texts import Texts


class Batcher:
    """A batch is the requests of one turn of the event loop, so none is held back to fill it."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: list[tuple[Message, asyncio.Future[dict[str, Any]]]] = []

    def classify(self, message: Message) -> asyncio.Future[dict[str, Any]]:
        """The verdict on one message."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        self._waiting.append((message, loop.create_future()))
        return self._waiting[-1][1]

    def _flush(self) -> None:
        waiting, self._waiting = [item for item in self._waiting if not item[1].cancelled()], []
        corrections, model_id = self._service.served
        try:
            texts = Texts.of([message.text for message, _ in waiting])
            senders = [message.sender or "" for message, _ in waiting]
            verdicts = corrections.current().score_batch(texts, senders).verdicts
            self._service.metrics.count_verdicts(verdicts)
            results = to_dicts(verdicts.fields())
        except Exception as error:  # passed on, or the requests would wait for ever
            for _, future in waiting:
                future.set_exception(error)
            return
        for (_, future), result in zip(waiting, results, strict=True):
            future.set_result(result | {"model": model_id})
