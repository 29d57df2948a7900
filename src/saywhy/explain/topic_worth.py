"""Which topics are worth telling of an item, as a strength or as a drawback."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.quotes import topic_counts
from saywhy.index.opinions import ANY, RECENT
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class WorthSettings:
    agreement: float = 2.5  # A strength has this many reviewers who praise it for each who complains.
    several: int = 3  # Reviewers behind a point; fewer for an item with few reviews:
    reviews_each: int = 12  # one for every so many,
    reviews_each_complaint: int = 30  # and for a drawback, since complaints are rarer
    widespread: float = 0.015  # The least share of an item's reviews that complain of a drawback
    unusual: float = 2.0  # A minority's complaint is a drawback too, at this many times the usual rate.
    prior: float = 2.0  # Reviewers, added to the seen and to the expected count
    most_lift: float = 5.0  # Past this, a topic that sets an item apart gains no more.
    stale: float = 0.25  # A complaint is over when recent reviews make it at this share of its old rate.


SETTINGS = WorthSettings()


class TopicWorth(NamedTuple):
    """Each array is rows × topics. A topic's worth is 0 where it is not to be told."""

    contexts: Array  # One for each row
    praise: Array  # Reviewers
    complaints: Array
    strength: Array
    weakness: Array
    lift: Array  # Its praise against that of a typical item with as many reviews

    @classmethod
    def of(cls, state: ModelState, items: Array, contexts: Array) -> Self:
        """A row for each item, in the context beside it.

        Worth grows with the log of the reviewers who agree, and with how far the item stands out.
        """
        rates = state.fitted.topic_stats.rates[contexts + 1].transpose(2, 0, 1)
        counts = topic_counts(state.segments, items, rates.shape[2], contexts)
        praise, complaints, recent = counts
        reviews, everyone = state.ratings.reviews[items].astype(np.float32), contexts == ANY
        least = np.where(
            everyone, np.minimum(1 + reviews // SETTINGS.reviews_each, SETTINGS.several), SETTINGS.several
        )
        # An item's reviews in a context are not counted, but follow from how much is said in it.
        judged = praise + complaints
        reviews = np.where(everyone, reviews, judged.sum(1) / (rates.sum((0, 2)) + 1e-9))[:, None]
        expected, least = reviews * rates, least[:, None]
        lift, excess = np.minimum(
            (counts[:2] + SETTINGS.prior) / (expected + SETTINGS.prior), SETTINGS.most_lift
        )
        share, sizes = praise / (judged + 1), np.log1p(counts[:2]) * state.fitted.word_classes.interest
        liked = praise >= SETTINGS.agreement * complaints
        strength = sizes[0] * lift**0.75 * share * share * (liked & (praise >= least))
        agreed = complaints >= np.maximum(
            np.minimum(1 + reviews // SETTINGS.reviews_each_complaint, least), SETTINGS.widespread * reviews
        )
        agreed &= (complaints > praise) | (
            ~liked & (complaints >= np.maximum(SETTINGS.unusual * expected[1], 2))
        )
        agreed &= (excess > 0.99) & (recent + 0.5 > SETTINGS.stale * RECENT * complaints)
        return cls(
            contexts, praise, complaints, strength, sizes[1] * np.sqrt(excess) * (1 - share) * agreed, lift
        )
