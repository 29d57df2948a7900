"""Vectors of words and two-word phrases, made for search by scripts/reader/search_table.py."""

from collections.abc import Iterable
from functools import cache
from itertools import count

import numpy as np

from saywhy.arrays import Array, load_array
from saywhy.text.vectors import WORDS, known_words

PHRASES = WORDS.with_name("phrases.txt")  # Their rows follow those of the words.
TABLE = WORDS.with_name("search.npy")
SCALE = 256  # The stored length of a word of median salience


@cache
def known_phrases() -> dict[str, int]:
    return dict(zip(PHRASES.read_text("utf-8").split("\n"), count(len(known_words()))))


@cache
def _table() -> Array:
    return np.asarray(load_array(TABLE))


def search_vectors(texts: Iterable[str]) -> Array:
    """A vector for each word or phrase, or zeros for an unknown one.

    Its length is its salience: how far it moves the meaning of a sentence, where most words have about 1.
    """
    words, phrases = known_words(), known_phrases()
    return _table()[[words.get(text) or phrases.get(text, 0) for text in texts]] / np.float32(SCALE)
