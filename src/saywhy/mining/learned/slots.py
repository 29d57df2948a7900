"""Where in a table of weights each word, and each pair of words, has its slot."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

import numpy as np

from saywhy.arrays import Array, Stored

BITS = 21
SLOTS = 1 << BITS
WANTING = 0  # The slot of a clause with a wish, or with "too" or "a bit" before an adjective
START = 99  # The key before a clause's first word
PASSED = crc32(b"-")  # The key of the hyphen, which pairs pass over
CLITIC = crc32(b"n't")
STEP = 0.025  # Weights are whole steps of log-odds, so that their table stays in the processor's cache.


@dataclass(frozen=True)
class Weights(Stored):
    """The slots that are not empty."""

    slots: Array  # int32, sorted
    steps: Array  # int8

    @classmethod
    def of(cls, table: Array, least: float = STEP) -> Self:
        slots = np.flatnonzero(np.abs(table) >= np.float32(least))
        return cls(slots.astype(np.int32), np.round(table[slots] / STEP).clip(-127, 127).astype(np.int8))

    @classmethod
    def none(cls) -> Self:
        return cls.of(np.empty(0))

    def table(self) -> Array:
        return self.table_of_steps() * np.float32(STEP)

    def table_of_steps(self) -> Array:
        table = np.zeros(SLOTS, np.int8)
        table[self.slots] = self.steps
        return table


def slots_of(phrases: Collection[str]) -> Array:
    """Each phrase goes by its last two words. The empty word's key is 0."""
    words = [["", "", *phrase.split()] for phrase in phrases]
    return slot(keys_of([w[-1] for w in words]), keys_of([w[-2] for w in words]))


def keys_of(words: Collection[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint64, len(words))


def slot(key: Any, before: Any) -> Any:
    """Of a word after another, as uint64 scalars or arrays.

    In place of the other stands 0 for the word alone, or its Mood.
    """
    return (key << np.uint64(32) | before) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - BITS)
