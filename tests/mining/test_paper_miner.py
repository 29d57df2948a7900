import random

import numpy as np
import pytest
from mining.reading import opinions, untaught, verdicts
from scipy.stats import chi2_contingency

from saywhy.mining import Mining
from saywhy.mining.paper.bootstrap import chi_square
from saywhy.mining.pipeline import batch_of


@pytest.fixture
def hotel():
    return untaught("paper", "hotel")


def test_figure_1_one_review_judges_the_room_for_two_contexts(hotel):
    review = (
        "I was in town on business for two days. The room was comfortable and quiet. "
        "For a family, though, the room would feel cramped."
    )
    assert verdicts(hotel, review) == "+room/business, -room/family"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Such a wonderful place", [1]),
        ("The pool was lovely and very clean", [1 / 2 + 1 / 5]),
        ("The bed was not comfortable", [-1 / 3]),
        ("No , the bed was comfortable", [1 / 2]),
        ("Lovely pool . The bed was there", [1, 0]),
        ("Excellent food but the service was rude", [1 + 1 / 5, -1 / 4 - 1 / 2]),
        ("The staff were friendly but the room left me speechless", [1 / 2, -1 / 3]),
        ("We love the gym", [0]),
    ],
)
def test_scores_are_sums_of_sentiment_over_distance(hotel, text, expected):
    assert [opinion.score for opinion in opinions(hotel, text)] == pytest.approx(expected)


def test_a_context_reaches_forward_only(hotel):
    review = "Great pool. My wife had her birthday here. Great bed. Great gym for kids. Great staff."
    expected = "+facility, +sleep/couple birthday, +facility/family, +service/family"
    assert verdicts(hotel, review) == expected
    assert verdicts(hotel, review, "Business").startswith("+facility/business, +sleep/couple")


def test_chi_square_agrees_with_scipy():
    both, with_term, in_aspect, sentences = (
        np.array([[30_000, 1_000]]),
        np.array([50_000]),
        np.array([80_000, 90_000]),
        10**6,
    )
    table = [[30_000, 20_000], [50_000, 900_000]]
    expected = chi2_contingency(table, correction=False).statistic
    assert chi_square(both, with_term, in_aspect, sentences)[0] == pytest.approx([expected, 0])


def test_bootstrapping_finds_nouns_and_noun_phrases():
    sentences = [
        "The bed had a soft pillow.",
        "The bathroom had good water pressure.",
        "The staff gave us a map.",
        "The price of the trip was fair.",
        "The pool made the trip.",
        "We liked the trip.",
        "It was a long trip.",
        "The food was the best of the trip.",
    ]
    rng = random.Random(0)
    miner = Mining.of("paper", "hotel").learn(
        [batch_of([" ".join(rng.sample(sentences, 3)) for _ in range(200)])]
    )
    found = {name: words.seeds for name, words in miner.domain.aspect_words.items()}
    assert found["sleep"][3:] == ("pillow",)
    assert found["room"][3:] == ("water pressure",)
    assert "trip" not in miner.terms
    assert verdicts(miner, "Awful water pressure") == "-room"
