"""Learning the weights: hold some reviews out, and make their items likely under a softmax of the scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.corpus import Corpus

CASES = 4_000
CASE_CELLS = 200_000_000  # Cases × items. A large catalogue makes do with fewer cases.
LEAST_CASES = 50
MOST_FOLDS = 5
FOLD_REVIEWS = 150_000  # Folds are added while all of them together read no more reviews than this.
FOLD_SHARE = 0.18  # The most that one fold holds out, of the reviews of users who have several.
RIVALS = 96
P = dict(prior=5.0, focus=0.5, latest=0.0, users=0.5)


def hold_out(corpus: Corpus, liked: Array) -> Iterator[Array]:
    """Folds of rows: liked reviews, each of an item that its user reviewed once, and never all of a user's."""
    rng, user, records = np.random.default_rng(0), corpus.user, corpus.records
    written = np.bincount(user + 1)[user + 1]
    regular = np.flatnonzero((written > 1) & (user >= 0))
    pairs = user[regular] * np.int64(corpus.n_items) + records.item[regular]
    _, pair, visits = np.unique(pairs, return_inverse=True, return_counts=True)
    rows = rng.permutation(regular[liked[regular] & (visits[pair] == 1)])
    if len(rows) < LEAST_CASES:
        return
    latest = rng.random(corpus.n_users) < P["latest"]
    rows = rows[np.lexsort((-np.nan_to_num(records.day[rows]) * latest[user[rows]], user[rows]))]
    wanted = min(CASES, max(CASE_CELLS // corpus.n_items, 500))
    for _ in range(min(max(FOLD_REVIEWS // len(records), 1), MOST_FOLDS)):
        turn = np.arange(len(rows)) - np.searchsorted(user[rows], user[rows])
        offered = np.flatnonzero(turn < np.minimum(written[rows] // 4 + 1, 3))
        chosen = rng.permutation(offered)[: min(int(len(regular) * FOLD_SHARE), wanted)]
        if len(chosen):
            yield np.sort(rows[chosen])
        rows, wanted = np.delete(rows, chosen), wanted - len(chosen)


@dataclass(frozen=True)
class Contests:
    """Held-out items against samples of their rivals."""

    gaps: Array  # features × cases × rivals: the rival's feature less the held-out item's
    stands_for: Array  # cases × rivals: how many of the catalogue's items each rival represents

    @classmethod
    def sample(
        cls, features: list[Array | None], scores: Array, target: Array, rng: np.random.Generator
    ) -> Self:
        """Priority sampling (Duffield, Lund and Thorup 2007), by scores that are -inf for what is no rival."""
        cases, count = np.arange(len(target))[:, None], min(RIVALS, scores.shape[1] - 1)
        chance = np.exp(0.8 * (scores - scores.max(axis=1, keepdims=True).clip(-1e30)))
        priority = chance / (rng.random(chance.shape, np.float32) + np.float32(1e-7))
        order = priority.argpartition(-count - 1, axis=1)[:, -count - 1 :]
        threshold, chance = priority[cases, order[:, :1]], chance[cases, order[:, 1:]]
        order[:, 0] = target
        gaps = np.zeros((len(features), len(target), count), np.float32)
        for gap, feature in zip(gaps, features, strict=True):
            if feature is not None:
                taken = feature[order] if feature.ndim == 1 else feature[cases, order]
                gap[:] = taken[:, 1:] - taken[:, :1]
        return cls(gaps, np.maximum(threshold / (chance + 1e-30), 1) * (chance > 0))

    @classmethod
    def join(cls, pieces: list[Self]) -> Self:
        return cls(np.hstack([p.gaps for p in pieces]), np.vstack([p.stands_for for p in pieces]))

    def chances(self, weights: Array) -> tuple[Array, Array]:
        """The softmax's probability of each held-out item, and of its rivals."""
        odds = np.exp(np.tensordot(weights.astype(np.float32), self.gaps, 1).clip(max=50)) * self.stands_for
        target = 1 / (1 + odds.sum(axis=1))
        return target, odds * target[:, None]


def learn(contests: Contests, built_in: Array, least: Array) -> Array:
    """Weights that put held-out items at the top, scaled so that scores are log-odds."""
    weights = _optimum(contests, built_in, least, P["focus"])
    along = Contests(np.tensordot(weights.astype(np.float32), contests.gaps, 1)[None], contests.stands_for)
    return np.maximum(weights * _optimum(along, np.ones(1), np.full(1, 0.25), 0.02), least)


def _optimum(contests: Contests, built_in: Array, least: Array, focus: float) -> Array:
    """Newton's method on Σ (1 - p^focus) / focus, with a Gaussian prior and lower bounds."""
    gaps = contests.gaps
    flat = gaps.reshape(len(gaps), -1)
    precision = P["prior"] * np.mean(flat[:, ::7] ** 2, axis=1, dtype=np.float64) + 1e-3
    weights, scale = built_in, 1 / np.mean(contests.chances(built_in)[0] ** focus)

    def judge(weights: Array) -> tuple[float, Array, Array]:
        target, rivals = contests.chances(weights)
        gain = scale * target**focus
        return precision @ (weights - built_in) ** 2 / 2 - gain.sum(dtype=np.float64) / focus, gain, rivals

    loss, gain, rivals = judge(weights)
    for _ in range(20):
        means = np.vecdot(gaps, rivals)
        gradient = means @ gain + precision * (weights - built_in)
        spread = flat * np.sqrt(rivals * gain[:, None]).ravel()
        curvature = spread @ spread.T - (means * gain) @ means.T + np.diag(precision)
        step = _bounded_step(curvature, gradient, least - weights)
        for _ in range(8):
            if (trial := judge(weights + step))[0] < loss:
                break
            step /= 2
        else:
            break
        weights, progress, (loss, gain, rivals) = weights + step, loss - trial[0], trial
        if progress < 0.2:
            break
    return weights


def _bounded_step(curvature: Array, gradient: Array, least: Array) -> Array:
    """The minimum of a quadratic above lower bounds, by coordinate descent."""
    step = np.zeros(len(gradient))
    for _ in range(40):
        for k, row in enumerate(curvature):
            step[k] = max(step[k] - (gradient[k] + row @ step) / row[k], least[k])
    return step
