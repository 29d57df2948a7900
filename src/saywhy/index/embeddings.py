"""Item embeddings by latent semantic analysis of the terms that set each item's reviews apart."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy import spool
from saywhy.arrays import Array, Groups, Stored, owners, runs, unit
from saywhy.matrices import affordable, entries, largest, truncated_svd
from saywhy.workers import map_in_order

CHUNK = 1 << 14  # About this many reviews are worked on at a time.


@dataclass(frozen=True)
class Settings:
    terms_per_item: int = 800
    least_dimensions: int = 16
    most_dimensions: int = 96
    length_damping: int = 20  # Terms added to each review's length, so that a very short one is no louder.


SETTINGS = Settings()


@dataclass(frozen=True)
class ItemEmbeddings(Stored):
    """Each item as a sparse vector of terms, and a dense one. An item with no text has rows of zeros."""

    terms: csr_array  # items × terms, in unit rows: how far an item's reviews use a term beyond chance
    directions: Array  # terms × dimensions
    vectors: Array  # items × dimensions, in unit rows

    @classmethod
    def of(cls, counts: csr_array, by_item: Groups, weight: Array) -> Self:
        """From the term counts of reviews, their rows by item, and a weight for each."""
        terms = _distinctive_terms(counts, by_item, weight)
        # More reviews support more dimensions.
        count = np.clip(round(len(weight) ** 0.5 / 3), SETTINGS.least_dimensions, SETTINGS.most_dimensions)
        directions, _ = truncated_svd(terms, affordable(int(count), terms.shape[0]))
        return cls(terms, directions, unit(terms @ directions))

    @cached_property
    def by_term(self) -> csr_array:
        """`terms`, transposed."""
        return self.terms.T.tocsr()


def shared_terms(terms: csr_array, item: int, most: int) -> Callable[[int], tuple[int, ...]]:
    """A function that gives, for any other item, the terms that most set both it and this one apart."""
    own = np.zeros(terms.shape[1], np.float32)
    own.put(*entries(terms, item))

    def shared(other: int) -> tuple[int, ...]:
        columns, values = entries(terms, other)
        strength = own.take(columns) * values
        best = (-strength).argsort()[:most]
        return tuple(columns[best[strength[best] > 0]].tolist())

    return shared


def _distinctive_terms(terms: csr_array, by_item: Groups, weight: Array) -> csr_array:
    """Items × terms: √count − √expected count where that is positive, in unit rows."""
    sizes = np.diff(by_item.bounds)[1:]
    # A long review counts for more than a short one, but not in proportion.
    weight = (weight / np.sqrt(np.diff(terms.indptr) + SETTINGS.length_damping)).astype(np.float32)
    share = reduce(np.add, (weight[rows] @ terms[rows] for rows in spool.chunks(len(weight), CHUNK)))
    share /= max(share.sum(), 1e-9)

    def block(items: Array) -> csr_array:
        rows, bounds = by_item.take(items)
        cells = (weight[rows], np.arange(len(rows), dtype=np.int32), bounds.astype(np.int32))
        counts = csr_array(cells, shape=(len(items), len(rows))) @ terms[rows]
        expected = counts.sum(axis=1).repeat(np.diff(counts.indptr)) * share[counts.indices]
        counts.data = np.maximum(np.sqrt(counts.data) - np.sqrt(expected), 0)
        found = largest(counts, 2 * affordable(SETTINGS.terms_per_item // 2, len(sizes)))
        found.data /= np.sqrt((found**2).sum(axis=1))[owners(found.indptr)]
        found.sort_indices()
        return found

    return vstack([*map_in_order(block, runs(sizes, CHUNK))], format="csr")
