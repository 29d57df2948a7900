"""More quotes, the sentences around one, and what a search page is offered."""

import polars as pl
import pytest

import saywhy
from saywhy import SaywhyError
from saywhy.arrays import Strings

SPOKEN = "The staff were friendly and very helpful."


def test_a_profiles_quotes_lead_and_pages_follow_on(model):
    profile = model.item("h10")
    for points, side in (profile.pros, "for"), (profile.cons, "against"):
        for point in points:
            assert model.quotes("h10", point.topic, side=side, n=len(point.quotes)) == point.quotes
    whole = model.quotes("h10", aspect="room", n=100)
    assert len({quote.text for quote in whole}) == len(whole) > 2
    assert [
        q for page in range(0, 20, 2) for q in model.quotes("h10", aspect="room", n=2, offset=page)
    ] == whole


def test_the_latest_quotes_come_first_and_a_context_narrows_them(folder):
    model = saywhy.load(folder)
    texts = {"2031-01-01": "We came with our kids. The staff were lovely and so kind.", None: SPOKEN}
    model.add_reviews([{"item": "h1", "rating": 5, "time": time, "text": t} for time, t in texts.items()])
    *dated, undated = model.quotes("h1", "staff", order="latest", n=100)
    assert [quote.date for quote in dated] == sorted((quote.date for quote in dated), reverse=True)
    assert (dated[0].text, undated.text) == ("The staff were lovely and so kind.", SPOKEN)
    narrowed = model.quotes("h1", "staff", context="family", order="latest", n=100)
    assert narrowed[0] == dated[0]
    assert undated not in narrowed
    model.forget(review=dated[0].review)
    assert dated[0] not in model.quotes("h1", "staff", n=100)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "exactly one"),
        ({"topic": "room", "aspect": "room"}, "exactly one"),
        ({"topic": "zorbing"}, "unknown topic"),
        ({"topic": "room", "side": "both"}, "for or against"),
        ({"topic": "room", "order": "best"}, "surest or latest"),
        ({"topic": "room", "offset": -1}, "offset"),
    ],
)
def test_a_bad_request_for_quotes_names_its_cause(model, keywords, cause):
    with pytest.raises(SaywhyError, match=cause):
        model.quotes("h1", **keywords)


def test_an_excerpt_stops_at_what_may_not_be_quoted(folder):
    model, fine = saywhy.load(folder), ["The café was très good.", "The bed was soft.", "The pool was warm."]
    unfit = {
        "phone": "Call me on 020 7946 0958 for the details.",
        "obscene": "The lift was fucking slow.",
        "writer": "The sign said welcome, pemberton, in chalk.",
    }
    reviews = {"plain": [*fine, SPOKEN, *fine[::-1]]}
    reviews |= {id: [fine[0], bad, fine[1], SPOKEN, bad, fine[2]] for id, bad in unfit.items()}
    model.add_reviews(
        [
            {
                "review": id,
                "item": f"h{n}",
                "user": "Ann_Pemberton7",
                "title": "A stay",
                "text": " ".join(said),
            }
            for n, (id, said) in enumerate(reviews.items(), 1)
        ]
    )
    found = model.excerpt("plain", SPOKEN)
    assert (found.before, found.text, found.after) == (fine[1:], SPOKEN, [fine[2], fine[1]])
    for id in unfit:
        found = model.excerpt(id, SPOKEN)
        assert (found.before, found.after) == ([fine[1]], [])
    model.withhold("plain", fine[1])
    found = model.excerpt("plain", SPOKEN)
    assert (found.before, found.after) == ([fine[2]], [fine[2]])
    model.forget(review="plain")
    for review, text in ("phone", unfit["phone"]), ("phone", ""), ("phone", "The staff"), ("plain", SPOKEN):
        with pytest.raises(SaywhyError, match="has no such quote"):
            model.excerpt(review, text)


def test_suggestions_come_from_the_reviews(model, invented):
    suggested = model.suggestions()
    assert {"business", "couple", "family", "friends"} <= {*suggested.contexts}
    assert "birthday" not in suggested.contexts
    assert len(suggested.requests) == 3
    for request in suggested.requests:
        for wish in request.split(", "):
            words = (pl.col("text").str.contains(f"(?i){word}") for word in wish.split())
            assert invented[0].filter(*words).height >= 3
        picks = model.recommend(text=request)
        assert [wish.text for wish in picks.reading.wishes] == request.split(", ")
        assert any(not pick.unmet for pick in picks)
    assert model.suggestions("fr").names["family"] == "famille"


def test_items_with_no_name_are_left_out_where_enough_have_one(folder):
    model = saywhy.load(folder)
    assert model.suggestions().where == []
    model.update_items([{"item": "x"}])
    assert len(model.recommend(where=model.suggestions().where, n=100)) == 36
    assert [pick.item for pick in model.recommend(where="name=")] == ["x"]
    model.update_items([{"item": f"x{n}"} for n in range(200)])
    assert model.suggestions().where == []


def test_any_part_of_a_reading_can_be_ignored(model):
    text = "like The Ledger, quiet, friendly staff, with my wife, in Port Alder, under $200"
    whole = model.recommend(text=text).reading
    assert (whole.contexts, whole.liked, len(whole.where), len(whole.wishes)) == (["couple"], ["h4"], 2, 2)
    picks = model.recommend(text=text, ignore=["h4", "quiet", "couple", "price<=200", "never said"])
    rest = model.recommend(text="friendly staff in Port Alder")
    assert str(picks.reading) == str(rest.reading)
    assert [(pick.item, pick.score) for pick in picks] == [(pick.item, pick.score) for pick in rest]


def test_a_profile_reads_few_of_many_equal_quotes(monkeypatch):
    said = [{"item": "a", "user": f"u{n}", "text": "Great service.", "rating": 5} for n in range(1_000)]
    model, read, cut = saywhy.fit(said, domain="hotel"), [], Strings.cut
    monkeypatch.setattr(Strings, "cut", lambda *place: read.append(place) or cut(*place))
    [verdict] = model.item("a").verdicts
    assert (verdict.positive, [quote.text for quote in verdict.praise]) == (1_000, ["Great service."])
    assert len(read) == 60


def test_suggestions_drop_what_is_withheld(tmp_path):
    said = [{"item": "a", "review": f"r{n}", "text": "Friendly staff.", "rating": 5} for n in range(3)]
    model = saywhy.fit(said, domain="hotel", out=tmp_path / "model")
    assert model.suggestions().requests == ["friendly staff"]
    model.withhold("r0")
    assert model.suggestions().requests == ["staff"]
