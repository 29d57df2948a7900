"""Map a function over pieces of work, on threads or on any other executor."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from saywhy.arrays import one_blas_thread
from saywhy.progress import track

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 16  # Beyond this, the steps that hold the GIL leave nothing to gain.
_REMOTE_TASKS = 256  # Enough to keep a cluster busy.


def map_in_order(
    function: Callable[[T], R], tasks: Sequence[T], description: str = "", executor: Executor | None = None
) -> Iterator[R]:
    """The results, of which few wait in memory at once. POLARS_MAX_THREADS sets the number of threads."""
    if executor is not None:
        yield from track(_results(function, tasks, executor, _REMOTE_TASKS), description, len(tasks))
    elif len(tasks) <= 1:
        yield from map(function, tasks)
    else:
        threads = min(pl.thread_pool_size(), _MOST_THREADS)
        with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
            yield from track(_results(function, tasks, pool, threads + 1), description, len(tasks))


def _results(function: Callable[[T], R], tasks: Sequence[T], executor: Executor, ahead: int) -> Iterator[R]:
    pending: deque[Future[R]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(function, task))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
