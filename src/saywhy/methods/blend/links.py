"""Sparse evidence: the few items that one item, word or attribute leads to."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, gather, owners, runs
from saywhy.matrices import affordable, largest
from saywhy.methods.blend.signal import Asked
from saywhy.workers import map_in_order

NEIGHBOURS = 128
PRODUCTS = 1 << 21  # About this many pairs are held at a time.


def neighbours(rows: csr_array, columns: csr_array) -> csr_array:
    """Items × items: the largest cells in each row of a product, less the diagonal."""
    pairs = np.bincount(owners(rows.indptr), np.diff(columns.indptr)[rows.indices], rows.shape[0])

    def nearest(items: Array) -> csr_array:
        product = rows[items] @ columns
        product.data[product.indices == items[owners(product.indptr)]] = 0
        return largest(product, affordable(NEIGHBOURS, rows.shape[0]))

    return vstack([*map_in_order(nearest, runs(pairs.astype(np.int64), PRODUCTS))], format="csr")


def follow(links: csr_array, sources: Array, pull: Array, owner: Array, queries: int) -> Array:
    """Queries × items: for each query, the sum of its sources' rows, each times its pull."""
    if queries > 1:
        return (csr_array((pull, (owner, sources)), shape=(queries, links.shape[0])) @ links).toarray()
    # SciPy takes longer to start than this takes to finish.
    cells, bounds = gather(links.indptr, sources)
    total = np.zeros(links.shape[1], np.float32)
    np.add.at(
        total, links.indices.take(cells), links.data.take(cells) * pull.repeat(bounds[1:] - bounds[:-1])
    )
    return total[None]


def from_history(links: csr_array, asked: Asked) -> Array:
    """`follow`, from the items of each history."""
    return follow(links, asked.history.item, asked.pull, asked.owner, len(asked))


def trace(links: csr_array, sources: Array, pull: Array) -> Callable[[int], list[int]]:
    """The way back: for an item, the positions of the sources that lead to it, strongest first."""
    cells, bounds = gather(links.indptr, sources)
    position, target = owners(bounds), links.indices[cells]
    strength = links.data[cells] * pull[position]

    def strongest(item: int) -> list[int]:
        [hits] = (target == item).nonzero()
        return position[hits[(-strength[hits]).argsort(kind="stable")] if len(hits) > 1 else hits].tolist()

    return strongest
