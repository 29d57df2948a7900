"""Checked reviews: small columns in memory, and text in partitions that load on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Protocol, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, bounds_of
from saywhy.workers import offload

SCHEMA = pl.Schema(
    {
        "review": pl.String(),
        "user": pl.String(),
        "item": pl.String(),
        "rating": pl.Float32(),  # In stars, whatever the file's scale: 5 is best, and 4 or more is liked.
        "time": pl.Datetime("ms"),  # UTC
        "context": pl.String(),  # As the file spells it.
    }
)
TEXT_SCHEMA = pl.Schema({"title": pl.String, "text": pl.String})
# Rows that are marked as spam, rejected or the like. A pending one awaits its verdict.
WITHDRAWN_SCHEMA = pl.Schema(
    {name: SCHEMA[name] for name in ("review", "user", "item", "time")} | {"pending": pl.Boolean()}
)
PARTITION_REVIEWS = 8_192

TEXTS = tuple(TEXT_SCHEMA)


class Partition(Protocol):
    """Loads some columns of TEXT_SCHEMA. It pickles, so that another process can call it."""

    def __call__(self, columns: Sequence[str] = TEXTS) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Reviews:
    """A table of reviews, with its text in partitions. Only `review` and `item` are never null."""

    table: pl.DataFrame
    partitions: tuple[Partition, ...]
    bounds: Array  # Partition p holds the text of rows bounds[p] to bounds[p + 1].
    scale: tuple[float, float] = (1.0, 5.0)  # The worst and best rating, as the source wrote them.
    items: pl.DataFrame | None = None  # Items' names and attributes, where the review rows carried them.
    report: tuple[str, ...] = field(default=())  # How the source was read, and what was left out.
    withdrawn: pl.DataFrame = field(default_factory=WITHDRAWN_SCHEMA.to_frame)
    approved: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))  # Ids marked as published

    @classmethod
    def empty(cls) -> Self:
        return cls.of(pl.Schema(SCHEMA | TEXT_SCHEMA).to_frame())

    @classmethod
    def of(cls, frame: pl.DataFrame) -> Self:
        """Reviews from a checked frame with the columns of SCHEMA and TEXT_SCHEMA."""
        bounds = partition_bounds(len(frame))
        texts = frame.select(TEXT_SCHEMA.names())
        partitions = tuple(in_memory(texts[start:end]) for start, end in pairwise(bounds))
        return cls(frame.select(SCHEMA.names()), partitions, bounds)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def item_ids(self) -> pl.Series:
        """The distinct ones."""
        return offload(lambda table: table["item"].unique(), self.table)

    @cached_property
    def users(self) -> pl.Series:
        """The users' ids, sorted."""
        return self.table["user"].drop_nulls().unique().sort()

    @cached_property
    def user_codes(self) -> Array:
        """Each review's place in `users`, or -1."""
        numbered = self.users.to_frame().with_row_index("code")
        codes = self.table.select("user").join(numbered, "user", "left", maintain_order="left")["code"]
        return codes.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)

    def filter(self, keep: Array) -> Self:
        """The reviews where a Boolean array is true. No text is loaded."""
        masks = [keep[start:end] for start, end in pairwise(self.bounds)]
        partitions = tuple(
            partial(_filtered, p, mask) for p, mask in zip(self.partitions, masks, strict=True)
        )
        bounds = bounds_of([int(np.count_nonzero(mask)) for mask in masks])
        return replace(
            self,
            table=self.table.filter(keep) if keep.any() else self.table.clear(),
            partitions=partitions,
            bounds=bounds,
        )

    def extend(self, later: "Reviews") -> Self:
        """These reviews, and then others."""
        return replace(
            self,
            table=pl.concat([self.table, later.table]),
            partitions=self.partitions + later.partitions,
            bounds=np.append(self.bounds, later.bounds[1:] + len(self)),
        )

    def compacted(self) -> Self:
        """The same reviews, with neighbouring partitions joined where they fit in one."""
        groups: list[list[Partition]] = []
        bounds = [0]
        for partition, (start, end) in zip(self.partitions, pairwise(self.bounds), strict=True):
            if end > start and groups and end - bounds[-2] <= PARTITION_REVIEWS:
                groups[-1].append(partition)
                bounds[-1] = end
            elif end > start:
                groups.append([partition])
                bounds.append(end)
        partitions = tuple(group[0] if len(group) == 1 else partial(joined, group) for group in groups)
        return replace(self, partitions=partitions, bounds=np.array(bounds))

    def collect(self) -> pl.DataFrame:
        """Every column, in memory."""
        texts = pl.concat([TEXT_SCHEMA.to_frame(), *(partition() for partition in self.partitions)])
        return self.table.hstack(texts)


def partition_bounds(n_reviews: int) -> Array:
    return np.append(np.arange(0, n_reviews, PARTITION_REVIEWS), n_reviews)


def in_memory(texts: pl.DataFrame) -> Partition:
    return partial(_selected, texts)


def _selected(texts: pl.DataFrame, columns: Sequence[str] = TEXTS) -> pl.DataFrame:
    return texts[list(columns)]


def _filtered(partition: Partition, keep: Array, columns: Sequence[str] = TEXTS) -> pl.DataFrame:
    if not keep.any():
        return _selected(TEXT_SCHEMA.to_frame(), columns)
    kept = partition(columns).filter(keep)
    # Its strings are views, which keep all of the partition's text in memory unless they are copied.
    return kept if keep.mean() > 0.5 else kept.select(pl.all() + "")


def joined(partitions: list[Partition], columns: Sequence[str] = TEXTS) -> pl.DataFrame:
    return pl.concat([partition(columns) for partition in partitions], rechunk=True)
