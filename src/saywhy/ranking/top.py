"""The best n items of each row of scores."""

import numpy as np

from saywhy.arrays import Array, turns


def top(scores: Array, n: int, rng: np.random.Generator | None = None) -> tuple[Array, Array]:
    """The rows and columns of each row's n highest scores, best first.

    Ties go to the lower column, or with `rng` fall at random. An item that scores -inf is no candidate,
    so a row may give fewer than n.
    """
    n = min(n, scores.shape[1])
    least = np.partition(scores, -n, axis=1)[:, -n, None]
    rows, items = np.divmod(
        np.flatnonzero(scores >= np.maximum(least, np.finfo(scores.dtype).min)), scores.shape[1]
    )
    order = np.lexsort((rng.random(len(rows)) if rng else items, -scores[rows, items], rows))
    rows, items = rows[order], items[order]
    kept = turns(rows) < n
    return rows[kept], items[kept]
