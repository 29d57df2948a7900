"""The inverted index: where each word occurs in the reviews, sentence by sentence."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from saywhy.arrays import Array, Groups, Stored, Strings, bounds_of, gather, index_type, owners, stable_order
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.index.postings import SENTENCE_SHIFT
from saywhy.mapping import patched
from saywhy.spool import Column
from saywhy.workers import shuffle

BLOCK = 1 << 32 - SENTENCE_SHIFT  # Sentences are indexed this many at a time, so a stored one has 32 bits.
CACHED_WORDS = 1_024
ITEM_TABLE = 1 << 16  # The most cells in the table from postings to items
SIGNPOSTS = 16  # One word in this many is held in a list,
COMMON = 12_000  # and so are at most this many of the commonest.


@dataclass(frozen=True)
class WordIndex(Stored):
    """Sentences are numbered by item, and then from the newest review on, so an item's postings are adjacent.

    Each block of sentences is inverted alone, and a word's postings in one block are a run.
    """

    words: Strings  # Sorted, in lower case and without accents. An erased one is all NULs.
    word_uses: Array  # How many sentences have each
    by_word: Groups  # Each word's runs
    run_word: Array
    run_start: Array  # Ascending
    run_length: Array
    blocks: Array  # Each block's bounds in `stored`
    stored: Array  # uint32: the postings, with sentences numbered within their block
    item_sentences: Array  # Item i has sentences item_sentences[i] to item_sentences[i + 1].
    item_reviews: Array  # Per item: how many of its reviews have text,
    item_lengths: Array  # and how many sentences they have
    reviews: Array  # Their rows, in the order of their sentences
    review_sentences: Array  # The bounds of those reviews' sentences
    places: Array  # Per row: its place in `reviews`
    start: Array  # Per sentence, as are the rest
    length: Array  # uint8; meaningless where quotability is 0
    quotability: Array

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        from saywhy.index.inversion import invert, keyed_postings

        records, sentences, cells = corpus.records, corpus.evidence.sentences, corpus.evidence.sentence_words
        by_review = sentences.review.searchsorted(np.arange(len(records) + 1, dtype=np.int32))
        order, sizes = np.lexsort((-records.day, records.item)).astype(np.int32), np.diff(by_review)
        bounds, start_type = bounds_of(sizes[order]), np.min_scalar_type(sentences.start.max(initial=0))

        places, edges = np.empty_like(order), np.append(np.arange(0, bounds[-1], BLOCK), bounds[-1])
        places[order] = np.arange(len(order))

        def split(block: tuple[slice, slice]) -> list[tuple[Array, Array]]:
            own = np.sort(places[block[0]])
            rows, numbers = gather(by_review, order[own])[0], gather(bounds, own)[0]
            cuts, start, within = numbers.searchsorted(edges), sentences.start.take(rows), numbers % BLOCK
            keyed, ends = keyed_postings(cells, rows, within)
            length = (sentences.end.take(rows) - start).astype(np.uint8)
            spans = (
                within.astype(np.int32),
                start.clip(0).astype(start_type),
                length,
                sentences.quotability.take(rows),
            )
            return [(keyed, ends[cuts]), *((values, cuts) for values in spans)]

        def combine(keyed: Array, numbers: Array, *spans: Array) -> tuple[Array, ...]:
            in_order = stable_order(numbers)
            return *invert(keyed), *(values.take(in_order) for values in spans)

        columns = [Column(dtype) for dtype in (np.int32, np.int32, np.uint32, start_type, np.uint8, np.uint8)]
        postings = []
        for arrays in shuffle(split, corpus.evidence.blocks(), combine):
            for column, values in zip(columns, arrays, strict=True):
                column.add(values)
            postings.append(len(arrays[2]))
        word, length, stored, *by_sentence = (column.finish() for column in columns)
        starts, lengths = bounds_of(length), np.bincount(records.item, sizes, corpus.n_items).astype(np.int64)
        return cls(
            corpus.evidence.words,
            np.bincount(word, length, len(corpus.evidence.words)).astype(index_type(bounds[-1])),
            Groups.by(word, len(corpus.evidence.words)),
            word,
            starts[:-1].astype(index_type(starts[-1])),
            length,
            bounds_of(postings),
            stored,
            bounds_of(lengths),
            np.bincount(records.item[sizes > 0], minlength=corpus.n_items).astype(np.int32),
            lengths.astype(np.int32),
            order,
            bounds,
            places,
            *by_sentence,
        )

    @cached_property
    def _row(self) -> Callable[[str], int]:
        @lru_cache(16 * CACHED_WORDS)
        def find(word: str) -> int:
            row = self._first_from(word)
            return row if row < len(self.words) and self.words[row] == word else -1

        return find

    def uses(self, word: str) -> int:
        """The number of sentences that have a word."""
        return self.word_uses.item(row) if (row := self._row(word)) >= 0 else 0

    @cached_property
    def postings(self) -> Callable[[str], Array]:
        """A word's postings, ascending, as int64 with whole sentence numbers."""

        @lru_cache(max(min(CACHED_WORDS, (1 << 34) // (len(self.stored) + 1)), 32))
        def postings(word: str) -> Array:
            runs = self.by_word[self._row(word)]
            starts, lengths = self.run_start.take(runs), self.run_length.take(runs).tolist()
            whole, at = np.empty(sum(lengths), np.int64), 0
            for start, length, base in zip(starts.tolist(), lengths, self._bases(starts), strict=True):
                np.add(self.stored[start : start + length], base, whole[at : at + length])
                at += length
            return whole

        return postings

    def sample(self, words: Sequence[str], steps: Array) -> tuple[Array, Array]:
        """Every so-many-th posting of each of some words, and how many each has of them."""
        runs, bounds = self.by_word.take(np.array([*map(self._row, words)], np.int64))
        word = owners(bounds)
        starts, step = self.run_start.take(runs), steps.take(word)
        skip = -starts % step  # Not each run's first, which is always one of a few items
        counts = (self.run_length.take(runs) - skip + step - 1) // step
        firsts = counts.cumsum() - counts
        places = np.arange(counts.sum()) * step.repeat(counts) + (starts + skip - firsts * step).repeat(
            counts
        )
        postings = self.stored.take(places) + self._bases(starts).repeat(counts)
        return postings, np.bincount(word, counts, len(words)).astype(np.int64)

    def _bases(self, starts: Array) -> Array:
        """What makes the sentence numbers whole in the runs that start here."""
        return (self.blocks.searchsorted(starts, "right") - 1) * BLOCK << SENTENCE_SHIFT

    def starting_with(self, prefix: str) -> list[str]:
        rows = range(self._first_from(prefix), self._first_from(prefix + "\U0010ffff"))
        return [word for row in rows if not (word := self.words[row]).startswith("\0")]

    def _first_from(self, word: str) -> int:
        """The first row whose word is not erased, and does not come before this one."""
        rows, spellings = self._signposts
        place, words = bisect_left(spellings, word), self.words
        row, end = rows[place], rows[place + 1]
        if spellings[place : place + 1] == [word]:
            return end
        while row < end and words[row] < word:  # An erased word comes before any other.
            row += 1
        return row

    @cached_property
    def _signposts(self) -> tuple[list[int], list[str]]:
        """Some of the rows, between 0 and the end, and their words. A list is far quicker to search."""
        is_post = self.word_uses > np.sort(self.word_uses)[-COMMON:][:1]
        is_post[::SIGNPOSTS] = True
        posts = {row: self.words[row] for row in is_post.nonzero()[0].tolist()}
        rows = [row for row, word in posts.items() if not word.startswith("\0")]
        return [0, *rows, len(self.words)], [posts[row] for row in rows]

    def by_item(self, postings: Array, values: Array, items: int) -> Array:
        """The sum for each item, of values that belong to ascending postings. It suits long lists."""
        sums, edges = np.zeros(items, np.float32), self.item_edges
        bounds = postings.searchsorted(edges)
        [spoken] = (bounds[1:] > bounds[:-1]).nonzero()
        sums[spoken] = np.add.reduceat(values, bounds[spoken])
        return sums

    def items_of(self, postings: Array) -> Array:
        """The item of each posting. A table answers for most, in a fraction of the time of a search."""
        shift, table = self._item_table
        items = table.take(postings >> shift)
        [unsure] = (items < 0).nonzero()
        items[unsure] = self.item_edges.searchsorted(postings.take(unsure), "right") - 1
        return items

    @cached_property
    def _item_table(self) -> tuple[int, Array]:
        """The item of all postings that are equal when shifted so far, or -1 where they have several."""
        edges = self.item_edges
        shift = (edges.item(-1) // ITEM_TABLE).bit_length()
        cells = np.append(-(-edges[:-1] >> shift), (edges.item(-1) >> shift) + 1)
        table = np.arange(len(edges) - 1, dtype=np.int32).repeat(np.diff(cells))
        table[edges >> shift] = -1
        return shift, table

    @cached_property
    def item_edges(self) -> Array:
        """The least posting that each item could have."""
        return self.item_sentences << SENTENCE_SHIFT

    def review_of(self, sentence: Array | int) -> Array:
        return self.reviews.take(self.review_sentences.searchsorted(sentence, "right") - 1)

    def sentences_of(self, row: int) -> range:
        return range(*self.review_sentences[self.places[row] :][:2].tolist())

    def passage(self, sentence: int) -> Passage:
        start = self.start.item(sentence)
        return Passage(int(self.review_of(sentence)), start, start + self.length.item(sentence))

    def without(self, rows: Array) -> tuple[Self, list[str]]:
        """A copy with these reviews erased, and the words that only they used. It reads only their blocks."""
        sentences = gather(self.review_sentences, np.unique(self.places[rows]))[0]
        block = sentences // BLOCK
        closed = [self._closed_up(b, sentences[block == b] % BLOCK) for b in np.unique(block).tolist()]
        runs, lengths, places, postings = map(np.concatenate, zip(*closed, [sentences[:0]] * 4, strict=True))
        words, word = np.unique(self.run_word[runs], return_inverse=True)
        uses = self.word_uses[words] - np.bincount(word, self.run_length[runs] - lengths).astype(np.int64)
        lost = words[(uses == 0) & (self.word_uses[words] > 0)]
        letters = gather(self.words.bounds, lost)[0]
        index = replace(
            self,
            words=replace(self.words, data=patched(self.words.data, letters, 0)),
            word_uses=patched(self.word_uses, words, uses),
            run_length=patched(self.run_length, runs, lengths),
            stored=patched(self.stored, places, postings),
            start=patched(self.start, sentences, 0),
            length=patched(self.length, sentences, 0),
            quotability=patched(self.quotability, sentences, 0),
        )
        return index, [self.words[row] for row in lost.tolist()]

    def _closed_up(self, block: int, sentences: Array) -> tuple[Array, Array, Array, Array]:
        """The runs that have these sentences, their lengths without them, and the postings that change.

        The rest of a run moves up and leaves zeros at its end, so that no gap shows where a word was.
        """
        first, end = self.blocks[block : block + 2].tolist()
        gone = np.zeros(BLOCK, bool)
        gone[sentences] = True
        hits = first + np.flatnonzero(gone.take(self.stored[first:end] >> SENTENCE_SHIFT))
        runs = np.unique(self.run_start.searchsorted(hits.astype(self.run_start.dtype), "right") - 1)
        bounds = bounds_of(self.run_length[runs])
        run = owners(bounds)
        turn = np.arange(len(run)) - bounds[run]
        places = self.run_start[runs][run] + turn
        old, new = self.stored[places], np.zeros(len(run), np.uint32)
        is_kept = ~gone.take(old >> SENTENCE_SHIFT)
        lengths = np.bincount(run[is_kept], minlength=len(runs))
        new[turn < lengths[run]] = old[is_kept]
        return runs, lengths, places[new != old], new[new != old]
