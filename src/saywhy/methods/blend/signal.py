"""What a signal is, what it learns from, and what it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Groups, Stored, owners
from saywhy.methods.base import Claim
from saywhy.methods.corpus import Corpus, Records
from saywhy.methods.likeness import Topics, topics

NOT_LIKED = 0.6  # Choosing an item tells something of a taste, even when the item disappoints.
LONGEST = 500  # Of one user, at most the latest this many reviews are compared with each other.

Describer = Callable[[int], Claim | None]


class Weight(NamedTuple):
    """How much one feature counts."""

    built_in: float  # For a query with a history. Learning starts here.
    least: float = 0  # Learning goes no lower.
    stranger: float = 0  # For a query with no history.
    tilt: float = 0  # Added after learning, for what held-out reviews cannot teach.


@dataclass(frozen=True)
class Training:
    """The reviews that signals learn from: all of a corpus, or all but those held out."""

    corpus: Corpus
    kept: Array  # bool per review

    @property
    def records(self) -> Records:
        return self.corpus.records

    @property
    def n_items(self) -> int:
        return self.corpus.n_items

    @cached_property
    def liked(self) -> Array:
        return self.records.liked

    @cached_property
    def topics(self) -> Topics:
        return topics(self.corpus) if self.kept.all() else Topics.of(self.corpus, self.kept)

    @cached_property
    def reviews(self) -> Array:
        """Per item."""
        return self.total(1)

    @cached_property
    def regulars(self) -> Groups:
        """The reviews of each user who has several, latest first."""
        user = np.where(self.kept, self.corpus.user, -1)
        rows = np.flatnonzero((np.bincount(user + 1)[user + 1] > 1) & (user >= 0))
        rows = rows[np.lexsort((-self.records.day[rows], user[rows]))]
        _, first, number = np.unique(user[rows], return_index=True, return_inverse=True)
        groups = Groups.by(np.where(np.arange(len(rows)) - first[number] < LONGEST, number, -1), len(first))
        return Groups(rows[groups.rows], groups.bounds)

    def total(self, values: Array | float) -> Array:
        """Each item's sum of a value per review."""
        return np.bincount(self.records.item, self.kept * values, self.n_items).astype(np.float32)

    def mean(self, values: Array, doubt: float) -> Array:
        """How far each item's mean is above all reviews', after adding `doubt` typical reviews. NaN is no value."""
        known = ~np.isnan(values) & self.kept
        typical = values[known].sum(dtype=np.float64) / max(known.sum(), 1)
        return self.total(np.where(known, values - typical, 0)) / (self.total(known) + doubt)


class Asked:
    """Queries that all have a history, or that all have none."""

    def __init__(self, history: Records, bounds: Array, contexts: Array) -> None:
        self.history, self.contexts, self.starts, self.owner = history, contexts, bounds[:-1], owners(bounds)
        self.personal = len(history) > 0
        self.liked = history.liked
        # What each row of the history counts for. The rows of one query add up to `size`.
        self.pull = np.where(self.liked, np.float32(1), np.float32(NOT_LIKED))
        self.size = np.bincount(self.owner, self.pull, len(contexts)).astype(np.float32)[:, None]

    def __len__(self) -> int:
        return len(self.contexts)

    def mean(self, rows: Array) -> Array:
        """Each query's mean of a vector per row of the history, drawn towards 0 if the history is short."""
        return np.add.reduceat(rows * self.pull[:, None], self.starts) / (self.size + 1)


class Signal(Stored, ABC):
    """One kind of evidence for an item. Its weighted features make one part of a score, and one reason."""

    WEIGHTS: ClassVar[dict[str, Weight]]  # By feature

    @classmethod
    @abstractmethod
    def of(cls, training: Training) -> Self | None:
        """None where the reviews or the catalogue lack what it needs."""

    @abstractmethod
    def features(self, asked: Asked) -> Sequence[Array | None]:
        """For each of WEIGHTS, float32 that broadcasts to queries × items; None where it would be 0."""

    @abstractmethod
    def describer(self, asked: Asked) -> Describer:
        """What can truly be said of an item, for a batch of one."""


def standardised(scores: Array) -> Array:
    """In place: each row in standard deviations from its mean."""
    count = np.float32(scores.shape[1])
    scores -= scores.sum(axis=1, keepdims=True) / count
    scores /= np.sqrt(np.vecdot(scores, scores) / count + np.float32(1e-8))[:, None]
    return scores


def literal(text: str) -> str:
    """Text that a claim can hold without its braces being read as fields."""
    return text.replace("{", "{{").replace("}", "}}")


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"
