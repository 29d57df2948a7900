"""Item embeddings by latent semantic analysis of the terms that set each item's reviews apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy import spool
from saywhy.arrays import Array, Groups, Stored, runs, unit
from saywhy.matrices import affordable, entries, idf, largest, norms, truncated_svd, unit_rows, with_values
from saywhy.sparse_rows import SparseRows
from saywhy.workers import map_in_order

CHUNK = 1 << 14  # About this many reviews are worked on at a time.


@dataclass(frozen=True)
class Settings:
    terms_per_item: int = 800
    least_dimensions: int = 16
    most_dimensions: int = 144
    length_damping: int = 20  # Terms added to each review's length, so that a very short one is no louder.


SETTINGS = Settings()


@dataclass(frozen=True)
class ItemEmbeddings(Stored):
    """Each item as a sparse vector of terms, and a dense one. An item with no text has rows of zeros."""

    term_rows: SparseRows  # items × terms, in unit rows of float16: a term's use beyond chance
    shares: Array  # Each term's share of all the text
    loadings: Array  # items × dimensions, as float16: each, as a mix of the items' rows of `terms`
    vectors: Array  # items × dimensions, in unit rows

    @classmethod
    def of(cls, counts: csr_array, by_item: Groups, weight: Array) -> Self:
        """From the term counts of reviews, their rows by item, and a weight for each."""
        weight = weight.astype(np.float32) * _length_weights(counts)
        shares = reduce(np.add, (weight[rows] @ counts[rows] for rows in spool.chunks(len(weight), CHUNK)))
        shares /= max(shares.sum(), 1e-9)
        terms = _item_terms(counts, by_item, weight, shares, np.arange(len(by_item.bounds) - 2))
        # More reviews support more dimensions.
        count = np.clip(round(len(weight) ** 0.5 / 2), SETTINGS.least_dimensions, SETTINGS.most_dimensions)
        weighted = with_values(terms, terms.data * np.sqrt(idf(terms)).take(terms.indices))
        lengths = norms(weighted) + 1e-6
        weighted.data /= lengths.repeat(np.diff(terms.indptr))
        points, _, loadings = truncated_svd(weighted, affordable(int(count), terms.shape[0]))
        return cls(
            SparseRows.halved(terms), shares, (loadings / lengths[:, None]).astype(np.float16), unit(points)
        )

    def updated(self, counts: csr_array, by_item: Groups, weight: Array, items: Array) -> Self:
        """As `of`, where only these items' reviews differ. They are folded into the same dimensions."""
        weight = weight.astype(np.float32) * _length_weights(counts)
        terms = _item_terms(counts, by_item, weight, self.shares, items)
        rows = np.arange(len(self.vectors))
        rows[items] = len(rows) + np.arange(len(items))
        joined = vstack([self.term_rows.tocsr(), terms], format="csr")[rows]
        new = replace(self, term_rows=SparseRows.halved(joined), vectors=self.vectors.copy())
        new.vectors[items] = unit(terms @ new.directions(self.loadings.shape[1]))
        return new

    def directions(self, count: int) -> Array:
        """Terms × the leading dimensions: a row of terms times this is a vector."""
        directions = self.by_term @ self.loadings[:, :count].astype(np.float32)
        directions *= self.idf[:, None]
        return directions

    def fold_in(self, counts: csr_array) -> Array:
        """The vector of another item, from the term counts of its reviews."""
        bounds = np.array([0, counts.shape[0]])
        terms = _distinctive_terms(
            counts, _length_weights(counts), bounds, self.shares, SETTINGS.terms_per_item
        )
        return unit((self.terms @ (terms.toarray()[0] * self.idf))[None] @ self.loadings)[0]

    def of_items(self, items: Array) -> Array:
        """Their `vectors`. An item that came after the fit has the mean of all."""
        vectors = self.vectors.take(items, 0, mode="clip")
        vectors[items >= len(self.vectors)] = self._mean
        return vectors

    @cached_property
    def _mean(self) -> Array:
        return self.vectors.mean(axis=0)

    @cached_property
    def terms(self) -> csr_array:
        return self.term_rows.tocsr()

    @cached_property
    def idf(self) -> Array:
        return idf(self.terms)

    @cached_property
    def by_term(self) -> csr_array:
        """`terms`, transposed."""
        return self.terms.T.tocsr()


def shared_terms(terms: SparseRows, item: int, most: int) -> Callable[[int], tuple[int, ...]]:
    """A function that gives, for any other item, the terms that most set both it and this one apart."""
    own = np.zeros(terms.shape[1], np.float32)
    own.put(*entries(terms, item))

    def shared(other: int) -> tuple[int, ...]:
        columns, values = entries(terms, other)
        strength = own.take(columns) * values
        best = (-strength).argsort()[:most]
        return tuple(columns[best[strength[best] > 0]].tolist())

    return shared


def _item_terms(counts: csr_array, by_item: Groups, weight: Array, shares: Array, items: Array) -> csr_array:
    """These items' rows of `ItemEmbeddings.terms`."""
    sizes = np.diff(by_item.bounds)[1:]
    most = 2 * affordable(SETTINGS.terms_per_item // 2, len(sizes))

    def block(places: Array) -> csr_array:
        rows, bounds = by_item.take(items[places])
        return _distinctive_terms(counts[rows], weight[rows], bounds, shares, most)

    return vstack([*map_in_order(block, runs(sizes[items], CHUNK))], format="csr")


def _length_weights(counts: csr_array) -> Array:
    """A long review counts for more than a short one, but not in proportion."""
    return ((np.diff(counts.indptr) + SETTINGS.length_damping) ** -0.5).astype(np.float32)


def _distinctive_terms(
    counts: csr_array, weight: Array, bounds: Array, shares: Array, most: int
) -> csr_array:
    """For each run of reviews, a unit row of its `most` largest values of √count − √expected count."""
    cells = (weight, np.arange(len(weight), dtype=np.int32), bounds.astype(np.int32))
    totals = csr_array(cells, shape=(len(bounds) - 1, len(weight))) @ counts
    expected = totals.sum(axis=1).repeat(np.diff(totals.indptr)) * shares.take(totals.indices)
    totals.data = np.maximum(np.sqrt(totals.data) - np.sqrt(expected), 0)
    return unit_rows(largest(totals, most)).tocsc().tocsr()  # The quickest way to sort the columns
