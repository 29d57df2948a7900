"""Which topics are worth telling of an item, as a strength or as a drawback."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, turns
from saywhy.index.aspects import TopicStats
from saywhy.index.opinions import ANY, PRAISE, RECENT
from saywhy.index.quote_scores import CONVINCING, PLAIN, SURE
from saywhy.index.segment import Segment
from saywhy.index.word_classes import WordClasses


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
    distinctive: float = 1.2  # An item stands out for a topic at this many times the usual praise.
    stale: float = 0.25  # A complaint is over when recent reviews make it at this share of its old rate.


SETTINGS = WorthSettings()
# A topic that could be a reason
CANDIDATE = np.dtype(
    [
        ("worth", np.float32),
        ("topic", np.int16),
        ("aspect", np.int8),
        ("family", np.int16),  # An entry tells one topic of each.
        ("side", np.int8),
        ("context", np.int8),
        ("praise", np.int32),  # Reviewers, in that context
        ("complaints", np.int32),
        ("stands_out", np.bool_),
        ("least_quality", np.uint8),  # Of its quote
    ]
)


class TopicWorth(NamedTuple):
    """A row per item, context and topic that has opinions, in that order. A worth of 0 is not to be told."""

    group: Array  # One number for each item and context
    place: Array  # The item's, among those that were asked about
    context: Array
    topic: Array
    aspect: Array
    family: Array
    praise: Array  # Reviewers
    complaints: Array
    strength: Array
    weakness: Array
    lift: Array  # Its praise against that of a typical item with as many reviews

    @classmethod
    def of(
        cls,
        segments: Sequence[Segment],
        stats: TopicStats,
        classes: WordClasses,
        items: Array,
        contexts: Array,
    ) -> Self:
        """Worth grows with the log of the reviewers who agree, and with how far the item stands out."""
        group, topic, counts = _counts(segments, items, contexts, len(stats.aspect))
        place, context = group // len(contexts), contexts.take(group % len(contexts))
        praise, complaints, recent = counts
        reviews = sum(review_counts(segment, items) for segment in segments).astype(np.float32).take(place)  # type: ignore[union-attr]
        everyone, judged = context == ANY, praise + complaints
        least = np.where(
            everyone, np.minimum(1 + reviews // SETTINGS.reviews_each, SETTINGS.several), SETTINGS.several
        )
        # An item's reviews in a context are not counted, but follow from how much is said in it.
        said = np.bincount(group, judged).astype(np.float32).take(group)
        reviews = np.where(everyone, reviews, said / stats.said.take(context + 1))
        expected = reviews * stats.rates.reshape(-1, 2).take((context + 1) * len(stats.aspect) + topic, 0).T
        lift, excess = np.minimum(
            (counts[:2] + SETTINGS.prior) / (expected + SETTINGS.prior), SETTINGS.most_lift
        )
        share, sizes = praise / (judged + 1), np.log1p(counts[:2]) * classes.interest.take(topic)
        liked = praise >= SETTINGS.agreement * complaints
        strength = sizes[0] * lift**0.75 * share * share * (liked & (praise >= least))
        agreed = complaints >= np.maximum(
            np.minimum(1 + reviews // SETTINGS.reviews_each_complaint, least), SETTINGS.widespread * reviews
        )
        agreed &= (complaints > praise) | (
            ~liked & (complaints >= np.maximum(SETTINGS.unusual * expected[1], 2))
        )
        agreed &= (excess > 0.99) & (recent + 0.5 > SETTINGS.stale * RECENT * complaints)
        weakness = sizes[1] * np.sqrt(excess) * (1 - share) * agreed
        aspect, family = stats.aspect.take(topic), classes.family.take(topic)
        return cls(group, place, context, topic, aspect, family, praise, complaints, strength, weakness, lift)

    def best(self, worth: Array, side: Array | int, most: int) -> tuple[Array, Array]:
        """The worthiest topics of each item in each context: the item's place, and the `CANDIDATE`."""
        [rows] = worth.nonzero()
        group = self.group.take(rows)
        rows = rows[np.lexsort((-worth.take(rows), group))][turns(group) < most]
        found = np.empty(len(rows), CANDIDATE)
        for name in "topic", "aspect", "family", "context", "praise", "complaints":
            found[name] = getattr(self, name).take(rows)
        found["worth"], found["side"] = worth.take(rows), np.broadcast_to(side, len(worth))[rows]
        found["stands_out"] = self.lift.take(rows) >= SETTINGS.distinctive
        # More is asked of praise, which is plentiful, and of a lone complaint.
        found["least_quality"] = np.where(
            found["side"] == PRAISE, PLAIN, np.where(found["complaints"] > 1, CONVINCING, SURE)
        )
        return self.place.take(rows), found


def review_counts(segment: Segment, items: Array) -> Array:
    reviewed, totals = segment.archive.items, segment.archive.totals
    places = reviewed.searchsorted(items.astype(reviewed.dtype)).clip(max=len(reviewed) - 1)
    return totals[places, 0] * (reviewed[places] == items) if len(reviewed) else np.zeros(len(items))


def _counts(
    segments: Sequence[Segment], items: Array, contexts: Array, topics: int
) -> tuple[Array, Array, Array]:
    """Each cell's group and topic, and (PRAISE, COMPLAINT, RECENT_COMPLAINT) × cells, over all segments."""
    keys, counts = [], []
    for segment in segments:
        rows, group, topic = segment.opinions.cells_of(items, contexts)
        [named] = (topic >= 0).nonzero()
        keys.append(group.take(named) * np.int64(topics) + topic.take(named))
        counts.append(segment.opinions.counts.take(rows.take(named), 0))
    key, count = np.concatenate(keys), np.concatenate(counts).T
    if len(segments) > 1:
        key, cell = np.unique(key, return_inverse=True)
        count = np.array([np.bincount(cell, side, len(key)) for side in count])
    return *np.divmod(key, topics), count.astype(np.float32, order="C")
