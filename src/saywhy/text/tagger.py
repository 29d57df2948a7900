"""Parts of speech from a linear model over a window of five words and the two tags before.

scripts/train_tagger.py learns the weights from Universal Dependencies English-EWT (CC BY-SA 4.0).
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from saywhy.arrays import Array, load_arrays
from saywhy.text.kernels import kernel
from saywhy.text.tokens import Tag

WEIGHTS = Path(__file__).with_name("tagger.npz")
TAGS = len(Tag)
REACH = 2
WINDOW = 2 * REACH + 1
BUCKETS = 1 << 22
SUFFIXES, PREFIXES = 5, 3
FEATURES = 2 + SUFFIXES + PREFIXES  # With the whole word, and its shape
# What is known at a token besides words: the two tags before it or none, and whether it has a capital.
STATES = (TAGS + 1) ** 2 * 2
_LEVEL = 1 << 15


@dataclass(frozen=True)
class Tagger:
    rows: Array  # uint16 per bucket: the feature's row in `weights`, where row 0 is zero
    weights: Array  # int8 features × (WINDOW × TAGS): a word's votes on the tags of the words around it
    states: Array  # int16 STATES × TAGS

    @classmethod
    def of(cls, buckets: Array, weights: Array, states: Array) -> Self:
        rows = np.zeros(BUCKETS, np.uint16)
        rows[buckets] = np.arange(1, len(buckets) + 1)
        return cls(rows, np.vstack([np.zeros_like(weights[:1]), weights]), states)

    def tag(self, words: list[str], word: Array, capital: Array, sentence_bounds: Array) -> Array:
        votes, tags = np.zeros((len(words) + 1, WINDOW), np.int64), np.empty(len(word), np.uint8)
        rows = self.rows.take(features(words))
        _tag(rows, *self._leads, votes, word.view(np.uint32), capital, sentence_bounds, tags)
        return tags

    @cached_property
    def _leads(self) -> tuple[Array, Array]:
        """The weights and the states, with all tags' scores in one number, so that one addition will do.

        It has 16 bits for each other tag's lead over the first. A state adds _LEVEL to each.
        """
        scores = self.weights.reshape(-1, WINDOW, TAGS).astype(np.int64), self.states.astype(np.int64)
        weights, states = (own[..., 1:] - own[..., :1] for own in scores)
        places = 1 << 16 * np.arange(TAGS - 1)
        return weights @ places, (states + _LEVEL) @ places


@cache
def default_tagger() -> Tagger:
    return Tagger.of(**load_arrays(WEIGHTS))


def features(words: list[str]) -> Array:
    """The buckets of each word's features, and last those of the empty word, which lies beyond a sentence."""
    buckets = np.zeros((len(words) + 1, FEATURES), np.int32)
    _hash_features(np.frombuffer("\n".join([*words, "", ""]).encode(), np.uint8), buckets)
    return buckets


@kernel
def _hash_features(data: Array, buckets: Array) -> None:
    start = 0
    for w in range(len(buckets)):
        end, shape = start, 0
        while data[end] != 10:
            byte = data[end]
            shape |= 1 if 97 <= byte <= 122 else 2 if 48 <= byte <= 57 else 4 if byte < 128 else 8
            end += 1
        for f in range(FEATURES):
            first, last = start, end
            if 2 <= f < 2 + SUFFIXES:
                first = end - (f - 1)
            elif f >= 2:
                last = start + f - 1 - SUFFIXES
            value = f + 1
            if f == 1:
                value += 16 * shape + 256 * min(end - start, 4)
            elif f == 0 or last - first < end - start:
                for i in range(first, last):
                    value = (value * 1_000_003 + data[i]) & 0xFFFFFFFF
            buckets[w, f] = (value * 0x61C88647 >> 10) & (BUCKETS - 1)
        start = end + 1


@kernel
def _tag(
    rows: Array, weights: Array, states: Array, votes: Array,
    word: Array, capital: Array, sentence_bounds: Array, tags: Array,
) -> None:  # fmt: skip
    # Summed once per distinct word, a token costs five rows however many features there are.
    for w in range(len(rows)):
        for f in range(FEATURES):
            row = rows[w, f]
            for v in range(WINDOW):
                votes[w, v] += weights[row, v]
    beyond = np.uint32(len(rows) - 1)  # An unsigned index spares Numba's test for a negative one.
    for s in range(len(sentence_bounds) - 1):
        first, last = sentence_bounds[s], sentence_bounds[s + 1]
        before = previous = TAGS
        a, b, c, d = beyond, beyond, word[first], word[first + 1] if first + 1 < last else beyond
        for t in range(first, last):
            e = word[np.uint64(t + 2)] if t + 2 < last else beyond
            state = np.uint64((before * (TAGS + 1) + previous) * 2 + capital[np.uint64(t)])
            leads = votes[a, 0] + votes[b, 1] + votes[c, 2] + votes[d, 3] + votes[e, 4] + states[state]
            best = _LEVEL * 8
            for k in range(1, TAGS):  # The low bits carry the tag, which saves a branch.
                best = max(best, (leads >> 16 * (k - 1) & 0xFFFF) * 8 + k)
            before, previous = previous, best & 7
            tags[np.uint64(t)] = previous
            a, b, c, d = b, c, d, e
