"""Tokenised reviews, as a miner reads them."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from saywhy.arrays import Array, owners
from saywhy.text.language import LANGUAGES, readable
from saywhy.text.tokens import Tokens

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged


T = TypeVar("T")


def _cached_apart(function: Callable[[Any], T]) -> cached_property[T]:
    """Before Python 3.12 a cached property has one lock for all instances, for which threads would queue."""
    cached = cached_property(function)
    cached.lock = nullcontext()  # type: ignore[attr-defined]
    return cached


@dataclass(frozen=True)
class Batch:
    """Tokenised reviews. Text 2r is the title of review r, and text 2r + 1 its body."""

    tokens: Tokens
    rating: Array  # float32 stars per review, or NaN
    context: list[str | None]  # The context column of each review, as the file spells it.
    language: Array  # uint8 per review: that of most of its tokens, as an index in LANGUAGES

    @cached_property
    def readable(self) -> Array:
        """Whether each review can be read. The others give no opinions and teach nothing."""
        return readable(self.language)

    @staticmethod
    def read(texts: pl.Series, rating: Array, context: list[str | None]) -> "Batch":
        # Numba is imported only once there is text to read.
        from saywhy.text.tokenize import tokenize

        tokens = tokenize(texts)
        sizes = np.zeros((len(rating), len(LANGUAGES)), np.int64)
        np.add.at(sizes, (owners(tokens.text_bounds[::2]), tokens.language), np.diff(tokens.sentence_bounds))
        language = sizes.argmax(1).astype(np.uint8)
        return Batch(tokens, rating.copy(), context, language)  # A copy is writable, as kernels expect.

    @_cached_apart
    def tagged(self) -> "Tagged":
        from saywhy.mining.tagger.opinions import tag

        return tag(self.tokens, self.rows)

    @_cached_apart
    def rows(self) -> Array:
        """Each token's row among the known words."""
        from saywhy.mining.tagger.opinions import rows_of

        return rows_of(self.tokens)

    @cached_property
    def sentence_review(self) -> Array:
        return owners(self.tokens.text_bounds[::2])


def interleave(titles: pl.Series, texts: pl.Series) -> pl.Series:
    return pl.concat([titles, texts]).gather(np.arange(2 * len(texts)).reshape(2, -1).T.ravel())


def batch_of(
    texts: list[str | None],
    ratings: list[float | None] | Array | None = None,
    titles: list[str | None] | None = None,
    contexts: list[str | None] | None = None,
) -> Batch:
    """A batch from plain lists, with an entry per review."""
    blank: list[str | None] = [None] * len(texts)
    both = interleave(pl.Series(titles or blank, dtype=pl.String), pl.Series(texts, dtype=pl.String))
    return Batch.read(both, np.array(blank if ratings is None else ratings, np.float32), contexts or blank)
