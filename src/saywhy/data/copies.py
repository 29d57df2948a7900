"""Which rows are the same review, and a unique id for each that is not."""

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.ids import hexadecimal, mixed


def fingerprints(rows: pl.DataFrame) -> Array:
    """A hash of user, item and content. Ratings count as written, and times to the second."""
    hashes = mixed(rows["hash"].to_numpy(), (rows["written"] * 1_000).round())
    hashes = mixed(hashes, rows["time"] // 1_000)
    # Bare ratings from nobody in particular are alike without being copies, so those in a file are numbered.
    bare = (rows["user"].is_null() & ~rows["wordy"] & rows["review"].is_null()).to_numpy()
    if bare.any():
        alike = pl.DataFrame({"hash": hashes[bare], "source": rows["source"].filter(bare)})
        hashes[bare] = mixed(
            hashes[bare], alike.select(pl.int_range(pl.len()).over("hash", "source")).to_series()
        )
    return hashes


def copies(rows: pl.DataFrame, hashes: Array) -> Array:
    """Rows that repeat an earlier one. Two ids for the same words from no user may well be two people's."""
    repeated = ~pl.Series(hashes).is_first_distinct()
    if repeated.any() and rows["review"].null_count() < len(rows):
        told_apart = rows.select(pl.when(pl.col("user").is_null()).then("review"), hash=pl.Series(hashes))
        repeated = ~told_apart.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return repeated.to_numpy()


def superseded(rows: pl.DataFrame) -> Array:
    """Rows whose id, user and item a later row has too: earlier versions of an edited review."""
    earlier = np.zeros(len(rows), bool)
    if rows["review"].null_count() < len(rows):
        shared = rows["review"].is_duplicated() & rows["review"].is_not_null() & rows["user"].is_not_null()
        versions = rows.select("review", "user", "item", "time").with_row_index().filter(shared)
        older = versions.sort("time", "index").filter(~pl.struct("review", "user", "item").is_last_distinct())
        earlier[older["index"].to_numpy()] = True
    return earlier


def unique_ids(given: pl.Series, hashes: Array) -> tuple[pl.Series, Array]:
    """The given id, or else the hash; and where an id was already taken, so that the hash is added to it."""
    made = hexadecimal(hashes)
    if given.null_count() == len(given):
        return made, np.zeros(len(given), bool)
    ids = given.fill_null(made)
    taken = clash = ~ids.is_first_distinct()
    while clash.any():
        ids = (ids + "~" + made).zip_with(clash, ids)
        clash = ~ids.is_first_distinct()
    return ids, taken.to_numpy()
