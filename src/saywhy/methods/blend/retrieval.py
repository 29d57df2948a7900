"""Shortlists: the few thousand items of a large catalogue that could be a query's best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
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

    priors: tuple[Array, ...]  # For a query with no history, and for one with
    by_prior: tuple[Array, ...]  # For each of those, the items, best first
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
        return cls(
            tuple(priors), tuple((-p).argsort(kind="stable").astype(np.int32) for p in priors), clusters
        )

    def shortlist(self, parts: Sequence[Part], batch: Batch, allowed: Array) -> Array:
        """Sorted items, for a batch of one query. A narrow filter's are all that it allows."""
        count, most = np.count_nonzero(allowed), SETTINGS.shortlist
        if count <= 3 * most:
            return np.flatnonzero(allowed)
        few = np.flatnonzero(allowed) if count <= SETTINGS.narrow_filter else None

        def best(first: Callable[[int], Array], value: Callable[[Array], Array]) -> Array:
            """The best allowed items, from the beginning of an order or from the values that it goes by."""
            if few is None:
                return _first_allowed(first, allowed, count / len(allowed))
            return _highest(few, value(few), most)

        found = [best(lambda n: self.by_prior[batch.personal][:n], self.priors[batch.personal].take)]
        if batch.personal:
            found.append(self._linked(parts, batch, allowed))
        if batch.personal and (clusters := self.clusters):
            closeness = clusters.centres @ np.hstack([signal.taste(batch) for signal, _ in _audiences(parts)])
            found.append(
                best(partial(clusters.nearest, closeness), lambda items: closeness[clusters.labels[items]])
            )
        return distinct(*found)

    def _linked(self, parts: Sequence[Part], batch: Batch, allowed: Array) -> Array:
        """The items that the history links to. Of too many, those with good priors and several links."""
        found = [items for part in parts if part.weights for items in part.signal.linked(batch, part.weights)]
        linked = np.concatenate([np.zeros(0, np.int32), *found])
        items, links = np.unique(linked[allowed[linked]], return_counts=True)
        return _highest(items, self.priors[1][items] + 2 * np.log(links), SETTINGS.linked_items)


def _highest(items: Array, values: Array, most: int) -> Array:
    return items if len(items) <= most else items[values.argpartition(-most)[-most:]]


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
