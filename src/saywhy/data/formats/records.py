"""Nested records, from JSON or from Python, as flat rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl

from saywhy import limits
from saywhy.data.formats.table import Table, batched, column_names, frame_of, series_of
from saywhy.errors import SaywhyError

NESTED = "reviews"  # A list under this key gives a row each, with the outer record's fields beside it.
ENVELOPES = {"data", "results", "records", "rows", "items", "products", "response"}
NESTED_KEYS = 64  # An inner object gives a column for each of its commonest keys.
DEPTH = 3

Record = Mapping[Any, Any]


def read_records(name: str, unit: str, values: Iterable[tuple[int, Any, int]]) -> Table:
    """From values with their numbers and sizes. Records are counted anew unless the unit is a line."""

    def rows() -> Iterator[tuple[int, Record, int]]:
        count = 0
        for number, value, size in values:
            records = _records(value)
            for record in records:
                count += 1
                place = number if unit == "line" else count
                if not isinstance(record, Mapping):
                    raise SaywhyError(f"{table.place(place)}: expected an object with named fields")
                yield place, record, size // len(records)

    batches = (frame_of(numbers, _columns(name, records)) for numbers, records in batched(rows()))
    table = Table(name, unit, batches, open_ended=True)
    return table


def _records(value: Any) -> list[Any]:
    """The records that a value holds: itself, or those in its list of reviews or its envelope."""
    if isinstance(value, list):
        return [record for part in value for record in _records(part)]
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, list) and all(isinstance(part, dict) for part in inner):
            if str(key).lower() == NESTED:
                outer = {k: v for k, v in value.items() if k != key}
                short = _short(outer)
                return [{**short, key: part} for part in inner] or [outer]
            if inner and _is_envelope(value, key):
                return _records(inner)
        elif isinstance(inner, dict) and _is_envelope(value, key) and (held := _records(inner)) != [inner]:
            return held
    return [value]


def _short(record: Record) -> Record:
    """Without its long values, since it is about to be repeated on many rows."""
    fields = {key: _short(value) if isinstance(value, dict) else value for key, value in record.items()}
    return {
        key: v for key, v in fields.items() if isinstance(v, dict) or len(str(v)) <= 2 * limits.ID_CHARACTERS
    }


def _is_envelope(record: Record, key: object) -> bool:
    # A review may list the items of its order, and is still a review.
    return str(key).lower() in ENVELOPES and not any(
        str(k).lower() in ("item", "text", "rating") for k in record
    )


def _columns(source: str, records: Sequence[Record], depth: int = 1) -> dict[str, pl.Series]:
    keys = Counter(chain.from_iterable(records))
    kept = list(keys) if depth == 1 else [key for key, _ in keys.most_common(NESTED_KEYS)]
    columns: dict[str, pl.Series] = {}
    for key, name in zip(kept, column_names(source, kept), strict=True):
        values = [record.get(key) for record in records]
        if dict in set(map(type, values)):
            inner = [value if isinstance(value, dict) else {} for value in values]
            values = [None if isinstance(value, dict) else value for value in values]
            nested = _columns(source, inner, depth + 1) if depth < DEPTH else {}
            columns |= {f"{name}.{part}": column for part, column in nested.items()}
            if all(value is None for value in values):
                continue
        columns[name] = series_of(values)
    return columns
