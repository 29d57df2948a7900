"""Fitting on a Dask cluster, with the same functions that threads run on one machine."""

import gc
import logging
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from saywhy import spool, workers
from saywhy.arrays import one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.progress import log

T = TypeVar("T")
R = TypeVar("R")

_TIDY_BLOCKS = 64  # Memory is given back after so many.
_notices: ContextVar[list[str] | None] = ContextVar("notices", default=None)  # Of the task that is running


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Send the work of `workers` to the scheduler at this address, if there is one."""
    if address is None:
        yield
        return
    try:
        import pyarrow  # noqa: F401
        from distributed import Client, KilledWorker
    except ImportError:
        raise SaywhyError(
            "a cluster needs Dask and PyArrow; install saywhy with its `cluster` extra"
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SaywhyError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, TemporaryDirectory(prefix="saywhy-", ignore_cleanup_errors=True) as folder:
        cluster = _checked(client, address, Path(folder).resolve())
        try:
            with cluster.in_use():
                yield
        except KilledWorker as error:
            raise SaywhyError(f"workers keep dying, perhaps for lack of memory: {error}") from None
        except CancelledError as error:
            raise SaywhyError(f"lost the scheduler at {address}: {error}".splitlines()[0]) from None
        finally:
            if client.status == "running":
                client.run(_forget, on_error="ignore")


@dataclass(frozen=True)
class Cluster:
    """Tasks go through Dask, and their large arrays through a folder. Dask runs a lost task again."""

    client: Any
    folder: Path
    threads: int
    largest: list[str] | None  # The workers with the most memory, unless all have the same
    log_level: int

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with workers.setting(workers.remote, self), workers.setting(spool.shared_folder, self.folder):
            yield

    def map(self, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
        written: list[Path] = []

        def submit(task: T) -> Any:
            return self.client.submit(_block, shared, self.send(task, written), self.log_level, pure=False)

        try:
            shared = self.send(function, written)
            for number, outcome in enumerate(workers.in_order(submit, tasks, 2 * self.threads + 1), 1):
                yield _reported(outcome)
                if number % _TIDY_BLOCKS == 0:
                    gc.collect()  # Dask's reference cycles hold large results.
                    spool.release()
        finally:
            for file in written:
                file.unlink(missing_ok=True)

    def call(self, step: Callable[[], R]) -> R:
        where = {"workers": self.largest, "allow_other_workers": True} if self.largest else {}
        future = self.client.submit(
            _step, self.send(step, []), replace(self, client=None), pure=False, **where
        )
        return _received(_reported(future.result()))

    def send(self, value: Any, written: list[Path]) -> Path:
        """Pickle a value to a file in the folder."""
        from saywhy.shipping import dumps

        written.append(path := self.folder / uuid.uuid4().hex)
        try:
            path.write_bytes(dumps(value, self.folder, written))
        except OSError as error:
            raise spool.no_room(error) from None
        return path

    def can_read(self, paths: Sequence[Path]) -> bool:
        """Whether every worker has these very files at these paths."""
        own = _signatures(paths)
        return all(theirs == own for theirs in self.client.run(_signatures, paths).values())


def _step(step: Path, cluster: Cluster) -> tuple[Path, list[str]]:
    """Run a step in a worker. Its result stays in the folder until the fit ends."""
    from distributed import get_client, secede

    cluster = replace(cluster, client=get_client())
    secede()  # It may wait for blocks, which then need this worker's thread.
    with _running(cluster.log_level) as notices, cluster.in_use():
        return cluster.send(_received(step)(), []), notices


def _block(function: Path, task: Path, log_level: int) -> tuple[Any, list[str]]:
    with _running(log_level) as notices:
        return _function(function)(_received(task)), notices


def _received(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


_function = lru_cache(4)(_received)  # A map's blocks share one.


def _forget() -> None:
    _function.cache_clear()


@contextmanager
def _running(log_level: int) -> Iterator[list[str]]:
    """Hold a task's notices for the user, and afterwards give back its pages, which Dask counts as memory."""
    log.addFilter(_is_shown)
    if log.getEffectiveLevel() != log_level:
        log.setLevel(log_level)
    notices: list[str] = []
    try:
        with workers.setting(_notices, notices), one_blas_thread():
            yield notices
    finally:
        spool.release()


def _is_shown(record: logging.LogRecord) -> bool:
    if (notices := _notices.get()) is not None:
        notices.append(record.getMessage())
    return notices is None


def _reported(outcome: tuple[R, list[str]]) -> R:
    for notice in outcome[1]:
        log.info(notice)
    return outcome[0]


def _checked(client: Any, address: str, folder: Path) -> Cluster:
    try:
        found = client.run(_readiness, folder)
    except ImportError:
        raise SaywhyError("saywhy is not installed on every worker, with its `cluster` extra") from None
    if not found:
        raise SaywhyError(f"the scheduler at {address} has no workers")
    for worker, (its_version, shares_files, _) in found.items():
        if its_version != _version():
            raise SaywhyError(f"the worker {worker} has saywhy {its_version}, not {_version()}")
        if not shares_files:
            raise SaywhyError(f"the worker {worker} cannot write in {folder}; set TMPDIR to a shared folder")
    most = max(memory for *_, memory in found.values())
    largest = [worker for worker, (*_, memory) in found.items() if memory == most]
    threads = sum(client.nthreads().values())
    return Cluster(
        client, folder, threads, largest if len(largest) < len(found) else None, log.getEffectiveLevel()
    )


def _readiness(folder: Path, dask_worker: Any) -> tuple[str, bool, int]:
    import saywhy.shipping  # noqa: F401

    return _version(), os.access(folder, os.W_OK), dask_worker.memory_manager.memory_limit or 0


def _signatures(paths: Sequence[Path]) -> list[tuple[int, int] | None]:
    found = (path.stat() if os.access(path, os.R_OK) else None for path in paths)
    return [status and (status.st_size, int(status.st_mtime)) for status in found]


def _version() -> str:
    from importlib.metadata import version

    return f"{version('saywhy')} on Python {sys.version_info[0]}.{sys.version_info[1]}"
