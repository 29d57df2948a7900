"""What a server does between requests: let go of old files, finish erasures, and refit when it is due."""

import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from saywhy.errors import SaywhyError, StorageError
from saywhy.model import Model

log = logging.getLogger("uvicorn.error")
POLL_SECONDS = 5.0


def refit(folder: Path) -> None:
    """Refit in a process of its own, which shares no interpreter with queries and gives its memory back."""
    command = [sys.executable, "-P", "-m", "saywhy", "update", str(folder)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        told = [line for line in done.stderr.splitlines() if line.startswith("saywhy: ")]
        raise StorageError(f"the refit ended with status {done.returncode}. {' '.join(told)}")


def refit_if_due(model: Model, folder: Path, seconds: float) -> None:
    """Refit a model that is this old and has changes, unless another worker or server is doing so."""

    def is_due() -> bool:
        summary = model.summary()
        return summary.pending > 0 and age_seconds(summary.fitted_at) >= seconds

    if is_due():
        with (
            suppress(Timeout),
            FileLock(folder / "refit.lock", timeout=0, mode=folder.stat().st_mode & 0o666 | 0o600),
        ):
            if is_due():
                refit(folder)


def age_seconds(fitted_at: datetime) -> float:
    return (datetime.now(UTC) - fitted_at).total_seconds()


def start(model: Model, folder: Path, refit_seconds: float | None) -> None:
    """Do the upkeep in a background thread."""

    def poll() -> None:
        while True:
            time.sleep(min(POLL_SECONDS, refit_seconds or POLL_SECONDS))
            try:
                model.tidy()
                if refit_seconds:
                    refit_if_due(model, folder, refit_seconds)
            except Exception as error:
                # An unforeseen error's message may quote a review.
                log.error(error if isinstance(error, SaywhyError | OSError) else type(error).__name__)
                time.sleep(min(refit_seconds or 60, 600))

    threading.Thread(target=poll, name="upkeep", daemon=True).start()
