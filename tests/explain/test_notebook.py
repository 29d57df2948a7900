from dataclasses import replace
from html import escape
from html.parser import HTMLParser

import polars as pl
import pytest

import saywhy

MARKUP = "<img src=x> & <b>"


class Page(HTMLParser):
    """The tags and the text of a result's HTML, whose tags must all close in order."""

    def __init__(self, result):
        super().__init__()
        self.open, self.tags, self.text = [], [], ""
        self.feed(result._repr_html_())
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.open.append(tag)
        self.tags.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data


def test_a_list_shows_each_pick_with_its_quotes(model):
    picks = model.recommend(n=3, offset=2)
    page = Page(picks)
    assert page.tags.count("tr") == 1 + 3
    for pick in picks:
        assert pick.name in page.text
        assert pick.summary in page.text
        assert all(quote.text in page.text for reason in pick.reasons for quote in reason.quotes)
    assert picks.notices[0] in page.text
    assert "family" in Page(model.context("family")).text


def test_a_pick_shows_the_wishes_that_it_does_not_meet(model):
    [pick] = model.recommend(n=1)
    assert "? sauna: no review says so" in Page(replace(pick, unmet=["sauna"])).text


def test_an_item_shows_its_pros_and_cons(model):
    profile = model.item("h10")
    points, text = profile.pros + profile.cons, Page(profile).text
    assert points
    assert all(point.topic in text and point.quotes[0].text in text for point in points)


def test_users_text_stays_text(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "h1", "name": MARKUP, MARKUP: MARKUP}])
    model.add_reviews([{"user": MARKUP, "item": "h1", "rating": 5, "text": "Lovely staff."}])
    picks = model.recommend(where="item=h1")
    reason = next(reason for reason in picks[0].reasons if reason.quotes)
    reason.text, reason.quotes = MARKUP, [replace(reason.quotes[0], text=MARKUP)]
    for result in (
        picks,
        picks[0],
        model.recommend(where={"city": MARKUP}),
        model.item("h1"),
        model.user(MARKUP),
    ):
        page = Page(result)
        assert MARKUP in page.text
        assert "img" not in page.tags


def test_an_evaluation_shows_its_tables(invented):
    found = saywhy.evaluate(invented[0].head(400), methods=["popular"], domain="hotel")
    assert f"{found.value('popular', 'ndcg', 10):.4f}" in Page(found).text
    assert escape(MARKUP) in replace(found, source=MARKUP)._repr_html_()


def test_picks_as_a_table(model):
    picks = model.recommend("u7", n=3, offset=1)
    picks[0].attributes["score"] = "A"
    frame = picks.to_frame()
    assert frame.select("rank", "item", "score", "rating", "city", "attributes.score").rows() == [
        (
            rank,
            pick.item,
            pytest.approx(pick.score),
            pick.rating,
            pick.attributes["city"],
            pick.attributes.get("score"),
        )
        for rank, pick in enumerate(picks, 2)
    ]
    assert [reason["text"] for reason in frame["reasons"][0]] == [reason.text for reason in picks[0].reasons]


def test_no_picks_give_a_table_with_the_same_types(model):
    empty, full = model.recommend(where="price<0").to_frame(), model.recommend().to_frame()
    assert empty.is_empty()
    assert empty.schema == full.drop("city", "price").schema
    assert empty.schema["distance"] == pl.Float64
