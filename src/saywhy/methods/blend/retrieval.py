"""Shortlists: the few thousand items of a large catalogue that could be a query's best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.clusters import Clusters
from saywhy.matrices import highest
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

    def shortlist(
        self,
        parts: Sequence[Part],
        batch: Batch,
        allowed: Array,
        lifts: Array | None = None,
        share: float = 1,
    ) -> Array:
        """One or more sorted items, for a batch of one query. A narrow filter's are all that it allows.

        `lifts` count with the priors. `share` shortens it.
        """
        count, most = np.count_nonzero(allowed), int(share * SETTINGS.shortlist)
        if count <= 3 * most:
            return np.flatnonzero(allowed) if count else np.zeros(1, np.intp)
        few = np.flatnonzero(allowed) if count <= SETTINGS.narrow_filter else None

        def prior(items: Array | slice) -> Array:
            own = self.priors[batch.personal][items]
            return own if lifts is None else own + lifts[items]

        def best(first: Callable[[int], Array], value: Callable[[Array], Array]) -> Array:
            """The best allowed items, from the beginning of an order or from the values that it goes by."""
            if few is None:
                return _first_allowed(first, allowed, most, count / len(allowed))
            return few[highest(value(few), most)]

        found = [best(lambda n: self.by_prior[batch.personal][:n], self.priors[batch.personal].take)]
        if lifts is not None:
            if few is None:
                found.append(highest(np.where(allowed, prior(slice(None)), -np.inf), most))
            else:
                found.append(few[highest(prior(few), most)])
        # Of too many linked items, those with good priors and several links
        items, links = _linked(parts, batch, allowed)
        found.append(items[highest(prior(items) + 2 * np.log(links), int(share * SETTINGS.linked_items))])
        if batch.personal and (clusters := self.clusters):
            closeness = clusters.centres @ np.hstack([signal.taste(batch) for signal, _ in _audiences(parts)])
            found.append(
                best(partial(clusters.nearest, closeness), lambda items: closeness[clusters.labels[items]])
            )
        return distinct(*found)

    def sample(self, parts: Sequence[Part], batch: Batch) -> tuple[Array, Array]:
        """Sorted items that represent the catalogue, and how many each stands for. The best are all there."""
        order = self.by_prior[batch.personal]
        step = len(order) // SETTINGS.sampled_items + 1
        listed = self.shortlist(parts, batch, self.everything, share=0.1)
        items = distinct(listed, order[step // 2 :: step])
        return items, stand_ins(items, listed, step)

    @cached_property
    def everything(self) -> Array:
        """A mask that allows all items."""
        return np.ones(len(self.priors[0]), bool)


def stand_ins(items: Array, listed: Array, others: float) -> Array:
    """How many items each of these stands for: 1 if it is listed, and else `others`."""
    counts = np.full(len(items), others, np.float32)
    counts[items.searchsorted(listed)] = 1
    return counts


def _linked(parts: Sequence[Part], batch: Batch, allowed: Array) -> tuple[Array, Array]:
    """The allowed items that the query links to, and the number of links to each."""
    found = [items for part in parts if part.weights for items in part.signal.linked(batch, part.weights)]
    linked = np.concatenate([np.zeros(0, np.int32), *found])
    return np.unique(linked[allowed.take(linked)], return_counts=True)


def distinct(*lists: Array) -> Array:
    """The items of these lists, sorted."""
    return np.unique(np.concatenate(lists), return_counts=True)[0]  # Without counts it is slower.


def _audiences(parts: Sequence[Part]) -> list[tuple[AudienceSignal, float]]:
    return [
        (part.signal, part.signal.audience_weight(part.weights))
        for part in parts
        if isinstance(part.signal, AudienceSignal) and part.weights
    ]


def _first_allowed(first: Callable[[int], Array], allowed: Array, most: int, share: float) -> Array:
    """The `most` first allowed items of an order. `first` gives its beginning; `share` of all are allowed."""
    count = int(1.2 * most / share)
    while True:
        items = first(count)
        items = items[allowed.take(items)]
        if len(items) >= most or count >= len(allowed):
            return items[:most]
        count *= 2
