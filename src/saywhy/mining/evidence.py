"""Everything mined from a set of reviews, as arrays in the reviews' order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, Strings
from saywhy.spool import releasing
from saywhy.text.forms import lookup
from saywhy.text.language import readable
from saywhy.text.tokens import Tag
from saywhy.workers import map_in_order

R = TypeVar("R")

BLOCK_REVIEWS = 1 << 15  # A pass over the opinions takes so many reviews at a time,
MOST_BLOCKS = 4_096  # or more where there would be more blocks than this.
CLEAR = 0.2  # An opinion with a smaller score is a mere mention, and counts for neither side.


@dataclass(frozen=True)
class Sentences(Stored):
    """A row per sentence, titles included."""

    review: Array  # int32
    start: Array  # int32 byte offsets in the review's text; -1 in a title
    end: Array
    contexts: Array  # uint32, with bit c for context c
    polarity: Array  # float32 from -1 to 1
    quotability: Array  # uint8: how well it reads as a quote; 0 for one that must never be quoted


@dataclass(frozen=True)
class Opinions(Stored):
    """A row per opinion."""

    sentence: Array  # Ascending
    topic: Array  # int16, or -1
    aspect: Array  # int8, or -1
    score: Array  # float32: signed, and 0 for a neutral mention
    confidence: Array  # float32: that it is an opinion, on this side
    plainness: Array  # float32: the log-odds that its wording adds to its quote score
    contexts: Array  # uint32
    term: Array  # int32: an index in the miner's `terms`
    start: Array  # int32 byte offsets of the term in the review's text; -1 in a title
    end: Array
    cue_start: Array  # uint8 byte offsets of the deciding words in the sentence; both 0 if they do not fit
    cue_end: Array


@dataclass(frozen=True)
class Vocabulary(Stored):
    """The terms of the reviews. A term is a content word's stem with its part of speech."""

    stems: Strings  # Sorted; a stem stands once for each of its tags.
    tags: Array  # uint8: a Tag
    words: Strings  # Each term's commonest spelling, to show.

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def _by_stem(self) -> tuple[dict[str, int], Array]:
        stems = self.stems.tolist()
        rows = {stem: row for row, stem in enumerate(stems)}
        terms = np.full((len(stems) + 1, len(Tag)), -1, np.int32)
        terms[lookup(stems, rows), self.tags] = np.arange(len(stems))
        return rows, terms

    def find(self, stems: list[str]) -> Array:
        """Stems × tags: the term of each, or -1."""
        rows, terms = self._by_stem
        return terms[lookup(stems, rows, -1)]

    def without(self, terms: Array) -> "Vocabulary":
        """A copy in which these terms keep their numbers and lose their spelling."""
        return Vocabulary(self.stems.blank(terms), self.tags, self.words.blank(terms))


@dataclass(frozen=True)
class Evidence:
    aspects: tuple[str, ...]
    contexts: tuple[str, ...]
    topics: tuple[str, ...]
    sentences: Sentences
    opinions: Opinions
    review_contexts: Array  # uint32 per review
    language: Array  # uint8 per review: an index in LANGUAGES
    vocabulary: Vocabulary
    terms: csr_array  # reviews × terms: counts, as uint8
    words: Strings  # Every word that can be searched for: sorted, in lower case and without accents
    column_word: Array  # Each column of `sentence_words` as an index in `words`, which several may share
    # sentences × columns, as uint16, with a cell per token in the order of the text: its position in the low
    # byte and its stance in the high one, as mining/stances.py defines them
    sentence_words: csr_array
    mentions: csr_array  # reviews × items: 1 where a review names another item

    @property
    def readable(self) -> Array:
        """Whether each review is in a language that can be read."""
        return readable(self.language)

    @property
    def block_reviews(self) -> int:
        return max(BLOCK_REVIEWS, len(self.language) // MOST_BLOCKS + 1)

    def blocks(self) -> list[tuple[slice, slice]]:
        """Runs of reviews, each with its opinions, for a pass to map over. There is at least one."""
        count, found = len(self.language), self.opinions.sentence
        reviews = np.append(np.arange(0, max(count, 1), self.block_reviews), count).astype(np.int32)
        opinions = found.searchsorted(self.sentences.review.searchsorted(reviews).astype(found.dtype))
        return [*zip(*(starmap(slice, pairwise(ends.tolist())) for ends in (reviews, opinions)), strict=True)]

    def each_block(self, function: Callable[[tuple[slice, slice]], R]) -> Iterator[R]:
        return releasing(map_in_order(function, self.blocks()))

    def review_of(self, opinions: Array | slice) -> Array:
        return self.sentences.review.take(self.opinions.sentence[opinions])
