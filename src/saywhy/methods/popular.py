"""The items that most reviewers liked."""

from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus, Queries
from saywhy.methods.base import Claim, Explanation, Method, Scorer
from saywhy.plurals import counted


@dataclass(frozen=True)
class Popular(Method):
    def fit(self, corpus: Corpus) -> "PopularScorer":
        records = corpus.records
        return PopularScorer(np.bincount(records.item, records.liked, corpus.n_items).astype(np.float32))


@dataclass(frozen=True)
class PopularScorer(Scorer):
    likes: Array

    def score(self, queries: Queries) -> Array:
        return np.tile(self.likes, (len(queries), 1))

    def explain(self, query: Queries) -> Explanation:
        return Explanation(self.score(query), self._describe)

    def _describe(self, part: int, item: int) -> Claim:
        return Claim("popular", f"liked in {counted(self.likes.item(item), 'review')}")
