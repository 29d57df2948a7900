"""What a signal is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.corpus import Records
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch, PerQuery
from saywhy.methods.blend.training import TrainingSet

# What can truly be said of an item, if anything.
Describer = Callable[[int], Claim | None]
# Each is float32 per item, and about 0 for a typical item. None stands for zeros.
Priors = Sequence[Array | None]
# Likewise, as queries × items and a factor for each query, which costs nothing once it joins the weight
Feature = tuple[Array, PerQuery]
Features = Sequence[Feature | None]
Weights = Sequence[float]


class Weight(NamedTuple):
    """How much one feature counts."""

    built_in: float  # For a query with a history. Learning starts here.
    minimum: float = 0  # Learning goes no lower, so that a good thing never counts against an item.
    cold_start: float = 0  # For a query with no history.


class Signal(Stored, ABC):
    """One kind of evidence for an item. Its weighted features make one part of a score, and one reason."""

    # By feature: the priors, and then the others. With no `cold_start` weight, it always gets a history.
    WEIGHTS: ClassVar[dict[str, Weight]]
    KIND: ClassVar[str]  # Of its claims

    @classmethod
    @abstractmethod
    def of(cls, training: TrainingSet) -> Self | None:
        """The fitted signal, or None where the reviews or the catalogue lack what it needs."""

    def completed(self, training: TrainingSet) -> Self | None:
        """The signal for a training set that has a negligible share more than its own had."""
        return self.of(training)

    def pruned(self, weights: Weights) -> Self:
        """The signal without the tables that these weights, of all its features, leave unread."""
        return self

    def priors(self) -> Priors:
        """The features that are the same for every query."""
        return ()

    def features(self, batch: Batch, weights: Weights) -> Features:
        """The others, for histories that are condensed. One whose weight is 0 may be left out, as None."""
        return ()

    def condense(self, records: Records) -> Records:
        """The reviews, with what it can work out from each alone in place of what only it reads."""
        return records

    def linked(self, batch: Batch, weights: Weights) -> Sequence[Array]:
        """The few items that one query leads to by links that have a weight, for a shortlist."""
        return ()

    @abstractmethod
    def describer(self, batch: Batch) -> Describer:
        """What gives an item's claim, for a batch of one query."""


class Part(NamedTuple):
    """A signal with its weights."""

    name: str
    signal: Signal
    prior: Array | None  # The weighted sum of its priors
    weights: Weights  # Of its other features; empty if all are 0

    @classmethod
    def of(cls, name: str, signal: Signal, weights: Weights) -> "Part":
        priors = signal.priors()
        rows = [row * weight for row, weight in zip(priors, weights, strict=False) if row is not None]
        others = weights[len(priors) :]
        return cls(name, signal, np.sum(rows, axis=0) if rows else None, others if any(others) else ())


def condense(signals: Iterable[Signal], records: Records) -> Records:
    """Reviews as signals read them. Opinions in half precision mark those that are so already."""
    if records.opinions.dtype == np.float16:
        return records
    records = replace(records, opinions=records.opinions.astype(np.float16))
    for signal in signals:
        records = signal.condense(records)
    return records


def escape_braces(text: str) -> str:
    """Text that a claim can hold without its braces being read as fields."""
    return text.replace("{", "{{").replace("}", "}}")
