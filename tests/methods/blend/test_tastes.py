"""Dislikes, and the topics that a user cares about."""

import random

import numpy as np
import polars as pl
import pytest
from methods.blend.shops import GENRES, corpus_of, everything, features, records

import saywhy
from saywhy.methods.blend import SIGNALS
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.feedback import DISLIKE


@pytest.fixture(scope="module")
def resorts():
    """Guests keep to pool hotels or to wifi hotels. Nobody has reviewed two of the plain ones."""
    chance, rows = random.Random(0), []
    for user in range(200):
        kind = ("pool", "wifi")[user % 2]
        for number in chance.sample(range(8), 3):
            opening = chance.choice(["The staff were kind.", "The room was clean.", "We stayed two nights."])
            rows.append((f"u{user}", f"{kind}{number}", 5, f"{opening} The {kind} was excellent."))
    rows += [(f"p{k}", f"plain{k % 4}", 4, "The room was clean.") for k in range(100)]
    return saywhy.fit(pl.DataFrame(rows, ["user", "item", "rating", "text"], orient="row"), domain="hotel")


def kinds(model, **query):
    return [pick.item[:-1] for pick in model.recommend(**query, n=4)]


def reviews(kind, rating, text):
    return [{"item": f"{kind}{number}", "rating": rating, "text": text} for number in range(3)]


def test_who_hated_the_pools_gets_no_pool_hotel(resorts):
    assert kinds(resorts, reviews=reviews("pool", 5, "I loved the pool.")) == ["pool"] * 4
    assert "pool" not in kinds(resorts, reviews=reviews("pool", 1, "I hated the pool."))


def test_a_disliked_item_counts_against_those_praised_for_the_same(resorts):
    assert kinds(resorts, liked="pool1") == ["pool"] * 4
    assert "pool" not in kinds(resorts, disliked="pool1")
    assert kinds(resorts, liked="wifi1", disliked=["pool1", "pool2"]) == ["wifi"] * 4
    [twin] = [
        pick for pick in resorts.recommend(disliked="pool1", n=99, explain=True) if pick.item == "pool2"
    ]
    [part] = [part for part in twin.parts if part.text.startswith("dislikes")]
    assert part.weight < 0
    assert "pool1, which you disliked" in part.text


@pytest.mark.parametrize("topic", ["wifi", "pool"])
@pytest.mark.parametrize(("rating", "verdict"), [(4, "excellent"), (2, "terrible")])
def test_who_dwells_on_a_topic_gets_the_places_praised_for_it(resorts, topic, rating, verdict):
    picks = resorts.recommend(
        reviews=reviews("plain", rating, f"The {topic} was {verdict}."), n=99, explain=True
    )
    for pick in picks:
        [part] = [part for part in pick.parts if part.text.startswith("topics")]
        assert (part.weight > 0.1) == pick.item.startswith(topic)
    assert [pick.item[:-1] for pick in picks if pick.item != "plain3"][:4] == [topic] * 4


@pytest.mark.parametrize(("same_genre", "low", "high"), [(True, 0.8, 1), (False, 0, 0.1)])
def test_a_dislike_weighs_as_much_as_it_predicts(same_genre, low, high):
    genres, chance = list(GENRES), random.Random(0)
    dislikes = [
        {"user": f"u{user}", "item": f"{genre}{chance.randrange(12)}", "rating": 1, "text": GENRES[genre][0]}
        for user in range(600)
        for genre in [genres[user % 3] if same_genre else chance.choice(genres)]
    ]
    corpus = corpus_of(records(users=600, each=2, loyalty=0.7) + dislikes)
    assert low <= everything(corpus).feedback_weights[DISLIKE] <= high


def test_the_fit_reports_its_quality_on_held_out_reviews():
    quality = saywhy.methods.Blend().fit(corpus_of(records(loyalty=1))).quality
    # The held-out record is one of the ten or eleven unseen ones of a genre, or for popularity, of all 34.
    gains = 1 / np.log2(np.arange(2, 12))
    assert quality["ndcg_at_10"] == pytest.approx(gains.sum() / 10.2, abs=0.05)
    assert quality["popular_ndcg_at_10"] == pytest.approx(gains.sum() / 34, abs=0.06)


def test_where_text_predicts_nothing_a_dislike_weighs_about_as_a_like():
    words = [word for genre in GENRES.values() for word in genre]
    rows = [
        {"user": f"u{user}", "item": f"{number}", "rating": rating, "text": f"The {words[number]} is here."}
        for user in range(900)
        for number, rating in zip(random.Random(user).sample(range(15), 3), (5, 5, 1), strict=True)
    ]
    assert everything(corpus_of(rows)).feedback_weights[DISLIKE] > 0.6


def test_a_complaint_about_what_others_praise_counts_that_praise_against(resorts):
    hated = reviews("pool", 1, "The pool was terrible.")
    for pick in resorts.recommend(reviews=hated, n=99, explain=True):
        [part] = [part for part in pick.parts if part.text.startswith("topics")]
        assert (part.weight < 0) == pick.item.startswith("pool")


def test_a_history_of_dislikes_weakens_the_signals_that_follow_a_taste():
    corpus = corpus_of(records())
    signal, history = SIGNALS["description"].of(everything(corpus)), corpus.records.rated([3], 1)
    bounds, contexts = np.array([0, 1]), np.zeros(1, np.uint32)
    weak, plain = (
        features(signal, Batch(rows, bounds, contexts, np.float32([1, 0.25, 0.25]), 36))
        for rows in (history, corpus.records.rated([3], 3))
    )
    assert np.array(weak) == pytest.approx(0.25 * np.array(plain), abs=1e-6)


def test_a_historys_own_items_are_no_negatives():
    rows = [{"user": f"u{k}", "item": item, "rating": 5, "text": "Good."} for k in range(60) for item in "ab"]
    assert saywhy.methods.Blend().fit(corpus_of(rows)).quality == {"ndcg_at_10": 1, "popular_ndcg_at_10": 1}
