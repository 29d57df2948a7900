"""Each item's mean rating and count of reviews."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isnan
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Catalog
from saywhy.index.segment import Segment

DECIMALS = 6  # Ratings are float32, in which 4.2 falls short of `rating>=4.2`.


@dataclass(frozen=True)
class ItemRatings:
    reviews: Array
    mean: Array  # In stars; NaN for an item with no rated review

    @classmethod
    def of(cls, segments: Iterable[Segment], discounted: Iterable[Segment], items: int) -> Self:
        totals = np.zeros((items, 3))
        for segment in segments:
            totals[segment.archive.items] += segment.archive.totals
        for segment in discounted:  # They are reviews, and yet no part of the mean.
            totals[segment.archive.items, 0] += segment.archive.totals[:, 0]
        reviews, rated, stars = totals.T
        return cls(reviews.astype(np.int64), (stars / np.where(rated, rated, np.nan)).round(DECIMALS))

    def rating(self, item: int) -> float | None:
        return None if isnan(mean := self.mean.item(item)) else mean

    def added_to(self, catalog: Catalog) -> Catalog:
        """The catalogue with the fields `rating` and `reviews`, unless it has its own of those names."""
        own = {field.casefold() for field in catalog.table.columns}
        fields = {"rating": self.mean, "reviews": self.reviews}
        added = [pl.Series(name, fields[name], nan_to_null=True) for name in fields if name not in own]
        return replace(catalog, table=catalog.table.with_columns(added))
