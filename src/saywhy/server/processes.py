"""The listening socket and Uvicorn's worker processes."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import threading
from contextlib import suppress
from copy import deepcopy
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

import saywhy
from saywhy import limits
from saywhy.arrays import one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.progress import log
from saywhy.server import metrics, middleware, upkeep
from saywhy.server.access import Access
from saywhy.server.app import create_app
from saywhy.server.protocol import BoundedProtocol

DEFAULT_WORKERS = 4  # At most; fewer on fewer cores
CONNECTION_SECONDS = 1  # A connection stays with one worker, so it is renewed this often to even the load.
YOUNG_OBJECTS = 20_000  # Between garbage collections. At Python's 700, they take 3% of a query's time.


def serve(
    folder: str | os.PathLike[str],
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int | None = None,
    access: Access | None = None,
    log_requests: bool = False,
    refit_seconds: float | None = None,
) -> None:
    """Answer until SIGINT or SIGTERM. A model that has changes is refitted once it is `refit_seconds` old."""
    access = access or Access()
    workers = min(_cores(), DEFAULT_WORKERS) if workers is None else workers
    if not 1 <= workers <= limits.HTTP_WORKERS:
        raise SaywhyError(f"workers must be from 1 to the limit of {limits.HTTP_WORKERS}, not {workers}")
    saywhy.load(folder)  # A bad folder is reported here, once and in a line.
    config = uvicorn.Config(
        partial(_start_worker, folder, access, refit_seconds),
        factory=True,
        workers=workers,
        http=BoundedProtocol,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        access_log=False,  # Uvicorn's own would hold users' ids and words.
        log_config=_logging(log_requests),
        limit_connection_max_age=CONNECTION_SECONDS if workers > 1 else None,
        timeout_worker_healthcheck=60,
        timeout_graceful_shutdown=10,
    )
    with _listen(host, port, access) as listener, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that temporary folders are removed.
        address, port = listener.getsockname()[:2]
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        log.info(f"Serving {url} (the API's docs are at /docs). Stop with Ctrl+C.")
        if not access.token:
            log.info("Writing is off; set SAYWHY_TOKEN to turn it on.")
        if workers == 1:
            uvicorn.Server(config).run([listener])
            return
        with metrics.shared_by_workers():
            Multiprocess(config, [listener]).run()


def _listen(host: str, port: int, access: Access) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        access.check_exposure(str(address[0]))
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise SaywhyError(f"cannot listen on {host!r}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_worker(folder: str | os.PathLike[str], access: Access, refit_seconds: float | None) -> FastAPI:
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    log.setLevel(logging.WARNING)  # The library's notices are about callers' input.
    one_blas_thread()  # Workers take the cores; one query is too small to share out.
    # Load the text kernels now, so that neither the first request in words nor the first review waits.
    review = {"item": "any", "text": "It was good."}
    saywhy.load(folder).recommend(text=review["text"], reviews=[review])
    # A full collection over all that is imported would stall a request. No model may be frozen with it,
    # or its files would stay mapped for good.
    gc.collect()
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    app = create_app(folder, access)
    app.state.model.recommend(text=review["text"])
    upkeep.start(app.state.model, Path(folder).absolute(), refit_seconds)
    return app


def _end_with(parent: BaseProcess) -> None:
    """Exit when the parent does: a worker that outlived a killed server would keep its port."""
    parent.join()
    os._exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _logging(requests: bool) -> dict[str, Any]:
    settings = deepcopy(uvicorn.config.LOGGING_CONFIG)
    settings["loggers"]["uvicorn.error"]["level"] = "WARNING"
    level = "INFO" if requests else "WARNING"
    settings["loggers"][middleware.log.name] = {"handlers": ["default"], "level": level, "propagate": False}
    return settings
