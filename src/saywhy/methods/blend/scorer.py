"""The fitted blend: a weighted sum of signals."""

from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array, gather
from saywhy.index.corpus import Queries
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.signal import Batch, Describer, Features, Signal, Weights

BLOCK_CELLS = 1 << 18  # Features are computed this many scores at a time, which the processor's cache holds.


def blocks(rows: Array, items: int) -> list[Array]:
    """Queries, as many at a time as suits a catalogue of this size."""
    size = max(BLOCK_CELLS // items, 8)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def add(total: Array, features: Features, weights: Weights) -> Array:
    """Add the weighted features to `total`, in place."""
    for feature, weight in zip(features, weights, strict=True):
        if weight and feature is not None:
            total += feature * weight
    return total


@dataclass(frozen=True)
class BlendScorer(Scorer):
    """Scores an item by its log-odds against a typical item, so each part has a mean of 0."""

    signals: dict[str, Signal]
    weights: dict[str, tuple[float, ...]]  # By signal, for a query with a history
    cold_start_weights: dict[str, tuple[float, ...]]
    feedback_weights: Array
    n_items: int
    held_out_quality: dict[str, float] | None

    @property
    def quality(self) -> dict[str, float] | None:
        return self.held_out_quality

    def _weighted(self, batch: Batch) -> list[tuple[Signal, Weights]]:
        weights = self.weights if batch.personal else self.cold_start_weights
        return [(signal, weights[name]) for name, signal in self.signals.items() if any(weights[name])]

    def score(self, queries: Queries) -> Array:
        scores = np.empty((len(queries), self.n_items), np.float32)
        personal = queries.bounds[1:] > queries.bounds[:-1]
        for kind in (personal, ~personal):
            for block in blocks(np.flatnonzero(kind), self.n_items):
                rows, bounds = gather(queries.bounds, block)
                batch = Batch(
                    queries.history.take(rows), bounds, queries.contexts[block], self.feedback_weights
                )
                total = np.zeros((len(block), self.n_items), np.float32)
                for signal, weights in self._weighted(batch):
                    add(total, signal.scaled_features(batch, weights), weights)
                scores[block] = total - total.mean(axis=1, keepdims=True)
        return scores

    def explain(self, query: Queries) -> Explanation:
        batch = Batch(query.history, query.bounds, query.contexts, self.feedback_weights)
        weighted = self._weighted(batch)
        # Aspects come first, and are a part each.
        aspects = self.signals.get("aspects")
        first = len(aspects.opinions) if isinstance(aspects, AspectSignal) else 0
        parts = np.zeros((first + len(weighted) - bool(aspects), self.n_items), np.float32)
        if isinstance(aspects, AspectSignal):
            np.multiply(aspects.importance(batch).T * weighted.pop(0)[1][0], aspects.opinions, parts[:first])
        for part, (signal, weights) in zip(parts[first:, None], weighted, strict=True):
            add(part, signal.scaled_features(batch, weights), weights)
        parts -= parts.sum(axis=1, keepdims=True) / self.n_items
        describers: dict[int, Describer] = {}

        def describe(part: int, item: int) -> Claim | None:
            if part not in describers:
                describers[part] = weighted[part - first][0].describer(batch)
            return describers[part](item)

        names = {id(signal): name for name, signal in self.signals.items()}
        return Explanation(
            parts, describe, aspects is not None, tuple(names[id(signal)] for signal, _ in weighted)
        )
