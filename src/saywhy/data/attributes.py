"""The types of items' attributes: text, Float64, Boolean, or a list of text."""

import re

import polars as pl

from saywhy.data.formats.table import as_text, nulls, series_of, stacked
from saywhy.data.names import key, keys
from saywhy.data.values import NO, YES, amounts, refuse, trimmed, words
from saywhy.progress import log

LIST_NAMES = keys("categories tags genres amenities cuisines")
CODE_NAME = re.compile(r"(?i:(^|[\W_])(id|sku|ean|upc)$|isbn|zip|post.*code|phone)|[a-z]I[Dd]$")
AVAILABLE = dict.fromkeys([*YES, "in stock", "available"], True)
AVAILABLE |= dict.fromkeys([*NO, "out of stock", "sold out", "unavailable"], False)


def plain(column: pl.Series) -> pl.Series:
    """A source's column in one of the four types. Integers go through text, since they may be codes."""
    if column.dtype in (pl.List, pl.Array):
        return series_of(column.to_list()).alias(column.name).cast(pl.List(pl.String))
    if column.dtype == pl.Float64:
        return column.fill_nan(None)
    return column if column.dtype == pl.Boolean else trimmed(column)


def availability(column: pl.Series) -> pl.Series:
    said = words(as_text(column))
    available = said.replace_strict(AVAILABLE, default=None, return_dtype=pl.Boolean)
    refuse(said.is_not_null() & available.is_null(), said, "available is true or false, not {}")
    return available


def merged(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """A row for each item, with the first value given in each column. `item` and `name` come first."""
    frame = stacked(frames)
    if frame["item"].is_duplicated().any():
        frame = frame.group_by("item", maintain_order=True).first(ignore_nulls=True)
    name = as_text(frame["name"]) if "name" in frame else nulls(len(frame)).alias("name")
    return pl.DataFrame([frame["item"], name, *(c for c in frame if c.name not in ("item", "name"))])


def typed(frame: pl.DataFrame) -> pl.DataFrame:
    """With text as the numbers, Booleans or lists that it spells. Codes such as 007 stay text."""
    return pl.DataFrame([c if c.name in ("item", "name") else _inferred(c) for c in frame])


def _inferred(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String or CODE_NAME.search(column.name):
        return column
    column = column.str.normalize("NFC")  # So that a filter finds "Zürich" however it was typed.
    if key(column.name) in LIST_NAMES:
        return column.str.extract_all(r"[^,;|\s]([^,;|]*[^,;|\s])?")
    if (column.str.len_bytes() > 40).any() or not (said := words(column)).count():
        return column
    if said.is_in(["true", "false"]).all():
        return said == "true"
    if (numbers := amounts(said)) is not None:
        return numbers
    odd = column.filter(~said.str.contains(r"^\p{Sc}?-?[0-9]+([.,][0-9][0-9]?)?$"))
    if len(odd) and (column.name == "price" or 10 * len(odd) <= said.count()):
        log.info(f"The items' {column.name!r} is read as text, not numbers, for values such as {odd[0]!r}")
    return column
