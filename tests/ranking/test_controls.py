"""Pages, distances, quotas, boosts, and the fields that reviews give an item."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient
from sklearn.metrics.pairwise import haversine_distances

import saywhy
from saywhy import SaywhyError
from saywhy.data import Catalog
from saywhy.ranking.geo import Coordinates
from saywhy.ranking.quotas import Quota, top_within_quotas, value_matrix
from saywhy.server import create_app

STEERED = {"offset": 2, "near": "-33.9,151.2", "within": 30, "at_most": "city=3", "boost": "price<150:2"}


def items(picks):
    return [pick.item for pick in picks]


@pytest.fixture(scope="module")
def located_folder(invented, tmp_path_factory):
    """Hotel k is k hundredths of a degree north of -33.9,151.2, which is 1.112 km each; h36 is nowhere."""
    reviews, hotels = invented
    latitudes = pl.Series([-33.9 + k / 100 for k in range(1, 36)] + [None])
    path = tmp_path_factory.mktemp("located") / "model"
    saywhy.fit(reviews, hotels.with_columns(Latitude=latitudes, lng=151.2), method="popular", out=path)
    return path


@pytest.fixture(scope="module")
def located(located_folder):
    return saywhy.load(located_folder)


@pytest.mark.parametrize(
    "query", [{}, {"diversity": 0.7}, {"at_most": "city=4"}, {"diversity": 0.5, "at_most": {"city": 5}}]
)
@pytest.mark.parametrize("size", [1, 4])
def test_pages_follow_on(model, query, size):
    pages = [model.recommend("u7", n=size, offset=offset, **query) for offset in range(0, 40, size)]
    assert [pick for page in pages for pick in items(page)] == items(model.recommend("u7", n=40, **query))
    assert pages[-1] == []


def test_distances_agree_with_scikit_learn():
    points = np.random.default_rng(0).uniform([-90, -180], [90, 180], (50, 2))
    table = pl.DataFrame({"item": map(str, range(50)), "geo.lat": points[:, 0], "geo.lon": points[:, 1]})
    expected = haversine_distances(np.radians(points))[7] * 6371.0088
    for near in (7, "7", tuple(points[7]), "{}, {}".format(*points[7])):
        assert Coordinates(Catalog(table)).distances(near) == pytest.approx(expected, abs=1e-6)


def test_an_impossible_coordinate_is_nowhere():
    table = pl.DataFrame({"item": ["a", "b", None], "lat": ["1,5", "tbc", "95"], "lon": [0.0, 0, 0]})
    assert Coordinates(Catalog(table)).distances((0.5, 0)) == pytest.approx(
        [111.195, np.nan, np.nan], 1e-5, nan_ok=True
    )


def test_within_keeps_the_near_items_and_changes_no_score(located):
    picks = located.recommend(near="h10", within=2.3)
    assert {pick.item: round(pick.distance, 2) for pick in picks} == {
        "h8": 2.22,
        "h9": 1.11,
        "h10": 0,
        "h11": 1.11,
        "h12": 2.22,
    }
    everywhere = [(pick.item, pick.score) for pick in located.recommend(n=36) if pick.item in items(picks)]
    assert [(pick.item, pick.score) for pick in picks] == everywhere


def test_an_item_without_coordinates_has_no_distance_and_is_within_none(located):
    assert [pick.item for pick in located.recommend(near="h1", n=36) if pick.distance is None] == ["h36"]
    assert "h36" not in items(located.recommend(near="h1", within=50_000, n=36))


@pytest.mark.parametrize("seed", range(15))
def test_quotas_agree_with_a_walk_down_the_whole_list(seed):
    rng = np.random.default_rng(seed)
    scores = rng.choice([-np.inf, *range(40)], 400)
    brands = [
        None if rng.random() < 0.02 else str(rng.choice([*"aAbcd"], p=[0.5, 0.3, 0.1, 0.09, 0.01]))
        for _ in scores
    ]
    tags = [rng.choice([*"stuvwxyz"], rng.integers(3)).tolist() for _ in scores]
    most, n, expected, used = int(rng.integers(1, 5)), int(rng.integers(1, 30)), [], Counter()
    for item in sorted(np.flatnonzero(scores > -np.inf), key=lambda item: -scores[item]):
        values = {*tags[item], *(brands[item] or "").lower()}
        if all(used[value] < most for value in values):
            expected.append(item)
            used.update(values)
    quotas = [Quota(value_matrix(pl.Series(field)), most) for field in (brands, tags)]
    assert top_within_quotas(scores, n, quotas).tolist() == expected[:n]


def test_at_most_one_gives_each_citys_best(model):
    best = {}
    for pick in model.recommend(n=36):
        best.setdefault(pick.attributes["city"], pick.item)
    assert items(model.recommend(at_most="City=1")) == [*best.values()]


def test_a_boost_adds_standard_deviations_and_is_told_as_a_promotion(model):
    plain = {pick.item: pick for pick in model.recommend(n=36)}
    spread = np.std([pick.score for pick in plain.values()])
    for pick in model.recommend(n=36, boost="price<150:1.5; item=h1:0.5"):
        before = plain[pick.item]
        gain = spread * (1.5 * (pick.attributes["price"] < 150) + 0.5 * (pick.item == "h1"))
        assert pick.score == pytest.approx(before.score + gain, abs=1e-4)
        assert sum(reason.weight for reason in pick.reasons) == pytest.approx(pick.score, abs=1e-4)
        promoted = [reason for reason in pick.reasons if reason.kind == "promoted"]
        assert [(r.weight, r.quotes) for r in promoted] == [(pytest.approx(gain, abs=1e-4), [])] * bool(gain)
        assert ("promoted" in pick.summary.lower()) == bool(gain)
        told = [
            [r.text for r in p.reasons if r.kind not in ("promoted", "other", "aspect")]
            for p in (pick, before)
        ]
        assert told[0] == told[1]


def test_a_boost_brings_back_nothing_that_is_filtered_out(model):
    assert "h1" not in items(model.recommend(boost={"item=h1": 10}, where="item!=h1"))


@pytest.mark.parametrize(
    ("boost", "read"),
    [
        ("a=b", [("a=b", 1)]),
        ("name=Halo: Reach:2", [("name=Halo: Reach", 2)]),
        ("city=Washington, DC;price<9:.5,a=b:2", [("city=Washington, DC;price<9", 0.5), ("a=b", 2)]),
    ],
)
def test_how_boosts_are_written(boost, read):
    assert saywhy.Query(boost=boost).boosts == read


def test_picks_carry_what_a_list_shows_and_filters_take_it(model, invented):
    reviews, hotels = invented
    # One reviewer is one voice, so a second visit or a copy does not count in the rating.
    texts = [text for segment in model._state.segments for text in segment.archive.texts.tolist()]
    truth = (
        reviews.filter(pl.col("text").is_in(texts))
        .group_by("item")
        .agg(pl.mean("rating"))
        .join(hotels, "item")
    )
    truth = truth.join(reviews.group_by("item").len("reviews"), "item")
    for pick in model.recommend(n=36):
        row = truth.row(by_predicate=pl.col("item") == pick.item, named=True)
        assert (pick.rating, pick.reviews) == (pytest.approx(row["rating"]), row["reviews"])
        assert pick.attributes == {"city": row["city"], "price": row["price"]}
    kept = truth.filter(pl.col("rating") >= 4, pl.col("reviews") > 40)["item"]
    assert 0 < len(kept) < 36
    assert set(items(model.recommend(where="rating>=4;reviews>40", n=36))) == set(kept)


def test_ratings_follow_new_and_erased_reviews(folder):
    model = saywhy.load(folder)
    assert model.recommend(where="reviews<=2") == []
    model.update_items([{"item": "new", "name": "The New"}])
    model.add_reviews(
        [{"user": "a", "item": "new", "rating": 4.2}, {"user": "b", "item": "new", "text": "Fine."}]
    )
    assert [(p.item, p.rating, p.reviews) for p in model.recommend(where="reviews<=2;rating>=4.2")] == [
        ("new", 4.2, 2)
    ]
    model.forget(user="a")
    assert [(p.rating, p.reviews) for p in model.recommend(where="reviews<=2")] == [(None, 1)]
    assert model.recommend(where="reviews<=2;rating<=5") == []


def test_a_catalogue_field_named_rating_wins(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "h3", "Rating": "PG"}])
    [pick] = model.recommend(where="rating=pg")
    assert (pick.item, pick.attributes["Rating"], pick.rating) == ("h3", "PG", model.item("h3").rating)


def test_every_way_in_gives_the_same_list(located, located_folder, run, tmp_path):
    picks = located.recommend("u7", n=4, **STEERED)
    expected = [(pick.item, pytest.approx(pick.score), pytest.approx(pick.distance)) for pick in picks]
    assert len(expected) == 4

    flags = [part for name, value in STEERED.items() for part in ("--" + name.replace("_", "-"), value)]
    asked = {"user": "u7", **STEERED}
    objects = asked | {"near": [-33.9, 151.2], "at_most": {"city": 3}, "boost": {"price<150": 2}}
    pl.DataFrame([asked]).write_csv(queries := tmp_path / "queries.csv")
    client = TestClient(create_app(located_folder), "http://127.0.0.1")
    answers = [
        json.loads(run("recommend", located_folder, "--user", "u7", "-n", 4, "--json", *flags)[1])["items"],
        client.get("/recommend", params=asked | {"n": 4}).json()["items"],
        client.post("/recommend", json=objects | {"n": 4}).json()["items"],
    ]
    for reasons in False, True:
        answers.append(located.recommend_batch(queries, 4, reasons=reasons).to_dicts())
        answers.append(
            client.post("/recommend/batch", json={"queries": [objects], "n": 4, "reasons": reasons}).json()
        )
        assert [entry["rank"] for entry in answers[-1]] == [3, 4, 5, 6]
    for entries in answers:
        assert [(entry["item"], entry["score"], entry["distance"]) for entry in entries] == expected

    similar = items(located.similar("h10", **STEERED))
    assert similar != items(located.similar("h10"))
    assert [
        p["item"] for p in client.get("/similar", params={"item": "h10", **STEERED}).json()["items"]
    ] == similar
    assert run("similar", located_folder, "h10", *flags)[1].startswith(f"3. {located.item(similar[0]).name}")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"offset": -1}, "offset must be"),
        ({"offset": 999, "diversity": 0.5}, "limit of 1,000"),
        ({"within": 5}, "within needs near"),
        ({"near": "h1", "within": float("nan")}, "kilometres"),
        ({"near": "Sydney"}, "no item 'Sydney'"),
        ({"near": "h36"}, "has no latitude"),
        ({"near": "151.2,-33.9"}, "latitude from -90"),
        ({"near": "1,2,3"}, "LAT,LON"),
        ({"at_most": "city"}, "as in brand=2"),
        ({"at_most": {"city": 0}}, "from 1"),
        ({"at_most": "brand=2"}, "unknown at_most field 'brand'"),
        ({"boost": "price<100:lots"}, "from 0 to 10"),
        ({"boost": ":1"}, "CONDITION:STRENGTH"),
        ({"boost": "brand=Acme:1"}, "field 'brand'"),
    ],
)
def test_a_wrong_control_says_what_would_be_right(located, query, message):
    with pytest.raises(SaywhyError, match=message):
        located.recommend(**query)


def test_near_says_which_field_it_needs(model):
    with pytest.raises(SaywhyError, match="a latitude field; these have item, name, city"):
        model.recommend(near="1,2")
