"""Run a fit's work on threads, or on a cluster's workers while one is in use."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import polars as pl

from saywhy.arrays import one_blas_thread
from saywhy.progress import track

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 16  # Beyond this, the steps that hold the GIL leave nothing to gain.


class Remote(Protocol):
    """Other processes, which share a temporary folder with this one."""

    def map(self, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]: ...

    def call(self, step: Callable[[], R]) -> R: ...

    def can_read(self, paths: Sequence[Path]) -> bool: ...


remote: ContextVar[Remote | None] = ContextVar("remote", default=None)


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def map_in_order(function: Callable[[T], R], tasks: Sequence[T], description: str = "") -> Iterator[R]:
    """The results, of which few wait in memory at once. POLARS_MAX_THREADS sets the number of threads.

    The function may run in another process, and more than once, so it must change nothing that it is given.
    """
    if len(tasks) <= 1:
        yield from map(function, tasks)
    elif cluster := remote.get():
        yield from track(cluster.map(function, tasks), description, len(tasks))
    else:
        threads = min(pl.thread_pool_size(), _MOST_THREADS)
        with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
            results = in_order(lambda task: pool.submit(function, task), tasks, threads + 1)
            yield from track(results, description, len(tasks))


def offload(function: Callable[..., R], *arguments: Any, **keywords: Any) -> R:
    """Call a function whose memory grows with the reviews: on a cluster, in one worker that may map again."""
    step, cluster = partial(function, *arguments, **keywords), remote.get()
    return cluster.call(step) if cluster else step()


class Threads(ThreadPoolExecutor):
    """Threads that use the cluster of whoever gives them work."""

    def submit(self, function: Callable[..., R], /, *arguments: Any, **keywords: Any) -> Future[R]:
        return super().submit(copy_context().run, partial(function, *arguments, **keywords))


def in_order(submit: Callable[[T], Any], tasks: Sequence[T], ahead: int) -> Iterator[Any]:
    """The result of the future that `submit` gives for each task, with at most `ahead` under way."""
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
