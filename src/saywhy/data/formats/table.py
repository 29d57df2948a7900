"""`Table`, which every reader returns: batches of rows, with values as the source wrote them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from saywhy import limits
from saywhy.data.names import RECBOLE_TYPE
from saywhy.errors import SaywhyError

T = TypeVar("T")

ROW = "\0row"  # The column that numbers each row as its author would count it.
EXACT_FLOATS = 2**53


@dataclass
class ReaderSettings:
    batch_rows: int = 16_384
    batch_characters: int = 32_000_000
    first_batch: float = 0.25  # Its share of those sizes. It is small, since a preview reads no more.
    task_bytes: int = 8_000_000  # Files are read side by side in groups of about this size.
    header_rows: int = 50  # How far down a header is looked for
    nested_keys: int = 64  # An inner object gives a column for each of its commonest keys.
    depth: int = 4  # Levels of objects that give columns
    encoding_bytes: int = 16_000_000  # How much of a file chardet sees
    mojibake: float = 0.02  # The share of lines with accents that a site itself may have garbled
    preview_bytes: int = 40_000_000  # How much of a pipe or gzip file a preview unpacks: a first batch
    preview_sheet_bytes: int = 2_000_000  # And of a sheet's XML
    preview_tables: int = 3


SETTINGS = ReaderSettings()

# Whether the caller is looking for a column of this name. It tells a header from the title above it.
Wanted = Callable[[str], bool]


@dataclass
class Table:
    name: str
    unit: str  # What ROW counts: lines, rows or records.
    batches: Iterable[pl.DataFrame]
    notes: list[str] = field(default_factory=list)  # Complete once the batches are read.
    queried: bool = False  # Whether it came from a database.
    open_ended: bool = False  # Whether a later batch may bring new columns, or other types.
    grid: bool = False  # Whether it is CSV or a sheet, where notes can stand among the rows.
    headerless: bool = False  # Whether its columns are only numbered
    path: Path | None = None  # The file that it came from

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row}"


def batched(rows: Iterable[tuple[int, T, int]]) -> Iterator[tuple[list[int], list[T]]]:
    """Group (number, row, size) triples into batches of bounded size."""
    numbers, batch, held, share = [], [], 0, SETTINGS.first_batch
    for number, row, size in rows:
        numbers.append(number)
        batch.append(row)
        held += size
        if held > share * SETTINGS.batch_characters or len(batch) >= share * SETTINGS.batch_rows:
            yield numbers, batch
            numbers, batch, held, share = [], [], 0, 1
    if batch:
        yield numbers, batch


def frame_of(numbers: Sequence[int], columns: dict[str, pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({**columns, ROW: pl.Series(numbers, dtype=pl.Int64)})


def column_names(source: str, header: Sequence[object]) -> list[str]:
    """Trimmed names, none of them empty or repeated."""
    check_width(source, len(header))
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = RECBOLE_TYPE.sub("", valid(str(cell)).replace("\0", "").strip()) or f"column {position}"
        if name == "*" or name[0] + name[-1] == "^$":  # Polars would take it for a pattern.
            name = f"[{name}]"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def check_width(source: str, columns: int) -> None:
    if columns > limits.TABLE_COLUMNS:
        raise SaywhyError(f"{source} has more than the limit of {limits.TABLE_COLUMNS:,} columns")


def series_of(values: Sequence[Any]) -> pl.Series:
    """Python values as text, unless all are floats or all are Booleans. Lists become lists of text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({float}, {bool}):
        return pl.Series(values)
    if kinds & {list, tuple, np.ndarray}:
        return pl.Series([None if v is None else list(_leaves(v)) for v in values], dtype=pl.List(pl.String))
    texts = values if kinds <= {str} else [spelled(value) for value in values]
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:
        return pl.Series([text and valid(text) for text in texts], dtype=pl.String)


def spelled(value: object) -> str | None:
    """A value as a text file would hold it. NaN is missing, and 7.0 is 7."""
    if type(value) in (str, int):
        return str(value)
    if isinstance(value, np.generic):
        value = str(value) if isinstance(value, np.datetime64) else value.item()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if type(value).__name__ == "NAType" or (isinstance(value, float | Decimal | date) and value != value):
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOATS:
        return str(int(value))
    if isinstance(value, datetime) and value.tzinfo:
        return str(value.astimezone(UTC))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def valid(text: str) -> str:
    """Replace lone surrogates, which JSON can hold and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(column: pl.Series) -> pl.Series:
    """A column of any type as `spelled` would write it, with lists joined by commas and "" as null."""
    dtype = column.dtype
    if dtype == pl.List(pl.String):
        column = column.list.join(", ")
    elif dtype.is_float() or dtype.is_decimal():
        whole = column.cast(pl.Float64).abs() < EXACT_FLOATS
        text = column.cast(pl.String).replace("NaN", None)
        column = text.str.replace(r"\.0+$", "").zip_with(whole, text)
    elif dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return as_text(series_of(column.to_list())).alias(column.name)
    column = column.cast(pl.String)
    empty = column == ""
    return column.set(empty, None) if empty.any() else column


def stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate frames. A column whose type differs between them becomes text, or lists if some are."""
    if len(frames) == 1:
        return frames[0]
    dtypes: dict[str, dict[pl.DataType, None]] = {}
    for column in chain.from_iterable(frames):
        dtypes.setdefault(column.name, {}).update({column.dtype: None} if column.count() else {})

    def common(column: pl.Series) -> pl.Series:
        kinds = list(dtypes[column.name])
        lists = pl.List(pl.String)
        dtype = kinds[0] if len(kinds) == 1 else lists if lists in kinds else pl.String()
        if column.dtype == dtype:
            return column
        if not column.count():
            return nulls(len(column), dtype).alias(column.name)
        return as_text(column).str.split("\0") if dtype == lists else as_text(column)

    return pl.concat(
        [pl.DataFrame(list(map(common, frame))) for frame in frames], how="diagonal", rechunk=True
    )


def nulls(count: int, dtype: pl.DataType | type[pl.DataType] = pl.String) -> pl.Series:
    return pl.Series([None], dtype=dtype).new_from_index(0, count)


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, list | tuple | np.ndarray):
        for part in value:
            yield from _leaves(part)
    elif not isinstance(value, dict) and (text := spelled(value)):
        yield valid(text)
