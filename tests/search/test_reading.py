from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saywhy
from saywhy.search.reading import Reading, ReadWish
from saywhy.text.phrases import split, unaccented
from saywhy.text.tokenize import tokenize

SEATTLE = "city=Seattle Washington"


def read(model, text, **query):
    return replace(model.recommend(text=text, **query).reading, language=None)


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("I don't want to pay more than $200", ["price<=200"]),
        ("nothing over $200", ["price<=200"]),
        ("no less than 80 euros", ["price>=80"]),
        ("under 200", ["price<=200"]),
        ("$200 or less", ["price<=200"]),
        ("max £1,200 a night", ["price<=1200"]),
        ("up to 99,50 €", ["price<=99.5"]),
        ("between $100 and $200", ["price>=100", "price<=200"]),
        ("100-200 CHF", ["price>=100", "price<=200"]),
        ("around $100", ["price>=80", "price<=120"]),
        ("4 stars and up", ["rating>=4"]),
        ("rated above 4.5", ["rating>=4.5"]),
        ("at least 2 bedrooms, under $150", ["bedrooms>=2", "price<=150"]),
        ("50+ reviews", ["reviews>=50"]),
        ("a hotel in Seattle", [SEATTLE]),
        ("Seattle, WA", [SEATTLE]),
        ("in Seattle, Washington or Oslo", ["city=Oslo", SEATTLE]),
        ("not in Seattle or Oslo", ["city!=Oslo", "city!=Seattle Washington"]),
        ("in Seatle", [SEATTLE]),
        ("I don't care about a pool", []),
        ("parking doesn't matter", []),
        ("I don't mind paying over $200", []),
    ],
)
def test_limits_and_places_are_filters_and_leave_no_wish(hotels, text, where):
    reading = read(hotels, text)
    assert (reading.where, reading.wishes, reading.unknown) == (where, [], [])


@pytest.mark.parametrize("text", ["kids under 5", "under 100 metres from the beach", "open after 11"])
def test_other_numbers_are_no_prices(hotels, text):
    assert read(hotels, text).where == []


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("quiet, near the beach, with the kids", ["quiet", "near the beach"]),
        ("a quiet hotel near the beach with a good breakfast", ["quiet", "near the beach", "good breakfast"]),
        ("no smoking and free parking", ["-no smoking", "free parking"]),
        ("I don't want smoke or kids", ["-no smoke", "-no kids"]),
        ("a hotel that isn't noisy", ["-not noisy"]),
        ("not too expensive", ["-not too expensive"]),
        ("runs well on an old laptop", ["runs well on an old laptop"]),
        ("no more than 5 minutes from the beach", ["no more than 5 minutes from the beach"]),
        ("a 5 star hotel for 2 adults", ["5 star"]),
        ("a quiet family hotel", ["quiet"]),
        ("where to stay, a kitchen for a long stay", ["kitchen", "for a long stay"]),
        ("I love sad love songs", ["sad love songs"]),
        ("for a family birthday", []),
        ("good for kids", ["good for kids"]),
        ("must allow dogs, ideally quiet", ["!allow dogs", "quiet"]),
        ("parking is a must", ["!parking"]),
        ("quiet, but I don't care about a gym", ["quiet"]),
    ],
)
def test_wishes_are_whole_phrases(hotels, text, wishes):
    expected = [ReadWish(wish.lstrip("-!"), wish[0] != "-", wish[0] == "!") for wish in wishes]
    assert read(hotels, text).wishes == expected


@pytest.mark.parametrize("place", ["Chicago", "Washington DC", "Portland Maine", "Portland, TX"])
def test_a_place_with_no_items_is_said_plainly(hotels, place):
    picks = hotels.recommend(text=f"quiet, in {place}")
    assert (picks.reading.where, picks.reading.unknown) == ([], [place])
    assert f"No item is listed in {place}, so the list is not limited by it." in picks.notices


def test_a_bare_place_is_not_taken_for_another(hotels):
    assert read(hotels, "Washington DC") == Reading(unknown=["Washington DC"])


def test_a_price_limit_with_no_prices_is_said_plainly():
    picks = saywhy.fit([{"item": "a", "text": "A sturdy strap."}]).recommend(text="sturdy, under $20")
    assert picks.reading.unknown == ["under $20"]


def test_slips_are_corrected_and_real_words_are_not(hotels):
    reading = read(hotels, "good brekfast and parkign in Seatle, near a beech")
    assert reading.corrected == {"brekfast": "breakfast", "parkign": "parking", "Seatle": "Seattle"}
    assert [wish.text for wish in reading.wishes] == ["good breakfast", "parking", "near a beech"]
    assert reading.unknown == ["beech"]


def test_a_named_item_is_liked(hotels):
    picks = hotels.recommend(text="like Bob's Inn but quiet", n=50)
    assert replace(picks.reading, language=None) == Reading(
        wishes=[ReadWish("quiet", True, False)], liked=["pub"]
    )
    assert "pub" not in [pick.item for pick in picks]
    assert read(hotels, "I would like a lodge").liked == []


def test_of_two_items_with_one_name_the_city_decides(hotels):
    assert read(hotels, "like the Hotel Monaco in Portland").liked == ["shore"]
    assert read(hotels, "like the Hotel Monaco", where=SEATTLE).liked == ["calm"]
    assert read(hotels, "like the Hotel Monaco Seattle, in Oslo").liked == ["calm"]
    picks = hotels.recommend(text="like the Hotel Monaco")
    assert replace(picks.reading, language=None) == Reading(unknown=["Hotel Monaco"])
    assert any(notice.startswith('Several items could be "Hotel Monaco"') for notice in picks.notices)


def test_a_querys_own_fields_override_the_text(hotels):
    text = "with the kids in Seattle for a birthday, under $150"
    assert read(hotels, text).contexts == ["family", "birthday"]
    picks = hotels.recommend(text=text, where="City=Oslo", context="couple")
    assert replace(picks.reading, language=None) == Reading(contexts=["birthday"], where=["price<=150"])
    assert [pick.item for pick in picks] == ["new"]


def test_a_reading_can_be_sent_back_as_a_query(hotels):
    picks = hotels.recommend(text="quiet, no smoke, not in Oslo, under $150")
    text = ", ".join(wish.text for wish in picks.reading.wishes)
    assert hotels.recommend(text=text, where=picks.reading.where) == picks


@pytest.mark.parametrize(
    ("language", "text", "where", "wishes"),
    [
        (
            "fr",
            "un hôtel calme près de la plage, moins de 100 €",
            ["price<=100"],
            ["calme", "près de la plage"],
        ),
        ("fr", "pas plus de 200 euros à Seattle, sans fumée", ["price<=200", SEATTLE], ["-sans fumée"]),
        ("de", "nicht mehr als 200 €, mit gutem Frühstück", ["price<=200"], ["gutem Frühstück"]),
        ("de", "ein ruhiges Hotel für 90 bis 150 Euro", ["price>=90", "price<=150"], ["ruhiges"]),
        (
            "es",
            "un hotel tranquilo por menos de 100 euros en Oslo",
            ["price<=100", "city=Oslo"],
            ["tranquilo"],
        ),
        ("nl", "ik zoek een hotel zonder rook, minstens 4 sterren", ["rating>=4"], ["-zonder rook"]),
        ("fr", "plage", [], ["plage"]),
    ],
)
def test_other_languages_are_read_and_shown_as_typed(hotels, language, text, where, wishes):
    expected = [ReadWish(wish.lstrip("-"), wish[0] != "-", False) for wish in wishes]
    assert hotels.recommend(text=text).reading == Reading(where=where, wishes=expected, language=language)


def test_a_foreign_wish_finds_english_reviews(hotels):
    pick = hotels.recommend(text="près de la plage")[0]
    assert (pick.item, pick.reasons[0].text) == ("shore", "Près de la plage : 20 avis le confirment")


def test_context_words_that_reviews_use_otherwise_are_no_wishes(hotels):
    assert read(hotels, "travelling alone for work") == Reading(contexts=["solo", "business"])


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("bobs inn", "pub"),
        ("Bob’s", "pub"),
        ("l'hotel du cafe", "coffee"),
        ("lighthuose", "new"),
        ("light", "new"),
        ("the Monaco hotel in Portland please", "shore"),
        ("garage", "garage"),
        ("zzzz", None),
    ],
)
def test_search_by_name_forgives(hotels, name, first):
    assert next((match.item for match in hotels.search(name)), None) == first


PIECES = "I didn't didnt can't cannot it's o'clock Café 4.5 1,200 $ wi-fi l'eau we’ve ( ) , ? 東京"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=8).map(" ".join))
def test_requests_are_cut_as_reviews_are(text):
    tokens = tokenize([text])
    spans = [len(text.encode()[:end].decode()) for end in tokens.end]
    assert [token.end for token in split(text)] == spans


def test_accents_are_dropped():
    assert unaccented("café") == unaccented("cafe\u0301") == "cafe"


def test_a_word_that_other_languages_share_is_read_as_english(hotels):
    assert hotels.recommend(text="sauna").reading.language is None
