"""A set of mined reviews, ready to answer from. A model has one, and more for reviews that came later."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from saywhy.arrays import Array, Groups, Stored, bounds_of
from saywhy.data.archive import Archive
from saywhy.index.corpus import Corpus, Records
from saywhy.index.opinions import OpinionIndex
from saywhy.index.passages import Quote, quote_of
from saywhy.index.quote_scores import quote_scores
from saywhy.index.words import WordIndex
from saywhy.mapping import patched
from saywhy.sparse_rows import RowStack
from saywhy.spool import Column, releasing
from saywhy.workers import map_in_order

CACHED_QUOTES = 8_192
BLOCK = 1 << 14  # Reviews that are condensed at a time


@dataclass(frozen=True)
class KeptGroups(Groups):
    """Groups that pass over the rows which are not kept, and those that were overwritten with -1."""

    kept: Array

    def __getitem__(self, key: int) -> Array:
        rows = super().__getitem__(key)
        return rows[self.kept[rows] & (rows >= 0)]

    def take(self, keys: Array) -> tuple[Array, Array]:
        rows, bounds = super().take(keys)
        stays = self.kept[rows] & (rows >= 0)
        return rows[stays], bounds_of(stays)[bounds]


def condensed(corpus: Corpus, condense: Callable[[Records], Records]) -> Records:
    """The records that histories need. A review with no user is in none, and so keeps no terms or topics."""
    records, user, count = corpus.records, corpus.user, len(corpus.records)

    def block(rows: slice) -> Records:
        some, signed = condense(records.take(rows)), user[rows] >= 0
        return replace(some, terms=some.terms.keep_rows(signed), topics=some.topics.keep_rows(signed))

    opinions, vectors, terms, topics = Column(), Column(), RowStack(), RowStack()
    for some in releasing(map_in_order(block, [slice(row, row + BLOCK) for row in range(0, count, BLOCK)])):
        opinions.add(some.opinions.ravel())
        terms.add(some.terms)
        topics.add(some.topics)
        if some.vectors is not None:
            vectors.add(some.vectors.ravel())
    return replace(
        records,
        opinions=opinions.finish().reshape(records.opinions.shape),
        terms=terms.finish(),
        topics=topics.finish(),
        vectors=None if some.vectors is None else vectors.finish().reshape(count, -1),
    )


@dataclass(frozen=True)
class Segment(Stored):
    archive: Archive
    records: Records
    by_user: Groups
    opinions: OpinionIndex
    words: WordIndex

    @classmethod
    def of(cls, archive: Archive, corpus: Corpus) -> Self:
        archive = replace(archive, item=corpus.records.item, language=corpus.evidence.language)
        opinions = OpinionIndex.of(corpus, quote_scores(corpus))
        return cls(archive, corpus.records, corpus.by_user, opinions, WordIndex.of(corpus))

    def rows_of(self, user: str) -> Array:
        return self.by_user[self.archive.users.find(user)]

    def hide(self, rows: Array, cells: Array, amounts: Array) -> Self:
        """A copy with these reviews in no history, count or quote, given their `OpinionIndex.counts_of`."""
        records = replace(self.records, contexts=patched(self.records.contexts, rows, 0))
        rest = replace(self, records=records, opinions=self.opinions.without(cells, amounts))
        return rest._holding(self.archive.hide(rows))

    def only(self, rows: Array) -> Self:
        """A copy with these reviews alone, for their writers' histories. Its counts are of no use."""
        return self._holding(self.archive.only(rows))

    def _holding(self, archive: Archive) -> Self:
        return replace(
            self, archive=archive, by_user=KeptGroups(self.by_user.rows, self.by_user.bounds, archive.kept)
        )

    @cached_property
    def kept_words(self) -> WordIndex:
        """The word index, as if the hidden reviews had never been written."""
        words, hidden = self.words, np.flatnonzero(~self.archive.kept)
        if not len(hidden):
            return words
        lengths, items = np.diff(words.review_sentences)[words.places[hidden]], self.archive.item[hidden]
        reviews, sentences = words.item_reviews.copy(), words.item_lengths.copy()
        np.subtract.at(reviews, items, lengths > 0)
        np.subtract.at(sentences, items, lengths.astype(np.int32))
        return replace(words.without(hidden)[0], item_reviews=reviews, item_lengths=sentences)

    @cached_property
    def quote(self) -> Callable[[int], Quote | None]:
        """The quote at a row of the opinion index's postings. The same few are shown again and again."""
        archive, opinions = self.archive, self.opinions
        return lru_cache(CACHED_QUOTES)(lambda row: quote_of(archive, opinions.postings.passage(row)))
