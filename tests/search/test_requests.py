import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saywhy
from saywhy.index.words import NEGATED, POLARITIES, SENTENCE_BITS
from saywhy.text.stems import stem

# Invented: what a third of each hotel's reviews say. All have the same stars.
SAID = {
    "calm": "Our room was wonderfully quiet at night.",
    "loud": "Our room was not quiet at all.",
    "noisy": "The street outside was terribly noisy.",
    "shore": "😀 The hotel is close to a lovely beach.",
    "inland": "Sadly the hotel is far from the beach.",
    "smoky": "The corridors stank of smoke, which was awful.",
    "dear": "The rooms are very expensive.",
    "fair": "The rooms are not expensive at all.",
    "garage": "We loved the free parking.",
    "green": "We loved the free concerts in the park.",
    "pets": "They were so kind to our dog, and to every dog.",
    "pub": "We loved the Barking Dog next door.",
    "play": "The kids loved the great playground.",
}


@pytest.fixture(scope="module")
def hotels():
    rows = [
        (
            item,
            f"{item}{n}",
            f"We stayed {n + 2} nights and had a good breakfast. {said if n % 3 == 0 else ''}",
        )
        for item, said in SAID.items()
        for n in range(60)
    ]
    rows += [("pets", "bob", "Our dog liked it.")]
    rows += [("lone", "ann", "So quiet. Quiet and perfect.")]
    reviews = pl.DataFrame(rows, ["item", "user", "text"], orient="row").with_columns(rating=5)
    items = pl.DataFrame(
        {"item": [*SAID, "lone", "new"], "name": [None] * 14 + ["Lighthouse Lodge"]}
    ).with_columns(
        city=pl.Series(["Seattle Washington"] * 2 + ["Good Hope"] * 12 + ["Oslo"]),
        price=pl.Series([100.0] * 6 + [300.0, 90.0] + [100.0] * 7),
        tags=pl.Series([[]] * 14 + [["sauna", "dog run"]], dtype=pl.List(pl.String)),
    )
    return saywhy.fit(reviews, items, method="popular", domain="hotel")


def ranked(model, text, **query):
    return [pick.item for pick in model.recommend(text=text, n=20, **query)]


def reading(model, text):
    return model.recommend(text=text).notices[0].removeprefix("Read the request as: ")


@pytest.mark.parametrize(
    ("text", "best", "worst"),
    [
        ("quiet", "calm", {"loud", "noisy"}),
        ("somewhere that isn't noisy", "calm", {"loud", "noisy"}),
        ("near the beach", "shore", {"inland"}),
        ("not far from the beach", "shore", {"inland"}),
        ("far from the beach", None, {"shore"}),
        ("not too expensive", "fair", {"dear"}),
        ("free parking", "garage", set()),
        ("with the kids", "play", set()),
        ("with my dog", "pets", set()),
        ("no smoking", None, {"smoky"}),
        ("a lighthouse", "new", set()),
        ("with a sauna", "new", set()),
    ],
)
def test_reviewers_decide_the_order(hotels, text, best, worst):
    items = ranked(hotels, text)
    assert best in (None, items[0])
    reviewed = [item for item in items if item in SAID]
    assert set(reviewed[len(reviewed) - len(worst) :]) == worst


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("quiet, near the beach, with the kids", 'context family; wishes "quiet", "near the beach", "kids".'),
        ("a hotel in Seattle for a family trip", "context family; where city=Seattle Washington."),
        ("in Seattle, Washington or Oslo", "where city=Oslo|Seattle Washington."),
        ("works, for work", "context business."),
        ("quiet but not in Seattle", 'where city!=Seattle Washington; wishes "quiet".'),
        ("no smoking and free parking", 'wishes "no smoking", "free parking".'),
        ("I don't want smoke or kids", 'wishes "not smoke", "not kids".'),
        ("great service, under $1,200 a night", "care about service; where price<=1200."),
        ("a good breakfast", 'wishes "breakfast".'),
    ],
)
def test_the_notice_says_how_the_request_was_read(hotels, text, expected):
    assert reading(hotels, text) == expected


def test_unknown_words_are_named_and_change_nothing(hotels):
    assert (
        "Too few reviews, or none, have these words: zorbing."
        in hotels.recommend(text="quiet zorbing").notices
    )
    assert ranked(hotels, "quiet zorbing") == ranked(hotels, "quiet")
    assert ranked(hotels, "zorbing?!") == ranked(hotels, None)


def test_values_filter_within_the_querys_own_filter(hotels):
    assert ranked(hotels, "quiet in seattle") == ["calm", "loud"]
    assert ranked(hotels, "in Seattle", where="city=Oslo") == []


def test_reasons_count_reviews_and_quote_the_deciding_words(hotels):
    picks = {pick.item: pick for pick in hotels.recommend(text="near the beach", n=20)}
    reason, (quote,) = picks["shore"].reasons[0], picks["shore"].reasons[0].quotes
    assert (reason.kind, reason.text) == ("request", '"near the beach": 20 of 60 reviews speak for it')
    assert quote.text == SAID["shore"]
    assert [quote.text[start:end] for start, end in quote.marks] == ["close", "beach"]
    against = next(reason for reason in picks["inland"].reasons if reason.kind == "drawback")
    assert (against.kind, against.quotes[0].text) == ("drawback", SAID["inland"])
    assert all(sum(r.weight for r in pick.reasons) == pytest.approx(pick.score) for pick in picks.values())


def test_a_batch_gives_the_same_lists(hotels):
    texts = ["quiet in Seattle", "near the beach, no smoking"]
    lists = hotels.recommend_batch([{"text": text} for text in texts], n=20)
    assert lists["item"].to_list() == ranked(hotels, texts[0]) + ranked(hotels, texts[1])


def test_postings_point_at_their_words(model):
    known = model._state.fitted
    index, texts = known.words, known.segment.archive.texts
    checked = 0
    for term in np.unique(index.head):
        sentence, stance, offset = index.postings(term)
        assert (np.diff(sentence.astype(np.int64)) > 0).all()
        assert (stance % NEGATED < len(POLARITIES)).all()
        review, rows = index.review[sentence >> SENTENCE_BITS], index.rows(sentence)
        assert (np.diff(known.segment.records.item[review]) >= 0).all()
        for k in np.flatnonzero(index.appeal[rows])[:3]:
            rest = texts[review[k]].encode()[index.start[rows[k]] + offset[k] :].decode().lower()
            word = "".join(c if c.isalnum() else " " for c in rest).split()[0]
            assert stem([word]) == [known.vocabulary.stems[term]]
            checked += 1
    assert checked > 100


def test_erased_reviews_leave_no_postings(hotels):
    known = hotels._state.fitted
    gone = known.segment.records.item == known.catalog.code["calm"]
    quiet = known.words.head[known.vocabulary.find(["quiet"]).max()]
    rest = known.words.without(gone)
    assert not gone[rest.review[rest.sentence >> SENTENCE_BITS]].any()
    assert rest.count(quiet) == known.words.count(quiet) - 20


WORDS = (
    "quiet no not n't too near the beach in Seattle , and or free parking good kids under $5 sauna İ 😀 - '"
)


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=60) | st.lists(st.sampled_from(WORDS.split()), max_size=40).map(" ".join))
def test_any_request_gets_finite_scores_that_its_reasons_add_up_to(hotels, text):
    for pick in hotels.recommend(text=text):
        assert np.isfinite(pick.score)
        assert sum(reason.weight for reason in pick.reasons) == pytest.approx(pick.score, abs=1e-3)


def test_reviews_with_no_text():
    model = saywhy.fit([{"item": "a", "user": "u", "rating": 5}])
    assert model.recommend(text="quiet").notices[:2] == [
        "Found nothing to look for in the request, so the list does not depend on it.",
        "Too few reviews, or none, have these words: quiet.",
    ]


def test_items_added_later_are_found_by_name(folder):
    model = saywhy.load(folder)
    model.update_items([{"item": "later", "name": "Zeppelin House", "city": "Tromsø"}])
    assert ranked(model, "zeppelin")[0] == "later"
    assert ranked(model, "quiet, in Tromsø") == ["later"]


def test_a_context_word_that_reviews_use_otherwise_is_no_wish():
    model = saywhy.fit(
        [{"item": "a", "text": "The lights work, and the pool alone is great."}], domain="hotel"
    )
    assert reading(model, "travelling alone for work") == "context solo, business."


def test_a_catalogue_of_bare_ids_and_one_review():
    model = saywhy.fit([{"item": "a", "text": "The strap is very sturdy."}])
    (pick,) = model.recommend(text="a sturdy strap")
    assert pick.reasons[0].text == '"sturdy strap": its one review speaks for it'


def test_meeting_every_wish_beats_excelling_at_one():
    said = {"both": ["A lovely sauna.", "A lovely garden.", "", ""], "one": ["A lovely sauna."], "none": [""]}
    reviews = [
        {"item": item, "text": f"We stayed {n} nights. {lines[n % len(lines)]}", "rating": 5}
        for item, lines in said.items()
        for n in range(40)
    ]
    assert ranked(saywhy.fit(reviews, method="popular"), "sauna, garden") == ["both", "one", "none"]


def test_one_glowing_review_does_not_beat_many_good_ones():
    reviews = [{"item": "lone", "text": "Wonderfully quiet! So quiet. Quiet and perfect.", "rating": 5}]
    for item, every in (("many", 20), ("other", 500)):
        texts = (f"We stayed {n} nights. {'It was nice and quiet.' * (n % every == 1)}" for n in range(500))
        reviews += [{"item": item, "text": text, "rating": 5} for text in texts]
    picks = {pick.item: pick for pick in saywhy.fit(reviews).recommend(text="quiet")}
    assert picks["many"].reasons[0].weight > picks["lone"].reasons[0].weight
    assert next(iter(picks)) == "many"
