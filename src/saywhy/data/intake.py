"""One pass over the sources, which keeps the small columns and sets the text aside."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from saywhy.data import rows
from saywhy.data.columns import ATTRIBUTES, KNOWN, Layout, check_roles, key
from saywhy.data.formats import RECORDS, tables
from saywhy.data.formats.table import ROW, Table, as_text
from saywhy.data.ids import content_hashes
from saywhy.data.spill import Texts
from saywhy.data.values import BadValue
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
        chosen = check_roles(columns)
        wanted = KNOWN | {key(name) for name in chosen.values() if name}
        for table in tables(sources, lambda name: key(name) in wanted, query or "SELECT * FROM reviews"):
            layout = Layout(table.name, chosen)
            self.sources.append((table, layout))
            for batch in table.batches if table.name == RECORDS else track(table.batches, "Reading"):
                found = layout.select(batch)
                if table.unit == "row" or not layout.columns:  # Only JSON's columns can come later.
                    _check(layout, text_only)
                numbers = batch.select(pl.lit(len(self.sources) - 1, pl.Int32).alias("source"), ROW)
                with self.located(numbers):
                    self._add(found, numbers, text_only)
            if layout.seen:
                _check(layout, text_only)
            else:
                table.notes.append("it has no rows")
        if self.sources and not self.batches:
            raise SaywhyError(f"{self.sources[0][0].name} has no rows")

    def place(self, rows: pl.DataFrame, position: int) -> str:
        return self.sources[rows["source"][position]][0].place(rows[ROW][position])

    @contextmanager
    def located(self, rows: pl.DataFrame) -> Iterator[None]:
        """Say where a bad value among these rows is."""
        try:
            yield
        except BadValue as error:
            raise SaywhyError(f"{self.place(rows, error.position)}: {error}") from None

    def _add(self, columns: dict[str, pl.Series], numbers: pl.DataFrame, text_only: bool) -> None:
        texts = rows.texts(columns, len(numbers))
        self.texts.add(texts)
        if text_only:
            columns = {role: columns[role] for role in ("context", "tags") if role in columns}
        facts = rows.facts(columns, len(numbers))
        hashes = pl.Series("hash", content_hashes(facts.hstack(texts)))
        wordy = (texts["title"].is_not_null() | texts["text"].is_not_null()).alias("wordy")
        self.batches.append(facts.hstack([hashes, wordy, *numbers]))
        if said := [as_text(columns[role]).alias(role) for role in ("name", *ATTRIBUTES) if role in columns]:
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
