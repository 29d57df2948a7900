"""Ways to hold reviews out of training.

All reviews of one user and item leave together. A case is the last liked review of a held-out pair.
"""

from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import polars as pl

from saywhy.arrays import Array, turns
from saywhy.data.reviews import Reviews
from saywhy.errors import SaywhyError

REPEAT_REVIEWS = 5  # A user who has reviewed this many items is a repeat user; the others are new.


@dataclass(frozen=True)
class Split:
    """Masks of the training reviews and of the test cases."""

    train: Array
    cases: Array


def pair_codes(reviews: Reviews) -> Array:
    """A number for each review's user and item, in the order of their ids; -1 where there is no user."""
    user, item = reviews.user_codes.astype(np.int64), reviews.table["item"].rank("dense").to_numpy()
    codes = np.full(len(user), -1)
    codes[user >= 0] = np.unique((user * (len(user) + 1) + item)[user >= 0], return_inverse=True)[1]
    return codes


def items_reviewed(reviews: Reviews) -> Array:
    """For each review, how many items its user has reviewed."""
    return reviews.table.select(pl.col("item").n_unique().over("user")).to_series().to_numpy().astype(int)


def per_user(reviews: Reviews, liked: Array, seed: int) -> Split:
    """Chen & Chen's split: hold out one like of each new user and three of each repeat user, never all."""
    pair, reviewed = pair_codes(reviews), items_reviewed(reviews)
    rows = _last_of_pairs(reviews, pair, liked)
    quota = np.where(reviewed[rows] >= REPEAT_REVIEWS, 3, reviewed[rows] > 1)
    turn = _turns(reviews.user_codes[rows], np.random.default_rng(seed))
    return _hold_out(reviews, pair, np.isin(pair, pair[rows[turn < quota]]), liked)


def k_fold(reviews: Reviews, liked: Array, folds: int, seed: int) -> list[Split]:
    """K-fold splits, with each user's items dealt out among the folds, from a random fold on."""
    pair, user, rng = pair_codes(reviews), reviews.user_codes, np.random.default_rng(seed)
    author = user[_last_of_pairs(reviews, pair, pair >= 0)]
    dealt = (_turns(author, rng) + rng.integers(folds, size=user.max(initial=0) + 1)[author]) % folds
    fold = np.append(dealt, -1)[pair]
    return [_hold_out(reviews, pair, fold == held, liked) for held in range(folds)]


def at_date(reviews: Reviews, liked: Array, cutoff: float | date) -> Split:
    """Train on the reviews before a date, or before the time that leaves this share of them.

    An undated review may be from the future, so it is on neither side.
    """
    time, pair = reviews.table["time"], pair_codes(reviews)
    dated = time.drop_nulls().sort()
    if dated.is_empty():
        raise SaywhyError("the time protocol needs reviews with a time")
    start = datetime(*cutoff.timetuple()[:3]) if isinstance(cutoff, date) else dated[int(cutoff * len(dated))]
    split = _hold_out(reviews, pair, (time >= start).fill_null(False).to_numpy(), liked)
    return Split(split.train & time.is_not_null().to_numpy(), split.cases)


def _hold_out(reviews: Reviews, pair: Array, held: Array, liked: Array) -> Split:
    cases = np.zeros(len(pair), bool)
    cases[_last_of_pairs(reviews, pair, held & liked)] = True
    return Split(~held & ~np.isin(pair, pair[held & (pair >= 0)]), cases)


def _last_of_pairs(reviews: Reviews, pair: Array, among: Array) -> Array:
    """The row of each pair's latest review among these, in the order of the pairs."""
    rows = reviews.table.select("time", pair=pair).with_row_index().filter(among & (pair >= 0))
    return rows.sort("pair", "time", "index").filter(pl.col("pair").is_last_distinct())["index"].to_numpy()


def _turns(user: Array, rng: np.random.Generator) -> Array:
    """Each user's rows, numbered from 0 in a random order. The users come sorted."""
    shuffled = np.empty(len(user), int)
    shuffled[np.lexsort((rng.random(len(user)), user))] = turns(user)
    return shuffled
