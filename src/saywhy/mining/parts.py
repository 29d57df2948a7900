"""A corpus's partitions, as the pieces of work that a pass over it maps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.reviews import TEXT_SCHEMA, Partition, Reviews, in_memory
from saywhy.mining.batches import Batch, interleave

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
            yield texts, Batch.read(texts, self.rating[start:end], self.context[start:end].to_list())


def parts_of(reviews: Reviews) -> list[Part]:
    """Split the reviews into parts: at least one, even of no reviews."""
    rating, context = reviews.table["rating"].to_numpy(), reviews.table["context"]
    parts = [
        Part(load, rating[start:end], context[start:end], start)
        for load, (start, end) in zip(reviews.partitions, pairwise(reviews.bounds.tolist()), strict=True)
        if end > start
    ]
    return parts or [Part(in_memory(TEXT_SCHEMA.to_frame()), rating, context, 0)]


def sizes(frame: pl.DataFrame) -> Array:
    """The bytes of each review's title and text."""
    title, text = (frame[name].str.len_bytes().fill_null(0).to_numpy() for name in ("title", "text"))
    return title.astype(np.int64) + text
