"""Conditions on the catalogue's fields."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data.catalog import Catalog
from saywhy.errors import SaywhyError
from saywhy.ranking.query import Where, several
from saywhy.ranking.quotas import value_matrix

RANGES = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
SIGN = re.compile("(<=|>=|!=|==?|<|>)")
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Condition(NamedTuple):
    field: str
    sign: str
    value: str


class Filters:
    """Conditions on different fields must all hold; `=` repeated on one field means any of them."""

    def __init__(self, catalog: Catalog) -> None:
        self.table = table = catalog.table
        self.fields = {field.casefold(): field for field in table.columns}
        # One text may hold several conditions. It splits only before a field, since values have commas too.
        fields = "|".join(map(re.escape, table.columns))
        self._between = re.compile(rf"[,;&] ?(?=(?:{fields}) ?[<>=!])", re.IGNORECASE)
        self.offered = catalog.listed
        if table.schema.get("available") == pl.Boolean:
            self.offered = self.offered & table["available"].fill_null(True).to_numpy()
        self._allowed = lru_cache(256)(partial(_allowed, table, self.offered))
        self._values = lru_cache(None)(lambda field: value_matrix(table[field]))

    def allowed(self, *wheres: Where) -> tuple[Array, tuple[str, ...]]:
        """Which items may be recommended, and notices about values that no item has."""
        conditions = tuple(
            self._parse(text) for where in wheres if where is not None for text in self._texts(where)
        )
        if len(conditions) > limits.CONDITIONS:
            raise SaywhyError(f"the filter is over the limit of {limits.CONDITIONS:,} conditions")
        return self._allowed(conditions)

    def fields_in(self, where: Where) -> set[str]:
        return {self._parse(text).field for text in self._texts(where)}

    def values_of(self, field: str) -> csr_array:
        """Which items have each of a field's values."""
        return self._values(self._field(field, "at_most"))

    def _field(self, name: str, use: str) -> str:
        if name.casefold() not in self.fields:
            raise SaywhyError(f"unknown {use} field {name!r}; choose from {', '.join(self.table.columns)}")
        return self.fields[name.casefold()]

    def _texts(self, where: Where) -> Iterator[str]:
        if not isinstance(where, Mapping):
            for text in several(where):
                yield from filter(str.strip, self._between.split(str(text)))
            return
        for field, values in where.items():
            if values is not None and not several(values):
                raise SaywhyError(f"the filter on {field!r} lists no value")
            yield from (f"{field}{'' if SIGN.search(field) else '='}{value}" for value in several(values))

    def _parse(self, text: str) -> Condition:
        if len(text) > limits.REQUEST_CHARACTERS:
            raise SaywhyError(f"a condition is over the limit of {limits.REQUEST_CHARACTERS:,} characters")
        pieces = [piece.strip() for piece in SIGN.split(text, maxsplit=1)]
        if len(pieces) != 3:
            raise SaywhyError(f"cannot read the condition {text!r}; write it like city=Berlin or price<=150")
        field, sign, value = pieces
        return Condition(self._field(field, "filter"), sign.replace("==", "="), value)


def _allowed(
    table: pl.DataFrame, offered: Array, conditions: tuple[Condition, ...]
) -> tuple[Array, tuple[str, ...]]:
    allowed, notices = offered.copy(), []
    values = defaultdict(list)
    for field, sign, value in conditions:
        if sign in RANGES:
            allowed &= RANGES[sign](_numbers(table[field]), _number(field, value))
        else:
            values[field, sign].append(value)
    for (field, sign), wanted in values.items():
        matches = _equal(table[field], wanted)
        allowed &= matches if sign == "=" else ~matches
        if sign == "=" and not matches.any():
            notices.append(f"No item has {field}={wanted[0]}.{_suggestion(table[field], wanted[0])}")
    return allowed, tuple(notices)


def _equal(column: pl.Series, values: list[str]) -> Array:
    if column.dtype.is_numeric():
        return np.isin(_numbers(column), [_number(column.name, value) for value in values])
    if column.dtype == pl.Boolean:
        if unknown := [value for value in values if value.lower() not in TRUTHS]:
            raise SaywhyError(f"{column.name} is true or false, not {unknown[0]!r}")
        found = column.is_in([TRUTHS[value.lower()] for value in values])
    elif column.name == "item":
        found = column.is_in(values)
    else:
        lower = [value.lower() for value in values]
        if column.dtype == pl.List:
            found = column.list.eval(pl.element().str.to_lowercase().is_in(lower)).list.any()
        else:
            found = column.str.to_lowercase().is_in(lower)
    return found.fill_null("" in values).to_numpy()  # "name=" finds the items that have none.


def _numbers(column: pl.Series) -> Array:
    if not column.dtype.is_numeric():
        raise SaywhyError(f"{column.name} does not hold numbers, so it takes only = and !=")
    return column.to_numpy()


def _number(field: str, value: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise SaywhyError(f"{field} holds numbers, and {value!r} is not one") from None


def _suggestion(column: pl.Series, value: str) -> str:
    if column.dtype != pl.String:
        return ""
    known = column.drop_nulls().unique().sort()
    close = known.filter(known.str.to_lowercase().str.contains(value.lower(), literal=True)).head(3).to_list()
    close = close or get_close_matches(value, known.head(2_000).to_list())
    return f" Did you mean {' or '.join(close)}?" if close else ""
