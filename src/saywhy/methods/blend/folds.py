"""Scoring held-out reviews with signals that were fitted without them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Groups
from saywhy.index.corpus import Records
from saywhy.methods.blend.batch import Batch, blocks
from saywhy.methods.blend.pairs import TrainingPairs
from saywhy.methods.blend.retrieval import Retriever, distinct, stand_ins
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Feature, Features, Part, Priors, Signal, condense
from saywhy.methods.blend.training import TrainingSet
from saywhy.workers import map_in_order

Scored = tuple[TrainingPairs, Array]  # With each held-out item's rank by likes


@dataclass(frozen=True)
class Fold:
    records: Records
    user: Array
    histories: Groups
    feedback_weights: Array
    likes: Array
    built_in: dict[str, tuple[float, ...]]  # For every signal, even one that the data lacks
    parts: dict[str, Part]
    priors: dict[str, Priors]
    retriever: Retriever | None

    @classmethod
    def of(
        cls, training: TrainingSet, signals: dict[str, Signal], built_in: dict[str, tuple[float, ...]]
    ) -> Self:
        interactions = training.interactions
        parts = {name: Part.of(name, signal, built_in[name]) for name, signal in signals.items()}
        return cls(
            interactions.records,
            interactions.user,
            Groups.by(np.where(training.kept_interactions, interactions.user, -1), interactions.n_users),
            training.feedback_weights,
            training.likes,
            built_in,
            parts,
            {name: signal.priors() for name, signal in signals.items()},
            Retriever.of((), [*parts.values()], training.n_items),
        )

    def score(self, held: Array) -> Iterator[Scored]:
        """The pairs of these rows, in pieces."""

        def score_block(cases: Array) -> list[Scored]:
            rng = np.random.default_rng(cases[0])
            return [self._pairs(some, rng) for some in (cases[:, None] if self.retriever else [cases])]

        for pieces in map_in_order(score_block, blocks(held, len(self.likes))):
            yield from pieces

    def _pairs(self, cases: Array, rng: np.random.Generator) -> Scored:
        rows, bounds = self.histories.take(self.user[cases])
        history = condense([part.signal for part in self.parts.values()], self.records.take(rows))
        n_items = len(self.likes)
        batch = Batch(history, bounds, self.records.contexts[cases], self.feedback_weights, n_items)
        target, seen = self.records.item[cases], history.item
        if self.retriever:
            # A shortlist, and a random sample that stands for the rest of the catalogue
            listed = self.retriever.shortlist([*self.parts.values()], batch, self.retriever.everything)
            sample = rng.choice(n_items, SETTINGS.shortlist + SETTINGS.negatives, replace=False)
            batch.items = items = distinct(listed, sample, target, seen)
            stands_for = stand_ins(items, listed, n_items / len(sample))
            target, seen = items.searchsorted(target), items.searchsorted(seen)
        else:
            stands_for = np.ones(n_items, np.float32)

        features = self._features(batch)
        scores = np.zeros((len(cases), len(stands_for)), np.float32)
        prior = scores[:1].copy()  # Added to every row once, and not feature by feature
        for feature, weight in zip(features, sum(self.built_in.values(), ()), strict=True):
            if feature is not None:
                term = feature[0] * (feature[1] * weight)
                total = prior if len(term) == 1 else scores
                total += term
        scores += prior
        scores[batch.owner, seen] = scores[np.arange(len(cases)), target] = -np.inf
        likes = batch.columns(self.likes)
        ahead = ((likes >= likes[target, None]) & (scores > -np.inf)) @ stands_for
        return TrainingPairs.sample(features, scores, target, stands_for, rng), ahead + 1

    def _features(self, batch: Batch) -> Features:
        features: list[Feature | None] = []
        for name, weights in self.built_in.items():
            if name not in self.parts:
                features += [None] * len(weights)
                continue
            features += [None if row is None else (batch.columns(row)[None], 1) for row in self.priors[name]]
            features += self.parts[name].signal.features(batch, [1] * (len(weights) - len(self.priors[name])))
        return features
