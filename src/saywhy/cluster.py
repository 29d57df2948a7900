"""Reading reviews on a Dask cluster, with the same functions that threads run on one machine."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from saywhy.errors import SaywhyError


@contextmanager
def workers(address: str | None) -> Iterator[Executor | None]:
    """An executor on the scheduler at this address; with no address, none."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SaywhyError("a cluster needs Dask; install saywhy with its `cluster` extra") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SaywhyError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, tempfile.NamedTemporaryFile(prefix="saywhy-") as probe:
        try:
            found = client.run(_readiness, probe.name)
        except ImportError:
            raise SaywhyError("saywhy is not installed on every worker") from None
        if not found:
            raise SaywhyError(f"the scheduler at {address} has no workers")
        for worker, (its_version, shares_files) in found.items():
            if its_version != _version():
                raise SaywhyError(f"the worker {worker} has saywhy {its_version}, not {_version()}")
            if not shares_files:
                raise SaywhyError(
                    f"the worker {worker} cannot read {probe.name}; set TMPDIR to a shared folder"
                )
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise SaywhyError(f"workers keep dying, perhaps for lack of memory: {error}") from None


def _readiness(path: str) -> tuple[str, bool]:
    return _version(), Path(path).exists()


def _version() -> str:
    from importlib.metadata import version

    return version("saywhy")
