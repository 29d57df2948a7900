"""The queries that signals score together, and the sums that most signals take over their histories."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, gather, owners
from saywhy.index.corpus import Records
from saywhy.methods.blend.feedback import DISLIKE, feedback_kinds
from saywhy.methods.blend.settings import SETTINGS

BLOCK_CELLS = 1 << 18  # Features are computed this many scores at a time, which the processor's cache holds.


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
        self.owner, kinds = owners(bounds), feedback_kinds(history)
        self.personal, self.disliked = len(history) > 0, kinds == DISLIKE
        self.has_dislikes = bool(np.count_nonzero(self.disliked))
        self.weight = feedback_weights[kinds]
        self.member = np.arange(len(contexts))[:, None] == self.owner  # queries × rows of the history
        self.weights = self.member * self.weight
        self.size = self.weights.sum(axis=1, keepdims=True)
        # Times a vector per row, this gives each query's mean, drawn towards 0 if the history is short.
        self.shares = self.weights / (self.size + 1)

    def __len__(self) -> int:
        return len(self.contexts)

    @cached_property
    def confidence(self) -> Array | float:
        """Queries × 1: how much each history says of a taste. It is 1, unless that holds only dislikes."""
        if not self.has_dislikes:
            return 1
        return (self.member * np.where(self.disliked, self.weight, 1)).max(axis=1, keepdims=True)

    def columns(self, table: Array) -> Array:
        """The scored items' entries, from a table whose last axis has every item."""
        if self.items is None:
            return table
        return table.T.take(self.items, 0).T if table.flags.f_contiguous else table.take(self.items, -1)

    def count(self, owner: Array, keys: Array, values: Array, width: int) -> Array:
        """Queries × keys: the sum of the values in each cell."""
        totals = np.zeros(len(self) * width, np.float32)
        np.add.at(totals, keys if len(self) == 1 else owner * width + keys, values)
        return totals.reshape(len(self), width)

    def combine(self, weights: Array, table: Array) -> Array:
        """Queries × items: `weights @ table`, reading only the scored items, or the rows with a weight."""
        if table.flags.f_contiguous:
            return weights.dot(self.columns(table))
        [used] = (weights[0] if len(self) == 1 else np.abs(weights).sum(axis=0)).nonzero()
        return weights.take(used, 1).dot(self.columns(table.take(used, 0)))

    def follow(self, links: csr_array, sources: Array, weight: Array, owner: Array) -> Array:
        """Queries × items: for each query, the sum of its sources' rows of links, each times its weight."""
        if len(self) > 1:
            return (csr_array((weight, (owner, sources)), (len(self), links.shape[0])) @ links).toarray()
        # SciPy takes longer to start than this takes to finish.
        cells, bounds = gather(links.indptr, sources)
        targets, values = links.indices.take(cells), links.data.take(cells)
        values *= weight.repeat(bounds[1:] - bounds[:-1])
        if self.items is None:
            return self.count(owner, targets, values, self.n_items)
        places = self.items[:-1].searchsorted(targets)
        return self.count(owner, places, values * (self.items[places] == targets), len(self.items))

    def follow_items(self, links: csr_array, scale: Array | float) -> Array:
        """`follow`, from the items of each history, times a number or one per query."""
        each = scale.take(self.owner) if isinstance(scale, np.ndarray) else scale
        return self.follow(links, self.history.item, self.weight * each, self.owner)
