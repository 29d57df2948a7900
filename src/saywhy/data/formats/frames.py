"""Parquet files, and Polars, pandas and Arrow tables."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from saywhy.data.formats.table import BATCH_ROWS, ROW, Table, column_names, series_of
from saywhy.errors import SaywhyError

NAME = "the table"


def read_parquet(path: Path, name: str) -> Table:
    # Absolute, since Polars would expand a leading "~".
    scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    return Table(name, "row", _numbered(name, _streamed(name, scan)))


def read_frame(source: Any) -> Table:
    if isinstance(source, pl.LazyFrame):
        return Table(NAME, "row", _numbered(NAME, _streamed(NAME, source)))
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        source = _from_pandas(source)
    elif hasattr(source, "__arrow_c_stream__"):
        source = pl.DataFrame(source)
    else:
        raise SaywhyError(f"expected a path, a table or a list of records, not {type(source).__name__}")
    return Table(NAME, "row", _numbered(NAME, source.iter_slices(BATCH_ROWS)))


def _streamed(name: str, scan: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    try:
        yield from scan.collect_batches(chunk_size=BATCH_ROWS)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise SaywhyError(f"cannot read {name}: {str(error).splitlines()[0]}") from None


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
