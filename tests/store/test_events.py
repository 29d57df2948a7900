"""Clicks and purchases: in histories at once, never called reviews, and erased like them."""

import random
import shutil
import sqlite3
from datetime import datetime, timedelta

import polars as pl
import pytest
from fastapi.testclient import TestClient
from methods.blend.shops import GENRES, records
from server.running import TOKEN, files_holding

import saywhy
from saywhy.data import read_events
from saywhy.server import Access, create_app

REVIEWS = pl.DataFrame(records(users=120, each=1))
GENRE = list(GENRES)


def events():
    """Purchases keep to a user's genre, and clicks fall anywhere."""
    chance = random.Random(0)
    for user in range(300):
        for kind in ("purchase", "purchase", "purchase", "click", "click", "click", "click"):
            genre = GENRE[user % 3] if kind == "purchase" else chance.choice(GENRE)
            yield {"user": f"shopper-{user:03}", "item": f"{genre}{chance.randrange(12)}", "kind": kind}


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "model"
    saywhy.fit(REVIEWS, events=list(events()), domain="general", out=path)
    return path


@pytest.fixture
def shop(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "shop")


def scores(model, user):
    return {pick.item: pick.score for pick in model.recommend(user, n=99)}


def test_each_kind_gets_the_weight_that_it_earns(fitted):
    state = saywhy.load(fitted)._state.fitted
    weights = dict(zip(state.events.kinds, state.scorer.feedback_weights[3:], strict=True))
    assert weights["purchase"] > 0.8
    assert weights["click"] < 0.2


def test_fitted_events_are_a_history_and_no_reviews(fitted):
    model = saywhy.load(fitted)
    picks = model.recommend("shopper-001", n=3, explain=True)
    assert all(pick.item.startswith("jazz") for pick in picks)
    assert model.summary().reviews == len(REVIEWS)
    for pick in picks:
        liked = len(REVIEWS.filter(pl.col("rating") >= 4, item=pick.item))
        assert pick.reviews == len(REVIEWS.filter(item=pick.item))
        assert all(f"iked in {liked} review" in part.text for part in pick.parts if "iked in" in part.text)
        assert not any("you liked" in reason.text or "you rated" in reason.text for reason in pick.reasons)


def test_a_posted_event_counts_at_once_and_once_and_outlives_fits(shop):
    model, other = saywhy.load(shop), saywhy.load(shop)
    bought = [{"user": "late", "item": item, "kind": "purchase"} for item in ("metal1", "metal2")]
    assert model.add_events(bought) == 2
    before = scores(other, "late")
    assert "metal1" not in before
    assert all(item.startswith("metal") for item in [*before][:5])
    model.add_events([*bought, {"user": "late", "item": "metal1", "kind": "click"}])
    assert scores(other, "late") == before
    assert "metal1" not in scores(saywhy.fit(REVIEWS, domain="general", out=shop), "late")


def test_a_review_outweighs_an_event_about_the_same_item(shop):
    model = saywhy.load(shop)
    before = scores(model, "u1")
    model.add_events(REVIEWS.filter(user="u1").select("user", "item", kind=pl.lit("a new kind")))
    assert scores(model, "u1") == before


@pytest.mark.parametrize("refit_up_to", [0, 10**6])
def test_forget_erases_a_users_events_and_keeps_them_out(shop, monkeypatch, refit_up_to):
    monkeypatch.setattr("saywhy.store.forgetting.REFIT_UP_TO_REVIEWS", refit_up_to)
    model, click = saywhy.load(shop), [{"user": "shopper-007", "item": "folk1"}]
    model.add_events(click)
    model.forget(user="shopper-007")
    assert model.add_events(click) == 0
    assert scores(model, "shopper-007") == scores(model, None) != scores(model, "shopper-008")
    assert not files_holding(shop, ["shopper-007"])
    assert all("shopper-007" not in pl.read_parquet(path)["user"] for path in shop.rglob("events.parquet"))
    again = saywhy.fit(REVIEWS, events=click, domain="general", out=shop)
    assert scores(again, "shopper-007") == scores(again, None)


def test_old_events_expire_at_a_fit_and_at_a_refit(tmp_path):
    def clicks(user):
        days = {"folk1": 40, "folk2": 20}
        return [{"user": user, "item": i, "time": datetime.now() - timedelta(d)} for i, d in days.items()]

    model = saywhy.fit(REVIEWS, events=clicks("a"), expire_events=30, method="popular", out=tmp_path / "m")
    model.add_events(clicks("b"))
    saywhy.load(tmp_path / "m").refit()
    for user in "ab":
        assert {"folk1", "folk2"} & scores(model, user).keys() == {"folk1"}


def test_events_come_from_files_and_databases_under_their_usual_names(tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "event_time,event_type,product_id,visitorid\n2024-01-02,View,007,u\n2024-03-04,view,007,u\n,view,8,\n"
    )
    with sqlite3.connect(tmp_path / "shop.db") as db:
        db.execute("CREATE TABLE events AS SELECT 'u' user, '007' item, 'view' kind, '2024-03-04' time")
    db.close()
    for source in path, f"sqlite:///{tmp_path}/shop.db":
        assert read_events(source).rows() == [("u", "007", "view", datetime(2024, 3, 4))]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"item": "a"}], "need the columns `user` and `item`"),
        ([{"user": "u", "item": "a", "time": "soon"}], "soon"),
        ([{"user": "u", "item": "a", "kind": k} for k in range(99)], "limit of 64 kinds"),
    ],
)
def test_faulty_events_are_named(rows, message):
    with pytest.raises(saywhy.SaywhyError, match=message):
        read_events(rows)


def test_the_second_token_posts_and_does_nothing_else(shop):
    app = create_app(shop, Access(TOKEN, post_token="second"))
    client = TestClient(app, "http://127.0.0.1", headers={"Authorization": "Bearer second"})
    assert client.post("/events", json=[{"user": "u", "item": "folk1"}]).json() == {"added": 1}
    assert client.post("/events", json=[]).json() == {"added": 0}
    assert client.post("/reviews", json=[{"item": "folk1", "text": "Fine."}]).json()["added"] == 1
    assert client.post("/events", json=[], headers={"Authorization": ""}).status_code == 401
    refused = [
        client.post(path, json={"user": "u"}) for path in ("/forget", "/items", "/refit", "/recommend")
    ]
    refused += [client.get(path, params={"user": "u"}) for path in ("/user", "/recommend")]
    assert {response.status_code for response in refused} == {403}
