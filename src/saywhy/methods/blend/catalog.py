"""What the catalogue says of items, which reaches even those with no reviews."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from saywhy.arrays import Array, gather, owners
from saywhy.matrices import idf, tally, unit_rows
from saywhy.methods.base import Claim
from saywhy.methods.blend.batch import Batch, columns, laid_out
from saywhy.methods.blend.neighbours import contributors, targets
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights, escape_braces
from saywhy.methods.blend.training import TrainingSet


@dataclass(frozen=True)
class _LabelSignal(Signal):
    """Items that share labels with those of the history, the rarer the better."""

    KIND = "listing"
    COMMONEST: ClassVar[float]  # A label that a larger share of the items have is ignored.
    FOLLOWS_TASTE: ClassVar[bool] = False  # Whether a history of dislikes weakens it

    labels: csr_array  # items × labels
    holders: csr_array  # The same, transposed
    column: Array  # Per label: an index in `claims`
    claims: tuple[str, ...]

    @staticmethod
    @abstractmethod
    def _columns(table: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
        """Each claim, with the items' labels for it: one each, or a list."""

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        fields = dict(cls._columns(training.corpus.catalog.table))
        blocks = [_one_hot(values) for values in fields.values()]
        if not blocks:
            return None
        labels = hstack(blocks, format="csr")
        holders = np.bincount(labels.indices)[labels.indices]
        labels.data *= idf(labels)[labels.indices]
        labels = unit_rows(labels)
        most = np.clip(cls.COMMONEST * training.n_items, 4, SETTINGS.label_items)
        labels.data[(holders == 1) | (holders > most)] = 0
        labels.eliminate_zeros()
        column = np.arange(len(blocks), dtype=np.int32).repeat([block.shape[1] for block in blocks])
        return cls(labels, labels.T.tocsr(), column, tuple(fields)) if labels.nnz else None

    @cached_property
    def _path(self) -> tuple[csr_array, ...]:
        """From an item to those that share its labels: in one step, if they are few enough to list."""
        few = np.square(np.diff(self.holders.indptr), dtype=np.int64).sum() <= SETTINGS.listed_links
        return (self.labels @ self.holders,) if few else (self.labels, self.holders)

    def _history_labels(self, batch: Batch) -> tuple[Array, Array, Array]:
        """The history's labels, their weight, and the row of the history that has each."""
        cells, bounds = gather(self.labels.indptr, batch.history.item)
        row = owners(bounds)
        return self.labels.indices[cells], self.labels.data[cells] * batch.weight.take(row), row

    def features(self, batch: Batch, weights: Weights) -> Features:
        factor = batch.size**-0.5 * (batch.confidence if self.FOLLOWS_TASTE else 1)
        return [(batch.follow_items(*self._path), factor)]

    def linked(self, batch: Batch, weights: Weights) -> list[Array]:
        return [targets(self.holders, self._history_labels(batch)[0])]

    def describer(self, batch: Batch) -> Describer:
        labels, weight, row = self._history_labels(batch)
        leading, source = contributors(self.holders, labels, weight), batch.history.item[row]

        def describe(item: int) -> Claim | None:
            for place in leading(item):
                if source[place] != item:
                    return Claim("listing", self.claims[self.column[labels[place]]], (int(source[place]),))
            return None

        return describe


def _one_hot(values: pl.Series) -> csr_array:
    """Items × distinct labels."""
    frame = values.alias("label").to_frame().with_row_index("item")
    frame = (frame.explode("label") if values.dtype == pl.List else frame).drop_nulls().unique()
    label = frame["label"].rank("dense").to_numpy().astype(np.int32)
    return tally(frame["item"].to_numpy(), label - 1, (len(values), label.max(initial=0)))


@dataclass(frozen=True)
class NameSignal(_LabelSignal):
    WEIGHTS: ClassVar = {"words": Weight(1.5, minimum=0.3)}
    COMMONEST = 0.05
    FOLLOWS_TASTE = True

    @staticmethod
    def _columns(table: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
        yield "named like {items}", table["name"].str.to_lowercase().str.extract_all(r"\w{2,}")


@dataclass(frozen=True)
class AttributeSignal(_LabelSignal):
    WEIGHTS: ClassVar = {"values": Weight(1, minimum=0.1)}
    COMMONEST = 0.8

    @staticmethod
    def _columns(table: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
        for values in table.drop("item", "name"):
            name = escape_braces(values.name)
            if values.dtype == pl.List:
                yield f"shares {name} with {{items}}", values
            elif values.dtype == pl.Boolean:
                yield f"{name}, like {{items}}", values.cast(pl.UInt8).replace(0, None)
            elif not values.dtype.is_numeric():
                yield f"same {name} as {{items}}", values


@dataclass(frozen=True)
class LeaningSignal(Signal):
    """A taste for much or little reviewed items, and for high or low amounts such as a price."""

    WEIGHTS: ClassVar = {"popularity": Weight(0.15), "amounts": Weight(0.15)}
    KIND = "leaning"

    traits: Array  # traits × items, in standard deviations from the typical review's item; popularity first
    claims: tuple[tuple[str, str], ...]  # Per trait, for low and for high

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        table, weight = training.corpus.catalog.table, training.reviews + 1
        amounts = [values for values in table if values.dtype.is_numeric() and values.count()][
            : SETTINGS.numeric_fields
        ]
        ranks = [values.rank().cast(pl.Float64).fill_null(strategy="mean").to_numpy() for values in amounts]
        traits = np.stack([np.log(weight), *ranks])
        traits -= np.average(traits, 1, weight)[:, None]
        traits /= np.sqrt(np.average(traits**2, 1, weight) + 1e-6)[:, None]
        claims = [
            (f"low {escape_braces(values.name)}", f"high {escape_braces(values.name)}") for values in amounts
        ]
        return cls(laid_out(traits.astype(np.float32)), (("little reviewed", "much reviewed"), *claims))

    def _leaning(self, batch: Batch) -> Array:
        return batch.shares.dot(columns(self.traits, batch.history.item).T)

    def features(self, batch: Batch, weights: Weights) -> Features:
        leaning, traits = self._leaning(batch), batch.columns(self.traits)
        amounts = (leaning[:, 1:].dot(traits[1:]), 1) if len(traits) > 1 else None
        return [(traits[:1], batch.each(leaning[:, 0])), amounts]

    def describer(self, batch: Batch) -> Describer:
        [leaning] = self._leaning(batch)

        def describe(item: int) -> Claim | None:
            agreement = leaning * self.traits[:, item]
            trait = agreement.argmax()
            text = f"{self.claims[trait][int(leaning[trait] > 0)]}, like your earlier choices"
            return Claim("leaning", text) if agreement[trait] > 0.25 else None

        return describe
