"""One vocabulary from the words of all batches."""

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings
from saywhy.mining.counts import TAGS, Counts
from saywhy.mining.evidence import Vocabulary
from saywhy.text.stems import stem
from saywhy.text.tokens import lookup

MOST_TERMS = 250_000
MOST_WORDS = 2_000_000  # Held while reading. Past this the rarer half are forgotten, as in lossy counting.


def least_reviews(n_reviews: int) -> int:
    """How many reviews must use a term. In a large corpus, most of the rarest are misspellings."""
    return 1 if n_reviews < 2_000 else 2 if n_reviews < 150_000 else 3


class WordTally:
    """Numbers words as they come, and counts each form's tokens and reviews."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._next = 0
        self._uses = np.zeros((0, TAGS), np.uint32)
        self._reviews = np.zeros((0, TAGS), np.uint32)

    def add(self, counts: Counts) -> Array:
        """Provisional numbers for a batch's columns."""
        numbers = lookup(counts.words, self._numbers, -1)
        new = np.flatnonzero(numbers < 0)
        numbers[new] = self._next + np.arange(len(new))
        self._numbers.update(zip([counts.words[i] for i in new.tolist()], numbers[new].tolist(), strict=True))
        self._next += len(new)
        if self._next > len(self._uses):
            for tally in (self._uses, self._reviews):
                tally.resize((self._next * 5 // 4, TAGS), refcheck=False)
        used = np.flatnonzero(counts.forms >= 0)
        forms = np.zeros(len(counts.forms), np.int32)
        forms[used] = numbers[counts.forms[used] // TAGS] * TAGS + counts.forms[used] % TAGS
        reviews = np.bincount(counts.terms.indices, minlength=len(forms))
        self._uses[numbers] += counts.uses.reshape(-1, TAGS)
        self._reviews.ravel()[forms[used]] += reviews[used].astype(np.uint32)
        if len(self._numbers) > MOST_WORDS:
            words, numbers = self._known()
            kept = np.sort(np.argsort(self._uses[numbers].sum(axis=1), kind="stable")[len(words) // 2 :])
            self._numbers = {words[i]: int(numbers[i]) for i in kept}
        return forms

    def _known(self) -> tuple[list[str], Array]:
        return list(self._numbers), np.fromiter(self._numbers.values(), np.int64, len(self._numbers))

    def number(self, vocabulary: Vocabulary) -> Array:
        """The term of each provisional number, or -1."""
        words, numbers = self._known()
        final = np.full((self._next, TAGS), -1, np.int32)
        final[numbers] = vocabulary.find(stem(words))
        return final.ravel()

    def vocabulary(self, n_reviews: int) -> Vocabulary:
        words, numbers = self._known()
        word, tag = np.nonzero(self._uses[numbers])
        forms = pl.DataFrame({"stem": stem(words), "word": words}, {"stem": pl.String, "word": pl.String})[
            word
        ]
        terms = (
            forms.with_columns(
                tag=tag.astype(np.uint8),
                uses=self._uses[numbers[word], tag],
                reviews=self._reviews[numbers[word], tag],
            )
            .lazy()
            .group_by("stem", "tag")
            .agg(pl.col("word").get(pl.col("uses").arg_max()), pl.col("reviews").sum())
            .filter(pl.col("reviews") >= least_reviews(n_reviews))
            .top_k(MOST_TERMS, by=["reviews", "stem", "tag"])
            .sort("stem", "tag")
            .collect()
        )
        return Vocabulary(Strings.of(terms["stem"]), terms["tag"].to_numpy(), Strings.of(terms["word"]))
