import polars as pl
import pytest
from store.traces import everything_in

import saywhy
from saywhy import SaywhyError
from saywhy.data import read_reviews
from saywhy.store import live

NEW = {
    "review": "canary-review",
    "user": "canary-user",
    "item": "h3",
    "rating": 1,
    "text": "The staff were horribly rude about our zyzzyva.",
    "time": "2026-12-01",
}


def items(picks):
    return {pick.item for pick in picks}


def complaints(model, item="h3"):
    return {quote.text for verdict in model.item(item).verdicts for quote in verdict.complaints}


def test_a_new_review_shows_at_once_in_every_open_model(folder):
    writer, reader = saywhy.load(folder), saywhy.load(folder)
    assert writer.add_reviews([NEW]).added == 1
    picks = reader.recommend("canary-user", n=36)
    assert len(picks) == 35
    assert "h3" not in items(picks)
    assert NEW["text"] in complaints(reader)


def test_a_review_sent_twice_counts_once_even_after_a_refit(folder, invented):
    model, review = saywhy.load(folder), {key: value for key, value in NEW.items() if key != "review"}
    held = model.summary().reviews
    assert [model.add_reviews([review]).added for _ in range(2)] == [1, 0]
    model.refit()
    assert model.add_reviews([review]).already_held == 1
    assert model.add_reviews(invented[0].head(5)).already_held == 5
    assert (model.summary().reviews, model.summary().recent) == (held + 1, 0)


@pytest.mark.parametrize(
    "change", [{"text": "Something else."}, {"user": "bo"}, {"rating": 2}, {"item": "h4"}]
)
def test_an_id_that_belongs_to_another_review_is_refused_with_its_batch(folder, change):
    model = saywhy.load(folder)
    model.add_reviews([NEW])
    batch = [NEW | {"review": "second", "text": "Fine."}, NEW | change]
    with pytest.raises(SaywhyError, match="different review"):
        model.add_reviews(batch)
    with pytest.raises(SaywhyError, match="different review"):  # As for a writer that has not seen it yet
        live.Folder(folder).journal.add_reviews(read_reviews(batch, scale=(1, 5)).collect())
    assert model.summary().recent == 1


def test_a_review_whose_item_does_not_fit_is_not_stored(folder):
    model = saywhy.load(folder)
    with pytest.raises(SaywhyError, match="price holds numbers"):
        model.add_reviews([NEW | {"item": "fresh", "name": "The Fresh", "price": "cheap"}])
    assert model.summary().recent == 0


def test_a_refit_of_the_same_reviews_gives_the_same_model(folder, model):
    again = saywhy.load(folder)
    again.refit()
    assert again.recommend("u7", context="family") == model.recommend("u7", context="family")


def test_many_new_reviews_count_like_a_few(folder, monkeypatch):
    monkeypatch.setattr(live, "SHORT_RUN", 2)
    monkeypatch.setattr(live, "LONG_RUN", 6)
    model = saywhy.load(folder)
    for day in range(1, 11):
        model.add_reviews([NEW | {"review": day, "item": f"new{day % 3}"}])
        assert len(model.user("canary-user").visits) == day
    assert [model.item(f"new{number}").verdicts[0].negative for number in range(3)] == [3, 4, 3]


def test_a_new_item_can_be_recommended_at_once(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "fresh", "name": "The Fresh", "city": "Newtown"}])
    model.add_reviews([NEW | {"item": "fresh", "rating": 5, "text": "The breakfast was really delicious."}])
    [pick] = model.recommend(where="city=Newtown", diversity=0.5)
    assert pick.name == "The Fresh"
    assert "The breakfast was really delicious." in [q.text for reason in pick.reasons for q in reason.quotes]
    assert model.recommend_batch([{"user": "canary-user"}], n=50).height == 36


def test_names_prices_and_availability_change_at_once_and_outlive_a_refit(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "h1", "name": "Renamed", "Price": 5}, {"item": "h2", "available": False}])
    for _ in range(2):
        assert [pick.name for pick in model.recommend(where="price<10")] == ["Renamed"]
        assert len(model.recommend(n=36)) == 35
        assert model.item("h1").attributes["city"] == "Port Alder"
        model.refit()
    with pytest.raises(SaywhyError, match="price holds numbers"):
        model.update_items([{"item": "h1", "price": "cheap"}])


def fit_over(folder, reviews, hotels, how):
    if how == "out":
        return saywhy.fit(reviews, hotels, out=folder)
    saywhy.fit(reviews, hotels).save(folder)
    return saywhy.load(folder)


@pytest.mark.parametrize("how", ["out", "save"])
def test_a_fit_over_a_model_keeps_what_it_received_and_takes_newer_prices(folder, invented, how):
    model = saywhy.load(folder)
    model.add_reviews([NEW])
    model.refit()
    model.update_items([{"item": "h1", "price": 5, "available": False}])
    model = fit_over(folder, *invented, how)
    assert NEW["text"] in complaints(model)
    assert model.item("h1").attributes == {
        "city": "Port Alder",
        "price": invented[1]["price"][0],
        "available": False,
    }


def test_a_copy_takes_the_received_reviews_and_erasures_with_it(folder, tmp_path):
    model = saywhy.load(folder)
    model.add_reviews([NEW])
    model.forget(user="u7")
    model.save(tmp_path / "copy")
    copy = saywhy.load(tmp_path / "copy")
    assert NEW["text"] in complaints(copy)
    assert copy.add_reviews([NEW | {"review": "other", "user": "u7"}]).erased == 1


@pytest.mark.parametrize("kind", ["user", "item", "review"])
@pytest.mark.parametrize("arrival", ["fitted", "received", "refitted"])
def test_what_is_forgotten_leaves_every_file_and_stays_gone(folder, invented, kind, arrival):
    review = NEW | {"item": "canary-item"}
    export = pl.concat([invented[0].cast({"time": pl.String}), pl.DataFrame([review])], how="diagonal")
    hotels = pl.concat(
        [invented[1], pl.DataFrame({"item": "canary-item", "name": "Quagga Inn", "city": "Okapi Falls"})],
        how="diagonal",
    )
    model = saywhy.fit(export, hotels, out=folder) if arrival == "fitted" else saywhy.load(folder)
    if arrival != "fitted":
        model.update_items(hotels.tail(1))
        model.add_reviews([review])
    if arrival == "refitted":
        model.refit()
    traces = [
        b"zyzzyva",
        b"canary-review",
        b"canary-user",
        *([b"canary-item", b"quagga", b"okapi"] * (kind == "item")),
    ]
    assert all(trace in everything_in(folder) for trace in traces)

    assert model.forget(**{kind: review[kind]}) == 1
    for again in (
        lambda: None,
        model.refit,
        *(lambda how=how: fit_over(folder, export, hotels, how) for how in ("out", "save")),
    ):
        again()
        assert [trace for trace in traces if trace in everything_in(folder)] == []
        assert ("canary-item" in items(model.recommend(n=50))) == (kind != "item")
        assert "no reviews here" in model.recommend("canary-user").notices[0]
    assert model.add_reviews([review]).erased == 1


def test_an_erasure_that_was_cut_short_still_hides_and_is_finished_later(folder, invented):
    model = saywhy.load(folder)
    quote = model.item("h3").verdicts[0].praise[0]
    live.Folder(folder).journal.erase("review", quote.review)
    assert quote not in model.item("h3").verdicts[0].praise
    model.refit()
    assert quote.review.encode() not in everything_in(folder)


def test_changes_need_a_folder(invented):
    with pytest.raises(SaywhyError, match="save the model first"):
        saywhy.fit(*invented, method="popular").add_reviews([NEW])
