"""How alike reviewers' descriptions of two items are."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored
from saywhy.methods.base import Claim, Explanation
from saywhy.methods.corpus import Corpus
from saywhy.methods.topics import shared_terms, topics

SHARED_TERMS = 4


@dataclass(frozen=True)
class Likeness(Stored):
    vectors: Array  # items × topics, in unit rows
    terms: csr_array  # items × terms: the words that set each item apart

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(topics(corpus).vectors, topics(corpus).terms)

    def explain(self, item: int) -> Explanation:
        """Every item's cosine with this one."""
        shared = shared_terms(self.terms, item, SHARED_TERMS)

        def describe(part: int, other: int) -> Claim | None:
            best = shared(other)
            return Claim("terms", "reviewers describe both as {terms}", terms=best) if best else None

        return Explanation((self.vectors @ self.vectors[item])[None], describe)
