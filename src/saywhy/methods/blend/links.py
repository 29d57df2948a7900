"""Sparse evidence: the few items that one item, word or attribute leads to."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, gather, owners
from saywhy.methods.likeness import affordable, chunks, keep_largest

NEIGHBOURS = 128
PRODUCTS = 1 << 22  # About this many pairs are held at a time.


def neighbours(left: csr_array, right: csr_array) -> csr_array:
    """Items × items: the largest cells in each row of a product, less the diagonal."""
    pairs = np.bincount(owners(left.indptr), np.diff(right.indptr)[left.indices], left.shape[0])
    found = []
    for rows in chunks(pairs.astype(np.int64), PRODUCTS):
        product = left[rows] @ right
        product.data[product.indices == rows.repeat(np.diff(product.indptr))] = 0
        found.append(keep_largest(product, affordable(NEIGHBOURS, left.shape[0])))
    return vstack(found, format="csr")


def follow(links: csr_array, sources: Array, pull: Array, owner: Array, queries: int) -> Array:
    """Queries × items: for each query, the sum of its sources' rows, each times its pull."""
    cells, bounds = gather(links.indptr, sources)
    lengths, items = bounds[1:] - bounds[:-1], links.shape[1]
    total = np.zeros(queries * items, np.float32)
    places = (owner * np.int64(items)).repeat(lengths) + links.indices[cells]
    np.add.at(total, places, links.data[cells] * pull.repeat(lengths))
    return total.reshape(queries, items)


def trace(links: csr_array, sources: Array, pull: Array) -> Callable[[int], list[int]]:
    """The way back: for an item, the positions of the sources that lead to it, strongest first."""
    cells, bounds = gather(links.indptr, sources)
    position, target = owners(bounds), links.indices[cells]

    def strongest(item: int) -> list[int]:
        [hits] = (target == item).nonzero()
        found = position[hits]
        return found[(links.data[cells[hits]] * -pull[found]).argsort(kind="stable")].tolist()

    return strongest


def softened(scores: Array) -> Array:
    """The logarithm of one plus each score's ratio to its row's mean."""
    scale = np.float32(scores.shape[1]) / (scores.sum(axis=1, keepdims=True) + np.float32(1e-12))
    return np.log1p(scores * scale)
