"""Preferences by topic: what a user's reviews dwell on, and what the items they disliked are known for."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array, owners, unit
from saywhy.matrices import Quantised
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch, PerQuery, laid_out
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet

# What each int8 of `Records.topics` counts for
_COUNTS = np.minimum(np.abs(np.arange(256).astype(np.int8).astype(np.float32)), SETTINGS.topic_repeats)


@dataclass(frozen=True)
class TopicSignal(Signal):
    """Items that are praised for the topics which the user's reviews dwell on.

    Someone who complains of the wifi wants good wifi. But someone who disliked an item for the very thing
    that others praise it for does not share their taste, so that praise counts against.
    """

    WEIGHTS: ClassVar = {"praise": Weight(1, minimum=1)}
    KIND = "topics"

    topics: Array  # The rows' numbers among all topics
    row: Array  # Per topic: its row, or one past the last
    salience: Array  # Per row: the square of its inverse frequency, which averages 1 over all opinions
    praise: Array  # rows × items: praise less complaints per review, in standard deviations above the typical

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        topics, praised, criticised = training.topic_counts
        if not len(topics):
            return None
        net, reviews = praised - criticised, training.reviews
        excess = net - net.sum(axis=1, keepdims=True) * (reviews / reviews.sum())
        # By chance alone, a topic's counts vary as the root of how often it is judged.
        judged = (praised + criticised).sum(axis=1) + 1
        excess /= np.sqrt(judged)[:, None]
        excess /= reviews + SETTINGS.aspect_damping
        row = np.full(training.records.topics.shape[1], len(topics), np.int32)
        row[topics] = np.arange(len(topics))
        salience = np.log1p(judged.sum() / judged)
        salience /= np.average(salience, weights=judged)
        return cls(topics, row, salience**2, laid_out(np.arcsinh(excess / (excess.std() + 1e-9))))

    def _preferences(self, batch: Batch) -> tuple[Array, PerQuery]:
        """Queries × rows, and a factor: how much a history dwells on each; negative where tastes differ."""
        judged, width = batch.history.topics, len(self.topics)
        review, row, count = owners(judged.indptr), self.row.take(judged.indices), _COUNTS.take(judged.data)
        if batch.has_dislikes:
            [cells] = (batch.disliked[review] & (judged.data < 0) & (row < width)).nonzero()
            count[
                cells[self.praise[row[cells], batch.history.item[review[cells]]] > SETTINGS.known_for]
            ] *= -1
        counts = batch.count(row, count, width + 1, review)[:, :-1]
        sizes = np.abs(counts)
        total = batch.each(sizes.sum(axis=1)) + SETTINGS.preference_damping
        # Squared, so that passing remarks count for next to nothing
        return counts * sizes * self.salience, total**-2

    def features(self, batch: Batch, weights: Weights) -> Features:
        preferences, factor = self._preferences(batch)
        return [(batch.combine(preferences, self.praise), factor)]

    def describer(self, batch: Batch) -> Describer:
        wanted = self._preferences(batch)[0][0].clip(0)

        def describe(item: int) -> Claim | None:
            praise = self.praise[:, item]
            gains = wanted * praise * (praise > SETTINGS.known_for)
            if gains[best := gains.argmax()] <= 0:
                return None
            text = "better than most for {topics}, which you write about"
            return Claim("topics", text, topics=(self.topics.item(best),))

        return describe


@dataclass(frozen=True)
class DislikeSignal(Signal):
    """A penalty for being praised for the same topics as an item that the user disliked.

    The more complaints the review names, the more the blame is theirs, and the smaller this penalty.
    """

    WEIGHTS: ClassVar = {"resemblance": Weight(4.5, minimum=4.5)}
    KIND = "dislike"

    stored: Quantised  # items × topics, in unit rows: √praise − √expected praise

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        _, praised, _ = training.topic_counts
        if not praised.any():
            return None
        expected = np.outer(praised.sum(axis=1), praised.sum(axis=0) / praised.sum())
        excess = np.sqrt(praised + 0.3) - np.sqrt(expected + 0.3)
        return cls(Quantised.of(unit(np.ascontiguousarray(excess.T))))

    @property
    def profiles(self) -> Array:
        return self.stored.values

    def features(self, batch: Batch, weights: Weights) -> Features:
        if not batch.has_dislikes:
            return [None]
        judged = batch.history.topics
        complaints = np.bincount(owners(judged.indptr), judged.data < 0, len(batch.disliked))
        blame = batch.by_query((batch.disliked / (1 + complaints)).astype(np.float32))
        profile = blame.dot(self.profiles.take(batch.history.item, 0))
        reviews = batch.total(np.ones(len(complaints)))
        return [(profile.dot(batch.columns(self.profiles.T)), -1 / (reviews + 1))]

    def describer(self, batch: Batch) -> Describer:
        disliked = batch.history.item[batch.disliked]

        def describe(item: int) -> Claim | None:
            others = disliked[disliked != item]
            cosines = self.profiles[others] @ self.profiles[item]
            if cosines.max(initial=0) < SETTINGS.alike_cosine:
                return None
            text = "praised for the same things as {items}, which you disliked"
            return Claim("dislike", text, (others.item(cosines.argmax()),))

        return describe
