"""The latest word on a review stands, whichever way it came."""

import pytest
from store.small import fit, texts, without

import saywhy
from saywhy.data import read_reviews

FIRST = {
    "review": "r",
    "user": "ann",
    "item": "h1",
    "rating": 5,
    "text": "The staff were lovely.",
    "time": "2026-01-05",
}
EDIT = FIRST | {"rating": 1, "text": "Awful, rude staff."}
WAYS = ["export", "update"]


def send(folder, way, *reviews, ids=True):
    """By an export that has them, or by an update to a model that may not exist yet."""
    if way == "export":
        return fit(folder, reviews, ids)
    model = saywhy.load(folder) if folder.exists() else fit(folder, ids=ids)
    model.add_reviews([review if ids else without(review, "review") for review in reviews])
    return model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


def staff(model):
    verdicts = [v for v in model.item("h1").verdicts if v.aspect == "service" and v.context is None]
    return [(v.positive, v.negative) for v in verdicts]


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("edit_by", WAYS)
@pytest.mark.parametrize("first_by", WAYS)
def test_an_edit_replaces_its_review_and_no_stale_copy_undoes_it(path, first_by, edit_by, ids):
    assert staff(send(path, first_by, FIRST, ids=ids)) == [(1, 0)]
    model = send(path, edit_by, EDIT, ids=ids)
    stale = [lambda way=way: send(path, way, FIRST, ids=ids) for way in WAYS]
    for step in [lambda: None, stale[1], model.refit, *stale]:
        step()
        assert (texts(model), staff(model), model.summary().reviews) == ([EDIT["text"]], [(0, 1)], 9)


@pytest.mark.parametrize(
    "change", [{"title": "New"}, {"time": "2026-02-01"}, {"rating": 4}, {"context": "family"}]
)
def test_any_change_is_an_edit_and_counts_once(path, change):
    model = fit(path, [FIRST])
    receipts = [model.add_reviews([FIRST | change]) for _ in range(2)]
    assert [(r.added, r.edited, r.already_held) for r in receipts] == [(0, 1, 0), (0, 0, 1)]


@pytest.mark.parametrize("way", WAYS)
def test_the_later_time_wins_over_the_later_arrival_and_can_bring_a_text_back(path, way):
    send(path, way, EDIT | {"time": "2026-03-01"})
    assert texts(send(path, way, FIRST)) == [EDIT["text"]]
    assert texts(send(path, way, FIRST | {"time": "2026-04-01"})) == [FIRST["text"]]
    assert texts(send(path, way, EDIT | {"time": "2026-05-01"})) == [EDIT["text"]]


def test_a_received_review_outlives_exports_even_if_it_was_down_at_a_refit(tmp_path):
    review = {"review": "r1", "user": "ann", "item": "h1", "text": "Good."}
    model = fit(tmp_path / "model")
    for status in None, "spam":
        model.add_reviews([review | {"status": status}])
    model.refit()
    fit(tmp_path / "model", [review | {"status": "published"}])
    assert texts(fit(tmp_path / "model")) == ["Good."]


def test_a_review_that_an_export_dropped_returns_even_with_an_earlier_text(tmp_path):
    review = {"review": "r1", "user": "ann", "item": "h1"}
    for said in ["Good."], ["Bad."], [], ["Good."]:
        assert texts(fit(tmp_path / "model", [review | {"text": text} for text in said])) == said


def test_an_older_version_is_not_dropped_without_a_word(path):
    receipt = fit(path, [FIRST]).add_reviews([EDIT | {"time": "2025-01-01"}])
    assert receipt.already_held == 1
    assert "later version of 1 review" in receipt.notices[-1]


def test_an_export_whose_dates_are_now_read_rightly_stands(path):
    fit(path, [FIRST | {"time": "2026-05-01"}])
    assert str(fit(path, [FIRST]).user("ann").visits[0].date) == "2026-01-05"


def test_force_lets_an_export_undo_an_earlier_exports_edit(path):
    for review in FIRST, EDIT:
        fit(path, [review])
    assert texts(fit(path, [FIRST], force=True)) == [FIRST["text"]]


@pytest.mark.parametrize(
    "exported",
    [FIRST, EDIT, FIRST | {"time": "2026-02-01", "text": "The staff were lovely. Mostly."}],
    ids=["same", "edited", "edited later"],
)
def test_a_review_posted_without_an_id_counts_once_when_the_export_has_it(path, exported):
    posted = without(FIRST, "time") if exported is EDIT else FIRST
    model = send(path, "update", without(posted, "review"))
    for step in (
        lambda: fit(path, [exported]),
        model.refit,
        lambda: model.add_reviews([without(posted, "review")]),
    ):
        step()
        assert texts(model) == [exported["text"]]
        assert model.user("ann").visits[0].review == "r"


def test_a_second_visit_is_not_taken_for_an_edit(path):
    second = EDIT | {"time": "2026-06-01"}
    send(path, "export", FIRST, ids=False)
    send(path, "update", second, ids=False)
    assert len(texts(send(path, "export", FIRST, ids=False))) == 2
    assert len(texts(send(path, "export", FIRST, second, ids=False))) == 2


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize(("first_by", "down_by"), [("update", "export"), ("export", "update")])
def test_only_an_explicit_status_reverses_a_takedown(path, first_by, down_by, ids):
    send(path, first_by, FIRST, ids=ids)
    model = send(path, down_by, FIRST | {"status": "spam"}, ids=ids)
    for way in WAYS:
        assert (texts(model), staff(model)) == ([], [])
        send(path, way, FIRST, ids=ids)
    assert texts(model) == []
    assert texts(send(path, first_by, FIRST | {"status": "published"}, ids=ids)) == [FIRST["text"]]


def test_a_status_needs_only_the_reviews_id_and_item(path):
    model, named = fit(path, [FIRST]), {"review": "r", "item": "h1"}
    assert (model.add_reviews([named | {"status": "rejected"}]).taken_down, texts(model)) == (1, [])
    model.refit()
    assert "Still taken down" in model.add_reviews([EDIT]).notices[-1]
    assert (model.add_reviews([named | {"status": "published"}]).added, texts(model)) == (1, [EDIT["text"]])


@pytest.mark.parametrize(("status", "later"), [("spam", []), ("pending", [FIRST["text"]])])
def test_spam_that_was_never_held_stays_out_and_a_pending_review_does_not(path, status, later):
    fit(path, [FIRST | {"status": status}])
    assert texts(fit(path, [FIRST])) == later


@pytest.mark.parametrize(
    ("statuses", "kept"),
    [([None, "spam"], 0), (["spam", None], 0), (["spam", "published"], 1), (["published", "spam"], 0)],
)
def test_rows_of_one_file_take_a_review_down_and_restore_it(statuses, kept):
    reviews = read_reviews([FIRST | {"status": status} for status in statuses], takedowns=True)
    assert (len(reviews), len(reviews.withdrawn)) == (kept, 1 - kept)


@pytest.mark.parametrize(("time", "reported"), [(FIRST["time"], True), ("2026-02-02", False)])
def test_it_is_reported_when_only_the_order_of_rows_decides(time, reported):
    reviews = read_reviews([FIRST, EDIT | {"time": time}])
    assert reviews.collect()["text"].to_list() == [EDIT["text"]]
    assert any("the later row stands" in line for line in reviews.report) == reported
