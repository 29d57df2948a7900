"""Writing to the terminal, where users' text must stay text."""

import json
import logging
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from saywhy.plurals import counted

if TYPE_CHECKING:
    from saywhy.explain.profiles import Summary

# Control characters, and those that reorder the text around them.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def sizes(summary: "Summary") -> str:
    return f"{summary.method}, on {counted(summary.reviews, 'review')} of {counted(summary.items, 'item')}"


def say(text: str = "", indent: int = 0, **style: Any) -> None:
    """Print one line of results, wrapped and styled only on a terminal."""
    text, margin = safe(text), " " * indent
    if not sys.stdout.isatty():
        click.echo(margin + text)
        return
    width = min(shutil.get_terminal_size().columns, 110)
    click.secho(textwrap.fill(text, width, initial_indent=margin, subsequent_indent=margin + " "), **style)


def notice(text: str) -> None:
    click.secho(safe(text), err=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table, with the first column aligned left and the others right."""
    cells = [[safe(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, (first, *rest) in enumerate(cells):
        line = "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        click.secho(line.rstrip(), bold=not number)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=_plain))


def _plain(value: Any) -> Any:
    """A value that `json` cannot encode, in the form that the server gives it."""
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return asdict(value) if is_dataclass(value) else str(value)  # type: ignore[arg-type]


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())
