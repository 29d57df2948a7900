"""Fitting PRM's population by expectation-maximisation (Eq. 5 and 6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from saywhy.arrays import Array, Groups
from saywhy.index.corpus import Corpus
from saywhy.methods.contextual.preferences import Population, moments, regression_rows
from saywhy.methods.contextual.settings import SETTINGS
from saywhy.spool import chunks

# What Eq. 1 takes from the ratings: their mean, or the rating of a review with no opinions. Most opinions
# are praise, so with the mean an aspect that is nearly always praised can get a negative weight.
Centre = Literal["mean", "intercept"]

PRIOR = 100.0  # ψ


@dataclass(frozen=True)
class UserRegressions:
    """Users' regression rows, stacked by their number so that each stack is solved at once."""

    centre: float
    stacks: list[Array]  # users × rows × (aspects + 1)
    reviews: int
    represents: float  # How many of the corpus's users each of these stands for.

    @classmethod
    def of(cls, corpus: Corpus, centring: Centre) -> Self:
        records = corpus.records
        rated = ~np.isnan(records.rating)
        # A review with no user is the one review of somebody.
        anonymous = corpus.user < 0
        author = np.where(anonymous, corpus.n_users + anonymous.cumsum() - 1, corpus.user)
        everyone = np.flatnonzero(np.bincount(author[rated]))
        chosen = np.random.default_rng(0).permutation(everyone)[: SETTINGS.em_users]
        taken, bounds = Groups.by(np.where(rated, author, -1), corpus.n_users + len(author)).take(chosen)
        opinions, rating = records.opinions[taken], records.rating[taken]
        centre = float(records.rating[rated].sum(dtype=np.float64) / max(rated.sum(), 1))
        if centring == "intercept" and len(taken):
            centre = _intercept(opinions, rating)
        rows = regression_rows(opinions, rating, centre)

        lengths, width = np.diff(bounds), rows.shape[1]
        stacks = [rows[bounds[:-1][lengths == n, None] + np.arange(n)] for n in range(1, width + 1)]
        # Any rows with the same moments give the same posterior, so a long history shrinks to a square.
        values, vectors = np.linalg.eigh(moments(rows, bounds)[lengths > width])
        stacks.append(np.sqrt(values.clip(0))[..., None] * vectors.mT)
        return cls(centre, stacks, len(rows), len(everyone) / max(len(chosen), 1))


def fit_population(corpus: Corpus, prior: float = PRIOR, centre: Centre = "intercept") -> Population:
    """The population of Eq. 6. `prior` is ψ, the pull towards the aspects' frequencies."""
    aspect, counts = corpus.evidence.opinions.aspect, np.zeros(len(corpus.evidence.aspects), np.int64)
    for rows in chunks(len(aspect)):
        counts += np.bincount(aspect[rows] + 1, minlength=len(counts) + 1)[1:]
    frequency = counts / max(counts.sum(), 1)
    regressions = UserRegressions.of(corpus, centre)
    if not regressions.reviews:
        return Population(regressions.centre, frequency, np.eye(len(frequency)), 1.0)
    steps = (em_step(start, regressions, frequency, prior) for start in _starts(regressions, frequency))
    population, best = max(steps, key=lambda step: step[1])
    for _ in range(SETTINGS.em_rounds):
        population, likelihood = em_step(population, regressions, frequency, prior)
        if likelihood - best < SETTINGS.em_tolerance * regressions.reviews:
            break
        best = likelihood
    return population


def em_step(
    now: Population, regressions: UserRegressions, frequency: Array, prior: float
) -> tuple[Population, float]:
    """The next population, and this one's penalised marginal log-likelihood, less a constant."""
    prior /= regressions.represents
    weights, uncertainty, squared_error, likelihood = _expect(regressions, now)
    gap = (
        np.trace(now.covariance) + ((now.mean - frequency) ** 2).sum() - np.linalg.slogdet(now.covariance)[1]
    )
    users, pull = len(weights), prior * now.covariance
    mean = np.linalg.solve(users * np.eye(len(pull)) + pull, weights.sum(axis=0) + pull @ frequency)
    # ψΣ² + (U − ψ)Σ = S is a quadratic in each eigenvalue of S.
    scatter, axes = np.linalg.eigh((weights - mean).T @ (weights - mean) + uncertainty)
    root = np.sqrt((users - prior) ** 2 + 4 * prior * scatter)
    spread = 2 * scatter / (root + users - prior) if users > prior else (root - users + prior) / 2 / prior
    noise = max(squared_error / regressions.reviews, SETTINGS.least_noise)
    return Population(now.centre, mean, axes * spread @ axes.T, noise), likelihood - prior * gap / 2


def _starts(regressions: UserRegressions, frequency: Array) -> Iterator[Population]:
    """Starting points for EM: one ridge regression for all users, with ever less variance between them.

    Where most users have one review, EM would take thousands of steps to find the scale of Σ.
    """
    total = np.sum([np.tensordot(stack, stack, ([0, 1], [0, 1])) for stack in regressions.stacks], axis=0)
    gram = total[:-1, :-1] + np.eye(len(frequency))
    mean = np.linalg.solve(gram, total[:-1, -1] + frequency)
    residual = np.append(-mean, 1)
    error = max(float(residual @ total @ residual) / regressions.reviews, SETTINGS.least_noise)
    spread = error * regressions.reviews / np.diag(gram) / len(frequency)
    for share in 0.75 / 2.0 ** np.arange(10):
        yield Population(regressions.centre, mean, np.diag((share * spread).clip(max=1)), (1 - share) * error)


def _intercept(opinions: Array, rating: Array) -> float:
    """The intercept of one ridge regression on all these reviews."""
    typical = opinions.mean(axis=0, dtype=np.float64)
    centred = opinions - typical
    slopes = np.linalg.solve(centred.T @ centred + np.eye(len(typical)), centred.T @ rating)
    return float(rating.mean(dtype=np.float64) - typical @ slopes)


def _expect(regressions: UserRegressions, population: Population) -> tuple[Array, Array, float, float]:
    """The E step: each W_u, the sum of V_u, the expected squared residual, and the marginal log-likelihood.

    By Woodbury's identity these need only C = AΣAᵀ + σ²I, which is 1 × 1 for most users.
    """
    mean, covariance, noise = population.mean, population.covariance, population.noise
    weights, uncertainty = [], np.zeros_like(covariance)
    squared_error, deviance = 0.0, regressions.reviews * np.log(noise)
    for stack in regressions.stacks:
        users, rows, _ = stack.shape
        opinions = stack[..., :-1]
        gain = np.tensordot(opinions, covariance, 1)
        marginal = gain @ opinions.mT + noise * np.eye(rows)
        inverse = np.linalg.inv(marginal)
        residual = stack[..., -1] - np.tensordot(opinions, mean, 1)
        scaled = np.einsum("unm,um->un", inverse, residual)
        weights.append(mean + np.einsum("unk,un->uk", gain, scaled))
        uncertainty += users * covariance - np.tensordot(gain, inverse @ gain, ([0, 1], [0, 1]))
        squared_error += noise * (users * rows + noise * ((scaled**2).sum() - np.einsum("unn->", inverse)))
        deviance += (scaled * residual).sum() + np.linalg.slogdet(marginal / noise)[1].sum()
    return np.concatenate(weights), uncertainty, float(squared_error), float(-deviance / 2)
