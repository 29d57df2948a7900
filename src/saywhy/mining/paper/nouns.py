"""The frequent nouns and noun phrases of a sample, which are the candidates for aspect terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, owners
from saywhy.mining.sample import SEVERAL, Sample
from saywhy.text.tokens import Tag


@dataclass(frozen=True)
class NounSettings:
    most: int = 2500  # Candidates
    longest: int = 25  # Letters of a word
    rarest: int = 100_000  # A candidate is in at least one sentence in so many.
    noun_share: float = 0.6  # A noun is tagged as one in at least this share of its uses.
    phrase_share: float = 0.1  # A noun phrase holds at least this share of the uses of one of its words.


SETTINGS = NounSettings()


@dataclass(frozen=True)
class Nouns:
    names: list[str]  # Commonest first, each in its commonest spelling
    # A row per use:
    noun: Array
    sentence: Array

    @classmethod
    def of(cls, sample: Sample) -> Self:
        tokens = sample.tokens
        least = max(SEVERAL, len(tokens.sentence_bounds) / SETTINGS.rarest)
        last = _noun_tokens(sample)
        key, sentence = sample.usual[tokens.word[last]], owners(tokens.sentence_bounds)[last]
        starts, pair, pairs = _phrases(key, last, sentence, len(tokens.words), 2 * least)
        key[starts + 1] = len(tokens.words) + pair
        key, sentence = np.delete(key, starts), np.delete(sentence, starts)

        counts = sample.count_reviews(key, sentence, len(tokens.words) + len(pairs))
        chosen = np.argsort(-counts, kind="stable")[: min(SETTINGS.most, np.count_nonzero(counts >= least))]
        number = np.full(len(counts), -1, np.int32)
        number[chosen] = np.arange(len(chosen))
        kept = number[key] >= 0
        return cls(sample.spell(chosen, pairs), number[key[kept]], sentence[kept])


def _noun_tokens(sample: Sample) -> Array:
    tokens = sample.tokens
    at, letters = np.flatnonzero(tokens.tag == Tag.NOUN), tokens.words.each(len)
    common = tokens.words.each(str.isalpha) & (letters > 1) & (letters <= SETTINGS.longest) & ~sample.proper
    common &= np.bincount(tokens.word[at], minlength=len(common)) >= SETTINGS.noun_share * sample.uses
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
    bound = uses >= np.maximum(
        least, SETTINGS.phrase_share * np.minimum(alone[pairs // size], alone[pairs % size])
    )
    return starts[bound[pair]], pair[bound[pair]], pairs
