"""The reviews that signals learn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of, column_counts
from saywhy.index.corpus import Corpus, Records
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.matrices import idf, unit_rows, with_values

NOT_LIKED = 0.6  # Choosing an item tells something of a taste, even when the item disappoints.
LONGEST = 500  # At most this many of one user's reviews are compared with each other.
RARE = 50  # A rare term sets apart at most this many items.


def history_weights(liked: Array) -> Array:
    """What each review of a history counts for."""
    return np.where(liked, np.float32(1), np.float32(NOT_LIKED))


@dataclass(frozen=True)
class TrainingSet:
    """All of a corpus, or all but some held-out reviews, without copying it."""

    corpus: Corpus
    kept: Array  # bool per review

    @property
    def records(self) -> Records:
        return self.corpus.records

    @property
    def n_items(self) -> int:
        return self.corpus.n_items

    @cached_property
    def liked(self) -> Array:
        return self.records.liked

    @cached_property
    def embeddings(self) -> ItemEmbeddings:
        return self.corpus.embeddings if self.kept.all() else self.corpus.embed(self.kept)

    @cached_property
    def rare_terms(self) -> csr_array:
        """Items × terms: the rare ones, from unit rows that are weighted by inverse document frequency."""
        terms = self.embeddings.terms
        holders = column_counts(terms)
        rare = unit_rows(with_values(terms, terms.data * idf(terms)[terms.indices])).copy()
        rare.data[(holders > RARE)[rare.indices]] = 0
        rare.eliminate_zeros()
        return rare

    @cached_property
    def reviews(self) -> Array:
        """Per item."""
        return self.total(1)

    @cached_property
    def likes(self) -> Array:
        """Per item."""
        return self.total(self.liked)

    @cached_property
    def repeat_users(self) -> Groups:
        """The reviews of each user who has several, latest first."""
        user = np.where(self.kept, self.corpus.user, -1)
        written = np.bincount(user + 1)
        written[0] = 0
        rows = np.flatnonzero((written > 1)[user + 1]).astype(np.int32)
        rows = rows[np.lexsort((-self.records.day[rows], user[rows]))]
        sizes = written[written > 1]
        turn = np.arange(len(rows)) - bounds_of(sizes)[:-1].repeat(sizes)
        return Groups(rows[turn < LONGEST], bounds_of(np.append(0, sizes.clip(max=LONGEST))))

    def total(self, values: Array | float) -> Array:
        """Each item's sum of a value per review."""
        return np.bincount(self.records.item, self.kept * values, self.n_items).astype(np.float32)

    def damped_mean(self, values: Array, damping: float) -> Array:
        """Each item's mean less the global mean, after adding `damping` average reviews to the item."""
        totals = self.total(values)
        return (totals - self.reviews * totals.sum() / self.reviews.sum()) / (self.reviews + damping)
