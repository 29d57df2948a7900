"""One reviewer is one voice: which reviews are held, and yet count for nothing in an item's score."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings
from saywhy.data.reviews import Partition, Reviews
from saywhy.text.kernels import kernel
from saywhy.workers import map_in_order

# A sketch is a byte from each of so many MinHashes of a text's words and word pairs, then its count of words.
HASHES, BAND = 24, 4
SKETCH_BYTES = HASHES + 1
SKETCHED_BYTES = 600  # From the start of a text
_MULTIPLIERS = np.random.default_rng(0).integers(1 << 32, size=HASHES, dtype=np.uint32) | np.uint32(1)


@dataclass(frozen=True)
class CopySettings:
    """When a review is a copy of an earlier one of the same item."""

    near: float = 0.6  # Jaccard similarity; unrelated reviews of one item share about 0.1.
    same: float = 0.9
    stock_words: int = 8  # A shorter text is a stock phrase, which real customers repeat.
    long_words: int = 20  # A text this long is nobody's stock phrase.
    stock_items: int = 4  # Between the two, it is one if it is said of this many items.
    new_account_items: int = 2  # Whoever has reviewed more is discounted only for the same long text.


def repeated(table: pl.DataFrame) -> Array:
    """A mask of the reviews whose user has a later one of the same item. One with no time is newest."""
    pair = pl.struct("user", "item")
    several = table.with_row_index().filter(pl.col("user").is_not_null() & pair.hash().is_duplicated())
    earlier = several.sort("time", "index", nulls_last=True).filter(~pair.is_last_distinct())
    mask = np.zeros(len(table), bool)
    mask[earlier["index"].to_numpy()] = True
    return mask


def copied(table: pl.DataFrame, sketch: Array, skip: Array, has_accounts: bool = True) -> Array:
    """A mask of the reviews that copy an earlier row's text on the same item, but for the rows to `skip`.

    On a site that `has_accounts`, a review with no user counts as a new account's.
    """
    settings, words = CopySettings(), sketch[:, -1]
    rows = np.flatnonzero((words >= settings.stock_words) & ~skip)
    bands = np.ascontiguousarray(sketch[rows, :HASHES]).view(f"u{BAND}")
    item, similarity = table["item"].hash().to_numpy()[rows], np.zeros(len(table), np.float32)
    for band in bands.T:  # Locality-sensitive hashing: only reviews that share a band are compared.
        buckets = pl.DataFrame({"key": item ^ band, "row": rows}).filter(pl.col("key").is_duplicated())
        pairs = buckets.select(
            "row", first=pl.first("row").over("key"), last=pl.col("row").shift().over("key")
        )
        row, *others = pairs.drop_nulls().to_numpy().T
        for other in others:
            agreement = (sketch[row, :HASHES] == sketch[other, :HASHES]).mean(axis=1)
            similarity[row] = np.maximum(similarity[row], agreement)
    near, is_long = similarity >= settings.near, words >= settings.long_words
    if not near.any():
        return near
    texts = table.with_columns(text=pl.Series(np.ascontiguousarray(sketch[:, :8]).view(np.uint64)[:, 0]))
    is_new, is_stock = (
        texts.select(
            pl.col("user").is_null() | (pl.n_unique("item").over("user") <= settings.new_account_items),
            pl.n_unique("item").over("text") >= settings.stock_items,
        )
        .to_numpy()
        .T
    )
    return (near & is_new & has_accounts & (is_long | ~is_stock)) | (is_long & (similarity >= settings.same))


def sketches(reviews: Reviews, executor: Executor | None = None) -> Array:
    """A row of SKETCH_BYTES for each review."""
    return np.concatenate(
        [
            np.zeros((0, SKETCH_BYTES), np.uint8),
            *map_in_order(_sketches, reviews.partitions, executor=executor),
        ]
    )


def _sketches(partition: Partition) -> Array:
    texts = Strings.of(partition().select(pl.coalesce("text", "title").str.head(SKETCHED_BYTES)).to_series())
    return _minhash(texts.data.copy(), texts.bounds, _MULTIPLIERS)


@kernel
def _minhash(data: Array, bounds: Array, multipliers: Array) -> Array:
    """A word is a run of letters, whatever their case. In other scripts, it ends after three characters."""
    sketch = np.zeros((len(bounds) - 1, SKETCH_BYTES), np.uint8)
    least = np.empty(HASHES, np.uint32)
    for text in range(len(sketch)):
        least[:] = 0xFFFFFFFF
        word, before, words, wide, end = 0, 0, 0, 0, bounds[text + 1]
        for at in range(bounds[text], end + 1):
            byte = data[at] if at < end else 0
            is_letter = byte >= 128 or 97 <= byte | 32 <= 122
            wide += byte >= 0xE3  # The first byte of a character from a script without spaces
            if word and (not is_letter or wide > 3):
                single = np.uint32((word * 0x9E3779B1 >> 16) & 0xFFFFFFFF)
                pair = np.uint32(((word + 31 * before) * 0x5BD1E995 >> 16) & 0xFFFFFFFF)
                for k in range(HASHES):
                    lower = min(np.uint32(single * multipliers[k]), np.uint32(pair * multipliers[k]))
                    least[k] = min(least[k], lower)
                word, before, words, wide = 0, word, words + 1, int(byte >= 0xE3)
            if is_letter:
                word = (word * 131 + (byte | 32)) & 0x3FFFFFFF
        for k in range(HASHES):
            sketch[text, k] = (least[k] >> 3) & 0xFF
        sketch[text, HASHES] = min(words, 255)
    return sketch
