"""A model as it stands now: the current generation, with the journal laid over it."""

import os
import threading
from dataclasses import replace
from itertools import groupby

import numpy as np

from saywhy.data.archive import Archive
from saywhy.index.segment import Segment
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.state import Inventory, ModelState
from saywhy.store import items
from saywhy.store.erasure import hide
from saywhy.store.folder import Folder

# Later reviews are mined in runs. The newest runs are short, so that a new review re-mines little; the
# others are long, since every run adds to every query.
SHORT_RUN, LONG_RUN = 512, 4_096


def state_of(fitted: FittedModel, method: str, scale: tuple[float, float]) -> ModelState:
    return ModelState(method, scale, Inventory(fitted, fitted.catalog), (fitted.segment,))


class Live:
    """Follows a folder, whichever process writes to it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._version = 0
        self._touched: int | None = None
        self._open()

    def now(self) -> ModelState:
        with self._lock:
            touched = self._last_touched()
            if self.folder.current() != self._current:
                self._open()
            version = self.folder.journal.version()
            if version != self._version:
                self._catch_up()
            self._version, self._touched = version, touched
            return self._state

    @property
    def settled(self) -> bool:
        """A hint that `now` has nothing to wait for. Every write adds or renames a file in `source/`."""
        return not self._lock.locked() and self._touched is not None and self._touched == self._last_touched()

    def _last_touched(self) -> int | None:
        try:
            return os.stat(self.folder.source).st_mtime_ns
        except OSError:
            return None

    def _open(self) -> None:
        self.folder.journal.close()
        self._generation, self._fitted = self.folder.read()
        self._current = self._generation.path.relative_to(self.folder.path).as_posix()
        self._version = 0
        self._clear_overlay()

    def _clear_overlay(self) -> None:
        self._state = state_of(self._fitted, self._generation.method, self._generation.scale)
        self._stocked: object = ([], (0, 0))
        self._segments: dict[tuple[int, ...], Segment | None] = {}

    def _catch_up(self) -> None:
        journal, included = self.folder.journal, self._generation.included
        fitted = hide(self._fitted, journal.unfinished())
        if fitted is not self._fitted:
            self._fitted = fitted
            self._clear_overlay()

        # Reviews first: the catalogue, read after them, then has every item that they name.
        numbers = journal.review_numbers(included)
        new_items = [item for item in journal.reviewed_items(included) if item not in fitted.catalog.code]
        if (stocked := (new_items, journal.last_change())) != self._stocked:
            before = self._state.catalog
            catalog = items.changed(fitted.catalog, journal.item_changes(), new_items)
            if catalog.ids[: len(before)] != before.ids:
                self._segments = {}  # They know items by their codes.
            self._state, self._stocked = replace(self._state, inventory=Inventory(fitted, catalog)), stocked

        newest = max(numbers, default=0) // LONG_RUN * LONG_RUN
        starts = groupby(
            numbers, lambda number: number - number % (LONG_RUN if number < newest else SHORT_RUN)
        )
        runs = [tuple(run) for _, run in starts]
        self._segments = {
            run: self._segments[run] if run in self._segments else self._shelve(run) for run in runs
        }
        self._state = replace(self._state, segments=(fitted.segment, *filter(None, self._segments.values())))

    def _shelve(self, run: tuple[int, ...]) -> Segment | None:
        fitted = self._fitted
        reviews = self.folder.journal.reviews(run[0], run[-1])
        unfitted = [fitted.segment.archive.find(review) < 0 for review in reviews.table["review"]]
        reviews = reviews.filter(np.array(unfitted, bool))
        if not reviews:
            return None
        catalog = self._state.catalog
        return Segment.of(Archive.of(reviews, catalog), fitted.mine(reviews, catalog))
