"""How much each aspect matters to a user, whatever the context (section 4.2)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Queries
from saywhy.methods.contextual.settings import SETTINGS


def regression_rows(opinions: Array, rating: Array, centre: float) -> Array:
    """Eq. 1's data: each review's opinions and then its centred rating. An unrated review is all zeros."""
    rows = np.column_stack([opinions, rating.astype(np.float64) - centre])
    rows[np.isnan(rating)] = 0
    return rows


def moments(rows: Array, bounds: Array) -> Array:
    """XᵀX of each run of rows, which is all that a regression needs of them."""
    lengths = bounds[1:] - bounds[:-1]
    found = np.zeros((len(lengths), rows.shape[1], rows.shape[1]))
    for length in set(lengths.tolist()):
        runs = np.flatnonzero(lengths == length)
        stack = rows[bounds[runs, None] + np.arange(length)]
        found[runs] = stack.mT @ stack
    return found


@dataclass(frozen=True)
class Preferences(Stored, ABC):
    """A regression of a user's ratings on their own opinions."""

    centre: float  # What is taken from each rating, in place of an intercept.
    mean: Array  # μ: the weights of a user of whom nothing is known.

    def weights(self, queries: Queries) -> Array:
        """Each query's preference weights, as queries × aspects, from its history."""
        rows = regression_rows(queries.history.opinions, queries.history.rating, self.centre)
        return self.solve(moments(rows, queries.bounds))

    @abstractmethod
    def solve(self, moments: Array) -> Array:
        """Each user's weights, given the moments of their regression rows."""


@dataclass(frozen=True)
class Population(Preferences):
    """PRM (Eq. 2–4): users' weights are drawn from one Gaussian, and each user gets their posterior mean."""

    covariance: Array  # Σ
    noise: float  # σ²

    @cached_property
    def _pull(self) -> Array:
        return self.noise * np.linalg.inv(self.covariance)

    def solve(self, moments: Array) -> Array:
        targets = moments[:, :-1, -1:] + self._pull @ self.mean[:, None]
        return np.linalg.solve(moments[:, :-1, :-1] + self._pull, targets)[..., 0]


@dataclass(frozen=True)
class LeastSquares(Preferences):
    """LRM (Eq. 1): the minimum-norm least-squares weights that pass the t test of section 4.2.1."""

    critical: float  # The least |t| that passes.

    @classmethod
    def of(cls, population: Population) -> Self:
        from scipy.special import stdtrit

        freedom = max(len(population.mean) - 1, 1)
        return cls(population.centre, population.mean, float(stdtrit(freedom, 1 - SETTINGS.significance / 2)))

    def solve(self, moments: Array) -> Array:
        inverse = np.linalg.pinv(moments[:, :-1, :-1], rtol=1e-12, hermitian=True)
        weights = (inverse @ moments[:, :-1, -1:])[..., 0]
        passed = np.abs(weights) > self.critical * weights.std(axis=1, keepdims=True)
        return np.where(passed.any(axis=1, keepdims=True), weights * passed, self.mean)
