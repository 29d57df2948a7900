from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from saywhy.data import Reviews, splits
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA
from saywhy.errors import SaywhyError

START = date(2020, 1, 1)


def reviews_of(rows):
    """From (user, item, rating, day); also whether each is liked."""
    found = [
        (str(n), user, item, rating, None if day is None else START + timedelta(int(day)), None, None, "")
        for n, (user, item, rating, day) in enumerate(rows)
    ]
    schema = {**SCHEMA, **TEXT_SCHEMA}
    frame = pl.DataFrame(found, {**schema, "time": pl.Date}, orient="row").cast(schema)
    return Reviews.of(frame), (frame["rating"] >= 4).to_numpy()


def random_reviews(seed):
    """With second visits, and reviews by nobody."""
    rng = np.random.default_rng(seed)
    users = [f"u{u}" if u > 2 else None for u in rng.integers(70, size=300)]
    return reviews_of([(u, f"i{rng.integers(9)}", rng.integers(2, 6), rng.integers(1000)) for u in users])


def pairs(reviews, rows):
    return reviews.table.filter(rows).select("user", "item").drop_nulls().rows()


@pytest.mark.parametrize("seed", range(3))
def test_every_protocol_holds_out_whole_pairs_and_tests_each_like_once(seed):
    reviews, liked = random_reviews(seed)
    found = [splits.per_user(reviews, liked, seed), splits.at_date(reviews, liked, 0.8)]
    for split in found + splits.k_fold(reviews, liked, 3, seed):
        assert not set(pairs(reviews, split.train)) & set(pairs(reviews, ~split.train))
        assert len(set(pairs(reviews, split.cases))) == split.cases.sum() > 0
        assert (liked & ~split.train)[split.cases].all()


def test_per_user_takes_one_like_of_new_users_and_three_of_repeat_users():
    ratings = {"one": [5], "new": [5, 4, 5, 5], "repeat": [5] * 5, "hard": [1, 2, 3, 3, 4], "never": [1, 2]}
    rows = [(user, str(i), stars, 0) for user, given in ratings.items() for i, stars in enumerate(given)]
    reviews, liked = reviews_of([*rows, *[("loyal", "0", 5, 0)] * 6, (None, "0", 5, 0), (None, "1", 5, 0)])
    chosen = set()
    for seed in range(40):
        split = splits.per_user(reviews, liked, seed)
        assert sorted(reviews.table["user"].filter(split.cases)) == ["hard", "new", *["repeat"] * 3]
        assert np.array_equal(split.train, ~split.cases)
        chosen |= set(pairs(reviews, split.cases))
    assert len(chosen) == 1 + 4 + 5


def test_the_split_does_not_depend_on_the_order_of_the_rows():
    reviews, liked = random_reviews(3)
    backwards = Reviews.of(reviews.collect().reverse())
    assert np.array_equal(
        splits.per_user(reviews, liked, 0).train, splits.per_user(backwards, liked[::-1], 0).train[::-1]
    )


def test_folds_share_out_each_users_items_evenly():
    reviews, liked = random_reviews(4)
    folds = splits.k_fold(reviews, liked, 3, 0)
    assert np.array_equal(sum(~fold.train for fold in folds), reviews.table["user"].is_not_null())
    for user in reviews.table["user"].drop_nulls().unique():
        shares = [sum(u == user for u, _ in set(pairs(reviews, ~fold.train))) for fold in folds]
        assert max(shares) - min(shares) <= 1


@pytest.mark.parametrize("cutoff", [0.5, date(2020, 1, 11)])
def test_a_split_at_a_date_trains_on_nothing_later_or_undated(cutoff):
    rows = [("a", "x", 5, 0), ("a", "y", 5, 1), (None, "x", 5, 2), ("b", "x", 5, None)]
    later = [("a", "y", 5, 12), ("a", "y", 4, 10), (None, "x", 5, 11)]
    split = splits.at_date(*reviews_of(rows + later), cutoff)
    assert np.flatnonzero(split.train).tolist() == [0, 2]
    assert np.flatnonzero(split.cases).tolist() == [4]


def test_a_split_at_a_date_needs_times():
    with pytest.raises(SaywhyError, match="with a time"):
        splits.at_date(*reviews_of([("a", "x", 5, None)]), 0.8)
