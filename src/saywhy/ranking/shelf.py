"""A set of mined reviews, ready to answer from. A model has one, and more for reviews that came later."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from saywhy.arrays import Array, Groups, Stored
from saywhy.data.archive import Archive
from saywhy.methods.corpus import Corpus, Records
from saywhy.mining import Miner
from saywhy.ranking.merit import merits
from saywhy.ranking.results import Passage, Quote
from saywhy.ranking.testimony import Testimony

CACHED_QUOTES = 8_192


@dataclass(frozen=True)
class Shelf(Stored):
    archive: Archive
    records: Records
    by_user: Groups
    testimony: Testimony

    @classmethod
    def of(cls, archive: Archive, corpus: Corpus, miner: Miner) -> Self:
        return cls(archive, corpus.records, corpus.by_user, Testimony.of(corpus, merits(corpus, miner)))

    def rows_of(self, user: str) -> Array:
        return self.by_user[self.archive.users.find(user)]

    @cached_property
    def testified(self) -> Callable[[int], Quote | None]:
        """The quote at a row of the testimony's passages. The same few are shown again and again."""
        archive, testimony = self.archive, self.testimony
        return lru_cache(CACHED_QUOTES)(lambda row: quote_of(archive, testimony.passage(row)))


def quote_of(archive: Archive, passage: Passage) -> Quote | None:
    """None if the review has been erased."""
    row, start, end, marks = passage
    review, cut = archive.ids[row], archive.texts.cut
    if not review:
        return None
    text = cut(row, start, end)
    if text.isascii():
        spans = [(first - start, last - start) for first, last in marks]
    else:
        spans = [(len(cut(row, start, first)), len(cut(row, start, last))) for first, last in marks]
    return Quote(text, review, archive.date(row), tuple(spans))
