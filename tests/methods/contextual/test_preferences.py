from dataclasses import replace

import numpy as np
import pytest
from methods.contextual.planted import ask, corpus_of, random_reviews, rated_by
from scipy import stats

from saywhy.methods.contextual import Population, fit_population, population
from saywhy.methods.contextual.population import UserRegressions, em_step
from saywhy.methods.contextual.preferences import LeastSquares


def regressions(corpus, centre):
    """Each user's opinion rows and centred ratings. A review with no user stands alone."""
    records = corpus.records
    rated = ~np.isnan(records.rating)
    groups = [np.flatnonzero(rated & (corpus.user == user)) for user in range(corpus.n_users)]
    groups += [[row] for row in np.flatnonzero(rated & (corpus.user < 0))]
    return [(records.opinions[g].astype(float), records.rating[g].astype(float) - centre) for g in groups]


def posterior(fitted, opinions, ratings):
    precision = np.linalg.inv(fitted.covariance)
    spread = np.linalg.inv(opinions.T @ opinions / fitted.noise + precision)
    return spread @ (opinions.T @ ratings / fitted.noise + precision @ fitted.mean), spread


def test_prm_gives_the_posterior_mean_and_a_stranger_the_population_mean():
    corpus = corpus_of(random_reviews(0), 12)
    fitted = fit_population(corpus)
    expected = [posterior(fitted, *rows)[0] for rows in regressions(corpus, fitted.centre)[:25]]
    assert fitted.weights(ask(corpus, [*range(25), -1])) == pytest.approx(np.array([*expected, fitted.mean]))


@pytest.mark.parametrize("prior", [2.0, 100.0])
def test_em_takes_the_plain_steps_and_its_likelihood_never_falls(prior):
    corpus, start = corpus_of(random_reviews(1), 12), np.array([0.5, 0.3, 0.2])
    raters = UserRegressions.of(corpus, "mean")
    users = [rows for rows in regressions(corpus, raters.centre) if len(rows[1])]
    steps, reported = [Population(raters.centre, start, np.eye(3), 1.0)], []
    for _ in range(25):
        following, value = em_step(steps[-1], raters, start, prior)
        steps.append(following)
        reported.append(value)

    def likelihood(p):
        marginal = sum(
            stats.multivariate_normal.logpdf(r, a @ p.mean, a @ p.covariance @ a.T + p.noise * np.eye(len(r)))
            for a, r in users
        )
        gap = ((p.mean - start) ** 2).sum() + np.trace(p.covariance) - 3 - np.log(np.linalg.det(p.covariance))
        return marginal - prior * gap / 2

    plain = np.array([likelihood(step) for step in steps[:-1]])
    assert np.diff(plain).min() > -1e-9
    assert np.diff(reported) == pytest.approx(np.diff(plain), abs=1e-7)

    before, after, count = steps[1], steps[2], len(users)
    found = [posterior(before, *rows) for rows in users]
    precision = np.linalg.inv(before.covariance)
    total = precision @ sum(w for w, _ in found) + prior * start
    assert after.mean == pytest.approx(np.linalg.solve(count * precision + prior * np.eye(3), total))
    scatter = sum(np.outer(w - after.mean, w - after.mean) + v for w, v in found)
    assert prior * after.covariance @ after.covariance + (count - prior) * after.covariance == pytest.approx(
        scatter
    )
    errors = [
        ((r - a @ w) ** 2).sum() + np.trace(a @ v @ a.T) for (a, r), (w, v) in zip(users, found, strict=True)
    ]
    assert after.noise == pytest.approx(sum(errors) / sum(len(r) for _, r in users))


@pytest.mark.parametrize("sample", [30_000, 1_000])
def test_prm_recovers_planted_weights(sample, monkeypatch):
    monkeypatch.setattr(population, "SETTINGS", replace(population.SETTINGS, em_users=sample))
    rng = np.random.default_rng(2)
    planted = rng.normal([0.8, 0.1, 0.4], [0.4, 0.2, 0.3], (2_000, 3))
    corpus = rated_by(planted, [20] * 100 + [3] * 700 + [1] * 1_200, 0.3, rng)
    fitted = fit_population(corpus, prior=1.0)
    assert fitted.mean == pytest.approx([0.8, 0.1, 0.4], abs=0.04)
    assert np.sqrt(np.diag(fitted.covariance)) == pytest.approx([0.4, 0.2, 0.3], abs=0.04)
    assert fitted.noise == pytest.approx(0.09, abs=0.02)
    assert np.abs(fitted.weights(ask(corpus, range(100))) - planted[:100]).mean() < 0.07


def test_without_ratings_the_weights_are_the_aspects_frequencies():
    corpus = corpus_of([(0, 0, np.nan, [(0, [(0, 0, 1), (0, 0, -1), (0, 0, 1), (1, 1, 1)])])], 1)
    assert fit_population(corpus).weights(ask(corpus, [0]))[0] == pytest.approx([0.75, 0.25, 0])


def test_lrm_is_minimum_norm_least_squares_with_the_papers_t_test():
    corpus = corpus_of(random_reviews(3, users=60), 12)
    fitted = LeastSquares.of(fit_population(corpus))
    found, fallbacks = fitted.weights(ask(corpus, range(corpus.n_users))), 0
    for got, (opinions, ratings) in zip(found, regressions(corpus, fitted.centre), strict=False):
        weights = np.linalg.lstsq(opinions, ratings)[0]
        passed = 2 * stats.t.sf(np.abs(weights) / max(weights.std(), 1e-300), 2) < 0.1
        fallbacks += not passed.any()
        assert got == pytest.approx(weights * passed if passed.any() else fitted.mean)
    assert 0 < fallbacks < corpus.n_users


def test_lrm_recovers_the_weight_that_stands_out():
    planted = np.eye(8) + 0.05
    corpus = rated_by(planted, [300] * 8, 0.05, np.random.default_rng(4))
    found = LeastSquares.of(fit_population(corpus)).weights(ask(corpus, range(8)))
    assert found == pytest.approx(1.05 * np.eye(8), abs=0.02)


def test_the_intercept_recovers_weights_that_the_mean_loses_when_opinions_are_mostly_praise():
    opinions = np.random.default_rng(5).normal([2, 0], [0.3, 1], (3_000, 2))
    reviews = [
        (u, 0, 2 + 0.5 * a + 0.3 * b, [(0, [(0, 0, a), (1, 1, b)])]) for u, (a, b) in enumerate(opinions)
    ]
    corpus = corpus_of(reviews, 1, 2)
    assert fit_population(corpus, 1.0, "intercept").mean == pytest.approx([0.5, 0.3], abs=0.01)
    centred = fit_population(corpus, 1.0, "mean")
    assert (centred.centre, centred.mean[0]) == pytest.approx((3, 0), abs=0.03)
