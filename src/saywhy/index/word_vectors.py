"""The shipped word vectors, adapted to a corpus by the sentences that its words stand in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, Stored, Strings, column_counts, turns, unit
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.word_usage import usage_counts
from saywhy.index.words import WordIndex
from saywhy.matrices import affordable, top
from saywhy.mining.evidence import Evidence, Vocabulary
from saywhy.spool import chunks
from saywhy.text.forms import lookup
from saywhy.text.search_vectors import search_vectors


@dataclass(frozen=True)
class Settings:
    words: int = 16_000  # The commonest so many get a vector, and can be a request's neighbours.
    sampled_tokens: int = 3_000_000
    smoothing: float = 1e-3  # A word with this share of all tokens counts half in a sentence's vector.
    context: float = 0.5  # The length of the context vector beside the shipped one, which has length 1
    context_damping: int = 10  # With this many uses, a word's context has half of that length.
    neighbours: int = 20  # Of a word, at most,
    related: float = 0.4  # with a cosine above this
    prepared: int = 8_000  # A fit finds those of at most this many of the commonest words,
    tokens_each: int = 2_000  # and of one for this many tokens, so that it takes 2% longer at most.
    leading: int = 48  # Other words' neighbours are first sought in this many dimensions,
    shortlist: int = 15  # and this many times too many of them.
    common: float = 0.02  # The share of all terms at which one has an idf of log 2
    item_damping: float = 0.3  # Added to the length of each item's vector, as a share of the median


SETTINGS = Settings()
BATCH = 256  # Words that a fit works on at a time
SENTENCES = 1 << 15  # Likewise
GROUPS = 128


@dataclass(frozen=True)
class WordVectors(Stored):
    """A word's vector is its shipped one plus the mean vector of its sentences' other words.

    So "couch" moves towards "multiplayer" among games, and a word that is new to the package gets a meaning.
    """

    words: Strings
    vectors: Array  # int8, in rows of about the same length
    nearest: Array  # int16: the rows of the commonest words' neighbours, and then -1
    usage: Array  # Each word's `usage_counts` at the fit
    by_item: Array  # float16: each fitted item's sum over the terms that set it apart, in leading dimensions

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        cells = evidence.sentence_words
        step = max(cells.nnz // SETTINGS.sampled_tokens, 1)
        # In chunks, since a sample of a mapped array draws all of it into memory.
        parts = chunks(cells.shape[0] + 1, SENTENCES * step)
        cells = vstack(
            [cells[np.arange(*part.indices(cells.shape[0])[:2], step)] for part in parts], format="csr"
        )
        by_word = np.ones(cells.nnz, np.float32), evidence.column_word.take(cells.indices), cells.indptr
        cells = csr_array(by_word, (cells.shape[0], len(evidence.words)))
        uses = column_counts(cells)
        _, rows = top(uses[None].astype(np.float32), SETTINGS.words, above=0)
        words, uses = [evidence.words[row] for row in rows.tolist()], uses[rows].astype(np.float32)
        cells = cells[:, rows]
        shipped, share = unit(search_vectors(words)), uses / max(uses.sum(), 1)
        weighted = (shipped - share @ shipped) / (1 + share / SETTINGS.smoothing)[:, None]
        blocks = (cells[first : first + SENTENCES] for first in range(0, cells.shape[0], SENTENCES))
        context = sum(block.T @ (block @ weighted) for block in blocks) / uses[:, None] - weighted
        length = SETTINGS.context * uses / (uses + SETTINGS.context_damping)
        adapted = unit(shipped + length[:, None] * unit(context - share @ context))
        vectors = np.round(256 * adapted).clip(-127, 127).astype(np.int8)
        prepared = min(SETTINGS.prepared, evidence.sentence_words.nnz // SETTINGS.tokens_each, len(words))
        return cls(Strings.of(words), vectors, _nearest(vectors, prepared), adapted[:0], adapted[:0])

    def with_usage(self, index: WordIndex) -> Self:
        parts = (self.listed[first : first + BATCH] for first in range(0, len(self.listed) + 1, BATCH))
        return replace(self, usage=np.concatenate([usage_counts(index, words) for words in parts]))

    def with_items(self, embeddings: ItemEmbeddings, vocabulary: Vocabulary) -> Self:
        row = lookup(vocabulary.words.tolist(), self._rows, -1)
        [known] = (row >= 0).nonzero()
        idf = np.log1p(SETTINGS.common / (embeddings.shares[known] + 1e-9), dtype=np.float32)
        leading = self._unit(row[known])[:, -affordable(self.vectors.shape[1], len(embeddings.vectors)) :]
        sums = embeddings.terms[:, known] @ (leading * idf[:, None])
        has_text = sums.any(axis=1)
        sums[has_text] -= sums.sum(axis=0) / max(has_text.sum(), 1)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        sums /= lengths + SETTINGS.item_damping * np.median(lengths) + 1e-9
        return replace(self, by_item=sums.astype(np.float16))

    def without(self, words: set[str]) -> Self:
        """A copy without these words; or itself, if it has none of them."""
        if words.isdisjoint(self.listed):
            return self
        [rows] = np.array([word not in words for word in self.listed]).nonzero()
        moved = np.full(len(self.listed) + 1, -1, np.int16)
        moved[rows] = np.arange(len(rows))
        return replace(
            self,
            words=Strings.of([self.listed[row] for row in rows.tolist()]),
            vectors=self.vectors[rows],
            nearest=moved[self.nearest[rows[rows < len(self.nearest)]]],
            usage=self.usage[rows],
        )

    @cached_property
    def listed(self) -> list[str]:
        """Commonest first."""
        return self.words.tolist()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.listed, count()))

    @cached_property
    def _scales(self) -> Array:
        squares = np.einsum("ij,ij->i", self.vectors, self.vectors, dtype=np.int32)
        return (1 / np.sqrt(squares + 1e-20)).astype(np.float32)

    def _unit(self, rows: Array) -> Array:
        return self.vectors.take(rows, axis=0) * self._scales.take(rows)[:, None]

    @cached_property
    def _items(self) -> Array:
        return self.by_item.astype(np.float32)

    def similarities(self, vector: Array) -> Array:
        """Per fitted item: how far its terms are like a vector."""
        return self._items.dot(vector[-self._items.shape[1] :])

    def vector(self, text: str) -> Array:
        """The unit vector of a word or a phrase, which need not be in the corpus; or zeros."""
        row = self._rows.get(text)
        return unit(search_vectors([text]))[0] if row is None else self.vectors[row] * self._scales[row]

    def usage_in(self, index: WordIndex, words: Sequence[str]) -> Array:
        """The `usage_counts` of some words in the fitted index, which is read only for rare ones."""
        rows = [self._rows.get(word, -1) for word in words]
        if not self.listed:
            return usage_counts(index, words)
        counts = self.usage.take(rows, axis=0)
        if rare := [place for place, row in enumerate(rows) if row < 0]:
            counts[rare] = usage_counts(index, [words[place] for place in rare])
        return counts

    def neighbours(self, text: str) -> dict[str, float]:
        """The nearest words with their cosines, nearest first."""
        vector, listed = self.vector(text), self.listed
        if (row := self._rows.get(text, len(listed))) < len(self.nearest):
            rows = self.nearest[row][self.nearest[row] >= 0].astype(np.intp)
        elif not np.count_nonzero(vector):
            return {}
        elif len(listed) > (most := SETTINGS.shortlist * SETTINGS.neighbours):
            # The leading dimensions, which come last, choose a few.
            distances = (-vector[-SETTINGS.leading :]).dot(self._leading)
            [rows] = (distances < np.partition(distances, most)[most]).nonzero()
        else:
            rows = np.arange(len(listed))
        cosines = self.vectors.take(rows, axis=0).astype(np.float32).dot(vector) * self._scales.take(rows)
        near = (-cosines).argsort()[: SETTINGS.neighbours]
        pairs = zip(rows.take(near).tolist(), cosines.take(near).tolist(), strict=True)
        return {listed[row]: cosine for row, cosine in pairs if cosine > SETTINGS.related}

    @cached_property
    def _leading(self) -> Array:
        return np.ascontiguousarray(self.vectors[:, -SETTINGS.leading :].T) * self._scales


def _nearest(vectors: Array, count: int) -> Array:
    """The rows of the neighbours of the first so many vectors, filled up with -1."""
    table, nearest = unit(vectors.astype(np.float32)), np.full((count, SETTINGS.neighbours), -1, np.int16)
    room = np.empty((BATCH, len(table)), np.float32)
    for first in range(0, count, BATCH):
        batch = table[:count][first : first + BATCH]
        cosines = np.matmul(batch, table.T, room[: len(batch)])
        # Where most words are alike, few must be sorted: no neighbour is below the bests of so many groups.
        groups = cosines[:, : min(len(table) // GROUPS, 32) * GROUPS].reshape(len(cosines), -1, GROUPS)
        bests = np.sort(groups.max(axis=1, initial=SETTINGS.related))
        cells = np.flatnonzero(cosines >= bests[:, -SETTINGS.neighbours, None])
        word, other = np.divmod(cells, len(table))
        other, turn = other[np.lexsort((-cosines.take(cells), word))], turns(word)
        kept = turn < SETTINGS.neighbours
        nearest[first + word[kept], turn[kept]] = other[kept]
    return nearest
