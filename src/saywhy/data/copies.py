"""Finding duplicate and edited reviews, and giving each review a unique id."""

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.ids import hexadecimal, mixed


def fingerprints(rows: pl.DataFrame) -> Array:
    """A hash of user, item and content. Ratings count as written, and times to the second."""
    hashes = mixed(rows["hash"].to_numpy(), (rows["written"] * 1_000).round())
    hashes = mixed(hashes, rows["time"] // 1_000)
    # Bare ratings from nobody in particular are alike without being copies, so those in a file are numbered.
    bare = (rows["user"].is_null() & ~rows["has_text"] & rows["review"].is_null()).to_numpy()
    if bare.any():
        alike = pl.DataFrame({"hash": hashes[bare], "source": rows["source"].filter(bare)})
        hashes[bare] = mixed(
            hashes[bare], alike.select(pl.int_range(pl.len()).over("hash", "source")).to_series()
        )
    return hashes


def copies(rows: pl.DataFrame, hashes: Array) -> Array:
    """Rows that repeat an earlier one.

    Unless they share an id, rows that differ in an unused column are not copies, nor are those with no user.
    """
    repeated = ~pl.Series(hashes).is_first_distinct()
    if repeated.any():
        content = rows.select("review", "user", "unused", hash=pl.Series(hashes))
        anonymous_id = pl.when(pl.col("user").is_null()).then("review")
        same_row = ~pl.struct("hash", "unused", anonymous_id).is_first_distinct()
        same_id = ~pl.struct("hash", "review").is_first_distinct() & pl.col("review").is_not_null()
        repeated = content.select(same_row | same_id).to_series()
    return repeated.to_numpy()


def superseded(rows: pl.DataFrame) -> tuple[Array, Array]:
    """Masks of the earlier versions of edited reviews, and of those that are earlier only by order.

    Two rows are versions of one review if they share an id, a user and an item.
    """
    earlier, by_order = np.zeros((2, len(rows)), bool)
    if rows["review"].null_count() < len(rows):
        shared = rows["review"].is_duplicated() & rows["review"].is_not_null() & rows["user"].is_not_null()
        key = pl.struct("review", "user", "item")
        versions = (
            rows.select("review", "user", "item", "time")
            .with_row_index()
            .filter(shared)
            .sort("time", "index")
        )
        tied = pl.col("time").eq_missing(pl.last("time").over(key)).alias("tied")
        older = versions.with_columns(tied).filter(~key.is_last_distinct())
        earlier[older["index"].to_numpy()] = True
        by_order[older.filter("tied")["index"].to_numpy()] = True
    return earlier, by_order


def unique_ids(given: pl.Series, hashes: Array) -> tuple[pl.Series, Array]:
    """Each row's id, by default its hash, and a mask of the ids that were taken and got the hash added."""
    if not pl.Series(hashes).is_first_distinct().all():  # Alike but for an unused column: number them.
        turn = pl.DataFrame({"hash": hashes, "id": given}).select(pl.int_range(pl.len()).over("hash", "id"))
        hashes = np.where(turn.to_series().to_numpy() > 0, mixed(hashes, turn.to_series()), hashes)
    made = hexadecimal(hashes)
    if given.null_count() == len(given):
        return made, np.zeros(len(given), bool)
    ids = given.fill_null(made)
    taken = clash = ~ids.is_first_distinct()
    while clash.any():
        ids = (ids + "~" + made).zip_with(clash, ids)
        clash = ~ids.is_first_distinct()
    return ids, taken.to_numpy()
