"""Run independent jobs in processes, on this machine or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, parallel_config

from spamglove.errors import InputError, import_extra
from spamglove.threads import available_threads

Result = TypeVar("Result")
_CONNECT_SECONDS = 10


def run_jobs(
    jobs: Iterable[Callable[[], Result]], scheduler: str | None = None, processes: int | None = None
) -> Iterator[Result]:
    """The jobs' results, in order.

    A job carries its own data. joblib would scatter arguments to workers, and Dask cannot redo a
    job whose scattered data died with a worker.
    """
    tasks: Iterator[Any] = ((job, (), {}) for job in jobs)
    if scheduler is None:
        yield from Parallel(processes or available_threads(), return_as="generator", batch_size=1)(
            tasks
        )
        return
    with _connected(scheduler) as client, parallel_config(backend="dask"):
        # The Dask back end returns only whole lists, so it gets a few jobs a thread at a time.
        while window := list(islice(tasks, 4 * max(1, sum(client.nthreads().values())))):
            yield from Parallel(-1, batch_size=1)(window)


@contextmanager
def _connected(scheduler: str) -> Iterator[Any]:
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler}; start one, or leave out --scheduler"
        ) from error
    with client:
        yield client
