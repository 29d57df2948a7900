"""How often an item is reviewed and liked, ever and lately."""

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
class PopularitySignal(Signal):
    WEIGHTS: ClassVar = {
        "likes": Weight(0.2),
        "recent likes": Weight(0.2, minimum=0.05, cold_start=1),
        "reviews": Weight(0.1, minimum=-1),
        "choices by repeat users": Weight(0.2),
        "events": Weight(0.2, cold_start=0.3),
    }
    KIND = "popular"

    logarithms: tuple[Array, ...]
    log_events: Array | None
    likes: Array

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        recent = training.total(training.liked * _recency_weights(training))
        repeat_users = np.bincount(
            training.interactions.records.item[training.repeat_users.rows], minlength=training.n_items
        )
        counts = training.likes, recent, training.reviews, repeat_users.astype(np.float32)
        return cls(tuple(map(np.log1p, counts)), _log_events(training), training.likes)

    def priors(self) -> Priors:
        return [row if row is None else row - row.mean() for row in (*self.logarithms, self.log_events)]

    def describer(self, batch: Batch) -> Describer:
        ever, lately, *_ = self.logarithms

        def describe(item: int) -> Claim | None:
            likes = self.likes.item(item)
            rising = (
                ", many of them recent" if likes >= 5 and lately.item(item) > ever.item(item) + 0.5 else ""
            )
            return Claim("popular", f"liked in {counted(likes, 'review')}{rising}") if likes else None

        return describe


def _log_events(training: TrainingSet) -> Array | None:
    """The logarithm of each item's users with an event, less those that are held out."""
    if not (events := training.corpus.events):
        return None
    items, interactions, held_out = training.n_items, training.interactions, ~training.kept_interactions
    # The click that led to a held-out review would give it away.
    pairs = training.corpus.event_user[events.user] * np.int64(items) + events.item
    kept = ~np.isin(
        pairs, interactions.user[held_out] * np.int64(items) + interactions.records.item[held_out]
    )
    return np.log1p(np.bincount(events.item[kept], minlength=items)).astype(np.float32)


def _recency_weights(training: TrainingSet) -> Array | float:
    """A weight per review, which falls with age and averages 1."""
    day = training.records.day
    dated = day[training.kept & ~np.isnan(day)]
    if not len(dated):
        return 1
    # "Now" is not the very last day, which may be a slip of the keyboard.
    then, now = np.quantile(dated, [1 - SETTINGS.recent_share, 0.999], method="lower").tolist()
    weight = np.exp2(np.minimum(day - now, 0) / max(now - then, 7))
    return np.nan_to_num(
        SETTINGS.lasting_share + (1 - SETTINGS.lasting_share) * weight / np.nanmean(weight[training.kept]),
        nan=1,
    )
