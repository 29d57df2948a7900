"""Which topics are worth telling of an item, as a strength or as a drawback."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.quotes import topic_counts
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE, RECENT
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class WorthSettings:
    agreement: float = 2.5  # A strength has this many reviewers who praise it for each who complains.
    several: int = 3  # Reviewers behind a point; fewer for an item with few reviews:
    reviews_each: int = 12  # one for every so many.
    widespread: float = 0.015  # The least share of an item's reviews that complain of a drawback
    prior: float = 2.0  # Reviewers, added to the seen and to the expected count
    most_lift: float = 5.0  # Past this, a topic that sets an item apart gains no more.
    stale: float = 0.25  # A complaint is over when recent reviews make it at this share of its old rate.


SETTINGS = WorthSettings()


class TopicWorth(NamedTuple):
    """Each array is items × topics. A topic's worth is 0 where it is not to be told."""

    praise: Array  # Reviewers
    complaints: Array
    strength: Array
    weakness: Array
    lift: Array  # Its praise against that of a typical item with as many reviews

    @classmethod
    def of(cls, state: ModelState, items: Array, context: int = ANY) -> Self:
        """Worth grows with the log of the reviewers who agree, and with how far the item stands out."""
        rates, reviews = state.fitted.topic_stats.rates, state.ratings.reviews[items, None].astype(np.float32)
        praise, complaints, recent = topic_counts(state.segments, items, rates.shape[1], context)
        if context == ANY:
            least = np.minimum(1 + reviews // SETTINGS.reviews_each, SETTINGS.several)
        else:
            # An item's reviews in a context are not counted, but follow from how much is said in it.
            reviews = (praise + complaints).sum(1, keepdims=True) / max(rates[context + 1].sum(), 1e-9)
            least = np.full_like(reviews, SETTINGS.several)
        lift, excess = (
            (count + SETTINGS.prior) / (reviews * rates[context + 1, :, side] + SETTINGS.prior)
            for side, count in ((PRAISE, praise), (COMPLAINT, complaints))
        )
        share = praise / (praise + complaints + 1)
        strength = np.log1p(praise) * np.minimum(lift, SETTINGS.most_lift) ** 0.75 * share**2
        strength *= (praise >= least) & (praise >= SETTINGS.agreement * complaints)
        agreed = complaints >= np.maximum(np.maximum(least, 2), SETTINGS.widespread * reviews)
        agreed &= (complaints > praise) & (excess > 0.99)
        agreed &= recent + 0.5 > SETTINGS.stale * RECENT * complaints
        weakness = (
            np.log1p(complaints) * np.sqrt(np.minimum(excess, SETTINGS.most_lift)) * (1 - share) * agreed
        )
        return cls(praise, complaints, strength, weakness, lift)


def best_first(worth: Array, most: int) -> list[list[tuple[float, int]]]:
    """For each row, up to so many of its topics that are worth anything, with their worth."""
    rows, topics = worth.nonzero()
    values = worth[rows, topics]
    order = np.lexsort((-values, rows))
    starts = rows.searchsorted(np.arange(len(worth) + 1)).tolist()
    chosen = [order[start : min(end, start + most)] for start, end in pairwise(starts)]
    return [list(zip(values[row].tolist(), topics[row].tolist(), strict=True)) for row in chosen]
