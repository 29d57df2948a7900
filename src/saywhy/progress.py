"""Notices and progress bars for long work."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

# The command line prints this logger's INFO lines on standard error.
log = logging.getLogger("saywhy")


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """The steps, with a progress bar if they have a description and standard error is a terminal."""
    if not (description and sys.stderr and sys.stderr.isatty()):
        return steps
    from rich import console, progress

    return progress.track(steps, description, total, console=console.Console(stderr=True), transient=True)
