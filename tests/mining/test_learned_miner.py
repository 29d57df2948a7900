import random

import pytest
from mining.reading import opinions, untaught, verdicts

import saywhy
from saywhy.mining import Mining
from saywhy.mining.pipeline import batch_of

RESTAURANTS = {
    "great food but the waiter ignored us": "+food, -service",
    "The food was good but not the service.": "+food, -service",
    "Although the soup was bland, the decor is charming.": "-food, +atmosphere",
    "The food, the wine and the service were terrible.": "-food, -food, -service",
    "We waited an hour.": "-service",
    "I would not go back for the food.": "-food",
    "Overpriced.": "-value",
    "They were rude.": "-service",
    "A friendly atmosphere.": "+atmosphere",
    "I've had better pizza.": "-food",
    "The pizza is better next door.": "-food",
    "The sushi was better than at Kaito.": "+food",
    "We came for lunch on my birthday with my wife. The steak was great.": "+food/couple birthday lunch",
    "Perfect for a date, but too loud for a business lunch.": "+atmosphere/couple, -atmosphere/business",
}
HOTELS = {
    "Thin walls.": "-sleep",
    "Spotless.": "+cleanliness",
    "The room was clean.": "+cleanliness",
    "The room was clean but tiny.": "+cleanliness, -room",
    "The room was not clean.": "-cleanliness",
    "No complaints about the room.": "+room",
    "The staff were anything but helpful.": "-service",
    "The bed was far from comfortable.": "-sleep",
    "The hotel is not far from the metro.": "+location",
    "You can't beat the location.": "+location",
    "The room could have been cleaner.": "-cleanliness",
    "The room could not have been cleaner.": "+cleanliness",
    "I wish the room had been bigger.": "-room",
    "The staff at the pool were rude.": "-service",
    "The room was not as good as the Four Seasons.": "-room",
    "Good for families, but not for a couple.": "+facility/family, -facility/couple",
    "The beds are good for families, but not for a couple.": "+sleep/family, -sleep/couple",
    "The room is fine for couples, too small for families.": "+room/couple, -room/family",
    "A family-run hotel with friendly staff.": "+service",
    "The business centre was great.": "+facility",
    "We stayed for a couple of nights and the bed was good.": "+sleep",
    "We came without the kids and the pool was great.": "+facility",
    "My partner and I loved the room.": "+room/couple",
    "I was travelling alone. The staff were lovely.": "+service/solo",
    "The room was lovely. The gym is poor for business. I took my kids.": "+room/family, -facility/business",
    "My kids loved the pool. My wife loved the spa.": "+facility/family, +facility/family",
    "I came on business. Great room. The room would not suit a family.": "+room/business, -room/family",
}


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    [
        (domain, *case)
        for domain, cases in (("restaurant", RESTAURANTS), ("hotel", HOTELS))
        for case in cases.items()
    ],
)
def test_readings(domain, text, expected):
    assert verdicts(untaught("learned", domain), text) == expected


def test_strength_follows_the_words():
    endings = "absolutely awful", "a bit small", "okay", "good", "truly superb"
    scores = [opinions(untaught("learned", "hotel"), f"The room was {end}.")[0].score for end in endings]
    assert scores == sorted(scores)
    assert 0.7 < scores[3] < 1.3


@pytest.mark.parametrize(
    ("text", "topic", "term", "sign"),
    [
        ("The dinner was awful.", "dinner", "dinner", -1),
        ("Overpriced.", "price", "overpriced", -1),
        ("The room was spotless.", "cleanliness", "room", 1),
        ("the breakfast was lovely we had it every day", "breakfast", "breakfast", 1),
        ("The cafÃ© was closed but the pool wasnâ€™t bad and the staff were great", "staff", "staff", 1),
    ],
)
def test_the_table_gives_topic_term_span_and_confidence(text, topic, term, sign):
    table = saywhy.mine([{"item": "h", "text": text}] * 3, domain="hotel").filter(row=0, topic=topic)
    found = table.row(0, named=True)
    assert found["term"] == text[found["start"] : found["end"]].lower() == term
    assert found["score"] * sign >= 0.2
    assert 0.5 < found["confidence"] <= 1
    assert found["language"] == "en"


def test_an_implied_complaint_of_noise_is_found():
    assert verdicts(untaught("learned", "hotel"), "We could hear every footstep from upstairs.") == "-sleep"


def invented(make, count=400):
    rng = random.Random(0)
    return list(zip(*(make(rng, n % 2 == 0) for n in range(count)), strict=True))


def test_the_context_column_is_used_and_teaches():
    def make(rng, even):
        kind = "Family" if even else rng.choice(["Business", "wedding", "other"])
        return f"The room was good. We {'brought a cot' if even else 'had a view'}.", kind

    texts, contexts = invented(make)
    miner = Mining.of(domain="hotel").learn([batch_of(list(texts), contexts=list(contexts))])
    assert miner.domain.contexts[9:] == ("wedding",)
    assert verdicts(miner, "Great room.", "Wedding") == "+room/wedding"
    assert verdicts(miner, "Great room. We brought a cot.") == "+room/family"
    assert verdicts(miner, "Great room. We brought a cot.", "Solo") == "+room/solo"
    assert "/" not in verdicts(miner, "Great room. We had a view.")
