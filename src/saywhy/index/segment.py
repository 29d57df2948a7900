"""A set of mined reviews, ready to answer from. A model has one, and more for reviews that came later."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from saywhy.arrays import Array, Groups, Stored
from saywhy.data.archive import Archive
from saywhy.index.corpus import Corpus, Records
from saywhy.index.opinions import OpinionIndex
from saywhy.index.passages import Quote, quote_of
from saywhy.index.quote_scores import quote_scores
from saywhy.index.words import WordIndex

CACHED_QUOTES = 8_192


@dataclass(frozen=True)
class Segment(Stored):
    archive: Archive
    records: Records
    by_user: Groups
    opinions: OpinionIndex
    words: WordIndex

    @classmethod
    def of(cls, archive: Archive, corpus: Corpus) -> Self:
        archive = replace(archive, language=corpus.evidence.language)
        opinions = OpinionIndex.of(corpus, quote_scores(corpus))
        return cls(archive, corpus.records, corpus.by_user, opinions, WordIndex.of(corpus))

    def rows_of(self, user: str) -> Array:
        return self.by_user[self.archive.users.find(user)]

    @cached_property
    def quote(self) -> Callable[[int], Quote | None]:
        """The quote at a row of the opinion index's postings. The same few are shown again and again."""
        archive, opinions = self.archive, self.opinions
        return lru_cache(CACHED_QUOTES)(lambda row: quote_of(archive, opinions.postings.passage(row)))
