"""The frequent nouns and noun phrases of a sample, which are the candidates for aspect terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, owners
from saywhy.mining.miner import SEVERAL
from saywhy.mining.sample import Sample
from saywhy.text.tokens import Tag

MOST = 2500
RARE = 100_000  # A candidate is in at least one sentence in so many.
PAIRED = 0.1  # A noun phrase holds at least this share of the uses of one of its words.


@dataclass(frozen=True)
class Nouns:
    names: list[str]  # Commonest first, each in its commonest spelling
    # A row per use:
    noun: Array
    first: Array
    last: Array
    sentence: Array

    @classmethod
    def of(cls, sample: Sample) -> Self:
        tokens, size = sample.tokens, len(sample.tokens.words)
        sentence_of = owners(tokens.sentence_bounds)
        wordlike = np.array([word.isalpha() and len(word) > 1 for word in tokens.words], bool)
        at = np.flatnonzero(tokens.tag == Tag.NOUN)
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
        spellings = ([key] if key < size else divmod(pairs[key - size], size) for key in chosen)
        names = [" ".join(tokens.words[w] for w in spelling) for spelling in spellings]
        noun = number[word]
        kept = noun >= 0
        return cls(names, noun[kept], first[kept], at[kept], sentence[kept])
