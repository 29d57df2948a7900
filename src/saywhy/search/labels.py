"""The words of the catalogue: items' names, and the values of their fields."""

from collections import defaultdict
from copy import copy
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.arrays import Array, Groups
from saywhy.data import Catalog
from saywhy.text.phrases import ACCENTS

LONGEST_VALUE = 8  # In words; a longer value is a description, and no filter.
_MOST_VALUES = 20_000  # Of one field


class Value(NamedTuple):
    """The values of one field that hold some words."""

    field: str
    values: list[str]
    whole: bool  # Whether the words are all of one of those values


class TextIndex:
    """The short texts that have each word."""

    def __init__(self, texts: pl.Series) -> None:
        pairs = words_in(texts).alias("word").to_frame().with_row_index("row").explode("word")
        pairs = pairs.drop_nulls().unique(maintain_order=True)
        self._words = pairs["word"].unique().sort()
        self.words: list[str] = self._words.to_list()
        self._number = {word: number for number, word in enumerate(self.words)}
        self._by_word = Groups.by(
            pairs["word"].rank("dense").to_numpy().astype(np.int32) - 1, len(self.words)
        )
        self._row = pairs["row"].to_numpy().astype(np.int32)
        self.lengths = np.bincount(self._row, minlength=len(texts))  # In distinct words

    def __getitem__(self, word: str) -> Array:
        return self._row[self._by_word[self._number.get(word, -1)]]

    def containing(self, part: str) -> Array:
        """The texts with a word that has these letters in a row, once for each such word."""
        [words] = self._words.str.contains(part, literal=True).to_numpy().nonzero()
        return self._row[self._by_word.take(words)[0]]

    def count(self, word: str) -> int:
        return len(self[word]) if word in self._number else 0

    def having(self, choices: list[tuple[str, ...]]) -> Array:
        """The texts with a word from each of these sets."""
        if any(map(self._number.keys().isdisjoint, choices)):
            return self._row[:0]
        found = [[self[word] for word in words if word in self._number] for words in choices]
        sets = (rows[0] if len(rows) == 1 else np.unique(np.concatenate(rows)) for rows in found)
        return reduce(partial(np.intersect1d, assume_unique=True), sets)


class Labels:
    def __init__(self, catalog: Catalog) -> None:
        self.table = table = catalog.table
        self._columns = {
            name: _rows(column)
            for name, column in table.drop("item", "name").to_dict().items()
            if column.dtype in (pl.String, pl.List(pl.String))
        }
        empty = pl.DataFrame(schema={"item": pl.get_index_type(), "value": pl.String})
        self._details = pl.concat([empty, *self._columns.values()])
        self.fields = list(self._columns)

    def with_numbers(self, catalog: Catalog) -> "Labels":
        """A copy for a catalogue that differs in no text."""
        new = copy(self)
        new.table = catalog.table
        vars(new).pop("dearness", None)
        return new

    @cached_property
    def names(self) -> TextIndex:
        """An item with no name goes by its id."""
        return TextIndex(self.table["name"].cast(pl.String).fill_null(self.table["item"]))

    @cached_property
    def values(self) -> TextIndex:
        return TextIndex(self._details["value"])

    @cached_property
    def dearness(self) -> Array | None:
        """Each item's place by price, from -1 to 1; 0 with no price."""
        if not self.table.schema.get("price", pl.String).is_numeric():
            return None
        price = self.table["price"]
        return ((2 * price.rank() - 1) / max(price.count(), 1) - 1).fill_null(0).to_numpy()

    def uses(self, word: str) -> int:
        return self.names.count(word) + self.values.count(word)

    def listing(self, choices: list[tuple[str, ...]]) -> Array:
        """The items with a short value, such as an amenity, that has a word from each set and denies none."""
        if not len(rows := self.values.having(choices)):
            return rows
        rows = np.setdiff1d(rows[self.values.lengths[rows] <= LONGEST_VALUE], self._denials)
        return np.unique(self._details["item"].to_numpy()[rows])

    def naming(self, choices: list[tuple[str, ...]]) -> Array:
        """The items whose own name, and not their id, has a word from each set."""
        items = self.names.having(choices)
        return items[self._is_named.take(items)] if len(items) else items

    @cached_property
    def _is_named(self) -> Array:
        return self.table["name"].is_not_null().to_numpy()

    @cached_property
    def _denials(self) -> Array:
        return self.values.having([("no", "not", "non", "without")])

    def value(self, words: tuple[str, ...]) -> Value | None:
        """A field that has these words in a row, by preference as a whole value, and then as most values."""
        found = self._by_words.get(words)
        if not found:
            return None
        whole, field = max(found, key=lambda kind: (kind[0], len(found[kind])))
        return Value(field, found.get((True, field), []) + found.get((False, field), []), whole)

    def holders(self, value: Value) -> tuple[Array, Array]:
        """The items with one of the values, and those with any value in the field."""
        column = self._columns[value.field]
        item = column["item"].to_numpy()
        return item[column["value"].is_in(value.values).to_numpy()], item

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], dict[tuple[bool, str], list[str]]]:
        found: dict[tuple[str, ...], dict[tuple[bool, str], list[str]]] = defaultdict(dict)
        for field, column in self._columns.items():
            values = column["value"].unique().sort()
            for value, words in (
                zip(values, words_in(values).to_list(), strict=True) if len(values) <= _MOST_VALUES else ()
            ):
                for first in range(len(words) if len(words) <= LONGEST_VALUE else 0):
                    for last in range(first + 1, len(words) + 1):
                        kind = last - first == len(words), field
                        found[tuple(words[first:last])].setdefault(kind, []).append(value)
        return found


def words_in(texts: pl.Series) -> pl.Series:
    """Each text's words, in lower case and without accents or apostrophes."""
    plain = texts.str.to_lowercase().str.normalize("NFD").str.replace_all(f"{ACCENTS}|['’`´]", "")
    return plain.str.extract_all(r"[^\W_]+")


def _rows(column: pl.Series) -> pl.DataFrame:
    """A row per item and value."""
    rows = pl.DataFrame({"value": column}).with_row_index("item")
    return (rows if column.dtype == pl.String else rows.explode("value")).drop_nulls()
