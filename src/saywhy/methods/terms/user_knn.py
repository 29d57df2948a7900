"""User-based filtering, with the similarity of users' vocabularies mixed into the cosine (Section 3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import lengths, tally, top, unit_rows
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.space import TermSpace

_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class Reviewers(Stored):
    """The users who liked something, and so can recommend it."""

    ratings: csr_array  # items × users; each user's column has length 1
    directions: Array  # users × components
    likes: csr_array  # users × items
    liked_by: csr_array  # The same, as items × users.


@dataclass(frozen=True)
class UserNeighbours(Scorer):
    """User-based kNN: an item's score is the sum of the similarities of the nearest users who liked it."""

    reviewers: Reviewers
    space: TermSpace
    claims: ClaimSource
    mix: float
    neighbours: int

    @classmethod
    def of(cls, corpus: Corpus, terms: TermSet, mix: float, components: int, neighbours: int) -> Self:
        users = Profiles.of_users(corpus)
        likes, counts = users.liked(), terms.counts(users)
        space, kept = TermSpace.of(counts, components), np.flatnonzero(np.diff(likes.indptr))
        ratings, likes = unit_rows(users.ratings()[kept]), likes[kept]
        reviewers = Reviewers(ratings.T.tocsr(), space.directions(counts[kept]), likes, likes.T.tocsr())
        return cls(reviewers, space, ClaimSource.of(corpus, terms), mix, neighbours)

    def _nearest(self, history: Profiles) -> list[csr_array]:
        """Queries × users: the two summands of λ·cos(ratings) + (1 − λ)·cos(terms), for the nearest users."""
        reviewers, shape = self.reviewers, (history.count, len(self.reviewers.directions))
        ratings = history.ratings()
        by_ratings = self.mix * unit_rows(ratings) @ reviewers.ratings
        # Someone who liked only what the visitor has seen, as the visitor did, has nothing to recommend.
        exhausted = ratings.sign() @ reviewers.liked_by
        exhausted.data = exhausted.data == lengths(reviewers.likes, exhausted.indices)
        directions = (1 - self.mix) * self.space.directions(self.claims.terms.counts(history))
        size, found = max(_BLOCK_CELLS // max(shape[1], 1), 1), []
        for start in range(0, history.count, size):
            block = slice(start, start + size)
            words = (directions[block] @ reviewers.directions.T).clip(0)
            rated = by_ratings[block].toarray()
            similarity = rated + words
            similarity[exhausted[block].nonzero()] = 0
            rows, users = top(similarity, self.neighbours, above=0, ranked=False)
            found.append((rows + start, users, rated[rows, users], words[rows, users]))
        rows, users, *summands = map(np.concatenate, zip(*found, strict=True))
        return [tally(rows, users, shape, summand) for summand in summands]

    def score(self, queries: Queries) -> Array:
        by_ratings, by_terms = self._nearest(Profiles.of_queries(queries, self.reviewers.likes.shape[1]))
        return ((by_ratings + by_terms) @ self.reviewers.likes).toarray()

    def explain(self, query: Queries) -> Explanation:
        history = Profiles.of_queries(query, self.reviewers.likes.shape[1])
        summands = self._nearest(history)
        likes = [self.reviewers.likes[summand.indices] for summand in summands]
        supporters = [np.bincount(liked.indices, minlength=history.n_items) for liked in likes]
        liked = history.liked().indices

        def describe(part: int, item: int) -> Claim | None:
            count = supporters[part][item]
            if not count:
                return None
            if part:
                who = "a reviewer who writes" if count == 1 else f"{count:,} reviewers who write"
                return Claim("terms", f"liked by {who} of the same things as you")
            shared = Claim("history", "liked by people who reviewed what you did")
            return self.claims.liked_with(item, liked) or shared

        return Explanation(
            np.stack([s.data @ liked for s, liked in zip(summands, likes, strict=True)]), describe
        )
