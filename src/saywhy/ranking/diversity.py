"""Diversifying a list by maximal marginal relevance."""

import numpy as np

from saywhy.arrays import Array

POOL = 5  # Place k of a varied list is drawn from this many times k of the best items.


def diversify(scores: Array, vectors: Array, n: int, diversity: float) -> Array:
    """The places of n of some items, which come best first, chosen by maximal marginal relevance.

    The best item always stays first. No choice depends on n, so a longer list begins with the shorter one,
    and pages follow on.
    """
    if not diversity or len(scores) < 2:
        return np.arange(min(n, len(scores)))
    nearest = np.zeros(len(scores))  # Each item's highest cosine with a chosen one
    chosen = [0]
    for place in range(2, min(n, len(scores)) + 1):
        np.maximum(nearest, vectors @ vectors[chosen[-1]], out=nearest)
        nearest[chosen[-1]] = np.inf
        pool = scores[: POOL * place]
        relevance = (pool - pool[-1]) / (pool[0] - pool[-1] or 1)
        chosen.append(int(np.argmax((1 - diversity) * relevance - diversity * nearest[: len(pool)])))
    return np.array(chosen)
