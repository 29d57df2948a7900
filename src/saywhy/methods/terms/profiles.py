"""Reviews summed by user, by item or by query: the matrices that the paper's methods start from."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, column_counts
from saywhy.index.corpus import Corpus, Queries, Records
from saywhy.matrices import tally, unit_rows, with_values
from saywhy.spool import chunks
from saywhy.text.tokens import Tag

TermKind = Literal["none", "nouns", "adjectives", "both"]
_TAGS = {"none": [], "nouns": [Tag.NOUN], "adjectives": [Tag.ADJECTIVE], "both": [Tag.NOUN, Tag.ADJECTIVE]}
_CHUNK_REVIEWS = 1 << 17


@dataclass(frozen=True)
class Profiles:
    """Reviews, each belonging to one of `count` owners, or to none (-1)."""

    records: Records
    owner: Array
    count: int
    n_items: int

    @classmethod
    def of_users(cls, corpus: Corpus) -> Self:
        return cls(corpus.records, corpus.user, corpus.n_users, corpus.n_items)

    @classmethod
    def of_items(cls, corpus: Corpus) -> Self:
        return cls(corpus.records, corpus.records.item, corpus.n_items, corpus.n_items)

    @classmethod
    def of_queries(cls, queries: Queries, n_items: int) -> Self:
        return cls(queries.history, queries.owner, len(queries), n_items)

    def items(self, values: Array | float = 1) -> csr_array:
        """Owners × items: the sum of a value over the reviews."""
        return tally(self.owner, self.records.item, (self.count, self.n_items), values)

    def ratings(self) -> csr_array:
        """Owners × items: the mean rating."""
        reviews = self.items()
        return with_values(reviews, self.items(self.records.stars.clip(0.1)).data / reviews.data)

    def liked(self) -> csr_array:
        """Owners × items: 1 for four stars or more."""
        return self.items(self.records.liked).sign()

    def above_mean(self) -> csr_array:
        """Owners × items: 1 above the owner's own mean, or for all where their ratings are all equal."""
        stars, owner = self.records.stars.astype(float), self.owner
        margin = stars * np.bincount(owner)[owner] - np.bincount(owner, stars)[owner]
        above = margin > 1e-6
        return self.items(above | (np.bincount(owner, above) == 0)[owner]).sign()


@dataclass(frozen=True)
class TermSet(Stored):
    """The commonest terms of one kind, as columns from the rarest to the commonest."""

    terms: Array  # Each column's index in the vocabulary.
    columns: Array  # Each vocabulary term's column, or -1.

    @classmethod
    def of(cls, corpus: Corpus, kind: TermKind, most: int) -> Self:
        tags = corpus.evidence.vocabulary.tags
        reviews = column_counts(corpus.records.terms)
        shared = np.flatnonzero(np.isin(tags, _TAGS[kind]) & (reviews > 1))
        terms = shared[np.argsort(reviews[shared], kind="stable")][-most:]
        columns = np.full(len(tags), -1, np.int32)
        columns[terms] = np.arange(len(terms))
        return cls(terms, columns)

    def __len__(self) -> int:
        return len(self.terms)

    def counts(self, profiles: Profiles) -> csr_array:
        """Owners × columns: how often each term was written."""
        written, total = profiles.records.terms, csr_array((profiles.count, len(self)), dtype=np.float32)
        for rows in chunks(len(profiles.owner), _CHUNK_REVIEWS):
            bounds = written.indptr[rows.start : rows.stop + 1]
            cells, owner = slice(bounds[0], bounds[-1]), profiles.owner[rows].repeat(np.diff(bounds))
            total += tally(owner, self.columns[written.indices[cells]], total.shape, written.data[cells])
        return total


def tf_idf(counts: csr_array, idf: Array) -> csr_array:
    """TF-IDF rows of length 1."""
    return unit_rows(with_values(counts, np.log1p(counts.data) * idf[counts.indices]))
