"""Checking the ids of users, items and reviews, and hashing rows."""

from collections.abc import Iterable
from hashlib import sha256
from zlib import crc32

import numpy as np
import polars as pl

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data.formats.table import as_text, spelled
from saywhy.data.names import key
from saywhy.data.values import refuse, trimmed

# What sites print for a reviewer who has no name. "NA" and "null" are ids like any other.
PLACEHOLDER = (
    r"(?i)^(anon(ymous)?( (user|customer|guest|reviewer))?|unknown|\[deleted\]|deleted user|lass="
    r"|(an? )?((tripadvisor|amazon|kindle|google|yelp|expedia|hotels\.com|verified) )?"
    r"(member|customer|guest|travell?er|buyer|reviewer)|an? (google|yelp|tripadvisor) user)$"
)
SHOP_ITSELF = ["yotpo_site_reviews", "judgeme-shop-reviews"]  # What review apps write in place of a product
ROUNDED = r"^\d[.,]\d+(E\+(1[1-9]|2\d)|e\+?(1[5-9]|2\d))$"


def as_id(value: object) -> str:
    """The text of an id, however it was given: 7, 7.0 and "7" are one id."""
    return (spelled(value) or "").strip()


def id_column(column: pl.Series, role: str) -> pl.Series:
    """`as_id` for a column, with null for a missing id."""
    if column.dtype.is_nested():
        refuse(column.is_not_null(), as_text(column), f"the {role} id is a list, {{}}, not one value")
    ids = trimmed(column)
    rounded = ids.str.contains(ROUNDED)
    if column.dtype.is_float():
        rounded |= column.fill_nan(None).abs() >= 2 ** (53 if column.dtype == pl.Float64 else 24)
    refuse(rounded, ids, f"the {role} id {{}} was stored as a number and has lost digits; export ids as text")
    too_long = ids.str.len_chars() > limits.ID_CHARACTERS
    refuse(too_long, ids, f"the {role} id is longer than the limit of {limits.ID_CHARACTERS:,} characters")
    return ids


def content_hashes(frame: pl.DataFrame) -> Array:
    """The first 64 bits of each row's SHA-256. Fields are preceded by their lengths, so that none runs on."""
    fields = pl.col("user", "item", "context", "title", "text").fill_null("")
    rows = frame.select(pl.concat_str(fields.str.len_bytes(), fields, separator=",").cast(pl.Binary))
    slices = (part.to_series().to_list() for part in rows.iter_slices(512))  # Small enough to stay in cache.
    digests = b"".join([sha256(row).digest() for part in slices for row in part])
    return np.frombuffer(digests, ">u8")[::4].astype(np.uint64)


def row_hashes(columns: Iterable[pl.Series], count: int) -> Array:
    """A hash of each row's filled cells and their columns' names. It may differ between releases."""
    hashes = np.zeros(count, np.uint64)
    for column in columns:
        cells = column if column.dtype.is_float() or column.dtype.is_temporal() else as_text(column)
        hashes += cells.hash(crc32(key(column.name).encode())).to_numpy() * cells.is_not_null().to_numpy()
    return hashes


def mixed(hashes: Array, numbers: pl.Series) -> Array:
    """Mix a column of integers into hashes, by SplitMix64's finaliser.

    Ratings and times are known only when the whole source is read, by which time its text has gone by.
    """
    z = hashes + numbers.cast(pl.Int64).fill_null(-(2**63)).to_numpy().view(np.uint64)
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> 31)


def hexadecimal(hashes: Array) -> pl.Series:
    return pl.Series(hashes.astype(">u8").view("S8"), dtype=pl.Binary).bin.encode("hex").str.pad_end(16, "0")
