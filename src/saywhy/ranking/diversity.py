"""Diversifying a list by maximal marginal relevance."""

import numpy as np

from saywhy.arrays import Array

POOL = 5  # Place k of a varied list is drawn from this many times k of the best items.


def diversify(items: Array, scores: Array, vectors: Array, n: int, diversity: float) -> Array:
    """Choose n of the items, which come best first, by maximal marginal relevance.

    `scores` and `vectors` have a row per item of the catalogue. The best item always stays first. No choice
    depends on n, so a longer list begins with the shorter one, and pages follow on.
    """
    if not diversity or len(items) < 2:
        return items[:n]
    scores, vectors = scores[items], vectors[items]
    nearest = np.zeros(len(items))  # Each item's highest cosine with a chosen one
    chosen = [0]
    for place in range(2, min(n, len(items)) + 1):
        np.maximum(nearest, vectors @ vectors[chosen[-1]], out=nearest)
        nearest[chosen[-1]] = np.inf
        pool = scores[: POOL * place]
        relevance = (pool - pool[-1]) / (pool[0] - pool[-1] or 1)
        chosen.append(int(np.argmax((1 - diversity) * relevance - diversity * nearest[: len(pool)])))
    return items[chosen]
