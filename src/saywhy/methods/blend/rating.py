"""How well an item is rated."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Priors, Signal, Weight
from saywhy.methods.blend.training import TrainingSet
from saywhy.plurals import counted


@dataclass(frozen=True)
class RatingSignal(Signal):
    WEIGHTS: ClassVar = {
        "stars": Weight(0.8, minimum=0.1, cold_start=0.6),
        "disliked": Weight(1, minimum=1, cold_start=1),
    }
    KIND = "rating"

    stars: Array  # Above the typical
    disliked: Array  # 0, or where most reviewers dislike the item, a penalty that outweighs its popularity
    rated: Array
    mean: Array

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        rating = training.records.rating
        unrated = np.isnan(rating)
        stars = training.records.stars
        # Two more reviews that do not dislike it keep a complaint or two from sinking an item.
        share = training.total(training.records.disliked) / (training.reviews + 2)
        penalty = np.clip((share - 0.45) / 0.1, 0, 1) * (1 + 2 * np.log1p(training.reviews))
        rated = training.total(~unrated)
        mean = training.total(np.nan_to_num(rating)) / np.maximum(rated, 1)
        return cls(training.damped_mean(stars, SETTINGS.rating_damping), -penalty, rated, mean)

    def priors(self) -> Priors:
        return self.stars, self.disliked

    def describer(self, batch: Batch) -> Describer:
        def describe(item: int) -> Claim | None:
            rated, mean = self.rated.item(item), self.mean.item(item)
            text = f"rated {mean:.1f} out of 5 in {counted(rated, 'review')}"
            return Claim("rating", text) if rated else None

        return describe
