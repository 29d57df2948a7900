"""Item-based filtering, with the similarity of review terms mixed into the cosine (Section 3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import tally, top, unit_rows
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.space import TermSpace
from saywhy.workers import map_in_order

_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class ItemNeighbours(Scorer):
    """An item scores the sum of its similarities to the history's items, each weighted by its rating."""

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
        size = max(_BLOCK_CELLS // corpus.n_items, 64)  # With fewer rows, the product waits for memory.

        def compare(start: int) -> list[csr_array]:
            ratings = (mix * by_item[start : start + size] @ by_user).toarray()
            words = ((1 - mix) * directions[start : start + size] @ directions.T).clip(0)
            similarity = ratings + words
            np.fill_diagonal(similarity[:, start:], 0)
            cells = top(similarity, neighbours, above=0, ranked=False)
            return [tally(*cells, part.shape, part[cells]) for part in (ratings, words)]

        blocks = map_in_order(compare, range(0, corpus.n_items, size), "Comparing items")
        by_ratings, by_terms = (vstack(part, format="csr") for part in zip(*blocks, strict=True))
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
