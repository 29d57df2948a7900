"""Received reviews are mined once, by the process that stores them."""

import shutil
from itertools import pairwise

import pytest
from store import small
from store.traces import everything_in

import saywhy
from saywhy.ranking.fitted import FittedModel
from saywhy.store import forgetting, later
from saywhy.store.folder import Folder
from saywhy.store.later import Span, spans_after

REVIEWS = [
    {"review": f"n{n}", "user": f"writer{n}", "item": f"h{n % 5}", "text": f"The staff were rude, word{n}x."}
    for n in range(9)
]


@pytest.fixture
def model(tmp_path, monkeypatch):
    """With three runs, two new items, an edit, a takedown, and a second visit that discounts a fitted one."""
    monkeypatch.setattr(later, "SHORT_RUN", 2)
    monkeypatch.setattr(later, "LONG_RUN", 4)
    monkeypatch.setattr(later, "LONGEST_RUN", 4)
    model = small.fit(tmp_path / "model")
    model.update_items([{"item": "listed", "name": "The Listed"}])
    model.add_reviews(REVIEWS)
    model.add_reviews([REVIEWS[0] | {"text": "The staff were lovely."}, small.OTHERS[1] | {"status": "spam"}])
    model.add_reviews([{"review": "again", "user": "guest0", "item": "h0", "text": "The pool was dirty."}])
    return model


def answers(model):
    return model.summary(), model.user("guest0"), [model.item(pick.item) for pick in model.recommend(n=20)]


def test_another_process_mines_nothing_and_answers_alike(model, tmp_path, monkeypatch):
    monkeypatch.delattr(FittedModel, "segment_of")
    assert answers(saywhy.load(tmp_path / "model")) == answers(model)
    counts = {v.aspect: (v.positive, v.negative) for v in model.item("h0").verdicts}
    assert (counts["service"], counts["facility"], model.summary().reviews) == ((1, 1), (2, 1), 17)


@pytest.mark.parametrize("lost", ["", "0-4-*", "state.stored"])
def test_what_is_lost_is_mined_again_alike(model, tmp_path, lost):
    [path] = tmp_path.glob(f"model/derived/*/*/later/{lost}")
    path.write_bytes(b"damaged") if lost else shutil.rmtree(path)
    for _ in range(2):
        summary, user, items = answers(saywhy.load(tmp_path / "model"))
        assert (summary, user) == answers(model)[:2]
        assert sorted(items, key=repr) == sorted(answers(model)[2], key=repr)


def test_an_erasure_leaves_the_runs_without_mining_them_again(model, tmp_path, monkeypatch):
    monkeypatch.setattr(forgetting, "REFIT_UP_TO_REVIEWS", 0)
    monkeypatch.setattr(forgetting, "REFIT_FROM_SHARE", 1)
    other, [second] = saywhy.load(tmp_path / "model"), tmp_path.glob("model/derived/*/*/later/4-8-*")
    other.recommend()
    monkeypatch.delattr(FittedModel, "segment_of")
    assert b"word0x" in everything_in(tmp_path)  # The version before the edit
    assert model.forget(user=["writer0", "guest3"]) == 2
    assert [trace for trace in (b"word0x", b"writer0", b"guest3") if trace in everything_in(tmp_path)] == []
    assert list(tmp_path.glob(f"model/derived/*/*/later/{second.name}"))
    assert answers(other) == answers(model) == answers(saywhy.load(tmp_path / "model"))
    assert {v.aspect: (v.positive, v.negative) for v in model.item("h0").verdicts}["facility"] == (1, 1)


def test_a_fitted_review_that_was_edited_stays_replaced_after_anothers_erasure(model, monkeypatch):
    monkeypatch.setattr(forgetting, "REFIT_UP_TO_REVIEWS", 0)
    monkeypatch.setattr(forgetting, "REFIT_FROM_SHARE", 1)
    model.add_reviews([small.OTHERS[2] | {"text": "The pool was dirty."}])
    model.forget(user="guest5")
    assert small.texts(model, "guest2") == ["The pool was dirty."]
    assert (model.item("h2").reviews, small.texts(model, "guest1")) == (3, [])


def test_a_process_that_mined_before_an_erasure_does_not_save_after_it(model, tmp_path, monkeypatch):
    def erase_meanwhile(*arguments, mine=FittedModel.segment_of):
        monkeypatch.undo()
        saywhy.load(tmp_path / "model").forget(user="slow")
        return mine(*arguments)

    monkeypatch.setattr(FittedModel, "segment_of", erase_meanwhile)
    model.add_reviews([{"user": "slow", "item": "h1", "text": "A zyzzyva."}])
    assert b"zyzzyva" not in everything_in(tmp_path)
    assert (model.summary().reviews, Folder(tmp_path / "model").leftovers()) == (17, [])


def test_an_item_goes_with_the_only_review_that_brought_it_and_comes_back_with_another(model):
    model.add_reviews([REVIEWS[4] | {"status": "spam"}])
    assert {pick.item for pick in model.recommend()} == {"h0", "h1", "h2", "h3", "listed"}
    model.add_reviews([REVIEWS[4] | {"status": "published"}])
    assert model.item("h4").reviews == 1


@pytest.mark.parametrize("batch", [1, 37, 1_000, 30_000])
def test_runs_cover_the_journal_and_stay_few(batch):
    spans = []
    for through in range(batch, 30_001, batch):
        spans = spans_after(spans, Span(through - batch, through))
        assert len(spans) <= 16
    assert [spans[0].after, spans[-1].through] == [0, through]
    assert all(one.through == other.after and one.size <= later.LONGEST_RUN for one, other in pairwise(spans))
