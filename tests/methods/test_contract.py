"""What every method promises."""

import math

import numpy as np
import polars as pl
import pytest

import saywhy
from saywhy.data import read_reviews
from saywhy.index.corpus import Queries
from saywhy.methods import METHODS, parse_method
from saywhy.ranking.lists import rank

VARIANTS = [
    "contextual:preferences=lrm,weighting=ig",
    "item-knn:terms=nouns,rerank=authority",
    "user-knn:terms=both,rerank=recrank",
    "rules:rerank=network,rerank_terms=adjectives",
]
SPECS = [*METHODS, *VARIANTS]
QUERIES = [
    {},
    {"user": "u7"},
    {"user": "u8", "context": "family"},
    {"user": "nobody", "context": "business,holiday"},
    {"user": "u9", "where": "city=Port Alder", "care": "cleanliness"},
    {"liked": ["h3", "h12"]},
]
THREE_BY_THREE = [{"user": u, "item": i, "rating": 5, "text": "A great room."} for u in "abc" for i in "xyz"]
TINY = {
    "all five stars": THREE_BY_THREE,
    "one review": THREE_BY_THREE[:1],
    "text alone": [{"item": item, "text": "The staff were rude."} for item in "xyz"],
    "ratings alone": [{**review, "text": None} for review in THREE_BY_THREE[:5]],
}


@pytest.fixture(scope="module", params=SPECS)
def fitted(request, invented):
    return saywhy.fit(*invented, method=request.param)


@pytest.mark.parametrize("query", QUERIES)
def test_a_list_is_full_ordered_and_explained(fitted, query):
    picks = fitted.recommend(**query, n=8)
    scores = [pick.score for pick in picks]
    assert len({pick.item for pick in picks}) == 8
    assert scores == sorted(scores, reverse=True)
    for pick in picks:
        assert sum(reason.weight for reason in pick.reasons) == pytest.approx(pick.score, abs=1e-9)
        assert all(reason.text and "{" not in reason.text for reason in pick.reasons)
        assert any(reason.quotes for reason in pick.reasons)


def test_a_batch_gives_the_scores_of_single_queries(fitted):
    lists = fitted.recommend_batch(QUERIES, n=36)
    for number, query in enumerate(QUERIES):
        batch = dict(lists.filter(query=str(number)).select("item", "score").iter_rows())
        single = {pick.item: pick.score for pick in fitted.recommend(**query, n=36)}
        assert batch == pytest.approx(single, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("query", QUERIES)
def test_the_parts_of_a_breakdown_add_up_to_its_total(fitted, query):
    parts = rank(fitted._state, saywhy.Query(**query)).breakdown
    added = parts.aspects.sum(axis=0) + parts.method.sum(axis=0) + parts.wishes.sum(axis=0)
    assert added == pytest.approx(parts.total, rel=1e-3, abs=1e-4)


def test_a_filter_never_changes_a_score(fitted):
    everywhere = {pick.item: pick.score for pick in fitted.recommend("u7", n=36)}
    assert all(pick.score == everywhere[pick.item] for pick in fitted.recommend("u7", where="price<150"))


def test_a_visitor_with_a_users_reviews_gets_that_users_scores(fitted, invented):
    own = invented[0].filter(user="u7").drop("user")
    known, visitor = fitted.recommend("u7", n=36), fitted.recommend(reviews=own, n=36)
    assert {p.item: p.score for p in visitor} == pytest.approx({p.item: p.score for p in known}, abs=1e-4)


def test_a_loaded_model_answers_as_the_fitted_one(fitted, tmp_path):
    before = [fitted.recommend(**query) for query in QUERIES], fitted.similar("h1")
    fitted.save(tmp_path / "model")
    loaded = saywhy.load(tmp_path / "model")
    assert ([loaded.recommend(**query) for query in QUERIES], loaded.similar("h1")) == before


def test_a_second_fit_gives_the_same_lists(fitted, invented):
    again = saywhy.fit(*invented, method=fitted.summary().method)
    assert again.recommend_batch(QUERIES).equals(fitted.recommend_batch(QUERIES))


@pytest.mark.parametrize("case", TINY)
@pytest.mark.parametrize("method", METHODS)
def test_tiny_inputs_give_finite_scores(method, case):
    reviews = pl.DataFrame(TINY[case], schema_overrides={"text": pl.String})
    model = saywhy.fit(reviews, method=method, domain="hotel")
    picks = model.recommend("a", context="family", include_seen=True)
    assert len(picks) == reviews["item"].n_unique()
    assert all(math.isfinite(pick.score) and pick.reasons for pick in picks)
    assert np.isfinite(model.recommend_batch([{"user": "z"}])["score"].to_numpy()).all()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("best", "choose from .*popular"),
        ("ease:size=3", "no setting 'size'"),
        ("contextual:weighting=x", "chi"),
    ],
)
def test_a_wrong_method_lists_the_right_ones(spec, message):
    with pytest.raises(saywhy.SaywhyError, match=message):
        parse_method(spec)


def test_a_users_profile_does_not_depend_on_what_the_method_keeps_of_reviews(fitted, invented):
    state, reviews = fitted._state, read_reviews(invented[0].filter(user="u7"))
    own = state.fitted.mine(reviews, state.catalog).records
    queries = Queries(own, np.array([0, len(own)]), np.zeros(1, np.uint32))
    [weights] = state.fitted.population.weights(queries)
    assert [*fitted.user("u7").preferences.values()] == pytest.approx(weights, abs=2e-3)
