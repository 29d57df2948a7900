"""One reviewer is one voice: which reviews are held, and yet count for nothing in an item's score."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from saywhy.arrays import Array, Groups, Strings, stable_order
from saywhy.data.reviews import Partition, Reviews
from saywhy.spool import Column
from saywhy.text.kernels import kernel
from saywhy.workers import map_in_order

# A sketch is a byte from each of so many MinHashes of a text's words and word pairs, then its count of words.
HASHES, BAND = 24, 4
SKETCH_BYTES = HASHES + 1
SKETCHED_BYTES = 600  # From the start of a text
BUCKET_REVIEWS = 1 << 17  # The reviews of whole items are compared about this many at a time.
_STRIDE = 64  # Features are filled up to a multiple of this, so that none is left over for a scalar loop.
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
    item, count = table["item"].hash().to_numpy(), len(table) // BUCKET_REVIEWS + 1
    buckets = Groups.by(
        np.where((words >= settings.stock_words) & ~skip, (item % count).astype(np.int32), -1), count
    )
    found = map_in_order(partial(_near, sketch, item, settings.near), [buckets[b] for b in range(count)])
    rows, similarity = map(np.concatenate, zip(*found, strict=True))
    mask = np.zeros(len(table), bool)
    if len(rows):
        text = pl.Series("text", np.ascontiguousarray(sketch[:, :8]).view(np.uint64)[:, 0])
        is_new = _items_with(table["user"], table["item"], rows) <= settings.new_account_items
        is_stock, is_long = (
            _items_with(text, table["item"], rows) >= settings.stock_items,
            words[rows] >= settings.long_words,
        )
        mask[rows] = (is_new & has_accounts & (is_long | ~is_stock)) | (
            is_long & (similarity >= settings.same)
        )
    return mask


def _near(sketch: Array, item: Array, least: float, rows: Array) -> tuple[Array, Array]:
    """Those of these rows that are near an earlier one of their item, and their similarity."""
    own, similarity = sketch[rows, :HASHES], np.zeros(len(rows), np.float32)
    codes = np.unique(item.take(rows), return_inverse=True)[1].astype(np.int64) << 8 * BAND
    # Locality-sensitive hashing: a review is compared with the first and latest others that share a band.
    for band in np.ascontiguousarray(own).view(f"u{BAND}").T:
        order = stable_order(keys := codes | band)
        opens = np.diff(keys.take(order), prepend=-1) != 0
        later = np.flatnonzero(~opens)
        row, firsts = order[later], np.flatnonzero(opens)
        for other in order[firsts[firsts.searchsorted(later) - 1]], order[later - 1]:
            similarity[row] = np.maximum(similarity[row], (own[row] == own[other]).mean(axis=1))
    return rows[similarity >= least], similarity[similarity >= least]


def _items_with(key: pl.Series, item: pl.Series, rows: Array) -> Array:
    """For each of these rows, how many items have a row with its key; 0 for a null key."""
    wanted = key.gather(rows).alias("key")
    pairs = pl.DataFrame({"key": key, "item": item}).filter(key.is_in(wanted.unique().implode()))
    counts = wanted.to_frame().join(pairs.group_by("key").n_unique(), "key", "left", maintain_order="left")
    return counts["item"].fill_null(0).to_numpy()


def sketches(reviews: Reviews) -> Array:
    """A row of SKETCH_BYTES for each review."""
    column = Column()
    for sketch in map_in_order(_sketches, reviews.partitions):
        column.add(sketch.ravel())
    return column.finish().reshape(-1, SKETCH_BYTES)


def _sketches(partition: Partition) -> Array:
    texts = Strings.of(partition().select(pl.coalesce("text", "title").str.head(SKETCHED_BYTES)).to_series())
    return _minhash(texts.data, texts.bounds, _MULTIPLIERS)


@kernel
def _minhash(data: Array, bounds: Array, multipliers: Array) -> Array:
    """A word is a run of letters, whatever their case. In other scripts, it ends after three characters."""
    sketch = np.zeros((len(bounds) - 1, SKETCH_BYTES), np.uint8)
    hashes, features = (
        np.zeros(4 * SKETCHED_BYTES + 2, np.int64),
        np.empty(8 * SKETCHED_BYTES + _STRIDE, np.uint32),
    )
    for text in range(len(sketch)):
        word = words = wide = in_word = 0
        for byte in data[bounds[text] : bounds[text + 1]]:  # Words end unpredictably, so that is no branch.
            is_letter = int((byte >= 128) | (np.uint8((byte | 32) - 97) < 26))
            hashes[np.uint64(words + 1)] = word & 0x3FFFFFFF
            if byte >= 0xE3:  # The first byte of a character from a script without spaces
                wide += 1
                if wide > 3:
                    word, words, wide = 0, words + 1, 1
            words, wide, in_word = words + (in_word > is_letter), wide & -is_letter, is_letter
            word = (word * 131 + (byte | 32)) & -is_letter
        hashes[words + 1] = word & 0x3FFFFFFF
        words += in_word
        for w in range(words):
            features[w] = hashes[w + 1] * 0x9E3779B1 >> 16
            features[words + w] = (hashes[w + 1] + 31 * hashes[w]) * 0x5BD1E995 >> 16
        count = 2 * words + -2 * words % _STRIDE
        features[2 * words : count] = features[0]
        for k in range(HASHES):
            least = np.uint32(0xFFFFFFFF)
            for w in range(count):
                least = min(least, np.uint32(features[w] * multipliers[k]))
            sketch[text, k] = (least >> 3) & 0xFF
        sketch[text, HASHES] = min(words, 255)
    return sketch
