"""Run a fit's work on threads, or on a cluster's workers while one is in use."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import polars as pl

from saywhy.arrays import Array, one_blas_thread
from saywhy.progress import track
from saywhy.spool import Column, releasing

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


def map_in_order(
    function: Callable[[T], R], tasks: Sequence[T], description: str = "", urgent: bool = True
) -> Iterator[R]:
    """The results, of which few wait in memory at once. POLARS_MAX_THREADS sets the number of threads.

    The function may run in another process, and more than once, so it must change nothing that it is given.
    Work that is not `urgent` takes few threads, and so lasts long enough to fill the gaps in other work.
    """
    if len(tasks) <= 1:
        yield from map(function, tasks)
    elif cluster := remote.get():
        yield from track(cluster.map(function, tasks), description, len(tasks))
    else:
        cores = pl.thread_pool_size()
        threads = min(cores if urgent else cores // 4 + 1, _MOST_THREADS)
        with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
            results = in_order(lambda task: pool.submit(function, task), tasks, 2 * threads)
            yield from track(results, description, len(tasks))


def shuffle(
    split: Callable[[T], list[tuple[Array, Array]]], tasks: Sequence[T], combine: Callable[..., R]
) -> Iterator[R]:
    """Regroup the rows of many tasks by bucket, through files, and give what `combine` makes of each bucket.

    `split` gives arrays that are in the order of the buckets, each with the buckets' bounds. `combine` gets
    one bucket's part of each, in the order of the tasks. Both then read memory in turn, and little at once.
    """
    columns: dict[int, tuple[Column, list[Array]]] = defaultdict(lambda: (Column(), []))
    for arrays in releasing(map_in_order(split, tasks)):
        for number, (values, bounds) in enumerate(arrays):
            column, cuts = columns[number]
            column.add(values)
            cuts.append(bounds + (cuts[-1][-1] if cuts else 0))
    spooled = [(column.finish(), np.transpose(cuts)) for column, cuts in columns.values()]

    def bucket(number: int) -> R:
        return combine(*(_slices(values, *cuts[number : number + 2]) for values, cuts in spooled))

    return releasing(map_in_order(bucket, range(len(spooled[0][1]) - 1)))


def _slices(values: Array, starts: Array, ends: Array) -> Array:
    whole = values.view(f"V{values.itemsize}")  # NumPy joins records field by field.
    return np.concatenate([whole[start:end] for start, end in zip(starts, ends, strict=True)]).view(
        values.dtype
    )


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
