"""The reviews and events that signals learn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of, column_counts, owners
from saywhy.index.corpus import Corpus, Records
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.matrices import affordable, unit_rows, with_values
from saywhy.methods.blend.feedback import feedback_kinds, learn_feedback_weights
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.settings import SETTINGS
from saywhy.sparse_rows import SparseRows
from saywhy.spool import chunks

CHUNK = 1 << 18  # Reviews


@dataclass(frozen=True)
class TrainingSet:
    """All the interactions, or all but some held-out ones, without copying them."""

    interactions: Interactions
    kept_interactions: Array  # Boolean

    @classmethod
    def of(cls, interactions: Interactions, held_out: Array | None = None) -> Self:
        kept = np.ones(len(interactions.records), bool)
        if held_out is not None:
            kept[held_out] = False
        return cls(interactions, kept)

    @property
    def corpus(self) -> Corpus:
        return self.interactions.corpus

    @property
    def kept(self) -> Array:
        """Boolean, per review."""
        return self.kept_interactions[: len(self.records)]

    @property
    def records(self) -> Records:
        return self.corpus.records

    @property
    def n_items(self) -> int:
        return self.corpus.n_items

    @cached_property
    def liked(self) -> Array:
        return self.records.liked

    @cached_property
    def embeddings(self) -> ItemEmbeddings:
        held = 1 - self.kept.mean()
        return (
            self.corpus.embed(self.kept, held > SETTINGS.shared_dimensions)
            if held
            else self.corpus.embeddings
        )

    @cached_property
    def rare_terms(self) -> csr_array:
        """Items × terms: the rare ones, from unit rows that are weighted by inverse document frequency."""
        terms = self.embeddings.terms
        weighted = unit_rows(with_values(terms, terms.data * self.embeddings.idf.take(terms.indices)))
        rare = column_counts(terms) <= SETTINGS.rare_term_items
        return SparseRows.of(weighted).keep(rare.take(terms.indices)).tocsr()

    @cached_property
    def reviews(self) -> Array:
        """Each item's number of reviews."""
        return self.total(1)

    @cached_property
    def likes(self) -> Array:
        """Each item's number of likes."""
        return self.total(self.liked)

    @cached_property
    def repeat_users(self) -> Groups:
        """The interactions of each user who has several, latest first."""
        rows = self.interactions.latest_first
        rows = rows[self.kept_interactions[rows]]
        written = np.bincount(self.interactions.user[rows])
        rows = rows[(written > 1).repeat(written)]
        sizes = written[written > 1]
        long = sizes > SETTINGS.longest_history
        for end, size in zip(sizes.cumsum()[long].tolist(), sizes[long].tolist(), strict=True):
            rows[end - size + SETTINGS.longest_history : end] = -1
        return Groups(rows[rows >= 0], bounds_of(np.append(0, sizes.clip(max=SETTINGS.longest_history))))

    @cached_property
    def feedback_weights(self) -> Array:
        """Per kind of feedback."""
        records, events = self.interactions.records, self.corpus.events
        kinds = 1 if events is None else max(len(events.kinds), 1)
        return learn_feedback_weights(records, self.repeat_users, self.embeddings.vectors, kinds)

    @cached_property
    def weight(self) -> Array:
        """What each interaction counts for in its user's history."""
        return self.feedback_weights[feedback_kinds(self.interactions.records)]

    @cached_property
    def topic_counts(self) -> tuple[Array, Array, Array]:
        """The commonest topics; and topics × items, the reviews that praise each and that criticise it."""
        judged = self.records.topics
        counts = column_counts(judged)
        most = min(affordable(SETTINGS.topics, self.n_items), int(np.count_nonzero(counts)))
        topics = np.argsort(-counts, kind="stable")[:most]
        row = np.full(len(counts), most)
        row[topics] = np.arange(most)
        cells = np.zeros((3, most + 1, self.n_items), np.float32)  # By sign. The last row is for the rest.
        for rows in chunks(len(self.kept), CHUNK):
            some = judged.take(rows)
            review = rows.start + owners(some.indptr)
            table = row.take(some.indices) + (1 + np.sign(some.data) * self.kept[review]) * np.intp(most + 1)
            np.add.at(cells.ravel(), table * self.n_items + self.records.item[review], np.float32(1))
        return topics, cells[2, :-1], cells[0, :-1]

    def total(self, values: Array | float) -> Array:
        """Each item's sum of a value per review."""
        return np.bincount(self.records.item, self.kept * values, self.n_items).astype(np.float32)

    def damped_mean(self, values: Array, damping: float) -> Array:
        """Each item's mean less the global mean, after adding `damping` average reviews to the item."""
        totals = self.total(values)
        return (totals - self.reviews * totals.sum() / self.reviews.sum()) / (self.reviews + damping)
