import logging
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import saywhy
from saywhy.data import read_reviews
from saywhy.index.discounting import HASHES, copied, repeated, sketches

INSTRUMENTS = Path(__file__).parents[3] / "shared/data/instruments/train.parquet"
PRAISE = (
    "This capo is absolutely wonderful, the build quality is superb and it holds every string perfectly "
    "in tune. Best purchase I have made in years and I recommend it to everyone."
)
ENDINGS = ["Really", "Truly", "Honestly", "Wow", "Yes", "Super", "Indeed", "Bravo", "Thanks", "Cheers"]


def campaign(item, users):
    texts = [f"{ENDINGS[n % 10]}! {PRAISE} {ENDINGS[n // 2]}." for n in range(len(users))]
    return [
        {"user": user, "item": item, "rating": 5, "text": text}
        for user, text in zip(users, texts, strict=True)
    ]


def copies_among(rows):
    reviews = read_reviews(rows)
    return copied(reviews.table, sketches(reviews), np.zeros(len(reviews), bool)).sum()


def test_a_sketch_estimates_the_jaccard_similarity_of_words_and_word_pairs():
    def shingles(words):
        return {*words, *zip(["", *words], words, strict=False)}

    random, errors = np.random.default_rng(0), []
    vocabulary = ["".join(random.choice(list("abcdefghij"), 5)) for _ in range(500)]
    for changed in range(60):
        one = random.choice(vocabulary, 60).tolist()
        other = one[changed:] + random.choice(vocabulary, changed).tolist()
        rows = [{"item": "a", "text": " ".join(one)}, {"item": "a", "text": ", ".join(other).upper()}]
        first, second = sketches(read_reviews(rows))
        exact = len(shingles(one) & shingles(other)) / len(shingles(one) | shingles(other))
        errors.append((first[:HASHES] == second[:HASHES]).mean() - exact)
    assert abs(np.mean(errors)) < 0.03
    assert np.std(errors) < 0.11  # That of a binomial share of 24 is at most 0.102.


def test_only_a_users_latest_review_of_an_item_counts():
    table = pl.DataFrame(
        {"user": ["a", "a", "a", None, None, "b"], "item": [*"xxyxxx"], "time": [2, 1, 1, 1, 1, None]}
    )
    assert repeated(table).tolist() == [False, True, False, False, False, False]


def test_near_copies_from_new_accounts_are_a_campaign_and_stock_phrases_are_not():
    users = [f"new{n}" for n in range(20)]
    assert copies_among(campaign("a", users)) == 19
    assert copies_among([row for user in users for row in campaign(user, [user])]) == 0
    assert copies_among([{"user": user, "item": "a", "text": "Great product"} for user in users]) == 0
    stock = "Great product, fast shipping, would buy from them again"
    assert copies_among([{"user": user, "item": n % 4, "text": stock} for n, user in enumerate(users)]) == 0
    assert copies_among([{"user": user, "item": "a", "text": stock} for user in users]) == 19


def test_near_copies_from_established_accounts_count():
    users = ["ann", "bo", "cy"]
    texts = [PRAISE, PRAISE.replace("capo is absolutely", "one is"), PRAISE.replace("in years and I", "so I")]
    alike = [{"user": user, "item": "a", "text": text} for user, text in zip(users, texts, strict=True)]
    elsewhere = [{"user": user, "item": f"{user}{n}", "text": "Fine."} for user in users for n in range(3)]
    assert (copies_among(alike), copies_among(alike + elsewhere)) == (2, 0)


@pytest.mark.parametrize("how", ["fitted", "received"])
@pytest.mark.parametrize(
    "users", [["one"] * 20, [f"new{n}" for n in range(20)]], ids=["one user", "new accounts"]
)
def test_twenty_copies_are_held_and_count_as_one(invented, tmp_path, caplog, how, users):
    def model_with(extra, name):
        rows = invented[0].head(200).drop("time").to_dicts()
        model = saywhy.fit(rows + extra * (how == "fitted"), method="popular", out=tmp_path / name)
        model.add_reviews(extra)
        return model

    attack = campaign("h3", users)
    with caplog.at_level(logging.INFO):
        many, one = model_with(attack, "many"), model_with([attack[-1 if users[0] == "one" else 0]], "one")
    assert ("discounted, since" in caplog.text and "19 of item 'h3'" in caplog.text) == (how == "fitted")
    assert (
        many.summary().reviews - one.summary().reviews
        == many.item("h3").reviews - one.item("h3").reviews
        == 19
    )
    assert (many.item("h3").verdicts, many.item("h3").rating) == (
        one.item("h3").verdicts,
        one.item("h3").rating,
    )
    for query in {}, {"text": "superb build quality"}:
        assert [(p.item, p.score) for p in many.recommend(**query)] == [
            (p.item, p.score) for p in one.recommend(**query)
        ]
    assert len(many.user(users[5]).visits) == users.count(users[5])
    assert "h3" not in [pick.item for pick in many.recommend(users[5], n=40)]


def test_a_second_visit_takes_the_place_of_the_first_in_the_counts(invented, tmp_path):
    visit = {
        "user": "ann",
        "item": "solo",
        "rating": 5,
        "text": "The staff were lovely.",
        "time": "2025-01-01",
    }
    model = saywhy.fit(
        [*invented[0].head(200).cast({"time": pl.String}).to_dicts(), visit], out=tmp_path / "model"
    )
    model.add_reviews([visit | {"rating": 1, "text": "The staff were rude.", "time": "2026-01-01"}])
    for _ in range(2):
        assert [(verdict.positive, verdict.negative) for verdict in model.item("solo").verdicts] == [(0, 1)]
        assert sorted(visit.rating for visit in model.user("ann").visits) == [1, 5]
        model.refit()


@pytest.mark.skipif(not INSTRUMENTS.exists(), reason="It needs the shared data")
def test_real_reviews_are_not_taken_for_copies():
    assert copies_among(INSTRUMENTS) <= 5
