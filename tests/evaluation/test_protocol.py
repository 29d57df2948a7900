"""That the figures can be trusted: no leak, no favours, and nothing dropped."""

from dataclasses import dataclass, fields, is_dataclass

import numpy as np
import polars as pl
import pytest
from scipy.sparse import issparse

import saywhy
from saywhy.data import Reviews, read_reviews
from saywhy.demo import sample
from saywhy.evaluation.fold import Fold
from saywhy.evaluation.plan import Plan
from saywhy.methods import METHODS, Method, parse_method
from saywhy.mining import MINERS, Mining

REVIEWS, HOTELS = sample(900)


def fold_of(frame, miner="paper", split=None):
    reviews = frame if isinstance(frame, Reviews) else read_reviews(frame)
    return Fold.of(reviews, None, split or Plan().split(reviews)[0], Mining.of(miner, "hotel"), Plan())


def contents(value):
    """Everything in a fitted value, in a form that can be compared."""
    if is_dataclass(value):
        return [contents(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, tuple | list | dict):
        return [contents(part) for part in (value.items() if isinstance(value, dict) else value)]
    if issparse(value):
        return contents([value.data, value.indices, value.indptr])
    if isinstance(value, pl.DataFrame):
        return value.rows()
    return value.tobytes() if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("miner", MINERS)
def test_scrambling_the_held_out_reviews_changes_nothing_that_is_fitted(miner):
    reviews = read_reviews(REVIEWS)
    [split] = Plan().split(reviews)
    held = pl.Series(~split.train)
    noise = "On our honeymoon the zeppelin and the room were not lovely. " + pl.col("text").str.reverse()
    scrambled = reviews.collect().with_columns(
        text=pl.when(held).then(noise).otherwise("text"),
        rating=pl.when(held).then(6 - pl.col("rating")).otherwise("rating"),
        context=pl.when(held).then(pl.lit("pilgrimage")),
    )
    plain, other = fold_of(reviews, miner, split), fold_of(Reviews.of(scrambled), miner, split)
    assert not np.array_equal(plain.contexts, other.contexts)
    assert contents([plain.miner, plain.corpus]) == contents([other.miner, other.corpus])
    for name in METHODS if miner == "paper" else []:
        assert contents(parse_method(name).fit(plain.corpus)) == contents(
            parse_method(name).fit(other.corpus)
        )


def test_a_cases_context_is_its_column_or_else_what_its_text_says():
    frame = pl.DataFrame({"user": ["a", "a", "b", "b"], "item": ["x", "y", "x", "y"], "rating": [1, 5, 5, 1]})
    frame = frame.with_columns(
        text=pl.Series(["With my wife.", "We took the kids.", "We took the kids.", "With my wife."]),
        context=pl.Series([None, None, "business", None]),
    )
    fold = fold_of(frame)
    names = fold.corpus.evidence.contexts
    assert fold.contexts.tolist() == [1 << names.index("family"), 1 << names.index("business")]


@dataclass(frozen=True)
class Flat(Method):
    items: int = 0

    def fit(self, corpus):
        return Flat(corpus.n_items)

    def score(self, queries):
        return np.ones((len(queries), self.items))


@pytest.mark.parametrize("favourite", ["i00", "i39"])
def test_equal_scores_look_like_chance_among_all_unseen_items(favourite):
    rows = [
        (f"u{user}", item, stars) for user in range(3_000) for item, stars in [("i20", 1), (favourite, 5)]
    ]
    frame = pl.DataFrame(rows, ["user", "item", "rating"], orient="row").with_columns(text=pl.lit("Fine."))
    items = pl.DataFrame({"item": [f"i{item:02}" for item in range(40)]})
    found = saywhy.evaluate(frame, items, methods=Flat(), lengths=[10, 39])
    assert found.value("Flat", "hit", 10) == pytest.approx(10 / 39, abs=0.025)
    assert found.value("Flat", "hit", 39) == 1
    assert found.value("Flat", "coverage", 39) == 39 / 40


def test_a_case_that_cannot_be_scored_is_a_reported_miss():
    rows = [("a", "x", 1), ("a", "y", 5), ("b", "x", 1), ("b", "unheard of", 5), ("c", "y", 5)]
    frame = pl.DataFrame(rows, ["user", "item", "rating"], orient="row").with_columns(text=pl.lit("Fine."))
    found = saywhy.evaluate(frame, methods="ease")
    assert (found.cases, found.unscored) == (2, 1)
    assert found.value("ease", "hit", 5) == found.value("popular", "hit", 5) == 0.5
    assert any(note.startswith("1 of the cases") for note in found.notes())


def test_the_lists_are_those_that_a_fitted_model_gives():
    reviews = read_reviews(REVIEWS)
    fold = fold_of(reviews)
    scorer = parse_method("contextual").fit(fold.corpus)
    lists, _ = fold.lists(scorer, fold.corpus, np.arange(20), 3, 0)
    model = saywhy.fit(fold.train.collect(), method="contextual", miner="paper", domain="hotel")
    users, names = reviews.table["user"].unique().sort(), fold.corpus.evidence.contexts
    for items, user, bits in zip(lists, fold.cases.user.tolist(), fold.contexts, strict=False):
        picks = model.recommend(
            user=users[user], context=[c for i, c in enumerate(names) if bits >> i & 1], n=3
        )
        assert [pick.item for pick in picks] == [fold.corpus.catalog.ids[item] for item in items]


def test_segments_follow_users_histories_and_items_counts():
    rows = [("repeat", item, 5 if item == "a" else 1) for item in "abcde"] + [
        ("new", "a", 1),
        ("new", "b", 5),
    ]
    rows += [(f"u{user}", "a", 1) for user in range(30)]
    frame = pl.DataFrame(rows, ["user", "item", "rating"], orient="row").with_columns(text=pl.lit("Fine."))
    segments = {name: inside.tolist() for name, inside in fold_of(frame).cases.segments.items()}
    assert (segments["repeat"], segments["new"], segments["rare"]) == (
        [True, False],
        [False, True],
        [False, True],
    )


def test_liked_can_mean_above_the_users_own_mean():
    frame = pl.DataFrame({"user": [*"aaabb"], "item": [*"xyzxy"], "rating": [1, 2, 3, 2, 2], "text": "Fine."})
    splits = Plan(protocol="k-fold", liked="own-mean").split(read_reviews(frame))
    assert sum(split.cases for split in splits).tolist() == [0, 0, 1, 1, 1]


def test_cleaning_drops_short_reviews_then_users_then_items():
    long = "It was good. We went back."
    frame = pl.DataFrame({"user": [*"aabbcc"], "item": [*"xyxzxy"], "text": [long] * 5 + ["Good."]})
    plan = Plan(min_sentences=2, min_user_reviews=2, min_item_reviews=2)
    assert plan.clean(read_reviews(frame)).table.select("user", "item").rows() == [("a", "x"), ("b", "x")]


def test_shuffling_texts_removes_the_gain_from_text():
    found = saywhy.evaluate(*sample(3_000), methods=["contextual", "ease"], shuffle_text=True)
    assert found.lead("contextual", "contextual (shuffled text)", "ndcg", 10, "all", 0.01) == 1
    assert found.value("ease", "ndcg", 10) == found.value("ease (shuffled text)", "ndcg", 10)
