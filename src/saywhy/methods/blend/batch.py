"""The queries that signals score together, and the sums that most signals take over their histories."""

from functools import reduce
from operator import matmul
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, gather, owners, unpack_bits
from saywhy.index.corpus import Records
from saywhy.matrices import entries
from saywhy.methods.blend.feedback import DISLIKE, feedback_kinds
from saywhy.methods.blend.settings import SETTINGS
from saywhy.sparse_rows import SparseRows

BLOCK_CELLS = 1 << 18  # Features are computed this many scores at a time, which the processor's cache holds.

# An array of queries × 1; or for one query a float, whose arithmetic costs far less than an array's
PerQuery = Any
Links: TypeAlias = csr_array | SparseRows


def blocks(rows: Array, items: int) -> list[Array]:
    """Queries, as many at a time as suits a catalogue of this size."""
    size = min(max(BLOCK_CELLS // items, 8), 256)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def laid_out(table: Array) -> Array:
    """A table with a column per item. Where queries read shortlists, an item's numbers lie together."""
    return np.asarray(table, order="F" if table.shape[1] > SETTINGS.whole_catalogue else "C")


class Batch:
    """Queries that all have a history, or that all have none, and the items to score for them."""

    def __init__(
        self, history: Records, bounds: Array, contexts: Array, feedback_weights: Array, n_items: int
    ) -> None:
        self.history, self.contexts, self.n_items = history, contexts, n_items
        self.items: Array | None = None  # One query may have a sorted shortlist, in place of every item.
        self.single, self.personal = len(contexts) == 1, len(history) > 0
        self.owner, self.kinds = owners(bounds), feedback_kinds(history)
        self.weight, self.has_dislikes = feedback_weights.take(self.kinds), DISLIKE in self.kinds.tolist()
        self.weights = self.by_query(self.weight)
        self.size = self.total(self.weight)
        # Times a vector per row, this gives each query's mean, drawn towards 0 if the history is short.
        self.shares = self.weights / (self.size + 1)
        # How much each history says of a taste. It is 1, unless that holds only dislikes.
        self.confidence: PerQuery = 1.0
        if self.has_dislikes:
            self.confidence = self.each(self.by_query(np.where(self.disliked, self.weight, 1)).max(axis=1))
        # Queries × contexts, as 0 and 1; or None if no query names one
        self.named = unpack_bits(contexts, 32).astype(np.float32) if any(contexts.tolist()) else None

    def __len__(self) -> int:
        return len(self.contexts)

    @property
    def disliked(self) -> Array:
        return self.kinds == DISLIKE

    def each(self, numbers: Array) -> PerQuery:
        """A number per query."""
        return numbers.item() if self.single else numbers[:, None]

    def squares(self, vectors: Array) -> PerQuery:
        """The squared length of a vector per query."""
        return float(np.vdot(vectors, vectors)) if self.single else np.vecdot(vectors, vectors)[:, None]

    def by_query(self, values: Array) -> Array:
        """Queries × rows of the history: a value per row, where it is the query's, and else 0."""
        return values[None] if self.single else (np.arange(len(self))[:, None] == self.owner) * values

    def total(self, values: Array, rows: Array | None = None) -> PerQuery:
        """Each query's sum of a value per row of the history, or of values that belong to these rows."""
        if self.single:
            return sum(values.tolist(), 0.0)
        owner = self.owner if rows is None else self.owner[rows]
        return np.bincount(owner, values, len(self)).astype(np.float32)[:, None]

    def count(self, keys: Array, values: Array, width: int, rows: Array | None = None) -> Array:
        """Queries × keys: as `total`, for each key."""
        if not self.single:
            keys = (self.owner if rows is None else self.owner[rows]) * width + keys
        return np.bincount(keys, values, len(self.contexts) * width).astype(np.float32).reshape(-1, width)

    def columns(self, table: Array) -> Array:
        """The scored items' entries, from a table whose last axis has every item."""
        return table if self.items is None else columns(table, self.items)

    def combine(self, weights: Array, table: Array) -> Array:
        """Queries × items: `weights @ table`, reading only the scored items, or the rows with a weight."""
        if table.flags.f_contiguous:
            return weights.dot(self.columns(table))
        [used] = (weights[0] if self.single else np.abs(weights).sum(axis=0)).nonzero()
        return weights.take(used, 1).dot(self.columns(table.take(used, 0)))

    def follow(self, sources: Array, weight: Array, rows: Array | None, *path: Links) -> Array:
        """Queries × items: as `total`, of the sources' rows in the product of some tables of links."""
        if not self.single:
            distinct, places = np.unique(sources, return_inverse=True)
            cells = self.owner if rows is None else self.owner[rows], places
            first = SparseRows.of(path[0]).take(distinct).tocsr()
            return reduce(
                matmul, path[1:], csr_array((weight, cells), (len(self), len(distinct))) @ first
            ).toarray()
        # SciPy takes longer to start than this takes to finish.
        for links in path:
            sources, weight = _weighted_rows(links, sources, weight)
        if self.items is None:
            return self.count(sources, weight, self.n_items)
        places = self.items[:-1].searchsorted(sources)
        return self.count(places, weight * (self.items[places] == sources), len(self.items))

    def follow_items(self, *path: Links) -> Array:
        """`follow`, from the items of each history."""
        return self.follow(self.history.item, self.weight, None, *path)

    def lift(self, links: csr_array, usual: Array) -> Array:
        """ln(1 + `follow_items` over its usual value), given that of each source item."""
        found = self.follow_items(links)
        found /= self.each(self.weights.dot(usual.take(self.history.item)))
        return np.log1p(found, out=found)


def columns(table: Array, items: Array) -> Array:
    """Some items' entries, from a table whose last axis has every item."""
    return table.T.take(items, 0).T if table.flags.f_contiguous else table.take(items, -1)


def _weighted_rows(links: Links, sources: Array, weight: Array) -> tuple[Array, Array]:
    """The columns of some rows, end to end, and their values times each row's weight."""
    if len(sources) == 1:
        targets, values = entries(links, sources.item())
        return targets, values * weight
    cells, bounds = gather(links.indptr, sources)
    return links.indices.take(cells), weight.repeat(bounds[1:] - bounds[:-1]) * links.data.take(cells)
