"""Ranking metrics, averaged for each user."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, bounds_of
from saywhy.evaluation.fold import Cases

METRICS = {
    "hit": "Hit",
    "mrr": "MRR",
    "ndcg": "NDCG",
    "precision": "Precision",
    "recall": "Recall",
    "f": "F",
    "diversity": "Diversity",
    "coverage": "Coverage",
}


def ranks(lists: Array, query: Array, item: Array) -> Array:
    """Each case's place in its query's list, from 1; infinite where it is not there."""
    found = (lists[query] == item[:, None]) & (item >= 0)[:, None]
    return np.where(found.any(axis=1), found.argmax(axis=1) + 1, np.inf)


def diversity(lists: Array, vectors: Array, lengths: Sequence[int]) -> Array:
    """Lengths × lists: 1 less the mean cosine between a list's items. A list of one has none."""
    running, similarity = np.zeros((len(lists), vectors.shape[1]), np.float32), np.zeros(lists.shape)
    for place, items in enumerate(lists.T):
        entries = np.where(items[:, None] >= 0, vectors[items], 0)
        similarity[:, place] = np.einsum("qd,qd->q", running, entries)
        running += entries
    ends = np.array(lengths) - 1
    sizes = (lists >= 0).cumsum(axis=1)[:, ends]
    mean = similarity.cumsum(axis=1)[:, ends] / np.maximum(sizes * (sizes - 1) / 2, 1)
    return np.where(sizes > 1, 1 - mean.clip(0, 1), 0).T


def coverage(lists: Array, n_items: int, lengths: Sequence[int]) -> list[float]:
    """For each length, the share of the catalogue that is in some list."""
    return [np.count_nonzero(np.bincount(lists[:, :n].ravel() + 1)[1:]) / n_items for n in lengths]


@dataclass(frozen=True)
class ListScores:
    """The ranks, diversity and coverage of one method's lists in one fold."""

    rank: Array  # per case
    diversity: Array  # lengths × queries
    coverage: dict[str, list[float]]  # For each segment that has cases.

    @classmethod
    def of(cls, lists: Array, cases: Cases, vectors: Array, lengths: Sequence[int]) -> Self:
        covered = {
            name: coverage(lists[cases.query[inside]], len(vectors), lengths)
            for name, inside in cases.segments.items()
            if inside.any()
        }
        return cls(ranks(lists, cases.query, cases.item), diversity(lists, vectors, lengths), covered)


@dataclass(frozen=True)
class CaseSubset:
    """Some of the cases of all the folds, with their queries and users numbered afresh."""

    cases: Array  # Positions among all the folds' cases.
    queries: Array  # Likewise.
    query: Array  # Per case.
    user: Array  # Per query.

    @classmethod
    def of(cls, folds: Sequence[Cases], inside: Array) -> Self:
        starts = bounds_of([len(fold.user) for fold in folds])
        asked = np.concatenate([fold.query + start for fold, start in zip(folds, starts, strict=False)])
        queries, query = np.unique(asked[inside], return_inverse=True)
        user = np.unique(np.concatenate([fold.user for fold in folds])[queries], return_inverse=True)[1]
        return cls(np.flatnonzero(inside), queries, query, user)

    def relevance(self, rank: Array, n: int) -> dict[str, Array]:
        """Each user's mean: of hit (Eq. 22) and MRR (Eq. 23) over cases, and of the rest over lists."""
        rank = rank[self.cases]
        hit = rank <= n
        hits, wanted = np.bincount(self.query, hit), np.bincount(self.query)
        ideal = np.cumsum(1 / np.log2(np.arange(n) + 2))[np.minimum(wanted, n) - 1]
        return {
            "hit": _means(self.user[self.query], hit),
            "mrr": _means(self.user[self.query], hit / rank),
            "ndcg": _means(self.user, np.bincount(self.query, hit / np.log2(rank + 1)) / ideal),
            "precision": _means(self.user, hits / n),
            "recall": _means(self.user, hits / wanted),
            "f": _means(self.user, 2 * hits / (n + wanted)),
        }

    def per_user(self, values: Array) -> Array:
        """Each user's mean of a value that every query has."""
        return _means(self.user, values[self.queries])


def _means(groups: Array, values: Array) -> Array:
    return np.bincount(groups, values) / np.bincount(groups)
