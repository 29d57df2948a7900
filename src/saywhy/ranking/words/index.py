"""Where each stem occurs in the reviews, sentence by sentence."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored, bounds_of, gather
from saywhy.methods.corpus import Corpus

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
        from saywhy.ranking.words.inversion import invert

        records, sentences, cells = corpus.records, corpus.evidence.sentences, corpus.evidence.sentence_terms
        sentence_bounds = np.searchsorted(sentences.review, np.arange(len(records) + 1, dtype=np.int32))
        review = np.flatnonzero(np.diff(cells.indptr[sentence_bounds]))[-MOST_SLOTS:]
        review = review[np.lexsort((-records.day[review], records.item[review]))]
        rows, first_sentence = gather(sentence_bounds, review)
        polarity = np.rint((sentences.polarity[rows] + 1) * (len(POLARITIES) // 2)).astype(np.uint8)
        return cls(
            *invert(cells, corpus.evidence.vocabulary, rows, first_sentence, polarity),
            item_slots=bounds_of(np.bincount(records.item[review], minlength=corpus.n_items)),
            review=review.astype(np.int32),
            first_sentence=first_sentence,
            start=sentences.start[rows],
            length=(sentences.end[rows] - sentences.start[rows]).astype(np.uint8),
            appeal=sentences.appeal[rows],
        )

    def without(self, gone: Array) -> Self:
        """A copy with no posting from the reviews where a Boolean array is true."""
        kept = np.flatnonzero(~gone[self.review][self.sentence >> SENTENCE_BITS])
        columns = {name: getattr(self, name)[kept] for name in Postings._fields}
        return replace(self, bounds=kept.searchsorted(self.bounds), **columns)

    def postings(self, term: int) -> Postings:
        run = slice(self.bounds[term], self.bounds[term + 1])
        return Postings(self.sentence[run], self.stance[run], self.offset[run])

    def count(self, term: int) -> int:
        return int(self.bounds[term + 1] - self.bounds[term])

    def item_bounds(self, sentence: Array) -> Array:
        """Where each item's run starts among ascending postings."""
        return sentence.searchsorted((self.item_slots << SENTENCE_BITS).astype(np.uint32))

    def rows(self, sentence: Array) -> Array:
        """The postings' rows in `start`, `length` and `appeal`."""
        return self.first_sentence[sentence >> SENTENCE_BITS] + (sentence & (1 << SENTENCE_BITS) - 1)
