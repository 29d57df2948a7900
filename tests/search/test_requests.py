import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saywhy
from saywhy.search import request
from saywhy.search.answers import WishSearch


def picks_of(model, text, **query):
    return {pick.item: pick for pick in model.recommend(text=text, n=50, **query)}


def ranked(model, text, **query):
    return list(picks_of(model, text, **query))


def about(pick, topic):
    return next((reason for reason in pick.reasons if reason.topic == topic), None)


@pytest.mark.parametrize(
    ("text", "met", "contradicted"),
    [
        ("quiet", ["calm"], {"loud", "noisy"}),
        ("not noisy", ["calm"], {"loud", "noisy"}),
        ("near the beach", ["shore"], {"inland"}),
        ("not far from the beach", ["shore"], {"inland"}),
        ("not too expensive", ["fair"], {"dear"}),
        ("free parking", ["garage"], set()),
        ("my dog", ["pets"], {"strict"}),
        ("cafe", ["coffee"], set()),
        ("safe", ["guarded"], set()),
        ("no smoke", [], {"smoky"}),
        ("good gym", ["mixed"], set()),
        ("sauna", ["new"], set()),
        ("helipad", [], set()),
    ],
)
def test_items_with_evidence_come_first_and_the_rest_list_it_as_unmet(hotels, text, met, contradicted):
    picks = picks_of(hotels, text, exclude=["lone"] + ["new"] * ("new" not in met))
    assert list(picks)[: len(met)] == met
    assert [item for item, pick in picks.items() if not pick.unmet] == met
    assert all(pick.unmet in ([], [text]) for pick in picks.values())
    kinds = {item: reason.kind for item, pick in picks.items() if (reason := about(pick, text))}
    assert kinds == dict.fromkeys(met, "request") | dict.fromkeys(contradicted, "drawback")
    assert set(list(picks)[len(picks) - len(contradicted) :]) == contradicted


def test_reasons_count_reviewers_and_quote_the_deciding_words(hotels, said):
    picks = picks_of(hotels, "near the beach")
    reason, against = (about(picks[item], "near the beach") for item in ("shore", "inland"))
    assert (reason.text, reason.positive, reason.negative) == ("Near the beach: 20 say so", 20, 0)
    [quote] = reason.quotes
    assert quote.text == said["shore"]
    assert [quote.text[start:end] for start, end in quote.marks] == ["close", "beach"]
    assert (against.text, against.quotes[0].text) == ("Near the beach: 20 say otherwise", said["inland"])


def test_a_reviewer_counts_once(hotels):
    assert about(picks_of(hotels, "quiet")["lone"], "quiet").text == "Quiet: 1 says so"


def test_a_required_wish_leaves_only_items_with_evidence(hotels):
    assert ranked(hotels, "must allow dogs") == ["pets"]
    assert set(ranked(hotels, "must have parking or a cafe")) == {"garage", "coffee"}
    picks = hotels.recommend(text="must have a helipad")
    assert picks == []
    assert 'No item has evidence for "helipad".' in picks.notices


def test_a_request_that_nothing_meets_whole_says_so(hotels):
    assert (
        "No item has evidence for all of the wishes at once." in hotels.recommend(text="quiet, cafe").notices
    )


def test_details_and_names_count_without_reviews(hotels):
    pick = hotels.recommend(text="a sauna")[0]
    assert about(pick, "sauna").text == "Sauna: listed in its details"
    assert ranked(hotels, "a lighthouse")[0] == "new"
    assert ranked(hotels, "must have a lift") == []


def test_unknown_words_are_named_and_change_nothing(hotels):
    assert "No review has these words: zorbing." in hotels.recommend(text="quiet, zorbing").notices
    assert ranked(hotels, "zorbing?!") == ranked(hotels, None)


def test_a_batch_gives_the_same_lists(hotels):
    texts = ["quiet in Seattle", "near the beach, no smoking"]
    lists = hotels.recommend_batch([{"text": text} for text in texts], n=50)
    assert lists["item"].to_list() == ranked(hotels, texts[0]) + ranked(hotels, texts[1])


WORDS = """quiet no not n't too near far the beach in Seattle , and or free parking good kids under $5 sauna
    İ 😀 - ' like Monaco must 4 stars up for that WA don't care 's . 1,2.3"""


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(max_size=60) | st.lists(st.sampled_from(WORDS.split()), max_size=30).map(" ".join))
def test_any_request_gets_finite_scores_and_claims_no_unmet_wish(hotels, text):
    picks = hotels.recommend(text=text, n=3)
    for pick in picks:
        assert np.isfinite(pick.score)
        met = [reason.topic for reason in pick.reasons if reason.kind == "request"]
        assert sorted(met + pick.unmet) == sorted(wish.text for wish in picks.reading.wishes)


def test_reviews_with_no_text():
    [pick] = saywhy.fit([{"item": "a", "user": "u", "rating": 5}]).recommend(text="quiet")
    assert pick.unmet == ["quiet"]


def test_items_and_reviews_added_later_are_searched_at_once_and_erased_ones_are_not(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "later", "name": "Zeppelin House", "city": "Tromsø"}])
    assert ranked(model, "zeppelin")[0] == "later"
    assert ranked(model, "quiet, in Tromsø") == ["later"]
    model.add_reviews(
        [{"item": "later", "user": "newcomer", "text": "The planetarium is wonderful.", "rating": 5}]
    )
    [pick] = model.recommend(text="must have a planetarium")
    assert about(pick, "planetarium").quotes[0].text == "The planetarium is wonderful."
    model.forget(user="newcomer")
    assert model.recommend(text="must have a planetarium") == []


def fit_on(said, reviews=40, **options):
    rows = [
        {"item": item, "text": f"We had it for {n} days. {lines[n % len(lines)]}", "rating": 5}
        for item, lines in said.items()
        for n in range(reviews)
    ]
    return saywhy.fit(rows, **options)


def test_meeting_every_wish_beats_excelling_at_one():
    said = {"both": ["A lovely sauna.", "A lovely garden.", "", ""], "one": ["A lovely sauna."], "none": [""]}
    assert ranked(fit_on(said, method="popular"), "sauna, garden") == ["both", "one", "none"]


def test_a_hyphenated_word_is_matched_whole():
    said = {"other": ["I can see why it sells."], "opaque": ["It is thick, and not see-through at all."]}
    picks = picks_of(fit_on(said | {"sheer": ["It is see through, which is awful."]}), "not see-through")
    assert list(picks) == ["opaque", "other", "sheer"]


def test_one_glowing_review_does_not_beat_many_good_ones():
    reviews = [{"item": "lone", "text": "Wonderfully quiet! So quiet. Quiet and perfect.", "rating": 5}]
    for item, every in (("many", 10), ("other", 500)):
        texts = (f"We stayed {n} nights. {'It was nice and quiet.' * (n % every == 1)}" for n in range(500))
        reviews += [{"item": item, "text": text, "rating": 5} for text in texts]
    assert ranked(saywhy.fit(reviews), "quiet")[0] == "many"


def test_complaints_about_the_thing_wished_for_count_against_it_even_where_all_complain():
    said = {"bad": ["The dinner was awful."], "worse": ["The dinner was horrible."], "silent": [""]}
    picks = picks_of(fit_on(said, 6), "dinner")
    assert all(pick.unmet == ["dinner"] for pick in picks.values())
    assert about(picks["bad"], "dinner").kind == "drawback"


def test_a_gloomy_word_is_no_objection_where_it_is_wished_for():
    said = {"horror": ["It is a really scary game."], "tame": ["It is not scary at all."], "silent": [""]}
    assert [item for item, pick in picks_of(fit_on(said, 6), "scary").items() if not pick.unmet] == ["horror"]


def test_a_reviewers_own_taste_is_no_evidence():
    said = {"mild": ["I love spicy food."], "hot": ["I love the spicy food."]}
    assert ranked(fit_on(said, 6), "must have spicy food") == ["hot"]


def test_very_needs_a_sentence_that_says_so():
    said = {"mild": ["The ale is smooth and very dark."], "strong": ["This ale is really smooth."]}
    assert ranked(fit_on(said, 6), "must be very smooth") == ["strong"]


def test_the_thing_asked_for_comes_first_and_is_no_reason_beside_a_quality():
    said = {
        "strings": ["The strings are easy to move."],
        "capo": ["This capo is great.", "The capo is easy to move."],
    }
    pick = fit_on(said, 6).recommend(text="a capo that is easy to move")[0]
    assert (pick.item, pick.unmet) == ("capo", [])
    assert [reason.topic for reason in pick.reasons if reason.kind == "request"] == ["easy to move"]


def test_an_unwanted_phrase_counts_against_items_that_are_said_to_be_so_in_other_words():
    said = {"sheer": ["It is completely sheer and transparent."], "opaque": ["It is never see-through."]}
    assert ranked(fit_on(said | {"other": ["I can see it."]}, 6), "not see-through") == [
        "opaque",
        "other",
        "sheer",
    ]


@pytest.mark.parametrize(
    ("text", "sure", "unsure"),
    [
        ("small rooms", "The room was very small.", "The room had a small desk."),
        ("rude staff", "The staff were rude.", "They were rude to staff."),
        ("no bugs", "There are no bugs.", "No trouble from the bugs."),
        ("a sauna", "We loved the sauna.", "We loved the sauna at other hotels."),
        ("cheap", "This hotel is cheap.", "The taxis were wonderfully cheap."),
        ("good for kids", "It is great for the kids.", "We came with the kids in a lovely coach."),
    ],
)
def test_words_that_say_something_else_are_no_evidence(text, sure, unsure):
    model = fit_on({"sure": [sure], "unsure": [unsure]}, 4, method="popular")
    assert picks_of(model, text)["unsure"].unmet
    assert model.ask("unsure", text).quotes == []
    assert model.ask("sure", text).positive == 4


def test_that_a_thing_works_is_one_wish():
    picks = fit_on({"camera": ["The zoom works well."]}, 4).recommend(text="a zoom that works")
    assert [wish.text for wish in picks.reading.wishes] == ["zoom that works"]


def test_a_wish_against_a_thing_is_contradicted_by_its_adjective():
    picks = picks_of(
        fit_on({"slog": ["It is very grindy, sadly."], "brisk": ["There is no grind."]}, 4), "no grind"
    )
    assert {item: about(pick, "no grind").kind for item, pick in picks.items()} == {
        "brisk": "request",
        "slog": "drawback",
    }


@pytest.mark.parametrize(
    "text", ["quiet, near the beach", "a good breakfast, no smoke", "free parking, cafe"]
)
def test_reading_only_the_leaders_changes_no_reason_or_notice(hotels, text, monkeypatch):
    def told():
        picks = hotels.recommend(text=text, n=50)
        said = {
            pick.item: (pick.unmet, {r.text for r in pick.reasons if r.topic and r.topic in text})
            for pick in picks
        }
        return said, picks.notices

    whole = told()
    monkeypatch.setattr(request, "SETTINGS", request.Settings(leaders=2, few=0, enough=0))
    assert told() == whole


@pytest.mark.parametrize("text", ["must be quiet", "no breakfast", "quiet, must have a good breakfast"])
def test_a_common_wish_is_read_for_the_best_items_only(hotels, text, monkeypatch):
    def told(picks):
        return {
            pick.item: (pick.unmet, {r.text for r in pick.reasons if r.kind == "request"}) for pick in picks
        }

    whole, read, answer = hotels.recommend(text=text, n=50), [], WishSearch.answer
    monkeypatch.setattr(request, "SETTINGS", request.Settings(leaders=4, few=0, most=0))
    monkeypatch.setattr(WishSearch, "answer", lambda self, items: read.append(items) or answer(self, items))
    picks = hotels.recommend(text=text, n=3)
    assert max(map(len, read)) == 4
    assert picks
    assert told(picks).items() <= told(whole).items()


def test_no_notice_denies_evidence_that_was_not_read(hotels, monkeypatch):
    def denials(**keywords):
        notices = hotels.recommend(text="a quiet breakfast", **keywords).notices
        return [notice for notice in notices if notice.startswith("No item has evidence")]

    assert denials()
    monkeypatch.setattr(request, "SETTINGS", request.Settings(leaders=2, few=0, most=0))
    assert not denials()
    assert denials(where={"item": hotels.recommend()[0].item})
