"""The frequent nouns and noun phrases of a sample, which are the candidates for aspect terms."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from saywhy.arrays import Array, owners, unit
from saywhy.mining.miner import SEVERAL
from saywhy.text.tokens import Tag

if TYPE_CHECKING:
    from saywhy.mining.sample import Sample

MOST, LONGEST = 2500, 25  # Candidates, and the letters of a word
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
        tokens = sample.tokens
        least = max(SEVERAL, len(tokens.sentence_bounds) / RARE)
        last = _noun_tokens(sample)
        key, sentence = sample.usual[tokens.word[last]], owners(tokens.sentence_bounds)[last]
        starts, pair, pairs = _phrases(key, last, sentence, len(tokens.words), 2 * least)
        first = last.copy()
        key[starts + 1], first[starts + 1] = len(tokens.words) + pair, last[starts]
        key, first, last, sentence = (np.delete(column, starts) for column in (key, first, last, sentence))

        counts = sample.count_reviews(key, sentence, len(tokens.words) + len(pairs))
        chosen = np.argsort(-counts, kind="stable")[: min(MOST, np.count_nonzero(counts >= least))]
        number = np.full(len(counts), -1, np.int32)
        number[chosen] = np.arange(len(chosen))
        kept = number[key] >= 0
        noun, first, last = number[key[kept]], first[kept], last[kept]
        vectors = _embed(_company(sample, noun, first, last, len(chosen)))
        return cls(sample.spell(chosen, pairs), vectors, noun, first, last, sentence[kept])


def _noun_tokens(sample: "Sample") -> Array:
    tokens = sample.tokens
    at, letters = np.flatnonzero(tokens.tag == Tag.NOUN), tokens.words.each(len)
    common = tokens.words.each(str.isalpha) & (letters > 1) & (letters <= LONGEST) & ~sample.proper
    common &= np.bincount(tokens.word[at], minlength=len(common)) >= MOSTLY * sample.uses
    return at[common[tokens.word[at]]]


def _phrases(word: Array, at: Array, sentence: Array, size: int, least: float) -> tuple[Array, Array, Array]:
    """Which nouns start a phrase, the pair of words that each starts, and all pairs, as `spell` takes them.

    Of a run of nouns, only the last two may be a phrase.
    """
    joined = np.append((np.diff(at) == 1) & (np.diff(sentence) == 0), False)[: len(at)]
    starts = np.flatnonzero(joined & ~np.roll(joined, -1))
    keys = word[starts] * np.int64(size) + word[starts + 1]
    pairs, pair, uses = np.unique(keys, return_inverse=True, return_counts=True)
    alone = np.bincount(word, minlength=size)
    bound = uses >= np.maximum(least, PAIRED * np.minimum(alone[pairs // size], alone[pairs % size]))
    return starts[bound[pair]], pair[bound[pair]], pairs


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
    vectors = unit(np.log((counts + 1) / (expected + 1)).clip(0))
    vectors -= vectors[:LANDMARKS].mean(0)
    landmarks = vectors[:LANDMARKS]
    axes = np.linalg.eigh(landmarks @ landmarks.T).eigenvectors[:, -DIMENSIONS:]
    return unit(vectors @ unit(axes.T @ landmarks).T)
