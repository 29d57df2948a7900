"""One vocabulary from the words of all batches."""

from functools import cached_property

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings
from saywhy.mining.counts import TAGS, Counts
from saywhy.mining.evidence import Vocabulary
from saywhy.text.phrases import ACCENTS
from saywhy.text.stems import stem

MOST_TERMS = 250_000
MOST_WORDS = 2_000_000  # Held while reading. Past this the rarer half are forgotten, as in lossy counting.


def least_reviews(n_reviews: int) -> int:
    """How many reviews must use a term. In a large corpus, most of the rarest are misspellings."""
    return 1 if n_reviews < 2_000 else 2 if n_reviews < 150_000 else 3


class WordTally:
    """Numbers words as they come, and counts each form's tokens and reviews.

    Words are known by sorted 64-bit hashes: a dict of millions would hold the GIL, and miss the cache.
    """

    def __init__(self) -> None:
        self._hashes, self._numbers = np.empty(0, np.uint64), np.empty(0, np.int32)
        self._words = pl.Series(dtype=pl.String)  # By number
        self._uses = np.zeros((0, TAGS), np.uint32)
        self._reviews = np.zeros((0, TAGS), np.uint32)

    def add(self, counts: Counts) -> tuple[Array, Array]:
        """Provisional numbers for a batch's words, and for the columns of its terms."""
        numbers = self._number(counts.words)
        if len(self._words) > len(self._uses):
            for tally in (self._uses, self._reviews):
                tally.resize((len(self._words) * 5 // 4, TAGS), refcheck=False)
        used = np.flatnonzero(counts.forms >= 0)
        forms = np.zeros(len(counts.forms), np.int32)
        forms[used] = numbers[counts.forms[used] // TAGS] * TAGS + counts.forms[used] % TAGS
        reviews = np.bincount(counts.terms.indices, minlength=len(forms))
        self._uses[numbers] += counts.uses.reshape(-1, TAGS)
        self._reviews.ravel()[forms[used]] += reviews[used].astype(np.uint32)
        if len(self._numbers) > MOST_WORDS:
            uses = self._uses[self._numbers].sum(axis=1)
            order = (uses << 32 | self._numbers.view(np.uint32)).argsort()  # Of equals, the older go.
            kept = np.sort(order[len(order) // 2 :])
            self._hashes, self._numbers = self._hashes[kept], self._numbers[kept]
        return numbers, forms

    def _number(self, words: pl.Series) -> Array:
        """Number words, the new ones in order of arrival, so that nothing depends on the hash function."""
        hashes, numbers = words.hash().to_numpy(), np.full(len(words), -1, np.int32)
        order = hashes.argsort()
        places = self._hashes.searchsorted(hashes[order])
        known = places < len(self._hashes)
        known[known] = self._hashes[places[known]] == hashes[order[known]]
        numbers[order[known]] = self._numbers[places[known]]
        new = np.flatnonzero(numbers < 0)
        numbers[new] = len(self._words) + np.arange(len(new))
        self._words.append(words.gather(new))
        self._hashes = np.insert(self._hashes, places[~known], hashes[order[~known]])
        self._numbers = np.insert(self._numbers, places[~known], numbers[order[~known]])
        return numbers

    @cached_property
    def _forms(self) -> pl.DataFrame:
        """A row for each form that is used, once all batches are in."""
        numbers = np.sort(self._numbers)
        words = self._words.gather(numbers)
        word, tag = np.nonzero(self._uses[numbers])
        form = numbers[word] * np.int64(TAGS) + tag
        stems = pl.Series(stem(words.to_list()), dtype=pl.String)
        tallies = {"uses": self._uses.take(form), "reviews": self._reviews.take(form)}
        return pl.DataFrame(
            {"stem": stems[word], "word": words[word], "form": form, "tag": tag.astype(np.uint8), **tallies}
        )

    def number(self, vocabulary: Vocabulary) -> Array:
        """The term of each provisional number, or -1."""
        forms, final = self._forms, np.full(len(self._words) * TAGS, -1, np.int32)
        terms = vocabulary.find(forms["stem"].to_list())
        final[forms["form"].to_numpy()] = terms[np.arange(len(forms)), forms["tag"].to_numpy()]
        return final

    def spellings(self) -> tuple[Strings, Array]:
        """All words, sorted and without accents, and the place among them of each provisional number."""
        plain = self._words.clone().str.normalize("NFD").str.replace_all(ACCENTS, "")
        return Strings.of(plain.unique().sort()), plain.rank("dense").to_numpy().astype(np.int32) - 1

    def vocabulary(self, n_reviews: int) -> Vocabulary:
        terms = (
            self._forms.lazy()
            .group_by("stem", "tag")
            # Of spellings that are equally common, arg_max would take another in each run.
            .agg(pl.col("word").filter(pl.col("uses") == pl.col("uses").max()).min(), pl.col("reviews").sum())
            .filter(pl.col("reviews") >= least_reviews(n_reviews))
            .top_k(MOST_TERMS, by=["reviews", "stem", "tag"])
            .sort("stem", "tag")
            .collect()
        )
        stems, words = (Strings.of(terms[name]).narrowed() for name in ("stem", "word"))
        return Vocabulary(stems, terms["tag"].to_numpy(), words)
