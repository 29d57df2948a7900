"""Parquet files, and Polars, pandas and Arrow tables."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from saywhy.data.formats.table import ROW, SETTINGS, Table, column_names, series_of
from saywhy.errors import SaywhyError

NAME = "the table"
_STDERR = Lock()


def read_parquet(path: Path, name: str) -> Table:
    # Absolute, since Polars would expand a leading "~".
    scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    return Table(name, "row", _numbered(name, _whole(name, scan)))


def read_frame(source: Any) -> Table:
    if isinstance(source, pl.LazyFrame):
        return Table(NAME, "row", _numbered(NAME, _streamed(NAME, source)))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        source = _from_pandas(source)
    elif hasattr(source, "__arrow_c_stream__"):
        source = pl.DataFrame(source)
    else:
        raise SaywhyError(f"expected a path, a table or a list of records, not {type(source).__name__}")
    return Table(NAME, "row", _numbered(NAME, source.iter_slices(SETTINGS.batch_rows)))


def _whole(name: str, scan: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """A file's batches, checked against its count of rows: Polars' stream just ends if its reader panics."""
    count = 0
    batches = _streamed(name, scan)
    while True:
        with _panics_unprinted():
            batch = next(batches, None)
        if batch is None:
            break
        count += len(batch)
        yield batch
    if count != scan.select(pl.len()).collect().item():
        raise SaywhyError(f"cannot read {name}: it is damaged, from row {count + 1:,} or later")


def _streamed(name: str, scan: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    try:
        yield from scan.collect_batches(chunk_size=SETTINGS.batch_rows)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise SaywhyError(f"cannot read {name}: {str(error).splitlines()[0]}") from None


@contextmanager
def _panics_unprinted() -> Iterator[None]:
    """Keep the text of a Rust panic off standard error, and pass on what came before it."""
    with _STDERR, TemporaryFile() as held, open(os.dup(2), "wb") as stderr:
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)
            held.seek(0)
            stderr.write(re.split(rb"\nthread '.*panicked at", held.read())[0])


def _from_pandas(frame: Any) -> pl.DataFrame:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # A column of objects may mix 7 with "007", and Polars converts the other types through PyArrow.
    arrow = find_spec("pyarrow") is not None
    columns = (
        pl.from_pandas(column)
        if arrow and column.dtype != object
        else series_of(column.astype(object).where(column.notna(), None).tolist())
        for _, column in frame.items()
    )
    return pl.DataFrame(dict(zip(column_names(NAME, frame.columns), columns, strict=True)))


def _numbered(name: str, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    start = 1
    for batch in batches:
        columns = list(_flat(batch))
        batch = pl.DataFrame(dict(zip(column_names(name, [c.name for c in columns]), columns, strict=True)))
        yield batch.hstack([pl.Series(ROW, np.arange(start, start + len(batch)))])
        start += len(batch)


def _flat(columns: Iterable[pl.Series], prefix: str = "") -> Iterator[pl.Series]:
    for column in columns:
        if column.dtype == pl.Struct:
            yield from _flat(column.struct.unnest(), f"{prefix}{column.name}.")
        else:
            yield column.alias(prefix + column.name)
