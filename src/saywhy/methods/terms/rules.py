"""Association rules, mined twice: with users as transactions, and with terms (Section 3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import entries, largest
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.terms.apriori import Firings, RuleSet
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.settings import SETTINGS
from saywhy.progress import log


@dataclass(frozen=True)
class MergedRules(Scorer):
    """Scores an item as λ times its most confident rule from users, plus 1 − λ times that from terms."""

    by_users: RuleSet
    by_terms: RuleSet
    claims: ClaimSource
    mix: float

    @classmethod
    def of(
        cls, corpus: Corpus, terms: TermSet, mix: float, support: int, size: int, confidence: float
    ) -> Self:
        claims = ClaimSource.of(corpus, terms)
        transactions = (
            claims.liked_by.T.tocsr(),
            largest(claims.item_terms.T.tocsr(), SETTINGS.items_per_term).sign(),
        )
        by_users, by_terms = (RuleSet.of(rows, support, size, confidence) for rows in transactions)
        reached = by_users.confidence.indices, by_terms.confidence.indices
        alone, merged = (len(np.unique(np.concatenate(r))) / corpus.n_items for r in (reached[:1], reached))
        log.info(f"The rules cover {merged:.0%} of the items; those from users alone cover {alone:.0%}.")
        return cls(by_users, by_terms, claims, mix)

    def _baskets(self, queries: Queries) -> csr_array:
        return Profiles.of_queries(queries, self.claims.liked_by.shape[0]).liked()

    def _parts(self, baskets: csr_array) -> tuple[Array, list[Firings]]:
        fired = [rules.fire(baskets) for rules in (self.by_users, self.by_terms)]
        parts = np.zeros((2, *baskets.shape), np.float32)
        for part, share, (basket, _, item, confidence) in zip(
            parts, (self.mix, 1 - self.mix), fired, strict=True
        ):
            np.maximum.at(part.ravel(), basket.astype(np.int64) * baskets.shape[1] + item, share * confidence)
        return parts, fired

    def score(self, queries: Queries) -> Array:
        baskets = self._baskets(queries)
        # Long histories fire many rules each, so they go a few at a time.
        blocks = (baskets[start : start + 64] for start in range(0, len(queries), 64))
        return np.vstack([self._parts(block)[0].sum(axis=0) for block in blocks])

    def explain(self, query: Queries) -> Explanation:
        basket = self._baskets(query)
        parts, fired = self._parts(basket)

        def describe(part: int, item: int) -> Claim | None:
            if not parts[part, 0, item]:
                return None
            _, antecedents, items, confidences = fired[part]
            rules = np.flatnonzero(items == item)
            best = rules[confidences[rules].argmax()]
            sources = entries((self.by_users, self.by_terms)[part].antecedents, antecedents[best])[0]
            if part:
                return self.claims.described_like(item, sources)
            text = f"liked by {confidences[best]:.0%} of the people who liked {{items}}"
            return Claim("history", text, tuple(sources.tolist()))

        return Explanation(parts[:, 0], describe)
