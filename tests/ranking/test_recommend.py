import inspect

import numpy as np
import polars as pl
import pytest

import saywhy
from saywhy import SaywhyError, limits


def items(picks):
    return [pick.item for pick in picks]


def test_reviewed_items_are_left_out_unless_asked_for(model, invented):
    seen = set(invented[0].filter(user="u7")["item"])
    assert seen
    assert set(invented[1]["item"]) - set(items(model.recommend("u7", n=36))) == seen
    assert len(model.recommend("u7", n=36, include_seen=True)) == 36


def test_a_user_who_has_seen_four_of_five_gets_the_fifth():
    reviews = [{"user": "u", "item": item, "rating": 4, "text": "Nice room."} for item in "abcd"]
    picks = saywhy.fit(reviews, [{"item": "e"}], domain="hotel").recommend("u", n=10)
    assert items(picks) == ["e"]
    assert "Only 1 of the 10" in picks.notices[-1]


def test_an_unknown_user_gets_the_list_for_no_user_and_a_notice(model):
    unknown, anonymous = model.recommend("stranger"), model.recommend()
    assert unknown == anonymous
    assert "'stranger' has no reviews" in unknown.notices[0]
    assert "not personal" in anonymous.notices[0]
    assert model.recommend("u7").notices == []


def test_excluding_an_id_that_does_not_exist_changes_nothing(model):
    first, *rest = items(model.recommend(n=6))
    assert items(model.recommend(n=5, exclude=[first, "no such hotel"])) == rest


def test_a_cell_of_a_batch_may_list_several_items(model):
    lists = model.recommend_batch(pl.DataFrame({"liked": ["h1, h2"], "exclude": ["h3,h4"]}), n=36)
    assert set(lists["item"]) == {f"h{number}" for number in range(5, 37)}


def test_a_contexts_keyword_stands_for_it(model):
    assert model.recommend(context="Kids") == model.recommend(context=["family"])


def test_a_business_trip_and_a_family_holiday_get_hotels_made_for_them(model):
    # The generator numbers its business hotels from 1 to 9, and its family hotels from 10 to 18.
    for context, made_for in (("business", range(1, 10)), ("family", range(10, 19))):
        assert all(int(item[1:]) in made_for for item in items(model.recommend(context=context, n=3)))


def test_caring_for_an_aspect_lifts_the_items_praised_for_it(model):
    def praise(picks):
        verdicts = [v for pick in picks for v in model.item(pick.item).verdicts]
        return np.mean(
            [
                v.positive / (v.positive + v.negative)
                for v in verdicts
                if (v.aspect, v.context) == ("value", None)
            ]
        )

    cared = model.recommend(care={"value": 3}, n=5)
    assert praise(cared) > praise(model.recommend(n=5))
    assert all("value" in [reason.aspect for reason in pick.reasons] for pick in cared)


def test_diversity_keeps_the_best_item_and_mixes_the_kinds_of_hotel(model):
    plain, varied = (items(model.recommend(context="family", n=4, diversity=d)) for d in (0, 0.9))
    assert varied[0] == plain[0]
    assert len({(int(item[1:]) - 1) // 9 for item in varied}) > len(
        {(int(item[1:]) - 1) // 9 for item in plain}
    )


def test_similar_items_are_of_the_same_kind_and_share_topics(model):
    picks = model.similar("h10", n=3)
    assert all(11 <= int(item[1:]) <= 18 for item in items(picks))
    assert any(r.kind == "similar" and "praise" in r.text for pick in picks for r in pick.reasons)
    assert items(model.similar("h10", where="item=h2")) == ["h2"]


def test_odd_ids_stay_distinct_and_numbers_find_their_text(tmp_path):
    ids = ["007", "7", "NA", "null", "a/b", "9148955329465708066"]
    reviews = pl.DataFrame({"user": ids, "item": ids, "rating": 5, "text": "Lovely staff."})
    model = saywhy.fit(reviews, domain="hotel", out=tmp_path / "model")
    for id in [*ids, 7, 9148955329465708066]:
        assert set(items(model.recommend(id))) == set(ids) - {str(id)}
        assert model.item(id).item == str(id)


def test_a_hundred_thousand_items_with_one_review_each():
    numbers = pl.int_range(100_000, eager=True).cast(pl.String)
    reviews = pl.DataFrame({"user": numbers, "item": numbers, "rating": 4, "text": "The room was clean."})
    assert len(saywhy.fit(reviews, domain="hotel").recommend("5")) == 10


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"context": "picnic"}, "family"),
        ({"care": "weather"}, "cleanliness"),
        ({"care": "room=much"}, "from 0 to 10"),
        ({"where": "town=x"}, "city"),
        ({"n": 0}, "from 1"),
        ({"n": 10**9}, "limit"),
        ({"diversity": 2}, "from 0 to 1"),
        ({"text": "a" * 2_000}, "limit"),
        ({"liked": list(range(2_000))}, "limit"),
    ],
)
def test_a_wrong_query_says_what_would_be_right(model, query, message):
    with pytest.raises(SaywhyError, match=message):
        model.recommend(**query)


def test_more_reviews_than_can_be_numbered_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "REVIEWS", 10)
    with pytest.raises(SaywhyError, match="limit of 10 reviews"):
        saywhy.fit([{"item": "a", "user": user, "text": "Fine."} for user in range(11)], domain="hotel")


def test_recommend_takes_each_field_of_a_query_as_a_keyword():
    keywords = inspect.signature(saywhy.Model.recommend).parameters
    defaults = {name: keyword.default for name, keyword in keywords.items() if name != "self"}
    assert defaults == vars(saywhy.Query())


def test_a_disliked_item_is_a_review_of_one_star(model):
    review = [{"item": "h3", "rating": 1, "text": None}]
    expected = [(pick.item, pick.score) for pick in model.recommend(reviews=review, n=99)]
    assert [(pick.item, pick.score) for pick in model.recommend(disliked="h3", n=99)] == expected
    with pytest.raises(saywhy.SaywhyError, match="both liked and disliked"):
        model.recommend(liked="h3", disliked=["h4", "h3"])


def test_a_new_item_is_similar_by_its_fields_and_then_by_its_reviews(folder, invented):
    model, (reviews, hotels) = saywhy.load(folder), invented
    city = hotels.filter(item="h5")["city"].item()
    model.update_items([{"item": "twin", "city": city}])
    assert {pick.attributes["city"] for pick in model.similar("twin", n=3)} == {city}
    model.add_reviews(reviews.filter(item="h5").select("rating", "text").with_columns(item=pl.lit("twin")))
    assert model.similar("twin")[0].item == "h5"
