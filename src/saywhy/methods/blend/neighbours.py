"""Sparse tables of neighbours: the few items that one item, word or attribute leads to."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, gather, owners, runs
from saywhy.matrices import affordable, largest
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Batch
from saywhy.workers import map_in_order

PRODUCTS = 1 << 21  # About this many pairs are held at a time.


def neighbours(rows: csr_array, columns: csr_array) -> csr_array:
    """Items × items: the largest cells in each row of a product, less the diagonal."""
    pairs = np.bincount(owners(rows.indptr), np.diff(columns.indptr)[rows.indices], rows.shape[0])

    def nearest(items: Array) -> csr_array:
        product = rows[items] @ columns
        product.data[product.indices == items[owners(product.indptr)]] = 0
        return largest(product, affordable(SETTINGS.neighbours, rows.shape[0]))

    return vstack([*map_in_order(nearest, runs(pairs.astype(np.int64), PRODUCTS))], format="csr")


def sum_rows(links: csr_array, sources: Array, weight: Array, owner: Array, queries: int) -> Array:
    """Queries × items: for each query, the sum of its sources' rows, each times its weight."""
    if queries > 1:
        return (csr_array((weight, (owner, sources)), shape=(queries, links.shape[0])) @ links).toarray()
    # SciPy takes longer to start than this takes to finish.
    cells, bounds = gather(links.indptr, sources)
    total = np.zeros(links.shape[1], np.float32)
    np.add.at(
        total, links.indices.take(cells), links.data.take(cells) * weight.repeat(bounds[1:] - bounds[:-1])
    )
    return total[None]


def sum_history_rows(links: csr_array, batch: Batch) -> Array:
    """`sum_rows`, from the items of each history."""
    return sum_rows(links, batch.history.item, batch.weight, batch.owner, len(batch))


def contributors(links: csr_array, sources: Array, weight: Array) -> Callable[[int], list[int]]:
    """A function that gives, for an item, the positions of the sources that lead to it, strongest first."""
    cells, bounds = gather(links.indptr, sources)
    position, target = owners(bounds), links.indices[cells]
    strength = links.data[cells] * weight[position]

    def strongest(item: int) -> list[int]:
        [hits] = (target == item).nonzero()
        return position[hits[(-strength[hits]).argsort(kind="stable")] if len(hits) > 1 else hits].tolist()

    return strongest
