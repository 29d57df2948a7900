"""A quick look at how the first rows of some sources are read, for `saywhy fit --check`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from saywhy.data.cleaning import RowCleaner
from saywhy.data.formats.table import ROW, as_text
from saywhy.data.items import read_items
from saywhy.data.ratings import Scale, parse_scale
from saywhy.data.raw import RawReviews
from saywhy.data.reading import clean
from saywhy.data.times import check_order
from saywhy.errors import SaywhyError

EXAMPLES = 3
EXAMPLE_CHARACTERS = 28
TYPES = {pl.String: "text", pl.Float64: "number", pl.Boolean: "yes or no", pl.List: "list"}


class Column(NamedTuple):
    name: str
    role: str  # Empty if it has none. For a list of items, the field's type.
    examples: list[str]


@dataclass
class Preview:
    columns: dict[str, list[Column]] = field(default_factory=dict)  # By source
    report: list[str] = field(default_factory=list)
    error: SaywhyError | None = None  # What would stop a fit. The columns that were seen are still given.


def preview(
    sources: Any,
    items: Any = None,
    columns: Mapping[str, str] | None = None,
    scale: Scale | str | None = None,
    query: str | None = None,
    dates: str | None = None,
) -> Preview:
    """Read the first few thousand rows of the first few sources, as `read_reviews` would."""
    given = parse_scale(scale)
    check_order(dates)
    raw, found, parsed, listed = RawReviews(preview=True), Preview(), None, {}
    try:
        raw.read(sources, columns, query)
        reviews = clean(cleaner := RowCleaner(raw), given, dates)
        found.report, parsed = list(reviews.report), cleaner.rows
        if items is not None:
            frame = read_items(items, reviews.table["item"].unique(), preview=True)
            listed["The items"] = [Column(c.name, TYPES[type(c.dtype)], _examples(c)) for c in frame]
    except SaywhyError as error:
        found.error = error
    for number, batch in raw.first_batches.items():
        source = raw.sources[number]
        rows = None if parsed is None else parsed.filter(source=number)
        found.columns[source.table.name] = list(_columns(batch, source.columns, rows))
    found.columns |= listed
    return found


def _columns(batch: pl.DataFrame, roles: dict[str, str], parsed: pl.DataFrame | None) -> Iterator[Column]:
    role_of = {name: role for role, name in roles.items()}
    for column in batch.drop(ROW):
        role, readings = role_of.get(column.name, ""), None
        if role in ("rating", "time") and parsed is not None:
            shown = (
                pl.col(role).round(1) if role == "rating" else pl.from_epoch(role, "ms").dt.strftime("%F %R")
            )
            kept = parsed.select(ROW, shown.cast(pl.String).fill_null("none"))
            readings = batch.select(ROW).join(kept, ROW, "left", maintain_order="left")[role]
            readings = readings if len(readings) == len(batch) else None  # A line of JSON may hold many rows.
        yield Column(column.name, role, _examples(column, readings))


def _examples(column: pl.Series, readings: pl.Series | None = None) -> list[str]:
    """The first distinct values, each with what it was read as, where that differs."""
    text = as_text(column)
    shown = []
    for row in (text.is_first_distinct() & text.is_not_null()).arg_true().head(EXAMPLES):
        written = (
            text[row] if len(text[row]) <= EXAMPLE_CHARACTERS else f"{text[row][:EXAMPLE_CHARACTERS]}..."
        )
        read = None if readings is None else readings[row]
        is_same = read is None or read.removesuffix(".0") == text[row]
        shown.append(written if is_same else f"{written} -> {read}")
    return shown
