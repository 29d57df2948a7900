"""Preferences by topic: what a user's reviews dwell on, and what the items they disliked are known for."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array, owners, unit
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch, laid_out
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet


@dataclass(frozen=True)
class TopicSignal(Signal):
    """Items that are praised for the topics which the user's reviews dwell on.

    Someone who complains of the wifi wants good wifi. But someone who disliked an item for the very thing
    that others praise it for does not share their taste, so that praise counts against.
    """

    WEIGHTS: ClassVar = {"praise": Weight(1, minimum=1)}

    topics: Array  # The rows' numbers among all topics
    row: Array  # Per topic: its row, or -1
    salience: Array  # Per row: its inverse frequency, which averages 1 over all opinions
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
        row = np.full(training.records.topics.shape[1], -1, np.int32)
        row[topics] = np.arange(len(topics))
        salience = np.log1p(judged.sum() / judged)
        salience /= np.average(salience, weights=judged)
        return cls(topics, row, salience, laid_out(np.arcsinh(excess / (excess.std() + 1e-9))))

    def preferences(self, batch: Batch) -> Array:
        """Queries × rows: how much the history dwells on each topic; negative where tastes differ."""
        history, judged = batch.history, batch.history.topics
        review, row = owners(judged.indptr), self.row.take(judged.indices)
        count = np.minimum(np.abs(judged.data), SETTINGS.topic_repeats, dtype=np.float32) * (row >= 0)
        if batch.has_dislikes:
            known_for = self.praise[row, history.item[review]] > SETTINGS.known_for
            count[known_for & (judged.data < 0) & batch.disliked[review]] *= -1
        counts = batch.count(batch.owner[review], row, count, len(self.topics))
        total = np.abs(counts).sum(axis=1, keepdims=True) + SETTINGS.preference_damping
        shares = counts * self.salience / total
        return shares * np.abs(shares)  # Squared, so that passing remarks count for next to nothing

    def features(self, batch: Batch, weights: Weights) -> Features:
        return [batch.combine(self.preferences(batch) * weights[0], self.praise)]

    def describer(self, batch: Batch) -> Describer:
        wanted = self.preferences(batch)[0].clip(0)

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

    profiles: Array  # items × topics, in unit rows: √praise − √expected praise

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        _, praised, _ = training.topic_counts
        if not praised.any():
            return None
        expected = np.outer(praised.sum(axis=1), praised.sum(axis=0) / praised.sum())
        return cls(unit(np.ascontiguousarray((np.sqrt(praised + 0.3) - np.sqrt(expected + 0.3)).T)))

    def features(self, batch: Batch, weights: Weights) -> Features:
        if not batch.has_dislikes:
            return [None]
        judged = batch.history.topics
        complaints = np.bincount(owners(judged.indptr), judged.data < 0, len(batch.disliked))
        blame = batch.member * (batch.disliked / (1 + complaints))
        blame *= -weights[0] / (batch.member.sum(axis=1, keepdims=True) + 1)
        return [blame.astype(np.float32) @ self.profiles[batch.history.item] @ batch.columns(self.profiles.T)]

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
