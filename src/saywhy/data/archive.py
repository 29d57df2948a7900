"""Reviews as a model keeps them: whole, in arrays that open memory-mapped."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Protocol, Self, TypeVar

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored, Strings, bounds_of, gather
from saywhy.data.catalog import Catalog
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Partition, Reviews
from saywhy.mapping import patched
from saywhy.spool import Column, chunks, spooled
from saywhy.workers import map_in_order

S = TypeVar("S", bound=Strings)


class Texts(Protocol):
    def __getitem__(self, row: int, /) -> str: ...

    def cut(self, row: int, start: int, end: int, /) -> str: ...


@dataclass(frozen=True)
class ErasedStrings(Strings):
    """Sorted strings, some of which may have been overwritten with NULs."""

    def find(self, string: str) -> int:
        return _find(string, len(self), self.__getitem__)


@dataclass(frozen=True)
class Archive(Stored):
    """A row per review. One that is hidden or erased keeps its row."""

    ids: Strings
    by_id: Array  # The rows in the order of their ids.
    users: Strings  # Sorted
    user: Array  # An index in `users`, or -1
    item: Array  # A code in the catalogue
    rating: Array
    time: Array  # datetime64[ms]
    contexts: Strings
    titles: Strings
    texts: Texts
    language: Array  # uint8: 0 for English, or as mining finds it
    kept: Array  # Whether each row still holds a review
    items: Array  # The codes of those that were reviewed, ascending
    totals: Array  # For each of them: its kept reviews, those that have a rating, and the sum of the ratings
    # Each `quote_digest` that may not be shown
    withheld: frozenset[bytes] | None = field(default=None, metadata={"stored": False})

    @classmethod
    def of(cls, reviews: Reviews, catalog: Catalog, with_text: bool = True) -> Self:
        """It need not be `with_text` if it will be given other `texts`."""
        table, (titles, texts) = reviews.table, _spool(reviews, with_text)
        item, rating = catalog.codes(table["item"]), table["rating"].to_numpy()
        ids = Strings.of(table["review"]).narrowed()
        by_id = table["review"].to_frame().to_struct().arg_sort()  # Thrice as quick as bare strings
        return cls(
            Strings(spooled(ids.data), ids.bounds),
            spooled(by_id.to_numpy()),
            Strings.of(reviews.users).narrowed(),
            reviews.user_codes,
            item,
            rating,
            spooled(table["time"].to_numpy()),
            Strings.of(table["context"]).narrowed(),
            titles.narrowed(),
            texts,
            np.zeros(len(table), np.uint8),
            np.ones(len(table), bool),
            *_totals(item, rating),
        )

    def __len__(self) -> int:
        return len(self.item)

    @cached_property
    def count(self) -> int:
        """How many reviews it still holds."""
        return int(self.totals[:, 0].sum())

    def find(self, review: str) -> int:
        """The row of a review, or -1."""
        ids, by_id = self.ids, self.by_id.data
        place = _find(review, len(by_id), lambda place: ids[by_id[place]])
        return by_id[place] if place >= 0 and self.kept[by_id[place]] else -1

    def has_context(self, label: str) -> bool:
        bounds = self.contexts.bounds
        for found in re.finditer(re.escape(label.encode()), self.contexts.data.data):
            row = bisect_left(bounds.data, found.start() + 1) - 1
            if self.contexts[row] == label:
                return True
        return False

    def date(self, row: int) -> date | None:
        time = self.time[row].item()
        return time and time.date()

    def take(self, rows: list[int], catalog: Catalog) -> pl.DataFrame:
        """These reviews, with every column."""
        texts: dict[str, Texts] = {"context": self.contexts, "title": self.titles, "text": self.texts}
        columns = {
            "review": [self.ids[row] for row in rows],
            "user": [None if user < 0 else self.users[user] for user in self.user[rows].tolist()],
            "item": [catalog.ids[item] for item in self.item[rows].tolist()],
            "rating": pl.Series(self.rating[rows], nan_to_null=True),
            "time": self.time[rows],
            **{name: [strings[row] or None for row in rows] for name, strings in texts.items()},
        }
        return pl.DataFrame(columns, pl.Schema(SCHEMA | TEXT_SCHEMA))

    def hide(self, rows: Array) -> Self:
        """A copy that no longer holds these reviews, each of which this one does."""
        items, totals = _totals(self.item[rows], self.rating[rows])
        places = self.items.searchsorted(items)
        totals = patched(self.totals, places, self.totals[places] - totals)
        return replace(self, kept=patched(self.kept, rows, False), totals=totals)

    def only(self, rows: Array) -> Self:
        """A copy that holds these reviews alone."""
        kept = np.zeros(len(self), bool)
        kept[rows] = True
        items, totals = _totals(self.item[rows], self.rating[rows])
        return replace(self, kept=kept, items=items, totals=totals)

    def scrub(self, rows: Array, users: Array) -> Self:
        """A copy with these hidden reviews and these users overwritten. Text that lies elsewhere is not."""
        return replace(
            self,
            ids=_overwritten(self.ids, rows),
            users=_overwritten(ErasedStrings(self.users.data, self.users.bounds), users),
            user=patched(self.user, rows, -1),
            rating=patched(self.rating, rows, np.nan),
            time=patched(self.time, rows, np.datetime64("NaT")),
            contexts=_overwritten(self.contexts, rows),
            titles=_overwritten(self.titles, rows),
            texts=_overwritten(self.texts, rows) if isinstance(self.texts, Strings) else self.texts,
            language=patched(self.language, rows[self.language[rows] > 0], 0),
        )


def _find(sought: str, count: int, string: Callable[[int], str]) -> int:
    """A binary search among so many sorted strings, which steps over overwritten ones. -1 if it fails."""
    low, high = 0, count
    while low < high:
        place = middle = (low + high) >> 1
        while (found := string(place)) < "\1" and not found.strip("\0") and place > low:
            place -= 1
        if found < sought:
            low = middle + 1
        elif found == sought:
            return place
        else:
            high = place
    return -1


def _overwritten(strings: S, rows: Array) -> S:
    return replace(strings, data=patched(strings.data, gather(strings.bounds, rows)[0], 0))


def _totals(item: Array, rating: Array) -> tuple[Array, Array]:
    """The distinct items, and for each its reviews, those that have a rating, and the sum of the ratings."""
    is_reviewed = np.zeros(item.max(initial=0) + 1, bool)
    is_reviewed[item] = True
    items, places = np.flatnonzero(is_reviewed).astype(np.int32), np.empty(len(is_reviewed), np.int32)
    places[items], totals = np.arange(len(items)), np.zeros((len(items), 3))
    for chunk in chunks(len(item)):
        own, is_rated = places[item[chunk]], ~np.isnan(rating[chunk])
        for column, weights in enumerate((None, is_rated, np.where(is_rated, rating[chunk], 0))):
            totals[:, column] += np.bincount(own, weights, len(items))
    return items, totals


def _spool(reviews: Reviews, with_text: bool) -> list[Strings]:
    """All titles and all texts, a partition at a time."""

    def encoded(partition: Partition) -> tuple[Strings, Strings]:
        frame = partition() if with_text else partition(["title"])
        return Strings.of(frame["title"]), Strings.of(frame["text"] if with_text else [])

    columns = [(Column(), Column(np.int64)) for _ in TEXT_SCHEMA]
    for both in map_in_order(encoded, reviews.partitions):
        for strings, (data, lengths) in zip(both, columns, strict=True):
            data.add(strings.data)
            lengths.add(np.diff(strings.bounds))
    return [Strings(data.finish(), bounds_of(lengths.finish())) for data, lengths in columns]
