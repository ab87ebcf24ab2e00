"""Run the server in one process or in several, and load the model again on SIGHUP.

uvicorn's own workers restart on SIGHUP, which cuts open connections and cannot survive a damaged
file. These are forked from a process that holds the last good model, and swap theirs in place.
"""

import logging
import multiprocessing
import os
import signal
import socket
import time
from contextlib import suppress
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from threading import Thread

import uvicorn
from fastapi import FastAPI

from spamglove.server.service import Service

_log = logging.getLogger("spamglove")
_SECONDS_BETWEEN_CHECKS = 0.5


class Runner:
    """From its making, a SIGHUP is kept until it can be acted on."""

    def __init__(self, app: FastAPI, service: Service, listener: socket.socket) -> None:
        self._service, self._listener = service, listener
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_level="warning",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
            )
        )
        self._hangups: SimpleQueue[int] = SimpleQueue()  # whose `put` is safe in a signal handler
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, lambda number, _: self._hangups.put(number))

    def run(self, workers: int) -> None:
        """Serve until a signal ends it."""
        if workers == 1:
            self._serve(reports=True)
            return
        processes: list[BaseProcess] = []
        try:
            self._supervise(processes, workers)
        finally:
            for process in processes:
                process.terminate()
            for process in processes:
                process.join()

    def _serve(self, reports: bool) -> None:
        def reload_on_hangups() -> None:
            while self._hangups.get():
                self._reload(reports)

        Thread(target=reload_on_hangups, daemon=True).start()
        self._server.run([self._listener])

    def _reload(self, reports: bool) -> bool:
        try:
            self._service.load()
        except Exception as error:  # whatever it is, the old model must go on serving
            _log.error("Still serving model %s: %s", self._service.served.model_id, error)
            self._service.metrics.count_reload(loaded=False)
            return False
        if reports:
            self._service.metrics.count_reload(loaded=True)
            _log.info("Loaded model %s", self._service.served.model_id)
        return True

    def _supervise(self, processes: list[BaseProcess], workers: int) -> None:
        """Keep `processes` filled with living workers, and pass on each reload that works."""
        while True:
            for ended in [process for process in processes if not process.is_alive()]:
                _log.error("A worker ended with status %s; starting another", ended.exitcode)
                processes.remove(ended)
                time.sleep(_SECONDS_BETWEEN_CHECKS)
            while len(processes) < workers:
                process = multiprocessing.get_context("fork").Process(target=self._work)
                process.start()
                processes.append(process)
            with suppress(Empty):
                self._hangups.get(timeout=_SECONDS_BETWEEN_CHECKS)
                if self._reload(reports=True):
                    for pid in filter(None, (process.pid for process in processes)):
                        os.kill(pid, signal.SIGHUP)

    def _work(self) -> None:
        # uvicorn raises a signal again once it has shut down, which should end a worker quietly.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGQUIT, signal.SIG_IGN)
        Thread(target=self._end_with_parent, daemon=True).start()
        self._serve(reports=False)

    def _end_with_parent(self) -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            self._server.should_exit = True
