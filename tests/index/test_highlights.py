import numpy as np
import pytest

import saywhy
from saywhy.explain.highlights import highlights as shown
from saywhy.explain.highlights import topic_worth
from saywhy.index.highlights import HighlightIndex, highlights
from saywhy.index.opinions import ANY, COMPLAINT
from saywhy.index.quote_scores import PASSABLE


def counts(model, item):
    [pick] = [pick for pick in model.recommend(n=40) if pick.item == item]
    return {reason.topic: (reason.positive, reason.negative) for reason in pick.reasons if reason.quotes}


def test_an_items_highlights_do_not_depend_on_the_items_beside_it(model, monkeypatch):
    fitted = model._state.fitted
    monkeypatch.setattr("saywhy.index.highlights.runs", lambda sizes, _: np.arange(len(sizes))[:, None])
    alone = HighlightIndex.of(fitted.segment, fitted.topic_stats, fitted.word_classes)
    assert len(alone.candidates) > len(fitted.catalog)
    assert alone.candidates.tolist() == fitted.highlights.candidates.tolist()
    assert alone.bounds.tolist() == fitted.highlights.bounds.tolist()


def test_highlights_come_worthiest_first_with_the_counts_of_their_cells(model):
    fitted = model._state.fitted
    rows, _ = highlights([fitted.segment], fitted.topic_stats, fitted.word_classes, np.array([3]))
    assert rows["worth"].tolist() == sorted(rows["worth"], reverse=True)
    assert set(rows["context"][rows["side"] == COMPLAINT]) <= {ANY} < set(rows["context"])
    for row in rows:
        item, topic, counts = fitted.segment.opinions.cells_in(int(row["context"]))
        [cell] = counts[(item == 3) & (topic == row["topic"])]
        assert (row["praise"], row["complaints"]) == (cell[0], cell[1])


def test_counts_add_up_over_segments(model):
    state, items = model._state, np.array([5, 2])
    once = topic_worth(state, items, ANY)
    fitted = state.fitted
    twice = type(once).of(state.segments * 2, fitted.topic_stats, fitted.word_classes, items, np.array([ANY]))
    assert twice.topic.tolist() == once.topic.tolist()
    assert twice.praise.tolist() == (2 * once.praise).tolist()


@pytest.mark.parametrize("change", ["added", "removed", "replaced"])
def test_reasons_follow_an_items_reviews_after_the_fit(folder, change):
    model = saywhy.load(folder)
    pick = model.recommend()[0]
    reason = next(reason for reason in pick.reasons if reason.kind == "aspect")
    [quote], expected = reason.quotes, reason.positive
    if change != "added":
        model.add_reviews([{"review": quote.review, "item": pick.item, "status": "spam"}])
        expected -= 1
    if change == "added":
        model.add_reviews([{"item": pick.item, "user": "new", "rating": 5, "text": quote.text}])
        expected += 1
    if change == "replaced":  # The item has as many reviews as before.
        model.add_reviews([{"item": pick.item, "user": "new", "rating": 5, "text": "We came on Monday."}])
    assert counts(model, pick.item)[reason.topic][0] == expected
    assert np.flatnonzero(~model._state.unchanged).tolist() == [model._state.code(pick.item)]


def test_only_passable_quotes_have_their_places_kept(model):
    index = model._state.fitted.segment.opinions
    assert index.postings.quality.min() >= PASSABLE
    assert len(index.postings.offsets) == index.postings.bounds[-1]
    assert len(index.unquotable.review) == index.unquotable.bounds[-1] > 0


def test_what_is_kept_of_other_items_outlasts_a_new_review_but_not_a_withheld_quote(folder):
    model = saywhy.load(folder)
    first, second = model.recommend(n=2)
    [kept] = shown(model._state, [code := model._state.code(first.item)])
    model.add_reviews([{"item": second.item, "rating": 5, "text": "The staff were very friendly."}])
    assert shown(model._state, [code]) == [kept]
    [quote] = first.reasons[0].quotes
    model.withhold(quote.review)
    assert quote not in [quote for reason in model.recommend(n=1)[0].reasons for quote in reason.quotes]
    assert model.recommend() == saywhy.load(folder).recommend()
