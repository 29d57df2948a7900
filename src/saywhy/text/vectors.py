"""Word vectors that ship with the package. scripts/reader/ makes them from a sentence transformer."""

from collections.abc import Iterable
from functools import cache
from itertools import chain, count
from pathlib import Path

import numpy as np

from saywhy.arrays import Array, bounds_of, load_array, unit
from saywhy.text.forms import lookup

WORDS = Path(__file__).with_name("weights") / "words.txt"
VECTORS = WORDS.with_name("vectors.npy")


@cache
def known_words() -> dict[str, int]:
    """The row of each word in the shipped tables, commonest first. Row 0 stands for all other words."""
    return dict(zip(WORDS.read_text("utf-8").split("\n"), count()))


@cache
def _table() -> Array:
    return np.asarray(load_array(VECTORS))


def word_vectors(words: Iterable[str]) -> Array:
    """A unit vector for each token form, or zeros for an unknown one."""
    return unit(_table()[lookup(words, known_words())].astype(np.float32))


def phrase_vectors(phrases: Iterable[str]) -> Array:
    """A unit vector for each phrase: the direction of the sum of its words' vectors."""
    words = [phrase.replace("-", " ").split() or [""] for phrase in phrases]
    starts = bounds_of(np.fromiter(map(len, words), int, len(words)))[:-1]
    return unit(np.add.reduceat(word_vectors(chain.from_iterable(words)), starts))
