"""What reviewers say of each item's aspects, for any set of contexts (Eq. 14, 15 and 21)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Corpus
from saywhy.methods.contextual.weighting import ratio

# What must share a context with the query in order to count.
Matching = Literal["nothing", "review", "opinion"]
EVERY_CONTEXT = np.uint32(0xFFFFFFFF)


@dataclass(frozen=True)
class Totals(Stored):
    """Sums in numbered cells, kept apart for each set of contexts that occurs."""

    sets: Array  # uint32
    sums: csr_array  # sets × cells

    @classmethod
    def of(cls, labels: Array, cell: Array, values: Array, cells: int) -> Self:
        sets = np.unique(labels)
        places = (np.searchsorted(sets, labels), cell)
        return cls(sets, csr_array((values.astype(np.float64), places), shape=(len(sets), cells)))

    def matching(self, contexts: int) -> Array:
        """The sum in each cell over the sets that share a context with these (Eq. 14), or over all."""
        sums = self.sums[np.flatnonzero(self.sets & np.uint32(contexts))] if contexts else self.sums
        return np.bincount(sums.indices, sums.data, sums.shape[1])


@dataclass(frozen=True)
class Profiles(Stored):
    """Each item's sums of opinions. Eq. 13 is linear in the opinions, so they stand in for the reviews."""

    opinions: Totals  # In cell aspect × items + item.
    reviews: Totals  # In cell item.

    @classmethod
    def of(cls, corpus: Corpus, matching: Matching) -> Self:
        records, found, items = corpus.records, corpus.evidence.opinions, corpus.n_items
        rows = np.flatnonzero(found.aspect >= 0)
        review = corpus.evidence.sentences.review[found.sentence[rows]]
        review_labels = records.contexts if matching == "review" else np.full(len(records), EVERY_CONTEXT)
        labels = found.contexts[rows] if matching == "opinion" else review_labels[review]
        cell = found.aspect[rows].astype(np.int64) * items + records.item[review]
        return cls(
            Totals.of(labels, cell, found.score[rows], len(corpus.evidence.aspects) * items),
            Totals.of(review_labels, records.item, np.ones(len(records)), items),
        )

    @property
    def n_items(self) -> int:
        return self.reviews.sums.shape[1]

    def totals(self, contexts: int) -> tuple[Array, Array]:
        """Aspects × items: the opinions that count in these contexts; and each item's divisor."""
        return self.opinions.matching(contexts).reshape(-1, self.n_items), self.reviews.matching(contexts)

    @cached_property
    def means(self) -> Callable[[int], Array]:
        """Aspects × items: Eq. 15's average in a set of contexts. The commonly asked sets are remembered."""
        return lru_cache(maxsize=32)(lambda contexts: ratio(*self.totals(contexts)))
