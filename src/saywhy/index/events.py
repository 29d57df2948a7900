"""Each user's events, as numbers."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, Groups, Stored, Strings, bounds_of, owners
from saywhy.data import Catalog


@dataclass(frozen=True)
class Events(Stored):
    """A row for each user and item, in order of user. Of several events, it is the one of the rarest kind."""

    kinds: tuple[str, ...]  # From the commonest to the rarest
    users: Strings  # Sorted
    by_user: Groups
    item: Array  # int32
    kind: Array  # uint8: 1 + a place in `kinds`, since 0 stands for a review
    day: Array  # float32 days since 1970, or NaN

    @classmethod
    def of(cls, table: pl.DataFrame, catalog: Catalog, kinds: tuple[str, ...] | None = None) -> Self:
        """From those about the catalogue's items. A kind that is not among `kinds` counts as the first."""
        if kinds is None:
            kinds = tuple(table["kind"].value_counts().sort(-pl.col("count").cast(pl.Int64), "kind")["kind"])
        codes = {kind: code for code, kind in enumerate(kinds, 1)}
        table = table.with_columns(
            item=catalog.codes(table["item"]),
            kind=pl.col("kind").replace_strict(codes, default=1, return_dtype=pl.UInt8),
            day=(pl.col("time").dt.epoch("s") / 86_400).cast(pl.Float32),
        )
        table = table.filter(pl.col("item") >= 0).group_by("user", "item").agg(pl.max("kind", "day"))
        table = table.sort("user", "item")
        users = table["user"].rle().struct.unnest()
        by_user = Groups(np.arange(len(table), dtype=np.int32), bounds_of(np.append(0, users["len"])))
        columns = (table[name].to_numpy() for name in ("item", "kind", "day"))
        return cls(kinds, Strings.of(users["value"]), by_user, *columns)

    def __len__(self) -> int:
        return len(self.item)

    @property
    def user(self) -> Array:
        """Each row's place in `users`."""
        return owners(self.by_user.bounds[1:])

    def without(self, users: Collection[str], items: Collection[int]) -> Self:
        """A copy with no trace of these users and items; or this object, if it has none."""
        if not (users or items):
            return self
        user = self.user
        kept = ~np.isin(user, [*map(self.users.find, users)]) & ~np.isin(self.item, [*items])
        if kept.all():
            return self
        left, sizes = np.unique(user[kept], return_counts=True)
        return replace(
            self,
            users=Strings.of([self.users[place] for place in left.tolist()]),
            by_user=Groups(np.arange(kept.sum(), dtype=np.int32), bounds_of(np.append(0, sizes))),
            item=self.item[kept],
            kind=self.kind[kept],
            day=self.day[kept],
        )
