"""Claims for these methods' reasons, each made only where it is true of the item."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Corpus
from saywhy.matrices import entries
from saywhy.methods.base import Claim
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.settings import SETTINGS

_SHOWN_ITEMS, _SHOWN_TERMS = 2, 3


@dataclass(frozen=True)
class ClaimSource(Stored):
    liked_by: csr_array  # items × users
    item_terms: csr_array  # items × columns of `terms`: how distinctive each term is of the item
    terms: TermSet

    @classmethod
    def of(cls, corpus: Corpus, terms: TermSet) -> Self:
        item_terms = corpus.embeddings.terms[:, terms.terms]
        return cls(Profiles.of_users(corpus).liked().T.tocsr(), item_terms, terms)

    def liked_with(self, item: int, others: Array) -> Claim | None:
        """A claim that names the first of the others that someone liked as well as the item."""
        liked_by = entries(self.liked_by, item)[0]
        shared = [
            other
            for other in others[others != item][: SETTINGS.tried_items].tolist()
            if len(np.intersect1d(liked_by, entries(self.liked_by, other)[0], assume_unique=True))
        ]
        claim = Claim("history", "liked by people who liked {items}", tuple(shared[:_SHOWN_ITEMS]))
        return claim if shared else None

    def described_like(self, item: int, others: Array) -> Claim | None:
        """A claim that names the first of the others with which the item shares distinctive terms."""
        for other in others[others != item][: SETTINGS.tried_items].tolist():
            if terms := self.shared_terms(item, *entries(self.item_terms, other)):
                return Claim("terms", "like {items}: reviewers describe both as {terms}", (other,), terms)
        return None

    def shared_terms(self, item: int, columns: Array, weights: Array) -> tuple[int, ...]:
        """The terms among these that are most distinctive of the item, as indices in the vocabulary."""
        own, strength = entries(self.item_terms, item)
        shared, here, there = np.intersect1d(own, columns, assume_unique=True, return_indices=True)
        best = np.argsort(-strength[here] * weights[there], kind="stable")[:_SHOWN_TERMS]
        return tuple(self.terms.terms[shared[best]].tolist())
