"""When an item is reviewed, against when the user writes reviews."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.matrices import affordable
from saywhy.methods.base import Claim
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Batch, Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet


@dataclass(frozen=True)
class PeriodSignal(Signal):
    WEIGHTS: ClassVar = {"lift": Weight(0.25)}

    edges: Array  # The days between periods, which each have as many reviews.
    lifts: Array  # periods × items: the item's share of the period's reviews, over its share of all

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        records, items = training.interactions.records, training.n_items
        dated = training.kept_interactions & ~np.isnan(records.day)
        if not dated.any():
            return None
        day, periods = records.day[dated], affordable(SETTINGS.periods, items)
        edges = np.sort(day)[np.arange(1, periods) * len(day) // periods]
        cells = edges.searchsorted(day) * items + records.item[dated]
        counts = np.bincount(cells, minlength=periods * items).reshape(periods, items).astype(np.float32)
        place = np.arange(periods, dtype=np.float32) / periods
        nearby = np.exp(-abs(place[:, None] - place) / SETTINGS.period_smoothing) @ counts
        share = nearby.sum(axis=1, keepdims=True) / len(day)
        return cls(
            edges, (nearby / share + SETTINGS.period_damping) / (counts.sum(axis=0) + SETTINGS.period_damping)
        )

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
        claim = Claim("period", "especially chosen around the times of your own choices")
        return lambda item: claim if lift[item] > 1.5 else None
