"""The inverted index: where each word occurs in the reviews, sentence by sentence."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored, Strings, bounds_of, gather
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.spool import Column, chunks

CACHED_WORDS = 8_192


class Postings(NamedTuple):
    """A word's first use in each sentence that has it. mining/stances.py defines stances and positions."""

    sentence: Array  # int32, ascending
    stance: Array  # uint8
    position: Array  # uint8


@dataclass(frozen=True)
class WordIndex(Stored):
    """Sentences are numbered by item, and then from the newest review on, so an item's postings are a run."""

    words: Strings  # Sorted, in lower case and without accents
    bounds: Array  # Each word's postings in the next three arrays
    sentence: Array
    stance: Array
    position: Array
    item_sentences: Array  # int32. Item i has sentences item_sentences[i] to item_sentences[i + 1].
    item_reviews: Array  # Per item: how many of its reviews have text
    review: Array  # Per sentence, as are the rest
    start: Array
    length: Array  # uint8; meaningless where appeal is 0
    appeal: Array

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        from saywhy.index.inversion import invert

        records, evidence, sentences = corpus.records, corpus.evidence, corpus.evidence.sentences
        by_review = sentences.review.searchsorted(np.arange(len(records) + 1, dtype=np.int32))
        order, sizes = np.lexsort((-records.day, records.item)), np.diff(by_review)
        columns = [Column(dtype) for dtype in (np.int32, np.int32, np.uint8, np.uint8)]
        for reviews in chunks(len(order), 1 << 16):
            rows, _ = gather(by_review, order[reviews])
            start = sentences.start[rows]
            length = (sentences.end[rows] - start).astype(np.uint8)
            values = sentences.review[rows], start, length, sentences.appeal[rows]
            for column, value in zip(columns, values, strict=True):
                column.add(value)
        return cls(
            evidence.words,
            *invert(evidence.sentence_words, by_review, order),
            bounds_of(np.bincount(records.item, sizes, corpus.n_items).astype(np.int64)).astype(np.int32),
            np.bincount(records.item[sizes > 0], minlength=corpus.n_items).astype(np.int32),
            *(column.finish() for column in columns),
        )

    def without(self, gone: Array) -> Self:
        """A copy without the reviews where a Boolean array is true, nor any word that only they used."""
        columns = {name: Column(getattr(self, name).dtype) for name in Postings._fields}
        bounds = np.zeros_like(self.bounds)
        for rows in chunks(len(self.sentence)):
            kept = np.flatnonzero(~gone[self.review[self.sentence[rows]]])
            bounds += kept.searchsorted(self.bounds - rows.start)
            for name, column in columns.items():
                column.add(getattr(self, name)[rows][kept])
        used = np.flatnonzero(np.diff(bounds))
        return replace(
            self,
            words=Strings.of([self.words[row] for row in used.tolist()]),
            bounds=np.append(bounds[used], bounds[-1]),
            **{name: column.finish() for name, column in columns.items()},
        )

    @cached_property
    def postings(self) -> Callable[[str], Postings]:
        words, bounds, columns = self.words, self.bounds, (self.sentence, self.stance, self.position)

        @lru_cache(CACHED_WORDS)
        def postings(word: str) -> Postings:
            run = slice(0) if (row := words.find(word)) < 0 else slice(*bounds[row : row + 2].tolist())
            return Postings(*(column[run] for column in columns))

        return postings

    def starting_with(self, prefix: str) -> list[str]:
        rows = range(*(bisect_left(self.words, key) for key in (prefix, prefix + "\U0010ffff")))
        return [self.words[row] for row in rows]

    def by_item(self, sentence: Array, values: Array, items: int) -> Array:
        """The sum for each item, of values that belong to ascending sentences."""
        sums = np.zeros(items, np.float32)
        if len(sentence) < len(self.item_sentences):  # The shorter array is looked up in the longer.
            np.add.at(sums, self.item_sentences.searchsorted(sentence, "right") - 1, values)
        else:
            bounds = sentence.searchsorted(self.item_sentences)
            [spoken] = (bounds[1:] > bounds[:-1]).nonzero()
            sums[spoken] = np.add.reduceat(values, bounds[spoken])
        return sums

    def passage(self, sentence: int) -> Passage:
        start = self.start.item(sentence)
        return Passage(self.review.item(sentence), start, start + self.length.item(sentence))
