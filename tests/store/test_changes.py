import itertools
import os

import pytest

import saywhy
from saywhy import SaywhyError, fitting
from saywhy.store import later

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


def test_a_model_that_has_been_idle_sees_each_kind_of_write_at_once(folder):
    def after_idling(write):
        os.utime(folder / "source", (0, next(times)))
        before = reader._state
        assert reader._state is before
        write()

    writer, reader, times = saywhy.load(folder), saywhy.load(folder), itertools.count(1)
    after_idling(lambda: writer.add_events([{"user": "new", "item": "h1"}]))
    assert "h1" not in items(reader.recommend("new", n=36))
    after_idling(lambda: writer.update_items([{"item": "h1", "price": 5}]))
    assert reader.item("h1").attributes["price"] == 5
    after_idling(writer.refit)
    assert reader.summary().pending == 0
    after_idling(writer.rollback)
    assert reader.summary().pending == 1


def test_a_review_sent_twice_counts_once_even_after_a_refit(folder, invented):
    model, review = saywhy.load(folder), {key: value for key, value in NEW.items() if key != "review"}
    held = model.summary().reviews
    assert [model.add_reviews([review]).added for _ in range(2)] == [1, 0]
    model.refit()
    assert model.add_reviews([review]).already_held == 1
    assert model.add_reviews(invented[0].head(5)).already_held == 5
    assert (model.summary().reviews, model.summary().recent) == (held + 1, 0)


@pytest.mark.parametrize("change", [{"user": "bo"}, {"item": "h4"}])
def test_an_id_that_belongs_to_another_review_is_refused_with_its_batch(folder, change):
    model = saywhy.load(folder)
    model.add_reviews([NEW])
    with pytest.raises(SaywhyError, match="different review"):
        model.add_reviews([NEW | {"review": "second", "text": "Fine."}, NEW | change])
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
    monkeypatch.setattr(later, "SHORT_RUN", 2)
    monkeypatch.setattr(later, "LONG_RUN", 6)
    model = saywhy.load(folder)
    for day in range(1, 11):
        model.add_reviews(
            [NEW | {"review": day, "user": day, "item": f"new{day % 3}", "text": "Rude staff."}]
        )
        assert model.summary().recent == day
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


def test_a_request_in_words_follows_a_new_price_and_a_new_city(folder):
    model = saywhy.load(folder)
    before = model.recommend(text="cheap")
    explained = model._state.explained
    model.update_items([{"item": before[0].item, "price": 9_999}])
    assert model._state.explained is explained
    assert model.recommend(text="cheap") == saywhy.load(folder).recommend(text="cheap") != before
    assert items(model.recommend(text="over 9000 euros")) == {before[0].item}
    model.update_items([{"item": "h1", "city": "Newtown"}])
    assert items(model.recommend(text="a hotel in Newtown")) == {"h1"}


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


def test_a_mistyped_item_is_kept_and_named_but_not_offered_until_it_is_listed(folder, invented):
    model = saywhy.load(folder)
    receipt = model.add_reviews([NEW | {"item": "h33x", "product_name": "Typo Inn"}])
    assert (receipt.added, receipt.unlisted) == (1, ["h33x"])
    assert "'h33x'" in receipt.notices[-1]
    for again in lambda: None, model.refit, lambda: fit_over(folder, *invented, "out"):
        again()
        assert "h33x" not in items(model.recommend(n=50))
        assert (model.search("h33x"), model.summary().items, model.item("h33x").reviews) == ([], 36, 1)
    model.update_items([{"item": "h33x"}])
    for again in lambda: None, model.refit:
        again()
        assert "h33x" in items(model.recommend(n=50))


def test_without_a_catalogue_a_review_brings_its_item(invented, tmp_path):
    model = saywhy.fit(invented[0].head(50), method="popular", out=tmp_path / "model")
    assert model.add_reviews([NEW | {"item": "fresh", "product_name": "The Fresh"}]).unlisted == []
    assert "The Fresh" in [pick.name for pick in model.recommend(n=50)]


@pytest.mark.parametrize("how", ["out", "save"])
def test_an_export_that_was_cut_short_is_refused_unless_forced(folder, invented, how):
    with pytest.raises(SaywhyError, match=r"has 1,500 reviews, and this fit would leave 700.*--force"):
        fit_over(folder, invented[0].head(700), invented[1], how)
    assert saywhy.load(folder).summary().reviews == 1_500
    assert saywhy.fit(invented[0].head(70), out=folder, force=True).summary().reviews == 70


def test_a_rollback_keeps_what_was_received_and_never_what_was_erased(folder, invented):
    model = saywhy.load(folder)
    with pytest.raises(SaywhyError, match="no earlier fit"):
        model.rollback()
    before = model.summary().reviews
    model.update_items([{"item": "h1", "price": 5}])
    model.add_reviews([NEW])
    saywhy.fit(invented[0].head(900), invented[1], method="popular", out=folder)
    model.add_reviews([NEW | {"review": "second", "item": "h4"}])
    model.refit()
    erased = len(invented[0].filter(user="u17"))
    model.forget(user="u17")
    model.rollback()
    assert (model.summary().method, model.summary().reviews) == ("blend", before + 2 - erased)
    assert [visit.item for visit in model.user("canary-user").visits] == ["h3", "h4"]
    assert model.item("h1").attributes["price"] == 5
    assert "no reviews here" in model.recommend("u17").notices[0]


def test_a_rollback_needs_no_fit(folder, model, invented, monkeypatch):
    later = saywhy.fit(*invented, method="popular", out=folder)
    monkeypatch.delattr(fitting, "learn")
    later.rollback()
    assert later.recommend("u7") == model.recommend("u7")


def test_changes_need_a_folder(invented):
    with pytest.raises(SaywhyError, match="save the model first"):
        saywhy.fit(*invented, method="popular").add_reviews([NEW])
