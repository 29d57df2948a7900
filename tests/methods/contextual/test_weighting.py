from math import log

import numpy as np
import pytest
from methods.contextual.planted import corpus_of, random_reviews
from sklearn.metrics import mutual_info_score

from saywhy.methods.contextual import context_weights
from saywhy.methods.contextual.weighting import (
    RELEVANCE,
    TermCounts,
    aspect_frequencies,
    chi_square,
    deviation_weights,
)

REVIEWS = random_reviews(5)
SENTENCES = [(labels, [term for term, _, _ in found]) for review in REVIEWS for labels, found in review[3]]


def plain_relevance(weighting, term, context):
    inside = [terms for labels, terms in SENTENCES if labels >> context & 1]
    outside = [terms for labels, terms in SENTENCES if not labels >> context & 1]
    holds = [term in terms for terms in inside + outside]
    if weighting == "mi":
        joint = sum(holds[: len(inside)]) / len(holds)
        return max(log(joint / (np.mean(holds) * len(inside) / len(holds))), 0)
    if weighting == "ig":
        return mutual_info_score(holds, [True] * len(inside) + [False] * len(outside))
    if weighting == "chi":
        d1, d2 = (sum(terms.count(term) for terms in side) for side in (inside, outside))
        d3, d4 = (sum(term not in terms for terms in side) for side in (inside, outside))
        d = sum(map(len, inside))
        return d * (d1 * d4 - d2 * d3) ** 2 / ((d1 + d3) * (d2 + d4) * (d1 + d2) * (d3 + d4))
    return 1


@pytest.mark.parametrize("weighting", ["mi", "ig", "chi"])
@pytest.mark.parametrize("chunk", [50, 10_000])
def test_equations_9_to_11_match_plain_loops(weighting, chunk, monkeypatch):
    monkeypatch.setattr("saywhy.methods.contextual.weighting.CHUNK", chunk)
    counts = TermCounts.of(corpus_of(REVIEWS, 12).evidence)
    found = RELEVANCE[weighting](counts)[counts.uses[:, 0] > 0]
    expected = [[plain_relevance(weighting, term, context) for context in range(3)] for term in range(9)]
    assert found == pytest.approx(np.array(expected))


@pytest.mark.parametrize("weighting", ["frequency", "mi", "ig", "chi"])
def test_equations_7_and_12_match_plain_loops(weighting):
    expected = np.zeros((3, 3))
    for context in range(3):
        relevance = [plain_relevance(weighting, term, context) for term in range(9)]
        for labels, terms in SENTENCES:
            for term in terms:
                expected[term % 3, context] += (labels >> context & 1) * relevance[term]
    found = aspect_frequencies(TermCounts.of(corpus_of(REVIEWS, 12).evidence), 3, weighting)
    assert found == pytest.approx(expected / expected.sum(axis=0))


@pytest.mark.parametrize("weighting", ["mi", "ig", "chi"])
def test_terms_that_say_nothing_of_a_context_fall_back_to_equation_7(weighting):
    everywhere = (1, [(0, 0, 1), (0, 0, 1), (0, 0, 1), (1, 1, 1)])
    counts = TermCounts.of(corpus_of([(0, 0, 5, [everywhere] * 2)], 1).evidence)
    assert aspect_frequencies(counts, 3, weighting)[:, 0] == pytest.approx([0.75, 0.25, 0])


def test_chi_square_does_not_overflow():
    many = (1, [(0, 0, 1)]), (2, [(1, 1, 1)])
    counts = TermCounts.of(corpus_of([(0, 0, 5, many * 60_000)], 1).evidence)
    assert chi_square(counts)[0, 0] == pytest.approx(60_000)


def test_equation_8_by_hand():
    # The first row has mean 0.2 and deviation 0.2. The last context never occurs.
    frequencies = np.array([[0.6, 0.1, 0.1, 0.1, 0.1, 0], [0.1, 0.6, 0.6, 0.6, 0.6, 0], [0.3] * 5 + [0]])
    expected = [[2, 1, 1, 1, 1, 1], [0.5, 1, 1, 1, 1, 1], [1] * 6]
    assert deviation_weights(frequencies) == pytest.approx(np.array(expected))


def test_equation_8_at_its_edges():
    assert deviation_weights(np.array([[0.25, 0.75], [0.75, 0.25]])) == pytest.approx(np.ones((2, 2)))
    outlier = np.eye(200)[0]
    assert deviation_weights(np.array([outlier, 1 - outlier]))[:, 0] == pytest.approx([3, 0.1])


@pytest.mark.parametrize("weighting", ["frequency", "mi", "ig", "chi"])
def test_planted_context_weights_are_recovered(weighting):
    rng = np.random.default_rng(6)
    sentences = []
    for context in range(4):
        terms = rng.choice(8, 1_500, p=np.tile(1 + 4 * np.eye(4)[context], 2) / 16)
        sentences += [(1 << context, [(term, term % 4, 1)]) for term in terms]
    weights = context_weights(corpus_of([(0, 0, 5, sentences)], 1, 4, 4).evidence, weighting)
    assert weights == pytest.approx(1 + (3**0.5 - 1) * np.eye(4), abs=0.03)
