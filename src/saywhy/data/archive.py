"""Reviews as a model keeps them: whole, in arrays that open memory-mapped."""

import tempfile
from bisect import bisect_left
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored, Strings, bounds_of
from saywhy.data.catalog import Catalog
from saywhy.data.reviews import PARTITION_REVIEWS, SCHEMA, TEXT_SCHEMA, Reviews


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

    @classmethod
    def of(cls, reviews: Reviews, catalog: Catalog) -> Self:
        table = reviews.table
        titles, texts = _spool(reviews)
        return cls(
            ids=Strings.of(table["review"]),
            by_id=table["review"].arg_sort().to_numpy(),
            users=Strings.of(table["user"].drop_nulls().unique().sort()),
            user=reviews.user_codes(),
            item=catalog.codes(table["item"]),
            rating=table["rating"].to_numpy(),
            time=table["time"].to_numpy(),
            contexts=Strings.of(table["context"]),
            titles=titles,
            texts=texts,
        )

    def __len__(self) -> int:
        return len(self.item)

    @property
    def kept(self) -> Array:
        """Whether each row still holds a review."""
        return np.diff(self.ids.bounds) > 0

    def find(self, review: str) -> int:
        """The row of a review, or -1."""
        place = bisect_left(self.by_id.data, review, key=self.ids.__getitem__)
        found = place < len(self.by_id) and self.ids[self.by_id[place]] == review
        return int(self.by_id[place]) if found else -1

    def date(self, row: int) -> date | None:
        time = self.time[row].item()
        return time and time.date()

    def reviews(self, catalog: Catalog) -> Reviews:
        table = pl.DataFrame(
            {
                "review": self.ids.tolist(),
                "user": pl.Series([None, *self.users.tolist()], dtype=pl.String).gather(self.user + 1),
                "item": catalog.table["item"].gather(self.item),
                "rating": pl.Series(self.rating).fill_nan(None),
                "time": self.time,
                "context": [context or None for context in self.contexts.tolist()],
            },
            SCHEMA,
        )
        bounds = np.append(np.arange(0, len(self), PARTITION_REVIEWS), len(self))
        partitions = tuple(partial(self._texts, start, end) for start, end in pairwise(bounds))
        return Reviews(table, partitions, bounds).filter(self.kept)

    def _texts(self, start: int, end: int) -> pl.DataFrame:
        columns = [
            [strings[row] or None for row in range(start, end)] for strings in (self.titles, self.texts)
        ]
        return pl.DataFrame(columns, TEXT_SCHEMA, orient="col")

    def without(self, gone: Array) -> Self:
        """A copy with no trace of the reviews where `gone` is true, nor of users who wrote no other."""
        rows = np.flatnonzero(gone)
        user = np.where(gone, -1, self.user)
        remaining = np.unique(user[user >= 0])
        return replace(
            self,
            ids=self.ids.blank(rows),
            by_id=self.by_id[~gone[self.by_id]],
            users=Strings.of([self.users[code] for code in remaining]),
            user=np.where(user < 0, -1, np.searchsorted(remaining, user)).astype(np.int32),
            rating=np.where(gone, np.nan, self.rating),
            time=np.where(gone, np.datetime64("NaT", "ms"), self.time),
            contexts=self.contexts.blank(rows),
            titles=self.titles.blank(rows),
            texts=self.texts.blank(rows),
        )


def _spool(reviews: Reviews) -> tuple[Strings, Strings]:
    """All titles and all texts, gathered in nameless files so that they need not fit in memory."""
    with tempfile.TemporaryFile() as titles, tempfile.TemporaryFile() as texts:
        lengths: tuple[list[Array], list[Array]] = ([], [])
        for partition in reviews.partitions:
            for column, file, sizes in zip(partition(), (titles, texts), lengths, strict=True):
                strings = Strings.of(column)
                file.write(strings.data.data)
                sizes.append(np.diff(strings.bounds))
        spooled = []
        for file, sizes in zip((titles, texts), lengths, strict=True):
            file.flush()
            data = np.memmap(file, np.uint8, "r") if file.tell() else np.empty(0, np.uint8)
            spooled.append(Strings(np.asarray(data), bounds_of(np.concatenate(sizes))))
    return spooled[0], spooled[1]
