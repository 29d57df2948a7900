"""The shipped word vectors, adapted to a corpus by the sentences that its words stand in."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, Strings, column_counts, unit
from saywhy.index.words import WordIndex
from saywhy.matrices import top
from saywhy.mining.evidence import Evidence
from saywhy.text.vectors import word_vectors


@dataclass(frozen=True)
class Settings:
    words: int = 16_000  # The commonest so many get a vector, and can be a request's neighbours.
    sampled_tokens: int = 3_000_000
    smoothing: float = 1e-3  # A word with this share of all tokens counts half in a sentence's vector.
    context: float = 0.5  # The length of the context vector beside the shipped one, which has length 1
    context_damping: int = 10  # With this many uses, a word's context has half of that length.


SETTINGS = Settings()


@dataclass(frozen=True)
class WordVectors(Stored):
    """A word's vector is its shipped one plus the mean vector of its sentences' other words.

    So "couch" moves towards "multiplayer" among games, and a word that is new to the package gets a meaning.
    """

    words: Strings
    vectors: Array  # float16, in unit rows

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        cells = evidence.sentence_words
        cells = cells[:: max(cells.nnz // SETTINGS.sampled_tokens, 1)]
        uses = column_counts(cells)
        _, rows = top(uses[None].astype(np.float32), SETTINGS.words, above=0)
        words, uses = [evidence.words[row] for row in rows.tolist()], uses[rows].astype(np.float32)
        cells = csr_array((np.ones(cells.nnz, np.float32), cells.indices, cells.indptr), cells.shape)[:, rows]
        shipped, share = word_vectors(words), uses / max(uses.sum(), 1)
        weighted = (shipped - share @ shipped) / (1 + share / SETTINGS.smoothing)[:, None]
        context = (cells.T @ (cells @ weighted)) / uses[:, None] - weighted
        length = SETTINGS.context * uses / (uses + SETTINGS.context_damping)
        adapted = unit(shipped + length[:, None] * unit(context - share @ context))
        return cls(Strings.of(words), adapted.astype(np.float16))

    def within(self, index: WordIndex) -> Self:
        """A copy with only the words that an index still has."""
        rows = [row for row, word in enumerate(self.listed) if index.uses(word)]
        return type(self)(Strings.of([self.listed[row] for row in rows]), self.vectors[rows])

    @cached_property
    def listed(self) -> list[str]:
        """Commonest first."""
        return self.words.tolist()

    @cached_property
    def _table(self) -> tuple[dict[str, int], Array]:
        return dict(zip(self.listed, count())), self.vectors.astype(np.float32)

    def neighbours(self, word: str, n: int, above: float) -> dict[str, float]:
        """The n nearest words with their cosines, nearest first. The word need not be in the corpus."""
        rows, table = self._table
        cosines = table @ (table[rows[word]] if word in rows else word_vectors([word])[0])
        [near] = (cosines > above).nonzero()
        near = near[(-cosines[near]).argsort(kind="stable")[:n]]
        return {self.listed[row]: cosines.item(row) for row in near.tolist()}
