"""Run compiled work on ordinary threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_LARGEST_BLOCK = 33_000_000
_MOST_BUSY_THREADS = 4  # each takes 50 MB, and the interpreter keeps few more busy


def available_threads() -> int:
    """The number of cores that this process may use, within any container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, on threads. Unlike `Executor.map`, it reads only a few items ahead."""
    threads = 1 if isinstance(items, list) and len(items) == 1 else threads or available_threads()
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for future in _submitted(pool, function, items):
            pending.append(future)
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted(
    pool: ThreadPoolExecutor, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Future[Result]]:
    """A failure to read an item waits its turn, behind the results of the earlier ones."""
    try:
        for item in items:
            yield pool.submit(function, item)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        yield failed


def pipeline(
    items: Iterable[Item], function: Callable[[Item], Result], consume: Callable[[Result], object]
) -> None:
    """Consume each result in order as soon as it is ready, even while the next item is awaited."""
    threads = min(available_threads(), _MOST_BUSY_THREADS)
    keep_freed_memory()
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(threads) as workers, ThreadPoolExecutor(1) as consumer:

        def finish(result: Future[Result], before: Future[None] | None) -> None:
            if before:
                before.result()  # nothing is consumed after a failure
            consume(result.result())

        for item in items:
            before = pending[-1] if pending else None
            pending.append(consumer.submit(finish, workers.submit(function, item), before))
            while len(pending) > threads + 2 or (len(pending) > 1 and pending[0].done()):
                pending.popleft().result()
        for future in pending:
            future.result()


@cache
def keep_freed_memory() -> None:
    """Stop glibc from giving each batch's memory back to the system, only to fault it in again.

    It keeps up to twice the largest block that was ever freed; see M_MMAP_THRESHOLD in mallopt(3).
    """
    bytes(_LARGEST_BLOCK)
