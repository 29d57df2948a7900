"""One pass over the sources, which keeps the small columns and sets the text aside."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from saywhy.data import rows
from saywhy.data.columns import Layout, check_roles
from saywhy.data.formats import RECORDS, tables
from saywhy.data.formats.table import ROW, Table
from saywhy.data.ids import content_hashes
from saywhy.data.names import ATTRIBUTES, KNOWN, key
from saywhy.data.spill import Texts
from saywhy.data.values import BadValue, trimmed
from saywhy.errors import SaywhyError
from saywhy.progress import track


@dataclass
class Intake:
    """Each row carries the number of its source and its place there."""

    sources: list[tuple[Table, Layout]] = field(default_factory=list)
    batches: list[pl.DataFrame] = field(default_factory=list)
    carried: list[pl.DataFrame] = field(default_factory=list)  # What rows say of their items, and how often.
    texts: Texts = field(default_factory=Texts)

    def read(
        self, sources: Any, columns: Mapping[str, str] | None, query: str | None, text_only: bool
    ) -> None:
        batches = self._batches(sources, check_roles(columns), query, text_only)
        is_small = isinstance(sources, list) and all(isinstance(source, Mapping) for source in sources[:1])
        for found, numbers in batches if is_small else track(batches, "Reading"):
            with self.located(numbers):
                self._add(found, numbers, text_only)
        if query and not any(table.queried for table, _ in self.sources):
            raise SaywhyError("a query needs a database to run on, such as sqlite:///shop.db")
        if self.sources and not self.batches:
            raise SaywhyError(f"{self.sources[0][0].name} has no rows")

    def describe(self) -> list[str]:
        """A line for each set of sources that were read alike."""
        alike = defaultdict(list)
        for table, layout in self.sources:
            alike["; ".join(filter(None, [layout.describe(), *table.notes]))].append(table.name)
        return [
            f"Read {first}{f' and {len(more):,} more' if more else ''}: {how}"
            for how, (first, *more) in alike.items()
        ]

    def place(self, rows: pl.DataFrame, position: int) -> str:
        return self.sources[rows["source"][position]][0].place(rows[ROW][position])

    @contextmanager
    def located(self, rows: pl.DataFrame) -> Iterator[None]:
        """Say where a bad value among these rows is."""
        try:
            yield
        except BadValue as error:
            raise SaywhyError(f"{self.place(rows, error.position)}: {error}") from None

    def _batches(
        self, sources: Any, chosen: dict[str, str], query: str | None, text_only: bool
    ) -> Iterator[tuple[dict[str, pl.Series], pl.DataFrame]]:
        wanted = KNOWN | {key(name) for name in chosen.values() if name}
        for table in tables(sources, lambda name: key(name) in wanted, query or "SELECT * FROM reviews"):
            layout, number = Layout(table.name, chosen), len(self.sources)
            self.sources.append((table, layout))
            batch = None
            for batch in table.batches:
                found = layout.select(batch)
                if not table.open_ended:
                    _check(layout, text_only)
                yield found, pl.DataFrame({"source": np.full(len(batch), number, np.int32), ROW: batch[ROW]})
            if batch is None:
                table.notes.append("it has no rows")
            else:
                _check(layout, text_only)

    def _add(self, columns: dict[str, pl.Series], numbers: pl.DataFrame, text_only: bool) -> None:
        texts = rows.texts(columns, len(numbers))
        self.texts.add(texts)
        if text_only:
            columns = {role: columns[role] for role in ("context", "tags", "rating") if role in columns}
        facts = rows.facts(columns, len(numbers))
        hashes = pl.Series("hash", content_hashes(facts.hstack(texts)))
        wordy = (texts["title"].is_not_null() | texts["text"].is_not_null()).alias("wordy")
        self.batches.append(facts.hstack([hashes, wordy, *numbers]))
        if said := [trimmed(columns[role]).alias(role) for role in ("name", *ATTRIBUTES) if role in columns]:
            described = pl.DataFrame([facts["item"], *said]).filter(~facts["unpublished"])
            self.carried.append(described.group_by(described.columns, maintain_order=True).len())


def _check(layout: Layout, text_only: bool) -> None:
    for role, name in layout.chosen.items():
        if name and role not in layout.columns:
            raise layout.missing(role)
    if not text_only and not layout.has("item"):
        raise layout.missing("item")
    # A visitor's own reviews may be bare ratings; a file with no text more likely has it under another name.
    bare = layout.source == RECORDS and not text_only and all(key(name) in KNOWN for name in layout.seen)
    if not (bare or layout.has("text") or layout.has("pros") or layout.has("cons")):
        raise layout.missing("text")
