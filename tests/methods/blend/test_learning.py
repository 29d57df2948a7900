import numpy as np
import pytest
from methods.blend.shops import corpus_of, records
from scipy.optimize import minimize

from saywhy.methods.blend import SIGNALS, Blend
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.learning import learn, optimise
from saywhy.methods.blend.pairs import TrainingPairs, hold_out
from saywhy.methods.blend.settings import SETTINGS


def planted(weights, cases, items=400, seed=0):
    """Features, and the items that a softmax of their weighted sum chooses."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(len(weights), cases, items)).astype(np.float32)
    scores = np.tensordot(np.float32(weights), features, 1)
    target = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    guess = features[0].copy()
    guess[np.arange(cases), target] = -np.inf
    return (
        TrainingPairs.sample([(row, 1) for row in features], guess, target, np.ones(items, np.float32), rng),
        scores,
        target,
    )


def test_sampled_negatives_stand_for_the_whole_catalogue():
    pairs, scores, target = planted([1, 0.3], 1_000)
    exact = np.exp(scores).sum(axis=1) / np.exp(scores[np.arange(1_000), target])
    assert np.mean(1 / pairs.probabilities(np.array([1, 0.3]))[0] / exact) == pytest.approx(1, abs=0.01)
    assert pairs.sample_weights.sum(axis=1).mean() == pytest.approx(399, rel=0.01)


def test_planted_weights_are_recovered_and_bounds_hold():
    pairs, *_ = planted([1, 0.5, 0, -0.4], 3_000)
    found = learn(pairs, np.full(4, 0.2), np.array([0, 0, -1, 0.05]))
    assert found == pytest.approx([1, 0.5, 0, 0.05], abs=0.07)


@pytest.mark.parametrize("focus", [0.02, 0.5])
def test_newton_finds_the_optimum_of_the_plain_loss(focus):
    pairs, *_ = planted([1, 0.5, -0.4], 300, items=20)
    differences, start = pairs.differences.astype(float), np.full(3, 0.3)

    def gains(weights):
        return (
            1 + (np.exp(np.tensordot(weights, differences, 1)) * pairs.sample_weights).sum(axis=1)
        ) ** -focus

    def loss(weights):
        prior = SETTINGS.prior_cases * (differences**2).mean(axis=(1, 2)) @ (weights - start) ** 2 / 2
        return prior - gains(weights).sum() / gains(start).mean() / focus

    best = minimize(loss, start, bounds=[(0, None)] * 3).x
    assert optimise(pairs, start, np.zeros(3), focus) == pytest.approx(best, abs=0.05)


def test_only_liked_reviews_are_held_out_and_every_user_keeps_a_history():
    corpus = corpus_of(records(each=4) + records(users=300, each=1, seed=1))
    folds = list(hold_out(Interactions.of(corpus)))
    assert len(folds) > 1
    assert len(np.unique(np.concatenate(folds))) == sum(map(len, folds))
    for held in folds:
        assert corpus.records.liked[held].all()
        for row in held:
            left = np.setdiff1d(corpus.by_user[corpus.user[row]], held)
            assert len(left)
            assert corpus.records.item[row] not in corpus.records.item[left]


def test_with_too_little_data_the_built_in_weights_apply():
    weights = Blend().fit(corpus_of(records(users=10))).weights
    assert weights == {n: tuple(w.built_in for w in s.WEIGHTS.values()) for n, s in SIGNALS.items()}


def test_a_history_counts_only_where_it_predicts():
    def spread(loyalty):
        corpus = corpus_of(records(users=600, loyalty=loyalty))
        scores = Blend().fit(corpus).score(corpus.queries(np.arange(100), np.zeros(100, np.uint32)))
        return scores.std(axis=0).mean()

    assert spread(0.9) > 3 * spread(0)
