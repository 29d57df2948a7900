"""The best n items of each row of scores."""

import numpy as np

from saywhy.arrays import Array


def top(scores: Array, n: int) -> tuple[Array, Array]:
    """The rows and columns of each row's n highest scores, best first; ties go to the lower column.

    An item that scores -inf is no candidate, so a row may give fewer than n.
    """
    n = min(n, scores.shape[1])
    least = np.partition(scores, -n, axis=1)[:, -n, None]
    rows, items = np.divmod(
        np.flatnonzero(scores >= np.maximum(least, np.finfo(scores.dtype).min)), scores.shape[1]
    )
    order = np.lexsort((-scores[rows, items], rows))
    rows, items = rows[order], items[order]
    kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < n
    return rows[kept], items[kept]
