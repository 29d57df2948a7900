import gc
import logging
import os
import re

import polars as pl
import pytest
from store import small
from store.killing import crash_states
from store.small import without
from store.traces import everything_in

import saywhy
from saywhy.store import forgetting, later
from saywhy.store.folder import Folder

CANARY = {
    "review": "canary-review",
    "user": "canary-user",
    "item": "canary-item",
    "rating": 1,
    "title": "Never again",
    "text": "The staff were horribly rude about our zyzzyva, and we left early.",
    "time": "2026-12-01",
}
INN = {"item": "canary-item", "name": "Quagga Inn", "city": "Okapi Falls"}


@pytest.fixture(params=["refitted", "scrubbed"])
def size(request, monkeypatch):
    """Erase as from a small model, and as from a large one."""
    if request.param == "scrubbed":
        monkeypatch.setattr(forgetting, "REFIT_UP_TO_REVIEWS", 0)
        monkeypatch.setattr(forgetting, "REFIT_FROM_SHARE", 1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("kind", "arrival"),
    [
        ("user", "fitted"),
        ("item", "fitted"),
        ("item", "received"),
        ("user", "refitted"),
        ("review", "edited"),
        ("review", "discounted"),
    ],
)
def test_what_is_forgotten_leaves_every_file_and_stays_gone(path, kind, arrival, size):
    fitted = {
        "fitted": [CANARY],
        "edited": [CANARY],
        "discounted": [CANARY, CANARY | {"review": "2", "time": None, "text": "Ok."}],
    }
    model = small.fit(path, fitted.get(arrival, []))
    model.update_items([INN])
    model.add_reviews([CANARY | ({"text": "Rude."} if arrival == "edited" else {})])
    if arrival in ("refitted", "edited"):
        model.refit()
    traces = [b"zyzzyva", b"canary-review", *[b"canary-user"] * (arrival != "discounted")]
    traces += [b"canary-item", b"quagga", b"okapi"] * (kind == "item")
    assert all(trace in everything_in(path) for trace in traces)

    assert model.forget(**{kind: CANARY[kind]}) == 1
    for again in lambda: None, lambda: small.fit(path, [CANARY], items=[INN]), model.rollback:
        again()
        assert [trace for trace in traces if trace in everything_in(path)] == []
        assert ("canary-item" in [pick.item for pick in model.recommend()]) == (kind != "item")
    assert model.add_reviews([CANARY]).erased == 1


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("kind", ["user", "review"])
def test_an_earlier_version_goes_too_though_it_lacked_what_is_forgotten(path, kind, is_fitted, monkeypatch):
    monkeypatch.setattr(later, "LONG_RUN", 1)  # So that the first version's run is not merged with the next
    model = small.fit(path, [without(CANARY, kind)] * is_fitted, ids=kind == "user")
    model.add_reviews([without(CANARY, kind)])
    assert model.add_reviews([CANARY | {"text": "Rude."}]).edited == 1
    assert model.forget(**{kind: CANARY[kind]}) == 1
    assert [trace for trace in (b"zyzzyva", b"canary-review") if trace in everything_in(path)] == []


def test_any_number_and_mix_is_erased(path, run):
    model = small.fit(path)
    status, _, said = run(
        "forget", path, "--user", "guest0", "--user", "guest1", "--item", "h2", "--review", "o3"
    )
    assert (status, said.splitlines()[-1], model.summary().reviews) == (0, "Erased 5 reviews.", 3)


def test_counts_go_at_once_and_equal_those_of_a_model_without_the_reviews(folder, invented, size):
    def counts(model):
        return [
            [(v.aspect, v.context, v.positive, v.negative) for v in model.item(f"h{n}").verdicts]
            for n in range(1, 37)
        ]

    model = saywhy.fit(*invented, miner="paper", domain=_fixed_domain(folder), method="popular", out=folder)
    before = counts(model)
    model.forget(user="u7")
    fresh = saywhy.fit(
        invented[0].filter(pl.col("user") != "u7"),
        invented[1],
        miner="paper",
        domain=_fixed_domain(folder),
        method="popular",
    )
    assert before != counts(model) == counts(fresh)
    assert model.context("family").reviews == fresh.context("family").reviews


def _fixed_domain(folder):
    path = folder.with_name("fixed.toml")
    path.write_text('extends = "hotel"\nfixed = true\n')
    return path


def test_a_context_that_only_they_named_goes_with_them(path, size):
    trips = [CANARY | {"review": n, "item": f"h{n}", "context": "pilgrimage"} for n in range(3)]
    model = small.fit(path, trips)
    assert "pilgrimage" in model.summary().contexts
    model.forget(user="canary-user")
    assert b"pilgrimage" not in everything_in(path)


@pytest.mark.parametrize("text", [CANARY["text"], "Great product"])
@pytest.mark.parametrize(("kind", "fitted"), [("user", True), ("review", False)])
def test_a_forgotten_review_is_known_without_its_user_or_title_but_others_get_in(path, kind, text, fitted):
    review = without(CANARY, "review") | {"text": text}
    model = small.fit(path, [review] * fitted, ids=False)
    model.add_reviews([review])
    model.forget(**{kind: "canary-user" if kind == "user" else model.user("canary-user").visits[0].review})
    returns = [without(review, *keys) for keys in (["user"], ["title"], ["user", "title"])]
    others = [review | {"user": "bo"}, without(review, "user") | {"item": "h1"}]
    others += [without(review, "user") | {"time": "2026-12-09"}] * (text == "Great product")
    assert model.add_reviews(returns).erased == 3
    assert small.fit(path, returns + others, ids=False).summary().reviews == len(small.OTHERS) + len(others)


def test_a_model_with_no_reviews_left_refits_and_goes_on(path):
    model = small.fit(path)
    model.forget(user=[review["user"] for review in small.OTHERS])
    model.refit()
    assert (model.summary().reviews, len(model.recommend(text="a pool"))) == (0, 3)
    model.forget(item=["h0", "h1", "h2"])
    model.refit()
    assert (model.summary().items, len(model.recommend())) == (0, 0)
    model.add_reviews([CANARY])
    model.refit()
    assert [pick.item for pick in model.recommend()] == ["canary-item"]


def test_an_erasure_that_is_killed_at_any_step_is_finished_by_the_next_to_open_the_model(path, tmp_path):
    model = small.fit(path, [CANARY])
    model.refit()
    with crash_states(path, tmp_path, every=8) as states:
        model.forget(user="canary-user")
    assert len(states) > 5
    for state in states:
        assert saywhy.load(state).summary().reviews == len(small.OTHERS)
        assert b"zyzzyva" not in everything_in(state)
        assert b"canary-user" not in everything_in(state)


def test_an_erasure_shows_at_once_while_another_writer_holds_the_folder(path):
    model = small.fit(path, [CANARY])
    with Folder(path).writing():
        Folder(path).journal.erase({"user": {"canary-user"}, "item": set(), "review": set()})
        for opened in model, saywhy.load(path):
            assert (opened.item("canary-item").verdicts, opened.item("canary-item").reviews) == ([], 0)


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="It reads Linux's list of mapped files")
def test_old_files_are_let_go_without_the_garbage_collector(folder, size):
    model = saywhy.load(folder)
    gc.disable()
    try:
        for write in lambda: model.forget(user="u7"), model.refit:
            model.add_reviews([CANARY | {"item": "h1"}])
            model.recommend("u8", text="a quiet pool", where="price<300")
            model.item("h1")
            write()
            with open("/proc/self/maps") as maps:
                mapped = {name for line in maps for name in re.findall(rf"{folder}/\w+/([\w-]+)", line)}
            assert mapped == {Folder(folder).generation().path.name}
    finally:
        gc.enable()


def test_files_that_cannot_be_removed_yet_fail_no_write_and_go_later(path, monkeypatch, caplog):
    def in_use(name, *arguments, unlink=os.unlink, **options):
        if os.fspath(name).endswith(".stored"):
            raise PermissionError(13, "The file is in use by another process")
        unlink(name, *arguments, **options)

    model = small.fit(path, [CANARY])
    with monkeypatch.context() as windows, caplog.at_level(logging.WARNING):
        windows.setattr(os, "unlink", in_use)
        assert model.forget(user="canary-user") == 1
        model.refit()
        assert not model.tidy()
    assert "not yet clean" in caplog.text
    assert b"zyzzyva" in everything_in(path)
    saywhy.load(path)
    assert b"zyzzyva" not in everything_in(path)
    assert b"canary-user" not in everything_in(path)


def test_a_copy_over_another_model_carries_its_erasures(path, tmp_path):
    model = small.fit(path)
    model.forget(user="canary-user")
    other = small.fit(tmp_path / "other")
    other.add_reviews([CANARY])
    other.refit()
    model.save(tmp_path / "other")
    assert b"zyzzyva" not in everything_in(tmp_path / "other")
