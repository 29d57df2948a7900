"""When an item is reviewed, against when the user writes reviews."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.matrices import affordable
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch, PerQuery, laid_out
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet


@dataclass(frozen=True)
class PeriodSignal(Signal):
    WEIGHTS: ClassVar = {"lift": Weight(0.25)}
    KIND = "period"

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
        lifts = (nearby / share + SETTINGS.period_damping) / (counts.sum(axis=0) + SETTINGS.period_damping)
        return cls(edges, laid_out(lifts))

    def _periods(self, batch: Batch) -> tuple[Array, PerQuery]:
        """Queries × periods: the history's dates in each. And their number, which is kept above 0."""
        day = batch.history.day
        dated = np.isfinite(day)
        return batch.count(self.edges.searchsorted(day), dated, len(self.lifts)), batch.total(dated) + 1e-6

    def features(self, batch: Batch, weights: Weights) -> Features:
        periods, dates = self._periods(batch)
        periods[:, -1:] += (present := SETTINGS.present_weight * dates)
        periods /= dates - 1e-6 + present
        return [(np.log(batch.combine(periods, self.lifts)), 1)]

    def describer(self, batch: Batch) -> Describer:
        [periods], dates = self._periods(batch)
        claim = Claim("period", "especially chosen around the times of your own choices")
        return lambda item: claim if periods @ self.lifts[:, item] > 1.5 * dates else None
