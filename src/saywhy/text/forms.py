"""A batch's distinct words, and arrays with a value for each. Indexing one by `Tokens.word` gives tokens'."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import count, repeat

import numpy as np
import polars as pl

from saywhy.arrays import Array


def lookup(
    words: Iterable[str], table: Mapping[str, float], default: int = 0, dtype: type = np.int32
) -> Array:
    """Each word's value in a table."""
    return np.fromiter(map(table.get, words, repeat(default)), dtype)


class Forms(list[str]):
    """A batch's distinct words, with each per-word computation cached, since there are many of both."""

    def __init__(self, words: Iterable[str]) -> None:
        super().__init__(words)
        self._traits: dict[Callable[[str], int], Array] = {}

    @cached_property
    def places(self) -> dict[str, int]:
        return dict(zip(self, count()))

    @cached_property
    def series(self) -> pl.Series:
        return pl.Series(self, dtype=pl.String)

    @cached_property
    def by_hash(self) -> tuple[Array, Array]:
        """The forms' places in the order of their hashes, and those."""
        # Python hashes a string's bytes, which one wide character can share with two narrow ones.
        hashes = np.fromiter(map(hash, self), np.int64, len(self)) ^ self.each(len)
        order = hashes.argsort()
        return order, hashes.take(order)

    def lookup(self, table: Mapping[str, float], dtype: type = np.int32) -> Array:
        """Each form's value in a table, or 0. It goes through whichever of the two is shorter."""
        if 2 * len(table) > len(self):
            return lookup(self, table, 0, dtype)
        values: Array = np.zeros(len(self) + 1, dtype)  # The last takes the words that the batch lacks.
        values[lookup(table, self.places, -1)] = np.fromiter(table.values(), dtype)
        return values[:-1]

    def each(self, trait: Callable[[str], int]) -> Array:
        """`len` or a test such as `str.isalpha`, for each form. The array is shared."""
        if trait not in self._traits:
            self._traits[trait] = np.fromiter(map(trait, self), np.int32 if trait is len else bool, len(self))
        return self._traits[trait]


class WordRows:
    """The rows of many words, searched by their sorted hashes: a dict of this size misses the cache."""

    def __init__(self, words: Iterable[str]) -> None:
        self._rows, self._hashes = Forms(words).by_hash

    def of(self, forms: Forms) -> Array:
        """Each form's row, or 0."""
        (order, hashes), rows = forms.by_hash, np.empty(len(forms), np.int32)
        places = self._hashes[:-1].searchsorted(hashes)
        rows[order] = self._rows.take(places) * (self._hashes.take(places) == hashes)
        return rows
