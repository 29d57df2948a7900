"""One pass over the sources, which keeps the small columns in memory and buffers the text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from saywhy.arrays import runs
from saywhy.data import rows
from saywhy.data.columns import ColumnMapping, check_roles, item_name
from saywhy.data.formats import RECORDS, File, files_of, tables
from saywhy.data.formats.table import ROW, SETTINGS
from saywhy.data.ids import content_hashes, row_hashes
from saywhy.data.names import ATTRIBUTES, key, roles_of
from saywhy.data.spill import TextBuffer
from saywhy.data.values import BadValue, trimmed
from saywhy.errors import SaywhyError
from saywhy.progress import track
from saywhy.workers import map_in_order

ITEM_FIELDS = ("name", *ATTRIBUTES)


@dataclass
class RawReviews:
    """Every row of the sources, before cleaning. Each carries its source's number and its place there."""

    text_only: bool = False  # Whether ids and times are left unread
    preview: bool = False  # Whether only the first rows of the first few sources are read
    sources: list[ColumnMapping] = field(default_factory=list)
    batches: list[pl.DataFrame] = field(default_factory=list)
    item_fields: list[pl.DataFrame] = field(default_factory=list)  # What rows say of items, and how often
    texts: TextBuffer = field(default_factory=TextBuffer)
    first_batches: dict[int, pl.DataFrame] = field(default_factory=dict)  # In a preview, by source
    _file_items: dict[str, Path] = field(default_factory=dict)

    def read(self, sources: Any, columns: Mapping[str, str] | None, query: str | None) -> None:
        """Several large files are read at once."""
        chosen, files = check_roles(columns), files_of(sources) or []
        self._file_items = {item_name(file.path): file.path.parent for file in reversed(files)}
        groups = runs(np.array([file.path.stat().st_size for file in files], int), SETTINGS.task_bytes)
        if len(groups) > 1 and not self.preview:
            blank = RawReviews(self.text_only, texts=self.texts.sibling(), _file_items=self._file_items)
            tasks = [files[group[0] : group[-1] + 1] for group in groups]
            for part in map_in_order(partial(_read_apart, blank, chosen, query), tasks, "Reading"):
                self._extend(part)
        else:
            batches = self._batches(files or sources, chosen, query)
            is_small = isinstance(sources, list) and all(isinstance(one, Mapping) for one in sources[:1])
            for batch in batches if is_small or self.preview else track(batches, "Reading"):
                self._add(batch)
        if query and not any(source.table.queried for source in self.sources):
            raise SaywhyError("a query needs a database to run on, such as sqlite:///shop.db")
        if self.sources and not self.batches:
            raise SaywhyError(f"{self.sources[0].table.name} has no rows")

    def _extend(self, later: "RawReviews") -> None:
        self.batches += [batch.with_columns(batch["source"] + len(self.sources)) for batch in later.batches]
        self.sources += later.sources
        self.item_fields += later.item_fields
        self.texts.extend(later.texts)

    @property
    def is_lenient(self) -> bool:
        """Whether a few odd cells may be read as empty. A program can correct its records."""
        return all(source.table.name != RECORDS for source in self.sources)

    def describe(self) -> list[str]:
        """A line for each set of sources that were read alike."""
        alike = defaultdict(list)
        for source in self.sources:
            alike["; ".join(filter(None, [source.describe(), *source.table.notes]))].append(source.table.name)
        return [
            f"Read {first}{f' and {len(more):,} more' if more else ''}: {how}"
            for how, (first, *more) in alike.items()
        ]

    def place(self, rows: pl.DataFrame, position: int) -> str:
        return self.sources[rows["source"][position]].table.place(rows[ROW][position])

    @contextmanager
    def located(self, rows: pl.DataFrame) -> Iterator[None]:
        """Say where a bad value among these rows is."""
        try:
            yield
        except BadValue as error:
            raise SaywhyError(f"{self.place(rows, error.position)}: {error}") from None

    def _batches(self, sources: Any, chosen: dict[str, str], query: str | None) -> Iterator[pl.DataFrame]:
        named = {key(name) for name in chosen.values() if name and not name.isdigit()}

        def wanted(name: str) -> bool:
            return key(name) in named or bool(roles_of(name))

        for table in tables(sources, wanted, query or "SELECT * FROM reviews", self.preview):
            self.sources.append(source := ColumnMapping(table, chosen))
            yield from table.batches
            table.batches = ()  # A generator cannot be pickled.
            if source.filled:
                self._check(source)
            else:
                table.notes.append("it has no rows")

    def _add(self, batch: pl.DataFrame) -> None:
        source, count = self.sources[-1], len(batch)
        if self.preview:
            self.first_batches[len(self.sources) - 1] = batch
        columns = source.select(batch)
        if not source.table.open_ended:
            self._check(source)
        if self.text_only:
            columns = {
                role: c for role, c in columns.items() if role not in ("item", "user", "review", "time")
            }
        elif source.only_item or not (
            "item" in source.columns or source.has_empty("item") or source.chosen.get("item")
        ):
            columns["item"] = pl.repeat(source.assume_one_item(batch, self._file_items), count, eager=True)
        places = pl.DataFrame({"source": np.full(count, len(self.sources) - 1, np.int32), ROW: batch[ROW]})
        with self.located(places):
            texts, fields = rows.texts(columns, count), rows.fields(columns, count)
        self.texts.add(texts)
        used = {ROW, *(name for role, name in source.columns.items() if role not in ITEM_FIELDS)}
        marks = {
            "hash": content_hashes(fields.hstack(texts)),
            "unused": row_hashes((column for column in batch if column.name not in used), count),
            "has_text": texts["title"].is_not_null() | texts["text"].is_not_null(),
        }
        self.batches.append(fields.hstack([*pl.DataFrame(marks), *places]))
        if said := [trimmed(columns[role]).alias(role) for role in ITEM_FIELDS if role in columns]:
            described = pl.DataFrame([fields["item"], *said]).filter(~fields["unpublished"])
            self.item_fields.append(described.group_by(described.columns, maintain_order=True).len())

    def _check(self, source: ColumnMapping) -> None:
        for role, name in source.chosen.items():
            if name and role not in source.columns:
                raise source.missing(role)
        if (
            "text" in source.chosen
            or source.has_empty("text")
            or source.columns.keys() & {"text", "pros", "cons"}
        ):
            return
        # With no text, rows need a rating or a user. A record's unknown key may be a misspelled `text`.
        is_enough = (
            source.is_understood
            if source.table.name == RECORDS
            else source.columns.keys() & {"rating", "user"}
        )
        if self.text_only or not is_enough:
            raise source.missing("text")


def _read_apart(
    blank: RawReviews, chosen: dict[str, str], query: str | None, files: list[File]
) -> RawReviews:
    part = RawReviews(blank.text_only, texts=blank.texts.sibling(), _file_items=blank._file_items)
    for batch in part._batches(files, chosen, query):
        part._add(batch)
    part._file_items = {}
    return part
