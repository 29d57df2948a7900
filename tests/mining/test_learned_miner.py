import random

import numpy as np
import pytest
from mining.reading import opinions, untaught, verdicts

from saywhy.mining import Mining
from saywhy.mining.learned.clauses import Mood, parse
from saywhy.mining.learned.polarity import Polarity
from saywhy.mining.learned.slots import SLOTS, STEP, Weights, slots_of
from saywhy.mining.learned.teaching import INERTIA, RATE, fit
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
    "The sushi at Kaito is much better.": "",
    "The sushi was better than at Kaito.": "+food",
    "We came for lunch on my birthday with my wife. The steak was great.": "+food/couple birthday lunch",
    "Perfect for a date, but too loud for a business lunch.": "+atmosphere/couple, -atmosphere/business",
}
HOTELS = {
    "Thin walls.": "-sleep",
    "Spotless.": "+cleanliness",
    "The room was clean.": "+cleanliness",
    "The room was clean and spacious.": "+room, +cleanliness, +room",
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
    "The Four Seasons has much nicer rooms.": "",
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
def test_readings_without_any_learning(domain, text, expected):
    assert verdicts(untaught("learned", domain), text) == expected


def test_strength_follows_the_words():
    endings = "absolutely awful", "a bit small", "on the third floor", "good", "very good", "truly superb"
    scores = [opinions(untaught("learned", "hotel"), f"The room was {end}.")[0].score for end in endings]
    assert scores == sorted(scores)
    assert abs(scores[2]) < 0.2
    assert 0.7 < scores[3] < 1.3


def test_what_is_denied_or_wished_for():
    batch = batch_of(
        ["No pool, but a gym. I wish it had a spa. You can't beat the view. A non-smoking room."]
    )
    negated = untaught("learned", "hotel").read(batch).negated
    words = {batch.tokens.words[word] for word in batch.tokens.word[negated]}
    assert words >= {"pool", "spa", "smoking"}
    assert not words & {"gym", "view"}


def test_a_clause_weighs_the_sum_of_its_features():
    table, tokens = np.zeros(SLOTS), batch_of(["Very snug beds, never snug"]).tokens
    table[slots_of(["snug", "snug beds", "never"])] = 0.5, 0.25, -0.1
    clauses = parse(tokens)
    assert clauses.mood.tolist() == [Mood.STATED] * 5 + [Mood.DENIED]
    total, peak, cue = Polarity({"snug": 1, "very snug": 0.2}, Weights.of(table)).weigh(tokens, clauses)
    assert total == pytest.approx([1.4 * 1.5 + 0.25 + 0.2, -0.1 - 0.6 * 1.5])
    assert peak == pytest.approx([1.4 * 1.5, -0.6 * 1.5])
    assert cue.tolist() == [[1, 1], [4, 5]]


def test_the_descent_is_adagrad_and_passes_over_rare_words():
    batch = batch_of(["zorp"] * 40 + ["blick blick blick blick"] * 2)
    learned = fit(Weights.none(), batch, parse(batch.tokens), np.ones(42, np.float32))
    weight = squares = 0  # The word alone, and the word at the start of a clause, move as one.
    for _ in range(38):
        gradient = 1 - np.tanh(2 * weight / 2)
        squares += gradient**2
        weight += RATE * gradient / np.sqrt(INERTIA + squares)
    assert learned.table()[slots_of(["zorp"])] == pytest.approx(weight, abs=STEP)
    assert len(learned.slots) == 2


def invented(make, count=400):
    rng = random.Random(0)
    return list(zip(*(make(rng, n % 2 == 0) for n in range(count)), strict=True))


def test_the_stars_teach_new_words():
    texts, stars = invented(
        lambda rng, liked: (f"The bed was {'zorpy' if liked else 'blicky'}.", 5 if liked else 1)
    )
    miner = Mining.of(domain="hotel").learn([batch_of(list(texts), list(stars))])
    assert (
        verdicts(miner, "A zorpy pool. A blicky gym. The food is not zorpy.") == "+facility, -facility, -food"
    )


def test_neighbours_teach_new_words_without_stars():
    texts = ["The bed was lovely and very zorpy.", "The room was great but very blicky."] * 200
    miner = Mining.of(domain="hotel").learn([batch_of(texts)])
    assert verdicts(miner, "The pool is very zorpy. The gym is very blicky.") == "+facility, -facility"


def test_a_word_that_is_no_complaint_here_loses_its_seed():
    texts, stars = invented(
        lambda rng, liked: ("Lovely and dark." if liked else "Awful and bland.", 5 if liked else 2)
    )
    seeds = Mining.of().learn([batch_of(list(texts), list(stars))]).polarity.seeds
    assert "dark" not in seeds
    assert seeds["bland"] < 0


def test_the_context_column_is_used_and_teaches():
    def make(rng, even):
        kind = "Family" if even else rng.choice(["Business", "wedding", "other"])
        return f"The room was good. We {'brought a cot' if even else 'had a view'}.", kind

    texts, contexts = invented(make)
    miner = Mining.of(domain="hotel").learn([batch_of(list(texts), contexts=list(contexts))])
    assert miner.domain.contexts[9:] == ("wedding",)
    assert verdicts(miner, "Great room.", "Wedding") == "+room/wedding"
    assert verdicts(miner, "Great room. There was a cot.") == "+room/family"
    assert verdicts(miner, "Great room. There was a cot.", "Solo") == "+room/solo"
    assert "/" not in verdicts(miner, "Great room. We had a view.")
