"""Reviews held out of the training set, and the items that each competes with."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, turns
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Features


def hold_out(interactions: Interactions) -> Iterator[Array]:
    """Folds of rows: liked reviews, up to three of a user's but never all, of items that they chose once."""
    rng, user, records = np.random.default_rng(0), interactions.user, interactions.records
    corpus = interactions.corpus
    written = np.bincount(user + 1).astype(np.int32)[user + 1]
    repeat = np.flatnonzero((written > 1) & (user >= 0))
    most = int(len(repeat) * SETTINGS.fold_share)
    # Among millions, the reviews of one user in a few are plenty to choose from.
    repeat = repeat[user[repeat] % (len(repeat) // SETTINGS.fold_reviews + 1) == 0]
    pairs = user[repeat] * np.int64(corpus.n_items) + records.item[repeat]
    _, pair, visits = np.unique(pairs, return_inverse=True, return_counts=True)
    rows = rng.permutation(repeat[records.liked[repeat] & (visits[pair] == 1)])
    if np.count_nonzero(reviewed := records.kind[rows] == 0) >= SETTINGS.enough_cases:
        rows = rows[reviewed]
    if len(rows) < SETTINGS.least_cases:
        return
    rows = rows[np.argsort(user[rows], kind="stable")]
    # A case costs more in a larger catalogue: 7,000 cases for 2,000 items, 2,000 for 200,000.
    wanted = int(np.clip(160_000 / corpus.n_items**0.42, 2_000, 12_000))
    for _ in range(np.clip(SETTINGS.fold_reviews // len(records), 1, SETTINGS.most_folds)):
        turn = turns(user[rows])
        offered = np.flatnonzero(turn < np.minimum(written[rows] // 4 + 1, 3))
        chosen = rng.permutation(offered)[: min(most, wanted)]
        if len(chosen):
            yield np.sort(rows[chosen])
        rows, wanted = np.delete(rows, chosen), wanted - len(chosen)


@dataclass(frozen=True)
class TrainingPairs:
    """Held-out items against samples of their negatives."""

    differences: Array  # features × cases × negatives: the negative's feature less the held-out item's
    sample_weights: Array  # cases × negatives: how many of the catalogue's items each negative represents

    @classmethod
    def sample(
        cls, features: Features, scores: Array, target: Array, stands_for: Array, rng: np.random.Generator
    ) -> Self:
        """Priority sampling: likely negatives are nearly all kept, and sums over the sample are unbiased.

        `scores` are a first guess, and -inf for an item that is no negative. Each column `stands_for`
        a number of the catalogue's items.
        """
        cases, count = np.arange(len(target))[:, None], min(SETTINGS.negatives, scores.shape[1] - 1)
        chance = np.exp(0.8 * (scores - scores.max(axis=1, keepdims=True).clip(-1e30)))
        chance *= stands_for
        priority = chance / (rng.random(chance.shape, np.float32) + 1e-7)
        order = priority.argpartition(-count - 1, axis=1)[:, -count - 1 :]
        threshold, chance = priority[cases, order[:, :1]], chance[cases, order[:, 1:]]
        weights = np.maximum(threshold / (chance + 1e-30), 1) * (chance > 0) * stands_for[order[:, 1:]]
        order[:, 0] = target
        cells = order + cases * scores.shape[1]
        differences = np.zeros((len(features), len(target), count), np.float32)
        for difference, feature in zip(differences, features, strict=True):
            if feature is not None:
                values, factor = feature
                taken = values.take(order if len(values) == 1 else cells)
                difference[:] = (taken[:, 1:] - taken[:, :1]) * factor
        return cls(differences, weights)

    @classmethod
    def join(cls, pieces: list[Self]) -> Self:
        return cls(np.hstack([p.differences for p in pieces]), np.vstack([p.sample_weights for p in pieces]))

    def margins(self, weights: Array) -> Array:
        """Cases × negatives: how far each negative's score is above the held-out item's."""
        return np.tensordot(weights.astype(np.float32), self.differences, 1)

    def ranks(self, weights: Array) -> Array:
        """An unbiased estimate of each held-out item's rank in the whole catalogue, from 1."""
        return 1 + np.vecdot(self.margins(weights) >= 0, self.sample_weights)

    def probabilities(self, weights: Array) -> tuple[Array, Array]:
        """The softmax's probability of each held-out item, and of its negatives."""
        odds = np.exp(self.margins(weights).clip(-50, 50)) * self.sample_weights
        target = 1 / (1 + odds.sum(axis=1))
        return target, odds * target[:, None]
