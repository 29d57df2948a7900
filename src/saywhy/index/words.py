"""Where each stem occurs in the reviews, sentence by sentence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored, bounds_of
from saywhy.index.corpus import Corpus
from saywhy.mining.evidence import Evidence
from saywhy.spool import Column, chunks

SENTENCE_BITS = 10  # A posting is a review's slot, then this many bits for the sentence within it.
MOST_SLOTS = (1 << 32 - SENTENCE_BITS) - 1
# A stance is a sentence's place among these polarities, plus bits for a word that is negated or capitalised.
POLARITIES = np.linspace(-1, 1, 63, dtype=np.float32)
NEGATED, CAPITALISED = 64, 128


class Postings(NamedTuple):
    sentence: Array  # uint32, ascending
    stance: Array  # uint8
    offset: Array  # uint8: the word's byte offset in its sentence, modulo 256


@dataclass(frozen=True)
class WordIndex(Stored):
    """Reviews have slots in the order of their items, newest first, so an item's postings are one run."""

    bounds: Array  # Per term of the vocabulary. A stem's postings all stand under its first term.
    sentence: Array
    stance: Array
    offset: Array
    head: Array  # Per term: its stem's first term
    uses: Array  # Per term: its sentences
    item_slots: Array  # Item i has slots item_slots[i] to item_slots[i + 1].
    review: Array  # Per slot: its row among the reviews
    first_sentence: Array  # Per slot: its first row in the three arrays below
    start: Array
    length: Array  # uint8; meaningless where appeal is 0
    appeal: Array

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        from saywhy.index.inversion import invert

        records, evidence = corpus.records, corpus.evidence
        of_review, first_cell, polarity, start, length, appeal = _listed_sentences(evidence)
        first = np.flatnonzero(np.append(of_review[:1] >= 0, of_review[1:] != of_review[:-1]))
        count, review = np.diff(first, append=len(of_review)), of_review[first]
        order = np.lexsort((-records.day[review], records.item[review]))[:MOST_SLOTS]
        first, count, review = first[order], count[order], review[order]
        return cls(
            *invert(
                evidence, first, count, np.append(first_cell, evidence.sentence_terms.indptr[-1:]), polarity
            ),
            item_slots=bounds_of(np.bincount(records.item[review], minlength=corpus.n_items)),
            review=review,
            first_sentence=first,
            start=start,
            length=length,
            appeal=appeal,
        )

    def without(self, gone: Array) -> Self:
        """A copy with no posting from the reviews where a Boolean array is true."""
        kept = np.flatnonzero(~gone[self.review][self.sentence >> SENTENCE_BITS])
        columns = {name: getattr(self, name)[kept] for name in Postings._fields}
        return replace(self, bounds=kept.searchsorted(self.bounds), **columns)

    def postings(self, term: int) -> Postings:
        run = slice(self.bounds.item(term), self.bounds.item(term + 1))
        return Postings(self.sentence[run], self.stance[run], self.offset[run])

    def count(self, term: int) -> int:
        return self.bounds.item(term + 1) - self.bounds.item(term)

    def item_bounds(self, sentence: Array) -> Array:
        """Where each item's run starts among ascending postings."""
        return sentence.searchsorted(self._item_starts)

    @cached_property
    def _item_starts(self) -> Array:
        return (self.item_slots << SENTENCE_BITS).astype(np.uint32)

    @cached_property
    def item_reviews(self) -> Array:
        return np.diff(self.item_slots).astype(np.float32)

    def rows(self, sentence: Array) -> Array:
        """The postings' rows in `start`, `length` and `appeal`."""
        return self.first_sentence.take(sentence >> SENTENCE_BITS) + (sentence & (1 << SENTENCE_BITS) - 1)


def _listed_sentences(evidence: Evidence) -> list[Array]:
    """The review, first cell, polarity, start, length and appeal of the sentences that have terms listed."""
    sentences, bounds = evidence.sentences, evidence.sentence_terms.indptr
    columns = [Column() for _ in range(6)]
    for rows in chunks(max(len(sentences.review), 1)):
        listed = rows.start + np.flatnonzero(bounds[1:][rows] > bounds[:-1][rows])
        polarity = np.rint((sentences.polarity[listed] + 1) * (len(POLARITIES) // 2)).astype(np.uint8)
        start = sentences.start[listed]
        length = (sentences.end[listed] - start).astype(np.uint8)
        values = sentences.review[listed], bounds[listed], polarity, start, length, sentences.appeal[listed]
        for column, value in zip(columns, values, strict=True):
            column.add(value)
    return [column.finish() for column in columns]
