"""Reviews as a model keeps them: whole, in arrays that open memory-mapped."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored, Strings, bounds_of
from saywhy.data.catalog import Catalog
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Reviews
from saywhy.spool import Column, chunks


@dataclass(frozen=True)
class Archive(Stored):
    """A row per review. An erased review keeps its row, with an empty id."""

    ids: Strings
    by_id: Array  # The rows in the order of their ids.
    users: Strings  # Sorted
    user: Array  # An index in `users`, or -1
    item: Array  # A code in the catalogue
    rating: Array
    time: Array  # datetime64[ms]
    contexts: Strings
    titles: Strings
    texts: Strings
    language: Array  # uint8: 0 for English, or as mining finds it

    withheld: frozenset[bytes] | None = None  # Each `quote_digest` that may not be shown. It is never stored.

    @classmethod
    def of(cls, reviews: Reviews, catalog: Catalog) -> Self:
        table = reviews.table
        titles, texts = _spool(reviews)
        return cls(
            ids=Strings.of(table["review"]),
            by_id=table["review"].arg_sort().to_numpy(),
            users=Strings.of(reviews.users),
            user=reviews.user_codes,
            item=catalog.codes(table["item"]),
            rating=table["rating"].to_numpy(),
            time=table["time"].to_numpy(),
            contexts=Strings.of(table["context"]),
            titles=titles,
            texts=texts,
            language=np.zeros(len(table), np.uint8),
        )

    def __len__(self) -> int:
        return len(self.item)

    @property
    def kept(self) -> Array:
        """Whether each row still holds a review."""
        return np.diff(self.ids.bounds) > 0

    def holds(self, rows: Array) -> Array:
        """Whether each of these rows still holds a review."""
        return self.ids.bounds[rows + 1] > self.ids.bounds[rows]

    def find(self, review: str) -> int:
        """The row of a review, or -1."""
        place = bisect_left(self.by_id.data, review, key=self.ids.__getitem__)
        found = place < len(self.by_id) and self.ids[self.by_id[place]] == review
        return int(self.by_id[place]) if found else -1

    @cached_property
    def item_totals(self) -> Array:
        """Each item's kept reviews, those that have a rating, and the sum of the ratings: 3 × items."""
        totals = np.zeros((3, self.item.max(initial=-1) + 1))
        for chunk in chunks(len(self)):
            kept = self.ids.bounds[1:][chunk] > self.ids.bounds[:-1][chunk]
            item, rating = self.item[chunk][kept], self.rating[chunk][kept]
            for row, weights in zip(totals, (None, ~np.isnan(rating), np.nan_to_num(rating)), strict=True):
                row += np.bincount(item, weights, len(row))
        return totals

    def date(self, row: int) -> date | None:
        time = self.time[row].item()
        return time and time.date()

    def take(self, rows: list[int], catalog: Catalog) -> pl.DataFrame:
        """These reviews, with every column."""
        texts = {"context": self.contexts, "title": self.titles, "text": self.texts}
        columns = {
            "review": [self.ids[row] for row in rows],
            "user": [None if user < 0 else self.users[user] for user in self.user[rows].tolist()],
            "item": [catalog.ids[item] for item in self.item[rows].tolist()],
            "rating": pl.Series(self.rating[rows], nan_to_null=True),
            "time": self.time[rows],
            **{name: [strings[row] or None for row in rows] for name, strings in texts.items()},
        }
        return pl.DataFrame(columns, pl.Schema(SCHEMA | TEXT_SCHEMA))

    def hide(self, gone: Array) -> Self:
        """A copy without the ids of the reviews where `gone` is true, nor of users who wrote no other."""
        user = np.where(gone, -1, self.user)
        remaining = np.bincount(user + 1, minlength=len(self.users) + 1)[1:] > 0
        users = self.users.blank(np.flatnonzero(~remaining))
        return replace(
            self,
            ids=self.ids.blank(np.flatnonzero(gone)),
            by_id=self.by_id[~gone[self.by_id]],
            users=Strings(users.data, users.bounds[np.append(True, remaining)]),
            user=np.append(np.cumsum(remaining, dtype=np.int32) - 1, np.int32(-1))[user],
        )

    def scrub(self) -> Self:
        """A copy that keeps nothing of the hidden reviews."""
        gone = ~self.kept
        rows = np.flatnonzero(gone)
        return replace(
            self,
            rating=np.where(gone, np.nan, self.rating),
            time=np.where(gone, np.datetime64("NaT", "ms"), self.time),
            contexts=self.contexts.blank(rows),
            titles=self.titles.blank(rows),
            texts=self.texts.blank(rows),
        )


def _spool(reviews: Reviews) -> list[Strings]:
    """All titles and all texts, a partition at a time."""
    columns = [(Column(), Column(np.int64)) for _ in TEXT_SCHEMA]
    for partition in reviews.partitions:
        for strings, (data, lengths) in zip(map(Strings.of, partition()), columns, strict=True):
            data.add(strings.data)
            lengths.add(np.diff(strings.bounds))
    return [Strings(data.finish(), bounds_of(lengths.finish())) for data, lengths in columns]
