"""The weighted sum of the signals' features, and its parts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim, Explanation
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.batch import Batch, PerQuery, columns
from saywhy.methods.blend.signal import Describer, Part


class Mixture:
    """The signals that count for one kind of query."""

    def __init__(self, parts: Sequence[Part], n_items: int) -> None:
        self.parts = parts
        # Aspects come first, and are explained in a row each.
        self.aspects = parts[0].signal if parts and isinstance(parts[0].signal, AspectSignal) else None
        self.named = parts[1:] if self.aspects else parts
        self.names = tuple(part.name for part in self.named)
        self.kinds = tuple(part.signal.KIND for part in self.named)
        rows = [row for row, part in enumerate(self.named) if part.prior is not None]
        self.priors = np.array([self.named[row].prior for row in rows], np.float32).reshape(-1, n_items)
        self.prior = self.priors.sum(axis=0)
        self.identity = np.eye(len(self.named), dtype=np.float32)
        self.prior_parts = self.identity[:, rows]  # parts × priors

    def score(self, batch: Batch) -> Array:
        """Queries × items."""
        total = np.tile(batch.columns(self.prior), (len(batch), 1))
        term = np.empty_like(total)
        for part in self.parts:  # One at a time, so that its features are still in the processor's cache
            _, features, weights = terms([part], batch)
            for values, weight in zip(features, weights, strict=True):
                total += np.multiply(values, weight, out=term)
        return total


def terms(parts: Sequence[Part], batch: Batch) -> tuple[list[int], list[Array], list[PerQuery]]:
    """The features that count, other than the priors: each one's part, its values, and their weight."""
    places, values, factors = [], [], []
    for place, (_, signal, _, weights) in enumerate(parts):
        if weights:
            for number, feature in enumerate(signal.features(batch, weights)):
                if feature and weights[number]:
                    places.append(place)
                    values.append(feature[0])
                    factors.append(feature[1] * weights[number])
    return places, values, factors


class MixedScores(Explanation):
    """One query's features. One product gives its scores, and parts are made only for the items asked."""

    def __init__(self, mixture: Mixture, batch: Batch) -> None:
        self._mixture, self._batch, self._describers = mixture, batch, dict[int, Describer]()
        self.starts_with_aspects, self.items = mixture.aspects is not None, batch.items
        self.names, self.kinds = mixture.names, mixture.kinds
        self._prior = batch.columns(mixture.prior)
        self._places, values, weights = terms(mixture.named, batch)
        self._weights = np.array(weights, np.float32)
        self._features = np.concatenate(values or [self._prior[None][:0]])
        if mixture.aspects:
            self._importance = mixture.aspects.importance(batch)[0] * mixture.parts[0].weights[0]
            self._opinions = batch.columns(mixture.aspects.opinions)

    def total(self) -> Array:
        total = self._weights.dot(self._features)
        total += self._prior
        if self.starts_with_aspects:
            total += self._importance.dot(self._opinions)
        return total

    def take(self, places: Array) -> Array:
        mixture = self._mixture
        rows = (mixture.identity.take(self._places, 1) * self._weights).dot(self._features.take(places, 1))
        items = places if self.items is None else self.items[places]
        rows += mixture.prior_parts.dot(mixture.priors.take(items, 1))
        if not self.starts_with_aspects:
            return rows
        return np.concatenate([self._importance[:, None] * columns(self._opinions, places), rows])

    @cached_property
    def parts(self) -> Array:  # type: ignore[override]
        return self.take(np.arange(len(self._prior)))

    def describe(self, row: int, item: int) -> Claim | None:
        if row not in self._describers:
            place = row - (len(self._importance) if self.starts_with_aspects else 0)
            self._describers[row] = self._mixture.named[place].signal.describer(self._batch)
        return self._describers[row](item)
