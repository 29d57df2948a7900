"""Where in a table of weights each word, and each pair of words, has its slot."""

from collections.abc import Collection
from zlib import crc32

import numpy as np

from saywhy.arrays import Array

BITS = 21
SLOTS = 1 << BITS
HEDGE = 0  # The slot of a hedged adjective
START = 99  # The key before a clause's first word
PASSED = crc32(b"-")  # The key of the hyphen, which pairs pass over


def keys_of(words: Collection[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint64, len(words))


def slot(key: Array, before: Array) -> Array:
    """Of a word after another. In place of the other stands 0 for the word alone, or its Mood."""
    return (key << np.uint64(32) | before) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - BITS)
