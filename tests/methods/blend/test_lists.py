"""Lists that a person would call good."""

from datetime import date, timedelta

import polars as pl
import pytest
from methods.blend.shops import rated, records

import saywhy


def order(model, **query):
    return [pick.item for pick in model.recommend(**query, n=100)]


def fit(reviews, items=None, **options):
    return saywhy.fit(pl.DataFrame(reviews, infer_schema_length=None), items, domain="hotel", **options)


@pytest.fixture(scope="module")
def mixed():
    others = [review for k in range(8) for review in rated(f"plain {k}", four=6 + k, three=4, two=1)]
    return fit(
        rated("glowing", five=1)
        + rated("proven", five=150, four=350)
        + rated("notorious", one=1_100, five=900)
        + rated("seen", four=10)
        + others
    )


@pytest.mark.parametrize("query", [{}, {"context": "family"}, {"liked": ["seen"]}])
def test_one_glowing_review_does_not_beat_500_good_ones(mixed, query):
    found = order(mixed, **query)
    assert found[0] == "proven"
    assert "glowing" in found


@pytest.mark.parametrize("query", [{}, {"context": "family"}, {"liked": ["seen"]}])
def test_an_item_that_most_dislike_is_last_however_much_it_is_reviewed(mixed, query):
    assert order(mixed, **query)[-1] == "notorious"


def test_learning_does_not_lift_an_item_that_most_dislike():
    everyone = [
        {"user": f"u{user}", "item": "notorious", "rating": 5 if user % 5 < 2 else 1, "text": "The banjo."}
        for user in range(240)
    ]
    model = fit(records() + everyone)
    assert "notorious" not in order(model, liked=["folk1", "folk2"])[:25]


def test_recent_likes_count_for_more_but_many_old_ones_beat_one_new():
    def dated(reviews, start):
        return [{**review, "time": start + timedelta(k % 200)} for k, review in enumerate(reviews)]

    model = fit(
        dated(rated("faded", five=500), date(2015, 1, 1))
        + dated(rated("current", five=300), date(2024, 1, 1))
        + dated(rated("glowing", five=1), date(2024, 7, 15))
    )
    assert order(model) == ["current", "faded", "glowing"]


def test_a_business_trip_and_a_family_holiday_get_different_hotels(model, invented):
    reviews, hotels = invented
    for query in ({}, {"user": "u7"}):
        family, business = (order(model, context=trip, **query)[:4] for trip in ("family", "business"))
        assert not set(family) & set(business)
    for city in hotels["city"].unique():
        [family], [business] = (
            model.recommend(context=c, where={"city": city}, n=1) for c in ("family", "business")
        )
        assert family.item != business.item
        assert any(reason.text.startswith("Often chosen for family") for reason in family.reasons)
        assert reviews.filter(item=family.item)["rating"].mean() > 3.5


def test_an_item_with_no_reviews_is_found_through_its_name_or_attributes():
    items = pl.DataFrame(
        [{"item": f"plain {k}", "name": f"House {k}", "city": f"Town {k // 2}"} for k in range(40)]
        + [
            {"item": "seen", "name": "Larkspur Lodge", "city": "Alder"},
            {"item": "sister", "name": "Larkspur Lodge Annex", "city": "Birch"},
            {"item": "neighbour", "name": "The Mill", "city": "Alder"},
            {"item": "stranger", "name": "Quay Rooms", "city": "Cedar"},
        ]
    )
    reviews = [review for k in range(40) for review in rated(f"plain {k}", four=1, three=1)]
    picks = fit(reviews + rated("seen", four=2), items).recommend(liked=["seen"], n=3)
    assert {pick.item: pick.reasons[0].text for pick in picks[:2]} == {
        "sister": "Named like Larkspur Lodge, which you liked",
        "neighbour": "Same city as Larkspur Lodge, which you liked",
    }
    assert picks[2].item != "stranger"


@pytest.mark.parametrize("reviews", [records(), records(each=1)], ids=["learned", "built-in"])
def test_a_taste_is_followed(reviews):
    model = fit(reviews)
    assert all(item.startswith("jazz") for item in order(model, liked=["jazz1", "jazz2"])[:5])


def test_without_text_co_reviews_still_show_a_taste():
    model = fit(records(), method="blend:without=description+words")
    picks = model.recommend(liked=["metal1", "metal2"], n=5)
    assert all(pick.item.startswith("metal") for pick in picks)
    assert not {reason.kind for pick in picks for reason in pick.reasons} & {"terms", "words"}


def test_every_kind_of_attribute_is_used_or_ignored():
    items = [
        {"item": "seen", "pool": True, "pets": False, "tags": ["spa", "golf"], "size": float("nan")},
        {"item": "swim", "pool": True, "pets": True, "tags": [], "size": 3.0},
        {"item": "relax", "pool": False, "pets": None, "tags": ["spa"], "size": None},
        {"item": "other", "pool": None, "pets": False, "tags": None, "size": 3.0},
    ]
    picks = fit(rated("seen", four=2), pl.DataFrame(items).with_columns(blank=None)).recommend(
        liked=["seen"], explain=True
    )
    listed = {p.item: part.text.partition(": ")[2] for p in picks for part in p.parts if "seen" in part.text}
    assert listed == {"swim": "Pool, like seen", "relax": "Shares tags with seen"}


def test_cases_with_no_negatives_teach_nothing():
    reviews = [
        {"user": f"u{k}", "item": item, "rating": 5, "text": "Good."} for k in range(60) for item in "ab"
    ]
    first, second = (pick.score for pick in fit(reviews).recommend("u1", include_seen=True))
    assert first == pytest.approx(second)
    assert abs(first) < 1


def test_an_unknown_signal_is_refused():
    with pytest.raises(saywhy.SaywhyError, match=r"no signal 'luck'.*co-review"):
        fit(rated("a", five=1), method="blend:without=luck")
