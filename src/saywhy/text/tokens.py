"""A batch of texts as arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import repeat

import numpy as np

from saywhy.arrays import Array


class Tag(IntEnum):
    OTHER = 0
    NOUN = 1
    ADJECTIVE = 2
    ADVERB = 3
    VERB = 4


@dataclass(frozen=True)
class Tokens:
    """Punctuation marks are tokens, markup is not, and "didn't" is "did" and "n't"."""

    words: list[str]  # The batch's distinct forms: lower case, with straight quotes.
    stems: list[str]  # The Porter stem of each of `words`.
    word: Array  # int32 per token: its index in `words`
    tag: Array  # uint8 per token: a Tag
    capital: Array  # bool per token: whether it starts with a capital letter
    start: Array  # int32 per token: its byte offset in its own text
    end: Array
    sentence_bounds: Array  # int64; sentence s is tokens sentence_bounds[s] to sentence_bounds[s + 1]
    text_bounds: Array  # int64; text t is sentences text_bounds[t] to text_bounds[t + 1]


def lookup(words: list[str], table: Mapping[str, int], default: int = 0) -> Array:
    """Each word's number in a table, as int32. Indexing it by `Tokens.word` gives each token's."""
    return np.fromiter(map(table.get, words, repeat(default)), np.int32, len(words))


def each(function: Callable[[str], int], words: list[str], dtype: type = np.bool_) -> Array:
    """A function's value for each word. With a built-in such as `str.isalpha`, no Python code runs."""
    return np.fromiter(map(function, words), dtype, len(words))
