"""How well an item is liked, and how often."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim
from saywhy.methods.blend.signal import Asked, Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import Training
from saywhy.plurals import counted

DOUBT = 5  # An item's rating starts from this many typical reviews.
DISLIKED = 3  # Fewer stars than this.
RECENT = 0.07  # A review's weight halves in the time that this share of all reviews last took to arrive.
LASTING = 0.1  # The part of a review's weight that never fades.


@dataclass(frozen=True)
class RatingSignal(Signal):
    WEIGHTS: ClassVar = {
        "stars": Weight(0.8, least=0.1, stranger=1.2),
        "disliked": Weight(0, stranger=1, tilt=1),
    }

    stars: Array  # Above the typical
    disliked: Array  # 0, or where most reviewers dislike the item, a penalty that outweighs its popularity
    rated: Array
    mean: Array

    @classmethod
    def of(cls, training: Training) -> Self:
        rating = training.records.rating
        unrated = np.isnan(rating)
        stars = np.where(unrated, np.where(training.liked, np.float32(4.5), np.float32(2)), rating)
        # Two more reviews that do not dislike it keep a complaint or two from sinking an item.
        share = training.total(stars < DISLIKED) / (training.reviews + 2)
        penalty = np.clip((share - 0.45) / 0.1, 0, 1) * (1 + 2 * np.log1p(training.reviews))
        rated = training.total(~unrated)
        mean = training.total(np.nan_to_num(rating)) / np.maximum(rated, 1)
        return cls(training.excess(stars, DOUBT), -penalty, rated, mean)

    def features(self, asked: Asked, wanted: Weights) -> Features:
        return self.stars, self.disliked

    def describer(self, asked: Asked) -> Describer:
        def describe(item: int) -> Claim | None:
            rated, mean = self.rated.item(item), self.mean.item(item)
            text = f"rated {mean:.1f} out of 5 in {counted(rated, 'review')}"
            return Claim("rating", text) if rated else None

        return describe


@dataclass(frozen=True)
class PopularitySignal(Signal):
    WEIGHTS: ClassVar = {
        # A held-out review is from the past, so learning underrates what is liked now.
        "likes": Weight(0.4, least=0.2, tilt=-0.2),
        "recent likes": Weight(0.05, stranger=1, tilt=0.2),
        "reviews": Weight(0.1, least=-1),
        "reviews by regulars": Weight(0.2),
    }

    logarithms: tuple[Array, ...]
    likes: Array

    @classmethod
    def of(cls, training: Training) -> Self:
        recent = training.total(training.liked * _freshness(training))
        regulars = np.bincount(training.records.item[training.regulars.rows], minlength=training.n_items)
        counts = training.likes, recent, training.reviews, regulars.astype(np.float32)
        return cls(tuple(map(np.log1p, counts)), training.likes)

    def features(self, asked: Asked, wanted: Weights) -> Features:
        return self.logarithms

    def describer(self, asked: Asked) -> Describer:
        ever, lately, *_ = self.logarithms

        def describe(item: int) -> Claim | None:
            likes = self.likes.item(item)
            rising = (
                ", many of them recent" if likes >= 5 and lately.item(item) > ever.item(item) + 0.5 else ""
            )
            return Claim("popular", f"liked in {counted(likes, 'review')}{rising}") if likes else None

        return describe


def _freshness(training: Training) -> Array | float:
    """A weight per review, which falls with age and averages 1."""
    day = training.records.day
    dated = day[training.kept & ~np.isnan(day)]
    if not len(dated):
        return 1
    # "Now" is not the very last day, which may be a slip of the keyboard.
    then, now = np.quantile(dated, [1 - RECENT, 0.999], method="lower").tolist()
    weight = np.exp2(np.minimum(day - now, 0) / max(now - then, 7))
    return np.nan_to_num(LASTING + (1 - LASTING) * weight / np.nanmean(weight[training.kept]), nan=1)
