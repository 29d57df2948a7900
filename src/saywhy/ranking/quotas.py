"""Limits on how many entries of a list may share a field's value."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.matrices import entries, tally, top

LOOK_AHEAD = 64  # Items tried beyond those still needed, before the next pass over all scores


class Quota(NamedTuple):
    values: csr_array  # items × the field's values
    most: int


def value_matrix(column: pl.Series) -> csr_array:
    """Items × values, positive where the item has the value. Letter case is set aside, as filters do."""
    cells = column.alias("value").to_frame().with_row_index("row")
    cells = (cells.explode("value") if column.dtype == pl.List else cells).drop_nulls()
    values = cells["value"].cast(pl.String)
    codes = (values if column.name == "item" else values.str.to_lowercase()).rank("dense").to_numpy()
    return tally(cells["row"].to_numpy(), codes, (len(column), int(codes.max(initial=0)) + 1))


def top_within_quotas(scores: Array, n: int, quotas: Sequence[Quota]) -> Array:
    """The best n items in order, passing over each that has a value whose quota is full.

    An item whose score is -inf is no candidate.
    """
    if not quotas:
        return top(scores[None], n)[1]
    scores = scores.copy()
    chosen: list[int] = []
    counts: list[Counter[int]] = [Counter() for _ in quotas]
    while len(best := top(scores[None], n - len(chosen) + LOOK_AHEAD)[1]):
        for item in best.tolist():
            held = [entries(quota.values, item)[0].tolist() for quota in quotas]
            uses = list(zip(quotas, counts, held, strict=True))
            if all(count[value] < quota.most for quota, count, values in uses for value in values):
                chosen.append(item)
                if len(chosen) == n:
                    return np.array(chosen)
                for _, count, values in uses:
                    count.update(values)
        scores[best] = -np.inf
        # A brand may have thousands of items. They go at once, not one by one.
        for quota, count in zip(quotas, counts, strict=True):
            full = np.zeros(quota.values.shape[1], np.float32)
            full[[value for value, used in count.items() if used >= quota.most]] = 1
            scores[quota.values @ full > 0] = -np.inf
    return np.array(chosen, np.intp)
