"""What a signal is, and what it is batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored, owners
from saywhy.index.corpus import Records
from saywhy.methods.base import Claim
from saywhy.methods.blend.feedback import feedback_kinds
from saywhy.methods.blend.training import TrainingSet

# What can truly be said of an item, if anything.
Describer = Callable[[int], Claim | None]
# Each is float32 per item, or per query and item. None stands for zeros.
Features = Sequence[Array | None]
Weights = Sequence[float]


class Weight(NamedTuple):
    """How much one feature counts."""

    built_in: float  # For a query with a history. Learning starts here.
    minimum: float = 0  # Learning goes no lower, so that a good thing never counts against an item.
    cold_start: float = 0  # For a query with no history.
    offset: float = 0  # Added after learning, for what held-out reviews cannot teach.


class Batch:
    """Queries that all have a history, or that all have none."""

    def __init__(self, history: Records, bounds: Array, contexts: Array, feedback_weights: Array) -> None:
        self.history, self.contexts = history, contexts
        self.starts, self.owner = bounds[:-1], owners(bounds)
        self.personal = len(history) > 0
        self.weight = feedback_weights[feedback_kinds(history)]
        self.size = np.bincount(self.owner, self.weight, len(contexts)).astype(np.float32)[:, None]
        self._share = self.weight[:, None] / (self.size[self.owner] + 1)

    def __len__(self) -> int:
        return len(self.contexts)

    @cached_property
    def confidence(self) -> Array | None:
        """Queries × 1: the weight of each history's most telling row. None where all have a like."""
        most = np.maximum.reduceat(self.weight, self.starts)[:, None]
        return most if most.min() < 1 else None

    def mean(self, rows: Array) -> Array:
        """Each query's mean of a vector per row of the history, drawn towards 0 if the history is short."""
        return np.add.reduceat(rows * self._share, self.starts)


class Signal(Stored, ABC):
    """One kind of evidence for an item. Its weighted features make one part of a score, and one reason."""

    WEIGHTS: ClassVar[dict[str, Weight]]  # By feature. With no `cold_start` weight, it always gets a history.
    FOLLOWS_TASTE: ClassVar[bool] = False  # Whether it looks for items like those of the history

    @classmethod
    @abstractmethod
    def of(cls, training: TrainingSet) -> Self | None:
        """The fitted signal, or None where the reviews or the catalogue lack what it needs."""

    @abstractmethod
    def features(self, batch: Batch, wanted: Weights) -> Features:
        """A feature for each of WEIGHTS. A costly one may be skipped where `wanted` has 0."""

    @abstractmethod
    def describer(self, batch: Batch) -> Describer:
        """What gives an item's claim, for a batch of one query."""

    def scaled_features(self, batch: Batch, wanted: Weights) -> Features:
        """The features, weakened for a history that says little of a taste, such as one of dislikes."""
        features = self.features(batch, wanted)
        if not self.FOLLOWS_TASTE or batch.confidence is None:
            return features
        return [None if feature is None else feature * batch.confidence for feature in features]


def standardised(scores: Array) -> Array:
    """Each row in standard deviations from its mean, computed in place."""
    scores -= scores.sum(axis=1, keepdims=True) / scores.shape[1]
    scores *= (np.vecdot(scores, scores)[:, None] / scores.shape[1] + 1e-8) ** -0.5
    return scores


def escape_braces(text: str) -> str:
    """Text that a claim can hold without its braces being read as fields."""
    return text.replace("{", "{{").replace("}", "}}")
