"""Reviews as the batches that a miner reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.reviews import TEXT_SCHEMA, Partition, Reviews
from saywhy.mining.miner import Batch
from saywhy.text.language import is_english
from saywhy.text.tokenize import tokenize

BATCH_BYTES = 16_000_000  # More text than this is read in pieces, so long reviews take no more memory.


@dataclass(frozen=True)
class Part:
    """All that a worker needs of one partition. It pickles without the text, where that is on disk."""

    load: Partition
    rating: Array
    context: pl.Series
    first_row: int

    def batches(self) -> Iterator[tuple[pl.Series, Batch]]:
        """Its reviews, in one batch or more, each with its texts in the batch's order."""
        frame = self.load()
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes(frame)) // BATCH_BYTES)) + 1
        for start, end in pairwise([0, *cuts.tolist(), len(frame)]):
            texts = interleave(frame["title"][start:end], frame["text"][start:end])
            yield texts, _batch(texts, self.rating[start:end], self.context[start:end].to_list())


def parts_of(reviews: Reviews) -> list[Part]:
    """At least one part, even of no reviews."""
    rating, context = reviews.table["rating"].to_numpy(), reviews.table["context"]
    parts = [
        Part(load, rating[start:end], context[start:end], start)
        for load, (start, end) in zip(reviews.partitions, pairwise(reviews.bounds.tolist()), strict=True)
        if end > start
    ]
    return parts or [Part(TEXT_SCHEMA.to_frame, rating, context, 0)]


def sizes(frame: pl.DataFrame) -> Array:
    """The bytes of each review's title and text."""
    title, text = (frame[name].str.len_bytes().fill_null(0).to_numpy() for name in ("title", "text"))
    return title.astype(np.int64) + text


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
    return _batch(both, np.array(blank if ratings is None else ratings, np.float32), contexts or blank)


def _batch(texts: pl.Series, rating: Array, context: list[str | None]) -> Batch:
    tokens = tokenize(texts)
    english = is_english(tokens, tokens.sentence_bounds[tokens.text_bounds[::2]])
    return Batch(tokens, rating.copy(), context, english)  # A copy is writable, as kernels expect.
