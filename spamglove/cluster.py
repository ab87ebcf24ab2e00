"""Run independent jobs in processes, on this machine or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, parallel_config

from spamglove.errors import InputError, import_extra
from spamglove.threads import available_threads

Result = TypeVar("Result")
_CONNECT_SECONDS = 10
_WATCH_SECONDS = 0.5


def run_jobs(
    jobs: Iterable[Callable[[], Result]], scheduler: str | None = None, processes: int | None = None
) -> Iterator[Result]:
    """The jobs' results, in order. Local processes start on them at once.

    A job carries its own data. joblib would scatter arguments to workers, and Dask cannot redo a
    job whose scattered data died with a worker.
    """
    tasks: Iterator[Any] = ((job, (), {}) for job in jobs)
    if scheduler is not None:
        return _on_cluster(tasks, scheduler)
    pool = Parallel(
        processes or available_threads(),
        return_as="generator",
        batch_size=1,
        max_nbytes=None,  # mapped arrays are read-only, which kernels would be compiled anew for
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    )
    results: Iterator[Result] = pool(tasks)
    return results


def _end_with_parent(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each one watches for that."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(tasks: Iterator[Any], scheduler: str) -> Iterator[Any]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler}; start one, or leave out --scheduler"
        ) from error
    with client, parallel_config(backend="dask"):
        # The Dask back end returns only whole lists, so it gets a few jobs a thread at a time.
        while window := list(islice(tasks, 4 * max(1, sum(client.nthreads().values())))):
            yield from Parallel(-1, batch_size=1)(window)
