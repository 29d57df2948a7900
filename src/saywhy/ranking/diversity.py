"""Trading some relevance for variety."""

import numpy as np

from saywhy.arrays import Array

POOL = 5  # A varied list is drawn from this many times n of the best items.


def diversify(items: Array, scores: Array, vectors: Array, n: int, diversity: float) -> Array:
    """Choose n of the items, which come best first, by maximal marginal relevance.

    `scores` and `vectors` have a row per item of the catalogue. The best item always stays first.
    """
    if not diversity or len(items) < 2:
        return items[:n]
    scores, vectors = scores[items], vectors[items]
    relevance = (1 - diversity) * (scores - scores[-1]) / (scores[0] - scores[-1] or 1)
    nearest = np.zeros(len(items))
    chosen = [0]
    while len(chosen) < min(n, len(items)):
        np.maximum(nearest, vectors @ vectors[chosen[-1]], out=nearest)
        relevance[chosen[-1]] = -np.inf
        chosen.append(int(np.argmax(relevance - diversity * nearest)))
    return items[chosen]
