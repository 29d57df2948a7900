"""When an item is reviewed, against when the user writes reviews."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.matrices import affordable
from saywhy.methods.base import Claim
from saywhy.methods.blend.signal import Batch, Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet

PERIODS = 64
SMOOTHING = 0.05  # A review also counts in nearby periods, fading over this share of all of them.
DAMPING = 3


@dataclass(frozen=True)
class PeriodSignal(Signal):
    WEIGHTS: ClassVar = {"lift": Weight(0.25)}

    edges: Array  # The days between periods, which each have as many reviews.
    lifts: Array  # periods × items: the item's share of the period's reviews, over its share of all

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        records, items = training.records, training.n_items
        dated = training.kept & ~np.isnan(records.day)
        if not dated.any():
            return None
        day, periods = records.day[dated], affordable(PERIODS, items)
        edges = np.sort(day)[np.arange(1, periods) * len(day) // periods]
        cells = edges.searchsorted(day) * items + records.item[dated]
        counts = np.bincount(cells, minlength=periods * items).reshape(periods, items).astype(np.float32)
        place = np.arange(periods, dtype=np.float32) / periods
        nearby = np.exp(-abs(place[:, None] - place) / SMOOTHING) @ counts
        share = nearby.sum(axis=1, keepdims=True) / len(day)
        return cls(edges, (nearby / share + DAMPING) / (counts.sum(axis=0) + DAMPING))

    def _lift(self, batch: Batch) -> Array:
        day = batch.history.day
        weights = np.zeros((len(batch), len(self.lifts)), np.float32)
        np.add.at(weights, (batch.owner, self.edges.searchsorted(day)), ~np.isnan(day))
        # A history with no dates lifts every item by 1.
        return (weights @ self.lifts + 0.01) / (weights.sum(axis=1, keepdims=True) + 0.01)

    def features(self, batch: Batch, wanted: Weights) -> Features:
        return [np.log(self._lift(batch))]

    def describer(self, batch: Batch) -> Describer:
        [lift] = self._lift(batch)
        claim = Claim("period", "especially reviewed around the times of your own reviews")
        return lambda item: claim if lift[item] > 1.5 else None
