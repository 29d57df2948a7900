"""The inverted index: where each word occurs in the reviews, sentence by sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, bounds_of, gather, index_type, owners, ranges, stable_order
from saywhy.index.corpus import Corpus
from saywhy.index.passages import Passage
from saywhy.index.postings import SENTENCE_SHIFT
from saywhy.index.word_list import WordList
from saywhy.mapping import patched
from saywhy.spool import Column, spooled
from saywhy.workers import shuffle

BLOCK = 1 << 32 - SENTENCE_SHIFT  # Sentences are indexed this many at a time, so a stored one has 32 bits.
CACHED_WORDS = 1_024
LONG = 1 << 18  # Of a word with more postings, only those that are asked for are read.
SEARCH_COST = 16  # To search for a posting takes as long as to pass over this many.
ITEM_TABLE = 64  # The most cells for each item in the table from postings to items


@dataclass(frozen=True)
class WordIndex(Stored):
    """Sentences are numbered by item, and then from the newest review on, so an item's postings are adjacent.

    Each block of sentences is inverted alone, and a word's postings in one block are a run.
    """

    words: WordList
    word_runs: Array  # Word w has runs word_runs[w] to word_runs[w + 1].
    run_start: Array
    run_length: Array
    stored_runs: Array  # The runs, in the order in which they are stored
    blocks: Array  # Each block's bounds in `stored`,
    block_runs: Array  # and in `stored_runs`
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
            keyed, ends = keyed_postings(cells, corpus.evidence.column_word, rows, within)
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
        postings, runs = [], []
        for arrays in shuffle(split, corpus.evidence.blocks(), combine):
            for column, values in zip(columns, arrays, strict=True):
                column.add(values)
            postings.append(len(arrays[2]))
            runs.append(len(arrays[0]))
        word, length, stored, *by_sentence = (column.finish() for column in columns)
        starts, lengths = bounds_of(length), np.bincount(records.item, sizes, corpus.n_items).astype(np.int64)
        words, by_word = corpus.evidence.words, stable_order(word)
        stored_runs = np.empty_like(by_word)
        stored_runs[by_word] = np.arange(len(by_word))
        return cls(
            WordList.of(words, np.bincount(word, length, len(words)).astype(index_type(bounds[-1]))),
            bounds_of(np.bincount(word, minlength=len(words))).astype(index_type(len(word))),
            spooled(starts.astype(index_type(starts[-1])).take(by_word)),
            spooled(length.astype(np.min_scalar_type(length.max(initial=0))).take(by_word)),
            spooled(stored_runs),
            bounds_of(postings),
            bounds_of(runs),
            stored,
            bounds_of(lengths),
            np.bincount(records.item[sizes > 0], minlength=corpus.n_items).astype(np.int32),
            lengths.astype(np.int32),
            *map(spooled, (order, bounds.astype(index_type(bounds[-1])), places)),
            *by_sentence,
        )

    def uses(self, word: str) -> int:
        """The number of sentences that have a word."""
        return self.words.uses.item(row) if (row := self.words.row(word)) >= 0 else 0

    @cached_property
    def postings(self) -> Callable[[str], Array]:
        """A word's postings, ascending, as int64 with whole sentence numbers."""

        @lru_cache(max(min(CACHED_WORDS, (1 << 34) // (len(self.stored) + 1)), 32))
        def postings(word: str) -> Array:
            starts, lengths, bases = self._runs(word)
            runs = map(self.stored.__getitem__, map(slice, starts.tolist(), (starts + lengths).tolist()))
            whole = bases.repeat(lengths)
            whole += np.concatenate([self.stored[:0], *runs])
            return whole

        return postings

    def covering(self, word: str, starts: Array, ends: Array | None = None) -> Array:
        """Ascending postings of a word, among which are all in some ascending ranges of postings.

        With no `ends`, each range is a sentence.
        """
        if self.uses(word) <= LONG + SEARCH_COST * len(starts):
            return self.postings(word)
        if ends is None:
            starts = starts[np.diff(starts, prepend=-1) > 0]
            ends = starts + (1 << SENTENCE_SHIFT)
        (runs, lengths, bases), span = self._runs(word), BLOCK << SENTENCE_SHIFT
        # A row for each range and run that meet
        rows, bounds = ranges(ends.searchsorted(bases, "right"), starts.searchsorted(bases + span))
        run, [met] = owners(bounds), np.diff(bounds).nonzero()
        edges = (np.array([starts[rows], ends[rows] - 1]) - bases[run]).clip(0, span - 1).astype(np.uint32)
        found = np.empty(edges.shape, np.int64)
        for start, length, first, last in np.array([runs, lengths, bounds[:-1], bounds[1:]]).T[met].tolist():
            stored = self.stored[start : start + length]
            found[0, first:last] = stored.searchsorted(edges[0, first:last])
            found[1, first:last] = stored.searchsorted(edges[1, first:last], "right")
        places = ranges(*found + runs[run])[0]
        return self.stored.take(places) + bases[run].repeat(found[1] - found[0])

    def _runs(self, word: str) -> tuple[Array, Array, Array]:
        """The starts, lengths and `_bases` of a word's runs."""
        row = self.words.row(word)
        own = slice(*self.word_runs[row : row + 2].tolist()) if row >= 0 else slice(0)
        return self.run_start[own], self.run_length[own], self._bases(self.run_start[own])

    def _bases(self, starts: Array) -> Array:
        """What makes the sentence numbers whole in the runs that start here."""
        return self.blocks[1:].searchsorted(starts, "right") * (BLOCK << SENTENCE_SHIFT)

    def sample(self, words: Sequence[str], steps: Array) -> tuple[Array, Array]:
        """Every so-many-th posting of each of some words, and how many each has of them."""
        rows = np.array([*map(self.words.row, words)], np.int64)
        runs, bounds = ranges(self.word_runs.take(rows, mode="clip"), self.word_runs.take(rows + 1))
        starts, step = self.run_start.take(runs).astype(np.int64), steps.repeat(bounds[1:] - bounds[:-1])
        # Each is the step's multiple, and so not a run's first, which is always one of a few items.
        firsts = -(-starts // step)
        multiples, taken = ranges(firsts, -(-(starts + self.run_length.take(runs)) // step))
        counts, taken = taken[1:] - taken[:-1], taken.take(bounds)
        multiples *= step.repeat(counts)
        postings = self._bases(starts).repeat(counts)
        postings += self.stored.take(multiples)
        return postings, taken[1:] - taken[:-1]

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
        shift = (edges.item(-1) // (ITEM_TABLE * len(edges))).bit_length()
        cells = np.append(-(-edges[:-1] >> shift), (edges.item(-1) >> shift) + 1)
        table = np.arange(len(edges) - 1, dtype=np.int32).repeat(np.diff(cells))
        table[edges >> shift] = -1
        return shift, table

    @cached_property
    def item_edges(self) -> Array:
        """The least posting that each item could have."""
        return self.item_sentences << SENTENCE_SHIFT

    def review_of(self, sentence: Array | int) -> Array:
        bounds = self.review_sentences  # A search with another type would copy them.
        return self.reviews.take(bounds[1:].searchsorted(np.asarray(sentence, bounds.dtype), "right"))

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
        owner = self.word_runs.searchsorted(runs.astype(self.word_runs.dtype), "right") - 1
        changed, word = np.unique(owner, return_inverse=True)
        words, lost = self.words.without(changed, np.bincount(word, self.run_length[runs] - lengths))
        index = replace(
            self,
            words=words,
            run_length=patched(self.run_length, runs, lengths),
            stored=patched(self.stored, places, postings),
            start=patched(self.start, sentences, 0),
            length=patched(self.length, sentences, 0),
            quotability=patched(self.quotability, sentences, 0),
        )
        return index, lost

    def _closed_up(self, block: int, sentences: Array) -> tuple[Array, Array, Array, Array]:
        """The runs that have these sentences, their lengths without them, and the postings that change.

        The rest of a run moves up and leaves zeros at its end, so that no gap shows where a word was.
        """
        first, end = self.blocks[block : block + 2].tolist()
        gone = np.zeros(BLOCK, bool)
        gone[sentences] = True
        hits = first + np.flatnonzero(gone.take(self.stored[first:end] >> SENTENCE_SHIFT))
        own = self.stored_runs[slice(*self.block_runs[block : block + 2])]
        runs = own[np.unique(self.run_start[own].searchsorted(hits, "right") - 1)]
        bounds = bounds_of(self.run_length[runs])
        run = owners(bounds)
        turn = np.arange(len(run)) - bounds[run]
        places = self.run_start[runs][run] + turn
        old, new = self.stored[places], np.zeros(len(run), np.uint32)
        is_kept = ~gone.take(old >> SENTENCE_SHIFT)
        lengths = np.bincount(run[is_kept], minlength=len(runs))
        new[turn < lengths[run]] = old[is_kept]
        return runs, lengths, places[new != old], new[new != old]
