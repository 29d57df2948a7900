"""The fitted blend: a weighted sum of signals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array, gather
from saywhy.index.corpus import Queries, Records
from saywhy.methods.base import Explanation, Scorer, Spread
from saywhy.methods.blend.batch import Batch, blocks
from saywhy.methods.blend.mixture import MixedScores, Mixture
from saywhy.methods.blend.retrieval import Retriever
from saywhy.methods.blend.signal import Part, Signal, condense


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
        cold_start, personal = self._mixtures
        return replace(self, retriever=Retriever.of(cold_start.parts, personal.parts, self.n_items))

    @property
    def shortlists(self) -> bool:
        return self.retriever is not None

    @property
    def quality(self) -> dict[str, float] | None:
        return self.held_out_quality

    @cached_property
    def _mixtures(self) -> list[Mixture]:
        """For a query with no history, and for one with."""
        return [
            Mixture(
                [Part.of(name, signal, w[name]) for name, signal in self.signals.items() if any(w[name])],
                self.n_items,
            )
            for w in (self.cold_start_weights, self.weights)
        ]

    def condense(self, records: Records) -> Records:
        return condense(self.signals.values(), records)

    def score(self, queries: Queries) -> Array:
        scores, history = np.empty((len(queries), self.n_items), np.float32), self.condense(queries.history)
        personal = queries.bounds[1:] > queries.bounds[:-1]
        for kind in (personal, ~personal):
            for block in blocks(np.flatnonzero(kind), self.n_items):
                rows, bounds = gather(queries.bounds, block)
                batch = self._batch(Queries(history.take(rows), bounds, queries.contexts[block]))
                scores[block] = self._mixtures[batch.personal].score(batch)
        return scores

    def explain(self, query: Queries) -> Explanation:
        batch = self._batch(query)
        return MixedScores(self._mixtures[batch.personal], batch)

    def retrieve(self, query: Queries, allowed: Array, lifts: Array | None = None) -> Explanation:
        batch = self._batch(query)
        mixture = self._mixtures[batch.personal]
        if self.retriever:
            batch.items = self.retriever.shortlist(mixture.parts, batch, allowed, lifts)
        return MixedScores(mixture, batch)

    def spread(self, query: Queries) -> Spread:
        if not self.retriever:
            return super().spread(query)
        batch = self._batch(query)
        mixture = self._mixtures[batch.personal]
        batch.items, stands_for = self.retriever.sample(mixture.parts, batch)
        return Spread.of(MixedScores(mixture, batch).total(), stands_for)

    def _batch(self, queries: Queries) -> Batch:
        history = self.condense(queries.history)
        return Batch(history, queries.bounds, queries.contexts, self.feedback_weights, self.n_items)
