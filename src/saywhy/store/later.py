"""The reviews that came after a fit: mined runs of them, and the reviews that they displace."""

import hashlib
import uuid
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, Stored, owners, stable_order
from saywhy.data import Catalog, Reviews
from saywhy.index.segment import Segment
from saywhy.mapping import patched
from saywhy.ranking.fitted import FittedModel
from saywhy.store.erasure import scrub_rows
from saywhy.store.journal import Journal

# A new run takes in the shorter ones before it, since every run adds to every query. That mines them again,
# so a long one stays as it is. An erasure writes a run's file again, so a large batch is cut into several.
SHORT_RUN, LONG_RUN, LONGEST_RUN = 32, 16_384, 65_536
NO_ROWS = np.zeros(0, np.int64)


class Span(NamedTuple):
    """The journal's entries after one number, and through another."""

    after: int
    through: int

    @property
    def size(self) -> int:
        return self.through - self.after


@dataclass(frozen=True)
class Run(Stored):
    """The reviews of a span that stood when it was mined."""

    name: str  # The span, and what sets it apart from another process's run of it
    entries: int  # How many the span had, which only an erasure changes
    numbers: Array  # Each review's, in the journal
    segment: Segment
    sketches: Array
    writers: Array  # A hash of each of the segment's users
    history: Array  # The rows of their fitted reviews
    history_writers: Array

    @classmethod
    def of(cls, span: Span, entries: int, live: pl.DataFrame, fitted: FittedModel, catalog: Catalog) -> Self:
        """From the count of the span's entries, and those that stand."""
        from saywhy.index.discounting import sketches

        reviews = Reviews.of(live)
        users = reviews.users.to_list()
        writers = np.frombuffer(
            b"".join(hashlib.sha256(user.encode()).digest()[:8] for user in users), np.int64
        )
        known = np.array([*map(fitted.segment.archive.users.find, users)], int)
        history, bounds = fitted.segment.by_user.take(known)
        return cls(
            f"{span.after}-{span.through}-{uuid.uuid4().hex[:8]}",
            entries,
            live["number"].to_numpy(),
            fitted.segment_of(reviews, catalog),
            sketches(reviews),
            writers,
            history,
            writers[owners(bounds)],
        )

    def without_erased(self, journal: Journal) -> Self:
        """Itself, or a copy without the entries that the journal has lost, which holds no file open."""
        if journal.count(*(span := span_of(self.name))) == self.entries:
            return self
        numbers = journal.entries(*span)["number"].to_numpy()
        rows = np.flatnonzero(self.segment.archive.kept & ~np.isin(self.numbers, numbers))
        segment, _ = scrub_rows(self.segment, rows)
        writers = self.writers * np.isin(np.arange(len(self.writers)), segment.archive.user)
        stays = np.isin(self.history_writers, writers)
        scrubbed = replace(
            self,
            entries=len(numbers),
            segment=segment,
            sketches=patched(self.sketches, rows, 0),
            writers=writers,
            history=self.history[stays],
            history_writers=self.history_writers[stays],
        )
        return deepcopy(scrubbed)

    def standing(self, gone: Array) -> Array:
        """The rows that are neither erased nor among these."""
        return np.flatnonzero(patched(self.segment.archive.kept, gone, False))


def span_of(name: str) -> Span:
    return Span(*map(int, name.split("-")[:2]))


def spans_after(held: list[Span], new: Span) -> list[Span]:
    """The spans of all runs, once there are new entries."""
    held = [*held]
    while new.size and held and held[-1].size < min(max(SHORT_RUN, 2 * new.size), LONG_RUN):
        new = Span(held.pop().after, new.through)
    return held + [Span(n, min(n + LONGEST_RUN, new.through)) for n in range(*new, LONGEST_RUN)]


@dataclass(frozen=True)
class Hidden(Stored):
    """The reviews of a segment that do not count, and what they added to its counts of opinions."""

    gone: Array = field(default_factory=lambda: NO_ROWS)  # Edited, taken down or being erased
    discounted: Array = field(default_factory=lambda: NO_ROWS)
    cells: Array = field(default_factory=lambda: NO_ROWS)
    amounts: Array = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    is_counted: bool = True

    @property
    def rows(self) -> Array:
        return np.concatenate([self.gone, self.discounted])

    def after_erasure(self) -> "Hidden":
        """For a segment whose counts an erasure has changed: `changed` then looks every row up again."""
        return replace(self, is_counted=False)

    def changed(self, segment: Segment, gone: Array, discounted: Array) -> "Hidden":
        """With these rows instead. Only those that are newly hidden are looked up, unless one is restored."""
        if (
            self.is_counted
            and np.array_equal(gone, self.gone)
            and np.array_equal(discounted, self.discounted)
        ):
            return self
        rows = np.concatenate([gone, discounted])
        before = self if self.is_counted and np.isin(self.rows, rows).all() else Hidden()
        new = np.setdiff1d(rows, before.rows)
        found, added = segment.opinions.counts_of(new, segment.archive.item[new])
        cells, places = np.unique(np.concatenate([before.cells, found]), return_inverse=True)
        amounts = np.zeros((len(cells), added.shape[1]), np.int64)
        np.add.at(amounts, places, np.concatenate([before.amounts, added]))
        return Hidden(gone, discounted, cells, amounts)

    def split(self, segment: Segment) -> tuple[Segment, Segment | None]:
        """The segment's other reviews, and the discounted ones."""
        rest = segment.hide(self.rows, self.cells, self.amounts) if len(self.rows) else segment
        return rest, segment.only(self.discounted) if len(self.discounted) else None


@dataclass(frozen=True)
class Later(Stored):
    """The journal's reviews up to a number, as they lie over a generation."""

    generation: str
    through: int
    erasures: int  # The journal's mark of them
    runs: tuple[str, ...]  # By name
    hidden: tuple[Hidden, ...]  # For each fitted segment, and then for each run
    items: tuple[
        str | None, ...
    ]  # Those after the fitted ones in the catalogue, by whose codes runs know them


def discounted_rows(fitted: Segment, runs: list[Run], gone: list[Array]) -> list[Array]:
    """The discounted rows of the fitted segment and then of each run, given the rows that are gone."""
    from saywhy.index.discounting import SKETCH_BYTES, copied, repeated

    history = np.concatenate([run.history for run in runs])
    history = history[order := stable_order(history)]
    stands = (np.diff(history, prepend=-1) > 0) & fitted.archive.kept[history] & ~np.isin(history, gone[0])
    rows = [history[stands]]
    rows += [run.standing(own) for run, own in zip(runs, gone[1:], strict=True)]
    writers = [np.concatenate([run.history_writers for run in runs])[order[stands]]]
    sketches = [np.zeros((len(rows[0]), SKETCH_BYTES), np.uint8)]
    for run, own in zip(runs, rows[1:], strict=True):
        writers.append(np.append(run.writers, 0)[run.segment.archive.user[own]])
        sketches.append(run.sketches[own])
    archives = [*zip([fitted.archive, *(run.segment.archive for run in runs)], rows, strict=True)]
    item = np.concatenate([archive.item[own] for archive, own in archives])
    if np.diff(np.sort(item)).all():  # Only another review of its item discounts one.
        return [NO_ROWS] * len(rows)
    table = pl.DataFrame(
        {
            "user": pl.Series(np.concatenate(writers)).replace(0, None),
            "item": item,
            "time": np.concatenate([archive.time[own] for archive, own in archives]),
        }
    )
    again, has_accounts = repeated(table), bool(len(fitted.archive.users) or table["user"].count())
    masks = again | copied(table, np.concatenate(sketches), again, has_accounts)
    ends = np.cumsum([len(own) for own in rows[:-1]])
    return [own[mask] for own, mask in zip(rows, np.split(masks, ends), strict=True)]
