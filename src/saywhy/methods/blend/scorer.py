"""The fitted blend: a weighted sum of signals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array, gather
from saywhy.index.corpus import Queries
from saywhy.methods.base import Claim, Explanation, Scorer
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.batch import Batch, blocks
from saywhy.methods.blend.retrieval import Retriever
from saywhy.methods.blend.signal import Describer, Part, Signal


@dataclass(frozen=True)
class BlendScorer(Scorer):
    """Scores an item by its log-odds against a typical item, for which each part is about 0."""

    signals: dict[str, Signal]
    weights: dict[str, tuple[float, ...]]  # By signal, for a query with a history
    cold_start_weights: dict[str, tuple[float, ...]]
    feedback_weights: Array
    n_items: int
    held_out_quality: dict[str, float] | None
    retriever: Retriever | None = None

    def indexed(self) -> Self:
        """With what a large catalogue needs for shortlists."""
        return replace(self, retriever=Retriever.of(self._parts[0], self._parts[1], self.n_items))

    @property
    def shortlists(self) -> bool:
        return self.retriever is not None

    @property
    def quality(self) -> dict[str, float] | None:
        return self.held_out_quality

    @cached_property
    def _parts(self) -> list[list[Part]]:
        """For a query with no history, and for one with."""
        return [
            [
                Part.of(name, signal, weights[name])
                for name, signal in self.signals.items()
                if any(weights[name])
            ]
            for weights in (self.cold_start_weights, self.weights)
        ]

    def _batches(self, queries: Queries) -> Iterator[tuple[Array, Batch]]:
        personal = queries.bounds[1:] > queries.bounds[:-1]
        for kind in (personal, ~personal):
            for block in blocks(np.flatnonzero(kind), self.n_items):
                rows, bounds = gather(queries.bounds, block)
                history, contexts = queries.history.take(rows), queries.contexts[block]
                yield block, Batch(history, bounds, contexts, self.feedback_weights, self.n_items)

    def score(self, queries: Queries) -> Array:
        scores = np.empty((len(queries), self.n_items), np.float32)
        for block, batch in self._batches(queries):
            total = np.zeros((len(block), self.n_items), np.float32)
            for part in self._parts[batch.personal]:
                part.add_to(total, batch)
            scores[block] = total
        return scores

    def explain(self, query: Queries) -> Explanation:
        return self._explain(self._batch(query))

    def retrieve(self, query: Queries, allowed: Array) -> Explanation:
        batch = self._batch(query)
        if self.retriever and len(
            items := self.retriever.shortlist(self._parts[batch.personal], batch, allowed)
        ):
            batch.items = items
        return self._explain(batch)

    def _batch(self, query: Queries) -> Batch:
        return Batch(query.history, query.bounds, query.contexts, self.feedback_weights, self.n_items)

    def _explain(self, batch: Batch) -> Explanation:
        parts, width = self._parts[batch.personal], self.n_items if batch.items is None else len(batch.items)
        # Aspects come first, and are a row each.
        aspects = parts[0].signal if parts and isinstance(parts[0].signal, AspectSignal) else None
        first, others = (len(aspects.opinions), parts[1:]) if aspects else (0, parts)
        rows = np.zeros((first + len(others), width), np.float32)
        if aspects:
            importance = aspects.importance(batch).T * parts[0].weights[0]
            np.multiply(importance, batch.columns(aspects.opinions), rows[:first])
        for row, part in zip(rows[first:, None], others, strict=True):
            part.add_to(row, batch)
        describers: dict[int, Describer] = {}

        def describe(row: int, item: int) -> Claim | None:
            if row not in describers:
                describers[row] = others[row - first].signal.describer(batch)
            return describers[row](item)

        return Explanation(
            rows, describe, aspects is not None, tuple([part.name for part in others]), batch.items
        )
