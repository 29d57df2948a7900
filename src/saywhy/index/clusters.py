"""Clusters of like vectors, so that a search need not look at all of them (an inverted file)."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from saywhy.arrays import Array, Groups, Stored, bounds_of, owners
from saywhy.matrices import tally
from saywhy.workers import map_in_order

BLOCK = 1 << 15


@dataclass(frozen=True)
class Settings:
    branches: int = 128  # The most clusters of one k-means; larger ones are split again.
    sample: int = 64  # Vectors for each centre, from which k-means finds them
    rounds: int = 6


SETTINGS = Settings()


@dataclass(frozen=True)
class Clusters(Stored):
    centres: Array  # clusters × dimensions: the means
    members: Groups

    @classmethod
    def of(cls, vectors: Array, size: int) -> Self:
        """Clusters of about `size` rows and at most twice that, by k-means within k-means."""
        first = _split(vectors, size, np.arange(len(vectors), dtype=np.int32))
        found = [rows for leaves in map_in_order(partial(_leaves, vectors, size), first) for rows in leaves]
        centres = np.array([vectors[rows].mean(axis=0) for rows in found])
        return cls(centres, Groups(np.concatenate(found), bounds_of([0, *map(len, found)])))

    @cached_property
    def labels(self) -> Array:
        """Each row's cluster."""
        labels = np.empty(len(self.members.rows), np.int32)
        labels[self.members.rows] = owners(self.members.bounds[1:])
        return labels

    @cached_property
    def _sizes(self) -> Array:
        return np.diff(self.members.bounds)[1:]

    def nearest(self, closeness: Array, count: int) -> Array:
        """At least `count` members, or else all, of the clusters that are closest by a number for each."""
        order = np.argsort(-closeness)
        reached = self._sizes.take(order).cumsum()
        return self.members.take(order[: reached.searchsorted(count) + 1])[0]


def _leaves(vectors: Array, size: int, rows: Array) -> list[Array]:
    if len(rows) <= 2 * size:
        return [rows]
    return [leaf for part in _split(vectors, size, rows) for leaf in _leaves(vectors, size, part)]


def _split(vectors: Array, size: int, rows: Array) -> list[Array]:
    count = min(-(-len(rows) // size), SETTINGS.branches)
    sample = vectors[np.random.default_rng(0).permutation(rows)[: count * SETTINGS.sample]]
    centres = sample[:count]
    for _ in range(SETTINGS.rounds):
        members = tally(_closest(centres, sample), np.arange(len(sample)), (count, len(sample)))
        centres = members @ sample / members.sum(axis=1).clip(1)[:, None]
    blocks = np.array_split(rows, len(rows) // BLOCK + 1)
    groups = Groups.by(np.concatenate([_closest(centres, vectors[block]) for block in blocks]), count)
    parts = [rows[groups[cluster]] for cluster in np.unique(owners(groups.bounds[1:]))]
    # Equal vectors, such as those of items with no text, cannot be told apart.
    if max(map(len, parts)) > 0.95 * len(rows):
        return np.array_split(np.concatenate(parts), count)
    return parts


def _closest(centres: Array, vectors: Array) -> Array:
    return (vectors @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
