"""Item-based filtering, with the similarity of review terms mixed into the cosine (Section 3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, owners, turns, unit
from saywhy.index.clusters import Clusters
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import largest, tally, top, unit_rows, with_values
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.settings import SETTINGS
from saywhy.methods.terms.space import TermSpace
from saywhy.workers import map_in_order

BLOCK_ITEMS = 256


@dataclass(frozen=True)
class ItemNeighbours(Scorer):
    """Item-based kNN: an item's score is its similarities to the history's items, weighted by rating."""

    # Row i holds the two summands of sim(i, j) = λ·cos(ratings) + (1 − λ)·cos(terms), for i's nearest j.
    by_ratings: csr_array
    by_terms: csr_array
    claims: ClaimSource

    @classmethod
    def of(cls, corpus: Corpus, terms: TermSet, mix: float, components: int, neighbours: int) -> Self:
        by_item = unit_rows(Profiles.of_users(corpus).ratings().T.tocsr())
        by_user = by_item.T.tocsr()
        counts = terms.counts(Profiles.of_items(corpus))
        directions = TermSpace.of(counts, components).directions(counts)
        everything = np.arange(corpus.n_items)
        pool_size = max(SETTINGS.compared_items, neighbours)
        if corpus.n_items <= 2 * pool_size:
            clusters, blocks = None, np.array_split(everything, corpus.n_items // BLOCK_ITEMS + 1)
        else:
            clusters = Clusters.of(directions, BLOCK_ITEMS // 2)
            centres = unit(clusters.centres)
            blocks = [clusters.members[cluster] for cluster in range(len(centres))]

        def compare(items: Array) -> list[csr_array]:
            pool = everything
            if clusters:
                closeness = centres @ directions[items].mean(axis=0)
                pool = np.sort(clusters.nearest(closeness, pool_size))
            ratings = mix * by_item[items] @ by_user
            return _nearest(items, pool, ratings, directions, 1 - mix, neighbours)

        found = zip(*map_in_order(compare, blocks, "Comparing items"), strict=True)
        by_ratings, by_terms = (vstack(part, "csr")[np.concatenate(blocks).argsort()] for part in found)
        return cls(by_ratings, by_terms, ClaimSource.of(corpus, terms))

    def _seeds(self, queries: Queries) -> csr_array:
        return Profiles.of_queries(queries, self.by_terms.shape[0]).ratings() / np.float32(5)

    def score(self, queries: Queries) -> Array:
        seeds = self._seeds(queries)
        return (seeds @ self.by_ratings).toarray() + (seeds @ self.by_terms).toarray()

    def explain(self, query: Queries) -> Explanation:
        seeds = self._seeds(query)
        rows = [part[seeds.indices].tocsc() for part in (self.by_ratings, self.by_terms)]

        def describe(part: int, item: int) -> Claim | None:
            cells = slice(*rows[part].indptr[item : item + 2])
            near = rows[part].indices[cells]
            sources = seeds.indices[
                near[np.argsort(-rows[part].data[cells] * seeds.data[near], kind="stable")]
            ]
            if not len(sources):
                return None
            if part:
                alike = Claim("terms", "reviewers describe it much as they do {items}", (int(sources[0]),))
                return self.claims.described_like(item, sources) or alike
            shared = Claim("history", "reviewed by people who reviewed {items}", (int(sources[0]),))
            return self.claims.liked_with(item, sources) or shared

        return Explanation(np.stack([seeds.data @ part for part in rows]), describe)


def _nearest(
    items: Array, pool: Array, ratings: csr_array, directions: Array, weight: float, count: int
) -> list[csr_array]:
    """Items × all items: the two summands of the similarity, for each one's nearest.

    They are sought in a sorted pool, and among the others that `ratings`, the first summand, puts nearest.
    """
    row, place = owners(ratings.indptr), pool[:-1].searchsorted(ratings.indices)
    pooled = pool[place] == ratings.indices
    rated = np.zeros((len(items), len(pool) + count), np.float32)
    words, other = np.zeros_like(rated), np.zeros(rated.shape, np.int32)
    rated[row[pooled], place[pooled]] = ratings.data[pooled]
    words[:, : len(pool)], other[:, : len(pool)] = directions[items] @ directions[pool].T, pool

    outside = largest(with_values(ratings, ratings.data * ~pooled), count)
    row = owners(outside.indptr)
    cells = row, len(pool) + turns(row)
    rated[cells], other[cells] = outside.data, outside.indices
    words[cells] = np.vecdot(directions[items[row]], directions[outside.indices])

    words = (weight * words).clip(0)
    cells = top((rated + words) * (other != items[:, None]), count, above=0, ranked=False)
    return [tally(cells[0], other[cells], ratings.shape, part[cells]) for part in (rated, words)]
