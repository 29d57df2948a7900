"""The types of items' attributes: text, Float64, Boolean, or a list of text."""

import ast
import json
import re
from contextlib import suppress

import polars as pl

from saywhy.data.formats.table import as_text, nulls, series_of, stacked
from saywhy.data.names import key
from saywhy.data.values import NO, ODD_CELLS, YES, amounts, normalized, refuse, trimmed
from saywhy.progress import log

LIST_NAMES = ("categories", "tags", "genres", "amenities", "cuisines")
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
    said = normalized(as_text(column))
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
    """Convert text columns to the numbers, Booleans or lists that they hold. Codes such as 007 stay text."""
    return pl.DataFrame([c if c.name in ("item", "name") else _inferred(c) for c in frame])


def _parsed_list(cell: str) -> list[object]:
    """A list written in a cell as JSON, or as Python prints one."""
    try:
        return json.loads(cell)
    except ValueError:
        return ast.literal_eval(cell)


def _inferred(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String or CODE_NAME.search(column.name):
        return column
    column = column.str.normalize("NFC")  # So that a filter finds "Zürich" however it was typed.
    if column.count() and column.str.contains(r"""^\[\s*["'\]]""").all():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return series_of([cell and _parsed_list(cell) for cell in column]).alias(column.name)
    if key(column.name) in LIST_NAMES:
        return column.str.extract_all(r"[^,;|\s]([^,;|]*[^,;|\s])?")
    if not ODD_CELLS.allows(int((column.str.len_bytes() > 40).sum()), column.count()):
        return column
    if not (said := normalized(column)).count():
        return column
    if said.is_in(["true", "false"]).all():
        return said == "true"
    numbers = amounts(said)
    odd = column.filter(numbers.is_null() & said.is_not_null())
    currencies = said.str.extract(r"(\p{Sc})").drop_nulls().n_unique()
    is_code = odd.str.contains(r"^[0-9]+$").any()
    if currencies < 2 and not is_code and ODD_CELLS.allows(len(odd), said.count()):
        if len(odd):
            log.info(f"Items whose {column.name!r} is not a number: {len(odd):,}, such as {odd[0][:60]!r}")
        return numbers
    if not is_code and (column.name == "price" or numbers.count() > len(odd)):
        example = (odd if len(odd) else column.drop_nulls())[0][:60]
        log.info(f"The items' {column.name!r} is read as text, not numbers, for values such as {example!r}")
    return column
