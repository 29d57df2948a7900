"""Tokenised reviews, as a miner reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from saywhy.arrays import Array, owners
from saywhy.text.language import readable
from saywhy.text.tokens import Tokens

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged


@dataclass(frozen=True)
class Batch:
    """Tokenised reviews. Text 2r is the title of review r, and text 2r + 1 its body."""

    tokens: Tokens
    rating: Array  # float32 stars per review, or NaN
    context: list[str | None]  # The context column of each review, as the file spells it.
    english: Array  # bool per review; the others give no opinions and teach nothing.

    @staticmethod
    def read(texts: pl.Series, rating: Array, context: list[str | None]) -> "Batch":
        # Numba is imported only once there is text to read.
        from saywhy.text.tokenize import tokenize

        tokens = tokenize(texts)
        read = np.where(readable()[tokens.language], 1, -1) * np.diff(tokens.sentence_bounds)
        english = np.bincount(owners(tokens.text_bounds[::2]), read, len(rating)) >= 0
        return Batch(tokens, rating.copy(), context, english)  # A copy is writable, as kernels expect.

    @cached_property
    def tagged(self) -> "Tagged":
        from saywhy.mining.tagger.opinions import tag

        return tag(self.tokens)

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
