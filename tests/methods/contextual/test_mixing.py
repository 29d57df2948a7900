import numpy as np
import pytest
from methods.contextual.planted import ask, corpus_of, random_reviews

from saywhy.methods.contextual import Contextual, warp
from saywhy.methods.contextual.mixing import TrainingCases, context_factors, learn_alpha, search_alpha
from saywhy.methods.contextual.profiles import Profiles


@pytest.mark.parametrize("preferences", ["prm", "lrm"])
def test_a_trial_is_what_a_corpus_without_its_review_would_give(preferences):
    reviews = random_reviews(8, count=60, users=8)
    corpus = corpus_of(reviews, 12)
    scorer = Contextual(preferences, alpha=0.0).fit(corpus)
    cases = TrainingCases.of(corpus, scorer.preferences, scorer.profiles, 0)
    rows = np.flatnonzero(corpus.records.liked & (corpus.records.contexts > 0))
    assert len(rows) == len(cases.item) > 10
    for case, row in enumerate(rows):
        without = corpus_of(reviews[:row] + reviews[row + 1 :], 12)
        (user, item, *_), contexts = reviews[row], int(corpus.records.contexts[row])
        assert cases.liked[case] == pytest.approx(Profiles.of(without, "opinion").means(contexts)[:, item])
        assert cases.preferences[case] == pytest.approx(scorer.preferences.weights(ask(without, [user]))[0])
        assert (
            pytest.approx(scorer.profiles.means(contexts)[:, cases.negatives])
            == cases.profiles[cases.asked[case]].T
        )


def one_step(alpha, column, weights, own, liked, profiles):
    """Item 0 is liked in contexts 0 and 2, and the draws start at it."""
    zero, stepped = np.zeros(1, np.int64), alpha.copy()
    rank_loss = np.append(0, np.cumsum(1 / np.arange(1, len(profiles) + 1)))
    cases = (zero, own[None], zero.astype(np.int32), liked[None], np.arange(len(profiles)), profiles[None])
    warp.epoch(
        stepped,
        column,
        weights,
        np.array([[True, False, True]]),
        rank_loss,
        zero,
        zero,
        (0.02, 8.0, 100),
        *cases,
    )
    return stepped


@pytest.mark.parametrize("column", [np.arange(3), np.zeros(3, np.int64)])
def test_a_step_follows_the_numerical_gradient_against_the_first_violator(column):
    rng = np.random.default_rng(9)
    alpha, weights = rng.random((4, column.max() + 1)), rng.uniform(0.1, 3, (4, 3))
    own, liked, negative = rng.random(4), rng.random(4), rng.random(4) + 0.5
    profiles = np.array([liked + 1, liked - 9, negative, negative + 1, negative, negative])

    def lead(at):
        return own * context_factors(at[:, column], weights, np.array([5], np.uint32))[0] @ (liked - negative)

    nudges = 1e-6 * np.eye(alpha.size).reshape(-1, *alpha.shape)
    gradient = np.reshape([(lead(alpha + n) - lead(alpha - n)) / 2e-6 for n in nudges], alpha.shape)
    # The violator is the second draw of six items, so its rank is 3.
    expected = alpha + 0.02 * (1 + 1 / 2 + 1 / 3) * gradient
    assert one_step(alpha, column, weights, own, liked, profiles) == pytest.approx(expected)


def test_no_violator_means_no_step_and_a_long_step_is_projected():
    alpha, ones = np.ones((4, 3)), np.ones(4)
    assert np.array_equal(one_step(alpha, np.arange(3), alpha, ones, ones, np.zeros((3, 4))), alpha)
    stepped = one_step(alpha, np.arange(3), alpha, ones, ones, np.full((3, 4), 1e4))
    assert stepped == pytest.approx(np.tile([-4, 1, -4], (4, 1)))


def planted_trials(counts):
    """In context c, people choose by aspect counts[c] alone."""
    rng = np.random.default_rng(10)
    profiles = rng.normal(0, 0.3, (2, 200, 3))
    asked = rng.integers(2, size=2_000)
    taste = profiles[asked, :, np.array(counts)[asked]] * 10
    item = (taste + rng.gumbel(size=taste.shape)).argmax(axis=1).astype(np.int32)
    sets, own = np.array([1, 2], np.uint32), np.full((2_000, 3), 0.3)
    return TrainingCases(sets, asked, own, item, profiles[asked, item], np.arange(200), profiles, 200)


def test_warp_finds_the_aspect_that_counts_in_each_context():
    alpha = learn_alpha(planted_trials([2, 0]), np.ones((3, 2)), "aspect-context", 0)
    assert alpha.argmax(axis=0).tolist() == [2, 0]
    assert alpha.max(axis=0).min() > 5
    assert np.linalg.norm(alpha, axis=0).max() <= 8 + 1e-9


def test_the_aspect_level_shares_alpha_between_contexts():
    alpha = learn_alpha(planted_trials([1, 1]), np.ones((3, 2)), "aspect", 0)
    assert np.array_equal(alpha[:, 0], alpha[:, 1])
    assert alpha[:, 0].argmax() == 1


def test_the_holistic_search_trusts_context_weights_only_where_they_help():
    weights = np.array([[0.1, 3], [0.1, 0.1], [3, 0.1]])
    assert search_alpha(planted_trials([2, 0]), weights) >= 2
    assert search_alpha(planted_trials([0, 2]), weights) == 0
