"""The words of the catalogue: items' names, and the values of their fields."""

from collections import defaultdict
from functools import cached_property, reduce
from itertools import count
from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.arrays import Array, Groups
from saywhy.data import Catalog
from saywhy.search.syntax import WORD
from saywhy.text.forms import lookup
from saywhy.text.stems import stem

LONGEST_VALUE = 8  # In words; a longer value is a description, and no filter.
_MOST_VALUES = 20_000  # Of one field


class Value(NamedTuple):
    """The values of one field that hold some words."""

    field: str
    values: list[str]
    whole: bool  # Whether the words are all of those values


class Labels:
    def __init__(self, catalog: Catalog) -> None:
        table = catalog.table
        self._columns = {
            name: _rows(column)
            for name, column in table.drop("item").to_dict().items()
            if column.dtype in (pl.String, pl.List(pl.String))
        }
        self._index_words()
        self._index_values()
        prices = [column for column in table if column.name.lower() == "price" and column.dtype.is_numeric()]
        self.price = prices[0] if prices else None

    @cached_property
    def dearness(self) -> Array:
        """Each item's place by price, from -1 to 1; 0 with no price."""
        price = pl.Series(self.price)
        return ((2 * price.rank() - 1) / max(price.count(), 1) - 1).fill_null(0).to_numpy()

    def _index_words(self) -> None:
        empty = pl.DataFrame(schema={"item": pl.get_index_type(), "value": pl.String})
        words = (
            pl.concat([empty, *self._columns.values()]).with_columns(_words()).explode("value").drop_nulls()
        )
        distinct = words["value"].unique()
        stems = stem(distinct.to_list())
        self._stems = dict(zip(stems, count()))  # Each has the place of its last word.
        keys = words["value"].replace_strict(distinct, lookup(stems, self._stems)).cast(pl.Int32).to_numpy()
        self._by_stem, self._item = Groups.by(keys, len(stems)), words["item"].to_numpy()

    def _index_values(self) -> None:
        self._values: dict[tuple[str, ...], dict[tuple[bool, str], list[str]]] = defaultdict(dict)
        for field, column in self._columns.items():
            values = column.select("value").unique().sort("value")
            if field == "name" or len(values) > _MOST_VALUES:
                continue
            for value, words in values.with_columns(words=_words()).iter_rows():
                for first in range(len(words) if len(words) <= LONGEST_VALUE else 0):
                    for last in range(first + 1, len(words) + 1):
                        kind = last - first == len(words), field
                        self._values[tuple(words[first:last])].setdefault(kind, []).append(value)

    def items(self, stems: tuple[str, ...]) -> Array:
        """The items whose name and attributes have all of these stems."""
        runs = [self._item[self._by_stem[self._stems.get(word, -1)]] for word in stems]
        return np.unique(reduce(np.intersect1d, runs)) if runs and all(map(len, runs)) else self._item[:0]

    def value(self, words: tuple[str, ...]) -> Value | None:
        """A field that has these words in a row, by preference as a whole value, and then as most values."""
        found = self._values.get(words)
        if not found:
            return None
        whole, field = max(found, key=lambda kind: (kind[0], len(found[kind])))
        return Value(field, found.get((True, field), []) + found.get((False, field), []), whole)

    def holders(self, value: Value) -> tuple[Array, Array]:
        """The items with one of the values, and those with any value in the field."""
        column = self._columns[value.field]
        item = column["item"].to_numpy()
        return item[column["value"].is_in(value.values).to_numpy()], item


def _words() -> pl.Expr:
    return pl.col("value").str.to_lowercase().str.extract_all(WORD)


def _rows(column: pl.Series) -> pl.DataFrame:
    """A row per item and value."""
    rows = pl.DataFrame({"value": column}).with_row_index("item")
    return (rows if column.dtype == pl.String else rows.explode("value")).drop_nulls()
