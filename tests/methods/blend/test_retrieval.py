"""Shortlists, on a catalogue that the settings are shrunk to fit."""

import numpy as np
import polars as pl
import pytest

import saywhy
from saywhy.methods.base import Spread
from saywhy.methods.blend.settings import SETTINGS
from saywhy.ranking.histories import gather
from saywhy.ranking.lists import rank
from saywhy.ranking.resolved import ResolvedQuery

ITEMS, TOWNS = 900, 30


@pytest.fixture(scope="module", autouse=True)
def shrunk():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "whole_catalogue": 100,
            "shortlist": 50,
            "linked_items": 100,
            "context_items": 15,
            "narrow_filter": 300,
            "cluster_items": 8,
        }.items():
            patch.setitem(vars(SETTINGS), name, value)
        yield


def fit(**options):
    """Guests who mostly keep to one town, of which their reviews speak."""
    rng = np.random.default_rng(0)
    user = rng.integers(1_000, size=4_000)
    town = np.where(rng.random(4_000) < 0.8, user % TOWNS, rng.integers(TOWNS, size=4_000))
    item = town + TOWNS * (ITEMS // TOWNS * rng.random(4_000) ** 2).astype(int)
    text = [f"Stay {k} by the {'bcdfgh'[t % 6]}o{'klmnp'[t // 6]}art was good." for k, t in enumerate(town)]
    reviews = pl.DataFrame({"user": user, "item": item, "rating": rng.integers(3, 6, 4_000), "text": text})
    items = pl.DataFrame({"item": range(ITEMS), "price": rng.permutation(ITEMS)})
    items = items.with_columns(band="b" + (pl.col("item") // 15).cast(pl.String))
    return saywhy.fit(reviews, items, domain="hotel", miner="paper", **options)


@pytest.fixture(scope="module")
def model(shrunk, tmp_path_factory):
    fit(out=(folder := tmp_path_factory.mktemp("large") / "model"))
    return saywhy.load(folder)


def whole(model, **query):
    """A long list has every item scored."""
    ranking = rank(model._state, saywhy.Query(**query, n=300))
    return dict(zip(ids(model, ranking.items[:10]), ranking.breakdown.total.tolist(), strict=False))


def ids(model, items):
    return [model._state.catalog.ids[item] for item in items]


@pytest.mark.parametrize("where", [None, "price<450", "price<200", "price<30"])
def test_a_shortlist_has_the_best_items_with_their_exact_scores(model, where):
    shared = []
    for query in [{"user": user} for user in range(40)] + [{}, {"liked": "3", "disliked": "4"}]:
        exact = whole(model, **query, where=where)
        found = {pick.item: pick.score for pick in model.recommend(**query, where=where)}
        both = exact.keys() & found.keys()
        assert [found[item] for item in both] == pytest.approx([exact[item] for item in both], abs=1e-4)
        shared.append(len(both) / 10)
    assert np.mean(shared) >= (1 if where == "price<30" else 0.98)


@pytest.mark.parametrize(
    "steering",
    [{"boost": "price<20:5"}, {"care": "room=3"}, {"text": "by the bolart"}, {"at_most": "band=2"}],
)
def test_a_steered_query_finds_the_best_items_in_a_shortlist(model, steering):
    shared = []
    for user in range(15):
        exact = whole(model, user=user, **steering)
        picks = model.recommend(user, **steering)
        shared += [pick.score == pytest.approx(exact.get(pick.item), abs=1e-3) for pick in picks]
    assert len(shared) == 150
    assert np.mean(shared) >= 0.97


def test_quotas_that_use_up_a_shortlist_still_get_a_full_list(model):
    assert len(model.recommend(user=1, at_most="band=1", n=60)) == 60


def test_a_sample_tells_the_spread_of_scores(model):
    state = model._state
    for user in range(10):
        queries, _ = gather(state, [ResolvedQuery.of(state, saywhy.Query(user=user))])
        scores = state.fitted.scorer.score(queries)[0]
        assert Spread.of(scores) == pytest.approx((scores.std(), scores.max() - scores.mean()), rel=1e-4)
        assert state.fitted.scorer.spread(queries) == pytest.approx(Spread.of(scores), rel=0.2)


def test_learning_from_shortlists_finds_what_it_does_from_the_whole_catalogue(model, monkeypatch):
    monkeypatch.setitem(vars(SETTINGS), "whole_catalogue", ITEMS)
    listed, whole = model._state.fitted.scorer, fit()._state.fitted.scorer
    assert not whole.shortlists
    assert listed.quality == pytest.approx(whole.quality, rel=0.1)
    for name in listed.signals:
        assert listed.weights[name] == pytest.approx(whole.weights[name], abs=0.1, rel=0.2)


def test_few_items_are_scored(model):
    state = model._state
    queries, allowed = gather(state, [ResolvedQuery.of(state, saywhy.Query(user=5))])
    items = state.fitted.scorer.retrieve(queries, allowed[0]).items
    assert 50 <= len(items) <= 200
    assert allowed[0, items].all()


def test_a_batch_gives_the_same_lists(model):
    queries = [{"user": "1"}, {"user": "2", "diversity": 0.5}, {"offset": 3}, {"where": "price<0"}]
    lists = model.recommend_batch(queries)
    for row, query in enumerate(queries):
        assert lists.filter(query=str(row))["item"].to_list() == [p.item for p in model.recommend(**query)]


def test_a_long_list_is_full(model):
    assert len(model.recommend(user=1, n=600)) == 600


def test_an_item_that_came_after_the_fit_is_found(model):
    model.update_items([{"item": "new", "price": 1}])
    assert "new" in [pick.item for pick in model.recommend(user=1, where="price<5", diversity=0.2)]
