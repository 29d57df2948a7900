"""How alike reviewers' descriptions of two items are."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored
from saywhy.methods.base import Claim, Explanation
from saywhy.methods.corpus import Corpus
from saywhy.methods.likeness import item_vectors, telling_terms

SHARED_TERMS = 4


@dataclass(frozen=True)
class Likeness(Stored):
    vectors: Array  # items × topics, in unit rows
    terms: csr_array  # items × terms: the words that set each item apart

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(item_vectors(corpus), telling_terms(corpus))

    def explain(self, item: int) -> Explanation:
        """Every item's cosine with this one."""
        own = self.terms[[item]].toarray()[0]

        def describe(part: int, other: int) -> Claim | None:
            cells = slice(*self.terms.indptr[other : other + 2])
            terms = self.terms.indices[cells]
            shared = own[terms] * self.terms.data[cells]
            best = [int(terms[place]) for place in np.argsort(-shared)[:SHARED_TERMS] if shared[place] > 0]
            return Claim("terms", "reviewers describe both with {terms}", terms=tuple(best)) if best else None

        return Explanation((self.vectors @ self.vectors[item])[None], describe)
