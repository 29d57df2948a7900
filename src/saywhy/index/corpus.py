"""What methods learn from and are asked: numbers, with no ids and no text."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, Stored, owners
from saywhy.data.catalog import Catalog
from saywhy.data.reviews import Reviews
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.events import Events
from saywhy.mining.evidence import CLEAR, Evidence
from saywhy.sparse_rows import RowStack, SparseRows
from saywhy.spool import Column

LIKED, DISLIKED = 4.0, 2.0  # The stars of a like and a dislike that have no rating


@dataclass(frozen=True)
class Records(Stored):
    """A row per review; in a history, also per event."""

    item: Array  # int32
    rating: Array  # float32 stars, or NaN
    day: Array  # float32 days since 1970, or NaN
    contexts: Array  # uint32, with bit c for context c
    opinions: Array  # reviews × aspects: the sum of the review's opinion scores
    terms: SparseRows  # reviews × terms: counts, as uint8
    topics: SparseRows  # reviews × topics, as int8: its clear opinions of each, praise less complaints
    kind: Array  # uint8: 0 for a review, or else the kind of event
    vectors: Array | None = None  # A row of numbers that `Scorer.condense` has worked out for each

    @classmethod
    def of(cls, reviews: Reviews, catalog: Catalog, evidence: Evidence) -> Self:
        table, opinions, topics = reviews.table, Column(np.float32), RowStack(len(evidence.topics))
        for sums, judged in evidence.each_block(partial(_sums, evidence)):
            opinions.add(sums.ravel())
            topics.add(judged)
        return cls(
            item=catalog.codes(table["item"]),
            rating=table["rating"].to_numpy(),
            day=(table["time"].dt.epoch("s") / 86_400).to_numpy().astype(np.float32),
            contexts=evidence.review_contexts,
            opinions=opinions.finish().reshape(len(reviews), len(evidence.aspects)),
            terms=SparseRows.of(evidence.terms),
            topics=topics.finish(),
            kind=np.zeros(len(reviews), np.uint8),
        )

    def __len__(self) -> int:
        return len(self.item)

    @property
    def liked(self) -> Array:
        """Four stars or more. A review with no rating is liked unless its opinions are negative."""
        return self.stars >= LIKED

    @property
    def disliked(self) -> Array:
        """Under three stars, or with no rating, opinions that are negative."""
        return self.stars < 3

    @property
    def stars(self) -> Array:
        """Each review's rating. One with none gets four stars if it is liked, and two if not."""
        if not np.count_nonzero(unrated := np.isnan(self.rating)):
            return self.rating
        guessed = np.where(self.opinions.sum(axis=1) >= 0, np.float32(LIKED), DISLIKED)
        return np.where(unrated, guessed, self.rating)

    def take(self, rows: Array | slice) -> "Records":
        if not isinstance(rows, slice) and len(rows) == 1:  # Slices cost less.
            rows = slice(row := rows.item(), row + 1)
        return Records(
            self.item[rows],
            self.rating[rows],
            self.day[rows],
            self.contexts[rows],
            self.opinions[rows],
            self.terms.take(rows),
            self.topics.take(rows),
            self.kind[rows],
            None if self.vectors is None else self.vectors[rows],
        )

    def rated(self, items: list[int] | Array, stars: float) -> "Records":
        """A review with these stars and no text for each item, in the columns of these records."""
        count = len(items)
        return Records(
            item=np.array(items, np.int32),
            rating=np.full(count, stars, np.float32),
            day=np.full(count, np.nan, np.float32),
            contexts=np.zeros(count, np.uint32),
            opinions=np.zeros((count, self.opinions.shape[1]), self.opinions.dtype),
            terms=SparseRows.empty(count, self.terms),
            topics=SparseRows.empty(count, self.topics),
            kind=np.zeros(count, np.uint8),
            vectors=None if self.vectors is None else np.zeros((count, self.vectors.shape[1]), np.int8),
        )

    def of_events(self, events: Events, rows: Array) -> "Records":
        """These rows of the events, with no rating and no text, in the columns of these records."""
        return replace(self.rated(events.item[rows], np.nan), day=events.day[rows], kind=events.kind[rows])

    def extend(self, later: "Records") -> "Records":
        def joined(first: Any, second: Any) -> Any:
            if isinstance(first, SparseRows):
                return first.extend(second)
            return None if first is None else np.concatenate([first, second])

        return Records(*(joined(getattr(self, f.name), getattr(later, f.name)) for f in fields(self)))


def _sums(evidence: Evidence, block: tuple[slice, slice]) -> tuple[Array, csr_array]:
    """A block's rows of `Records.opinions` and `Records.topics`."""
    (reviews, rows), found, aspects = block, evidence.opinions, len(evidence.aspects)
    review, count = evidence.review_of(rows) - reviews.start, reviews.stop - reviews.start
    score, topic = found.score[rows], found.topic[rows]
    cells = review * np.int64(aspects + 1) + found.aspect[rows] + 1
    opinions = np.bincount(cells, score, count * (aspects + 1)).reshape(count, aspects + 1)[:, 1:]
    clear = np.flatnonzero((np.abs(score) >= CLEAR) & (topic >= 0))
    cells = review[clear], topic[clear].astype(np.int32)
    sums = csr_array((np.sign(score[clear]), cells), (count, len(evidence.topics)))
    sums.data = sums.data.clip(-127, 127).astype(np.int8)
    return opinions.astype(np.float32), sums


@dataclass(frozen=True)
class Queries:
    """A batch of queries. Each carries its own history, which may be empty, and never a user's index."""

    history: Records
    bounds: Array  # Query q's history is rows bounds[q] to bounds[q + 1].
    contexts: Array  # uint32 per query

    def __len__(self) -> int:
        return len(self.contexts)

    @cached_property
    def owner(self) -> Array:
        """The query that each row of the history belongs to."""
        return owners(self.bounds)


@dataclass(frozen=True)
class Corpus:
    """The training reviews, and any events."""

    records: Records
    user: Array  # int32 per review, or -1
    n_users: int
    catalog: Catalog
    evidence: Evidence
    events: Events | None = None
    # Per user of the events: their number among the reviewers, or else a new one from `n_users` on
    event_user: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    @classmethod
    def of(cls, reviews: Reviews, catalog: Catalog, evidence: Evidence) -> Self:
        user = reviews.user_codes
        return cls(
            Records.of(reviews, catalog, evidence), user, int(user.max(initial=-1)) + 1, catalog, evidence
        )

    def with_events(self, events: Events, reviewers: pl.Series) -> Self:
        """`reviewers` are the ids of this corpus's users, in order."""
        ids = pl.Series(events.users.tolist(), dtype=pl.String)
        known = ids.replace_strict(reviewers, range(len(reviewers)), default=None, return_dtype=pl.Int32)
        numbers = known.fill_null(known.is_null().cum_sum().cast(pl.Int32) + (self.n_users - 1))
        return replace(self, events=events, event_user=numbers.to_numpy())

    @property
    def n_items(self) -> int:
        return len(self.catalog)

    @cached_property
    def by_user(self) -> Groups:
        return Groups.by(self.user, self.n_users)

    @cached_property
    def embeddings(self) -> ItemEmbeddings:
        return self.embed(np.ones(len(self.records), bool))

    def embed(self, kept: Array, afresh: bool = True) -> ItemEmbeddings:
        """Item embeddings from the reviews where a Boolean array is true.

        Unless they are made `afresh`, they have the dimensions that all the reviews gave.
        """
        # Among English reviews, those in another language would describe an item by its reviewers' language.
        weight = kept * np.where(self.evidence.readable, np.float32(1), np.float32(0.1))
        reviews = self.records.terms.tocsr(), Groups.by(self.records.item, self.n_items), weight
        if afresh:
            return ItemEmbeddings.of(*reviews)
        return self.embeddings.updated(*reviews, np.unique(self.records.item[~kept]))

    def queries(self, users: Array, contexts: Array) -> Queries:
        """Queries with these users' reviews as their histories; user -1 has none."""
        rows, bounds = self.by_user.take(users)
        return Queries(self.records.take(rows), bounds, contexts)
