"""Flattening nested records, from JSON or from Python, into rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import polars as pl

from saywhy import limits
from saywhy.data.formats.table import SETTINGS, Table, Wanted, batched, column_names, frame_of, series_of
from saywhy.data.names import NESTED, meanings, roles_of
from saywhy.errors import SaywhyError

ENVELOPES = {"data", "results", "records", "rows", "items", "products", "response"}
REVIEWS = NESTED.rstrip(".")
REVIEW_ROLES = {"text", "rating", "user", "time"}

Record = Mapping[Any, Any]


def read_records(name: str, unit: str, values: Iterable[tuple[int, Any, int]], wanted: Wanted) -> Table:
    """From values with their numbers and sizes. Records are counted anew unless the unit is a line."""

    def rows() -> Iterator[tuple[int, Record, int]]:
        count = 0
        for number, value, size in values:
            records = _records(value, wanted)
            for record in records:
                count += 1
                place = number if unit == "line" else count
                if not isinstance(record, Mapping):
                    raise SaywhyError(f"{table.place(place)}: expected an object with named fields")
                yield place, record, size // len(records)

    batches = (frame_of(numbers, _columns(name, records)) for numbers, records in batched(rows()))
    table = Table(name, unit, batches, open_ended=True)
    return table


def _records(value: Any, wanted: Wanted) -> list[Any]:
    """The records that a value holds: itself, those in its envelope, or one for each of its reviews."""
    if isinstance(value, list):
        return [record for part in value for record in _records(part, wanted)]
    if not isinstance(value, dict) or not _has_objects(value):
        return [value]
    lists = {k: v for k, v in value.items() if isinstance(v, list) and all(isinstance(p, dict) for p in v)}
    named = [key for key in lists if str(key).lower() == REVIEWS]
    likely = (key for key, inner in lists.items() if wanted("rating") and _holds_reviews(value, key, inner))
    if keys := named[:1] or list(likely):
        is_bare = not any("item" in roles_of(str(key)) for key in value if key not in lists)
        if is_bare and len(keys) == 1 and str(keys[0]).lower() in ENVELOPES:
            return _records(lists[keys[0]], wanted)
        if not named and any(map(_has_review, rows := _records([lists[key] for key in keys], wanted))):
            return rows  # They were items, each with its own reviews.
        name = named[0] if named else REVIEWS
        return _with_outer(value, {key: [{name: review} for review in lists[key]] for key in keys})
    # A review may list the items of its order, and is still a review.
    if not value.keys().isdisjoint(("item", "text", "rating")):
        return [value]
    held = {key: _records(inner, wanted) for key, inner in value.items() if isinstance(inner, dict)}
    if reviews := {key: rows for key, rows in held.items() if rows != [value[key]] and _has_review(rows[0])}:
        return _with_outer(value, reviews)
    is_wrapper = not any(wanted(str(key)) for key in value if key not in lists)
    for key, rows in (lists | {k: rows for k, rows in held.items() if rows != [value[k]]}).items():
        if rows and (str(key).lower() in ENVELOPES or (is_wrapper and any(wanted(str(k)) for k in rows[0]))):
            return _records(rows, wanted)
    return [value]


def _has_objects(record: Record) -> bool:
    """Whether any field is an object or may be a list of them. Most records have none, and need no search."""
    for inner in record.values():
        if type(inner) is dict or (type(inner) is list and (not inner or type(inner[0]) is dict)):
            return True
    return False


def _with_outer(holder: Record, groups: dict[Any, list[Record]]) -> list[Record]:
    """The rows under some keys, each with the holder's other fields, and its `key` if there are several."""
    outer = {key: inner for key, inner in holder.items() if key not in groups}
    short = _short(outer)
    marks = {key: {"key": key} if len(groups) > 1 else {} for key in groups}
    return [{**short, **marks[key], **row} for key, rows in groups.items() for row in rows] or [outer]


def _has_review(row: Record) -> bool:
    return any(str(key).lower() == REVIEWS for key in row)


def _holds_reviews(record: Record, key: object, inner: list[Record]) -> bool:
    """Whether a list is of reviews: by its key, or as its objects are more like reviews than their holder."""
    roles = frozenset().union(*(_review_roles(tuple(part)) for part in inner[:3]))
    if not roles & {"text", "rating"} or "other" in meanings(str(key)):
        return False
    outer = _review_roles(tuple(k for k in record if k != key))
    if meanings(str(key)) & {"review", "reviews"}:
        return len(roles) >= len(outer)
    return len(roles) > len(outer) + bool(outer)


@lru_cache(1_024)
def _review_roles(keys: tuple[object, ...]) -> frozenset[str]:
    """The parts of a review that these keys name. A bare `name` or `data` does not count."""
    plain = (str(key) for key in keys if meanings(str(key)) not in ({"name"}, {"at"}, {"description"}))
    return frozenset(role for key in plain for role in roles_of(key) & REVIEW_ROLES)


def _short(record: Record) -> Record:
    """A record without its long values, since it is about to be repeated on many rows."""
    fields = {key: _short(value) if isinstance(value, dict) else value for key, value in record.items()}
    return {
        key: v for key, v in fields.items() if isinstance(v, dict) or len(str(v)) <= 2 * limits.ID_CHARACTERS
    }


def _columns(source: str, records: Sequence[Record], depth: int = 1) -> dict[str, pl.Series]:
    keys = Counter(chain.from_iterable(records))
    kept = list(keys) if depth == 1 else [key for key, _ in keys.most_common(SETTINGS.nested_keys)]
    columns: dict[str, pl.Series] = {}
    for key, name in zip(kept, column_names(source, kept), strict=True):
        values = [record.get(key) for record in records]
        if dict in set(map(type, values)):
            inner = [value if isinstance(value, dict) else {} for value in values]
            values = [None if isinstance(value, dict) else value for value in values]
            nested = _columns(source, inner, depth + 1) if depth < SETTINGS.depth else {}
            columns |= {f"{name}.{part}": column for part, column in nested.items()}
            if all(value is None for value in values):
                continue
        columns[name] = series_of(values)
    return columns
