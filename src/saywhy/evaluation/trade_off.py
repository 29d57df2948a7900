"""What the diversity setting gains and costs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.evaluation.fold import Fold
from saywhy.evaluation.metrics import CaseSubset, diversity, ranks
from saywhy.evaluation.statistics import interval
from saywhy.methods.base import Scorer
from saywhy.ranking.diversity import POOL, diversify

SETTINGS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
QUERIES = 3_000


@dataclass(frozen=True)
class TradeOff:
    """One method's best items for a sample of a fold's queries, from which varied lists are drawn."""

    fold: Fold
    queries: Array
    items: Array
    scores: Array
    n: int

    @classmethod
    def of(cls, fold: Fold, scorer: Scorer, n: int, seed: int) -> Self:
        queries = np.random.default_rng(seed).permutation(len(fold.users))[:QUERIES]
        return cls(fold, queries, *fold.lists(scorer, fold.corpus, queries, n * POOL, seed), n)

    def curve(self) -> pl.DataFrame:
        """For each setting, the diversity of the lists, and their NDCG with its interval."""
        cases, vectors, points = self.fold.cases, self.fold.vectors, []
        subset = CaseSubset.of([cases], np.isin(cases.query, self.queries))
        for setting in SETTINGS:
            lists = np.full((len(cases.user), self.n), -1)
            for query, items, scores in zip(self.queries, self.items, self.scores, strict=True):
                pool = items[items >= 0]
                chosen = diversify(scores[: len(pool)], vectors[pool], self.n, setting)
                lists[query, : len(chosen)] = pool[chosen]
            ndcg = subset.relevance(ranks(lists, cases.query, cases.item), self.n)["ndcg"]
            points.append(
                (setting, subset.per_user(diversity(lists, vectors, [self.n])[0]).mean(), *interval(ndcg))
            )
        return pl.DataFrame(points, ["setting", "diversity", "ndcg", "low", "high"], orient="row")
