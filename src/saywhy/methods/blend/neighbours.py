"""Sparse tables of neighbours: the few items that one item, word or attribute leads to."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, gather, owners, runs
from saywhy.matrices import affordable, largest
from saywhy.methods.blend.batch import Links
from saywhy.methods.blend.settings import SETTINGS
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


def targets(links: Links, sources: Array) -> Array:
    """The items that these sources lead to, once for each link."""
    return links.indices[gather(links.indptr, sources)[0]]


def contributors(links: Links, sources: Array, weight: Array) -> Callable[[int], list[int]]:
    """A function that gives, for an item, the positions of the sources that lead to it, strongest first."""
    cells, bounds = gather(links.indptr, sources)
    position, target = owners(bounds), links.indices[cells]
    strength = links.data[cells] * weight[position]

    def strongest(item: int) -> list[int]:
        [hits] = (target == item).nonzero()
        return position[hits[(-strength[hits]).argsort(kind="stable")] if len(hits) > 1 else hits].tolist()

    return strongest
