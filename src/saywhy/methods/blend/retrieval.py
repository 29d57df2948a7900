"""Shortlists: the few thousand items of a large catalogue that could be a query's best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.clusters import Clusters
from saywhy.methods.blend.audience import AudienceSignal
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Part


@dataclass(frozen=True)
class Retriever(Stored):
    """An item scores well by its priors, by a link from the history, or by its audience: three sources."""

    by_prior: tuple[Array, ...]  # The items, best first: for a query with no history, and for one with
    prior: Array  # For one with a history
    clusters: Clusters | None  # Of the items' audiences

    @classmethod
    def of(cls, cold_start: Sequence[Part], personal: Sequence[Part], n_items: int) -> Self | None:
        """None for a catalogue that is small enough to score whole."""
        if n_items <= SETTINGS.whole_catalogue:
            return None
        priors = [
            sum((part.prior for part in parts if part.prior is not None), np.zeros(n_items, np.float32))
            for parts in (cold_start, personal)
        ]
        vectors = [signal.audience.directions.T * weight for signal, weight in _audiences(personal)]
        clusters = Clusters.of(np.hstack(vectors), SETTINGS.cluster_items) if vectors else None
        return cls(tuple((-p).argsort(kind="stable").astype(np.int32) for p in priors), priors[1], clusters)

    def shortlist(self, parts: Sequence[Part], batch: Batch, allowed: Array) -> Array:
        """Sorted items, for a batch of one query. A narrow filter's are all that it allows."""
        share = np.count_nonzero(allowed) / len(allowed)
        if share * len(allowed) <= 3 * SETTINGS.shortlist:
            return np.flatnonzero(allowed)
        found = [_first_allowed(lambda count: self.by_prior[batch.personal][:count], allowed, share)]
        if batch.personal:
            found.append(self._linked(parts, batch, allowed))
        if batch.personal and (clusters := self.clusters):
            taste = np.hstack([signal.taste(batch) for signal, _ in _audiences(parts)])
            closeness = clusters.centres @ taste
            found.append(_first_allowed(lambda count: clusters.nearest(closeness, count), allowed, share))
        return distinct(*found)

    def _linked(self, parts: Sequence[Part], batch: Batch, allowed: Array) -> Array:
        """The items that the history links to. Of too many, those with good priors and several links."""
        found = [items for part in parts if part.weights for items in part.signal.linked(batch, part.weights)]
        linked, most = np.concatenate([np.zeros(0, np.int32), *found]), SETTINGS.linked_items
        items, links = np.unique(linked[allowed[linked]], return_counts=True)
        if len(items) <= most:
            return items
        return items[(self.prior[items] + 2 * np.log(links)).argpartition(-most)[-most:]]


def distinct(*lists: Array) -> Array:
    """The items of these lists, sorted."""
    return np.unique(np.concatenate(lists), return_counts=True)[0]  # Without counts it is slower.


def _audiences(parts: Sequence[Part]) -> list[tuple[AudienceSignal, float]]:
    return [
        (part.signal, part.signal.audience_weight(part.weights))
        for part in parts
        if isinstance(part.signal, AudienceSignal) and part.weights
    ]


def _first_allowed(first: Callable[[int], Array], allowed: Array, share: float) -> Array:
    """The first allowed items of an order. `first` gives its beginning; `share` of all are allowed."""
    count = int(1.2 * SETTINGS.shortlist / share)
    while True:
        items = first(count)
        items = items[allowed[items]]
        if len(items) >= SETTINGS.shortlist or count >= len(allowed):
            return items[: SETTINGS.shortlist]
        count *= 2
