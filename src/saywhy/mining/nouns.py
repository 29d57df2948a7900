"""The frequent nouns and noun phrases of a sample, which are the candidates for aspect terms."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from saywhy.arrays import Array, owners
from saywhy.mining.miner import SEVERAL
from saywhy.text.tokens import Tag

if TYPE_CHECKING:
    from saywhy.mining.sample import Sample

MOST = 2500
RARE = 100_000  # A candidate is in at least one sentence in so many.
MOSTLY = 0.6  # A noun is tagged as one in at least this share of its uses.
PAIRED = 0.1  # A noun phrase holds at least this share of the uses of one of its words.
REACH, NEIGHBOURS = 4, 1500  # A noun's company: the commonest words, within a few tokens
LANDMARKS, DIMENSIONS = 500, 200


@dataclass(frozen=True)
class Nouns:
    names: list[str]  # Commonest first, each in its commonest spelling
    vectors: Array  # Of unit length; nouns that keep the same company are close.
    # A row per use:
    noun: Array
    first: Array
    last: Array
    sentence: Array

    @classmethod
    def of(cls, sample: "Sample") -> Self:
        tokens, size = sample.tokens, len(sample.tokens.words)
        sentence_of = owners(tokens.sentence_bounds)
        wordlike = (
            np.array([word.isalpha() and len(word) > 1 for word in tokens.words], bool) & ~sample.proper
        )
        at = np.flatnonzero(tokens.tag == Tag.NOUN)
        wordlike &= np.bincount(tokens.word[at], minlength=size) >= MOSTLY * sample.uses
        at = at[wordlike[tokens.word[at]]]
        word, sentence = sample.usual[tokens.word[at]].astype(np.int64), sentence_of[at]
        least = max(SEVERAL, len(tokens.sentence_bounds) / RARE)

        # Of a run of nouns, the last two may be a phrase.
        joined = np.append((np.diff(at) == 1) & (np.diff(sentence) == 0), False)[: len(at)]
        starts = np.flatnonzero(joined & ~np.roll(joined, -1))
        pairs, pair, uses = np.unique(
            word[starts] * size + word[starts + 1], return_inverse=True, return_counts=True
        )
        alone = np.bincount(word, minlength=size)
        bound = uses >= np.maximum(2 * least, PAIRED * np.minimum(alone[pairs // size], alone[pairs % size]))
        starts, pair = starts[bound[pair]], pair[bound[pair]]
        word[starts + 1] = size + pair
        first = at.copy()
        first[starts + 1] -= 1
        word, first, at, sentence = (np.delete(column, starts) for column in (word, first, at, sentence))

        counts = sample.count_reviews(word, sentence, size + len(pairs))
        chosen = np.argsort(-counts, kind="stable")[: min(MOST, np.count_nonzero(counts >= least))]
        number = np.full(len(counts), -1, np.int32)
        number[chosen] = np.arange(len(chosen))
        names = sample.spell(chosen, pairs)
        noun = number[word]
        kept = noun >= 0
        noun, first, last = noun[kept], first[kept], at[kept]
        return cls(
            names, _embed(_company(sample, noun, first, last, len(names))), noun, first, last, sentence[kept]
        )


def _company(sample: "Sample", noun: Array, first: Array, last: Array, size: int) -> Array:
    """Nouns × common words: how often they are near each other."""
    tokens = sample.tokens
    rank = np.argsort(np.argsort(-sample.uses, kind="stable")).clip(max=NEIGHBOURS).astype(np.int16)
    neighbour = np.where(tokens.tag != Tag.OTHER, rank[tokens.word], NEIGHBOURS)
    near = (at for step in range(1, REACH + 1) for at in (first - step, last + step))
    cells = np.concatenate([noun * (NEIGHBOURS + 1) + neighbour.take(at, mode="clip") for at in near])
    counts = np.bincount(cells, minlength=size * (NEIGHBOURS + 1)).reshape(size, NEIGHBOURS + 1)
    return counts[:, :NEIGHBOURS].astype(np.float32)


def _embed(counts: Array) -> Array:
    """Positive pointwise mutual information, on the principal components of the commonest nouns."""
    if not counts.any():
        return counts[:, :1]
    expected = np.outer(counts.sum(1), counts.sum(0) / counts.sum())
    vectors = _unit(np.log((counts + 1) / (expected + 1)).clip(0))
    vectors -= vectors[:LANDMARKS].mean(0)
    landmarks = vectors[:LANDMARKS]
    axes = np.linalg.eigh(landmarks @ landmarks.T).eigenvectors[:, -DIMENSIONS:]
    return _unit(vectors @ _unit(axes.T @ landmarks).T)


def _unit(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
