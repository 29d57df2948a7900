"""A set of mined reviews, ready to answer from. A model has one, and more for reviews that came later."""

from dataclasses import dataclass
from typing import Self

from saywhy.arrays import Array, Groups, Stored
from saywhy.data.archive import Archive
from saywhy.data.reviews import Reviews
from saywhy.methods.corpus import Corpus, Records
from saywhy.mining import Miner
from saywhy.ranking.merit import merits
from saywhy.ranking.results import Passage, Quote
from saywhy.ranking.testimony import Testimony


@dataclass(frozen=True)
class Shelf(Stored):
    archive: Archive
    records: Records
    by_user: Groups
    testimony: Testimony

    @classmethod
    def of(cls, reviews: Reviews, corpus: Corpus, miner: Miner) -> Self:
        testimony = Testimony.of(corpus, merits(corpus, miner))
        return cls(Archive.of(reviews, corpus.catalog), corpus.records, corpus.by_user, testimony)

    def rows_of(self, user: str) -> Array:
        return self.by_user[self.archive.users.find(user)]

    def quote(self, passage: Passage) -> Quote | None:
        """None if the review has been erased."""
        row, start, end, marks = passage
        review, texts = self.archive.ids[row], self.archive.texts
        if not review:
            return None
        text = texts.cut(row, start, end)
        if text.isascii():
            spans = [(first - start, last - start) for first, last in marks]
        else:
            spans = [
                (len(texts.cut(row, start, first)), len(texts.cut(row, start, last))) for first, last in marks
            ]
        return Quote(text, review, self.archive.date(row), spans)
