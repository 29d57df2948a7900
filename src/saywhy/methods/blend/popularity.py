"""How often an item is reviewed and liked, ever and lately."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim
from saywhy.methods.blend.signal import Batch, Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet
from saywhy.plurals import counted

RECENT = 0.07  # A review's weight halves in the time that this share of all reviews last took to arrive.
LASTING = 0.1  # The part of a review's weight that never fades.


@dataclass(frozen=True)
class PopularitySignal(Signal):
    WEIGHTS: ClassVar = {
        # A held-out review is from the past, so learning underrates what is liked now.
        "likes": Weight(0.4, minimum=0.2, offset=-0.2),
        "recent likes": Weight(0.05, cold_start=1, offset=0.2),
        "reviews": Weight(0.1, minimum=-1),
        "reviews by repeat_users": Weight(0.2),
    }

    logarithms: tuple[Array, ...]
    likes: Array

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        recent = training.total(training.liked * _recency_weights(training))
        repeat_users = np.bincount(
            training.records.item[training.repeat_users.rows], minlength=training.n_items
        )
        counts = training.likes, recent, training.reviews, repeat_users.astype(np.float32)
        return cls(tuple(map(np.log1p, counts)), training.likes)

    def features(self, batch: Batch, wanted: Weights) -> Features:
        return self.logarithms

    def describer(self, batch: Batch) -> Describer:
        ever, lately, *_ = self.logarithms

        def describe(item: int) -> Claim | None:
            likes = self.likes.item(item)
            rising = (
                ", many of them recent" if likes >= 5 and lately.item(item) > ever.item(item) + 0.5 else ""
            )
            return Claim("popular", f"liked in {counted(likes, 'review')}{rising}") if likes else None

        return describe


def _recency_weights(training: TrainingSet) -> Array | float:
    """A weight per review, which falls with age and averages 1."""
    day = training.records.day
    dated = day[training.kept & ~np.isnan(day)]
    if not len(dated):
        return 1
    # "Now" is not the very last day, which may be a slip of the keyboard.
    then, now = np.quantile(dated, [1 - RECENT, 0.999], method="lower").tolist()
    weight = np.exp2(np.minimum(day - now, 0) / max(now - then, 7))
    return np.nan_to_num(LASTING + (1 - LASTING) * weight / np.nanmean(weight[training.kept]), nan=1)
