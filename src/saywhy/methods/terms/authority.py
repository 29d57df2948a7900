"""Re-ranking by PageRank over the mentions of items in other items' reviews (Section 3.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import tally, unit_rows
from saywhy.methods.base import Claim
from saywhy.methods.terms.reranking import Reranker
from saywhy.progress import log


def references(corpus: Corpus) -> csr_array:
    """Items × items: how many reviews of i name j."""
    mentions = corpus.evidence.mentions
    return tally(corpus.records.item[owners(mentions.indptr)], mentions.indices, (corpus.n_items,) * 2)


def pagerank(edges: csr_array, damping: float = 0.85, tolerance: float = 1e-9) -> Array:
    """PageRank, summing to 1. A node with no edges of its own passes its rank to all."""
    steps, count = unit_rows(edges, power=1).T, edges.shape[0]
    ranks, change = np.full(count, 1 / count), 1.0
    while change > tolerance:
        passed = damping * (steps @ ranks)
        passed += (1 - passed.sum()) / count
        ranks, change = passed, np.abs(passed - ranks).sum()
    return ranks


@dataclass(frozen=True)
class Authority(Reranker):
    rank: Array  # PageRank, divided by its maximum
    named: Array  # The reviews of other items that name each item.

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        edges = references(corpus)
        if corpus.catalog.table["name"].is_null().all():
            log.info("The items have no names to look for, so rerank=authority changes nothing.")
        elif not edges.nnz:
            log.info("No review names another item, so rerank=authority changes nothing.")
        ranks = pagerank(edges)
        return cls((ranks / ranks.max()).astype(np.float32), edges.sum(axis=0).astype(np.int32))

    def factors(self, queries: Queries) -> Array:
        return self.rank

    def describer(self, query: Queries) -> Callable[[int], Claim | None]:
        return self.claim

    def claim(self, item: int) -> Claim | None:
        count = self.named[item]
        where = "a review of another item" if count == 1 else f"{count:,} reviews of other items"
        return Claim("authority", f"named in {where}") if count else None
