"""A model as it stands now: the current generation, with the journal laid over it."""

import os
import threading
from dataclasses import replace
from itertools import groupby

import numpy as np

from saywhy.data.archive import Archive
from saywhy.ranking.holdings import Holdings, Stock
from saywhy.ranking.shelf import Shelf
from saywhy.store import items
from saywhy.store.erasure import hide
from saywhy.store.folder import Folder
from saywhy.store.snapshot import Snapshot

# Later reviews are mined in runs. The newest runs are short, so that a new review re-mines little; the
# others are long, since every run adds to every query.
SHORT_RUN, LONG_RUN = 512, 4_096


def holdings_of(snapshot: Snapshot) -> Holdings:
    knowledge, recipe = snapshot.knowledge, snapshot.recipe
    return Holdings(recipe.method, recipe.scale, Stock(knowledge, knowledge.catalog), (knowledge.shelf,))


class Live:
    """Follows a folder, whichever process writes to it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._version = 0
        self._touched: int | None = None
        self._open()

    def now(self) -> tuple[Snapshot, Holdings]:
        with self._lock:
            touched = self._last_touched()
            if self.folder.generation() != self._generation:
                self._open()
            version = self.folder.journal.version()
            if version != self._version:
                self._catch_up()
            self._version, self._touched = version, touched
            return self._snapshot, self._holdings

    @property
    def settled(self) -> bool:
        """A hint that `now` has nothing to wait for. Every write adds or renames a file in the folder."""
        return not self._lock.locked() and self._touched is not None and self._touched == self._last_touched()

    def _last_touched(self) -> int | None:
        try:
            return os.stat(self.folder.path).st_mtime_ns
        except OSError:
            return None

    def _open(self) -> None:
        self.folder.journal.close()
        self._generation, self._snapshot = self.folder.read()
        self._version = 0
        self._clear_overlay()

    def _clear_overlay(self) -> None:
        self._holdings = holdings_of(self._snapshot)
        self._stocked: object = ([], (0, 0))
        self._shelves: dict[tuple[int, ...], Shelf | None] = {}

    def _catch_up(self) -> None:
        journal, included = self.folder.journal, self._snapshot.included
        knowledge = hide(self._snapshot.knowledge, journal.unfinished())
        if knowledge is not self._snapshot.knowledge:
            self._snapshot = replace(self._snapshot, knowledge=knowledge)
            self._clear_overlay()

        # Reviews first: the catalogue, read after them, then has every item that they name.
        numbers = journal.review_numbers(included)
        new_items = [item for item in journal.reviewed_items(included) if item not in knowledge.catalog.code]
        if (stocked := (new_items, journal.last_change())) != self._stocked:
            before = self._holdings.catalog
            catalog = items.changed(knowledge.catalog, journal.item_changes(), new_items)
            if catalog.ids[: len(before)] != before.ids:
                self._shelves = {}  # They know items by their codes.
            self._holdings, self._stocked = replace(self._holdings, stock=Stock(knowledge, catalog)), stocked

        newest = max(numbers, default=0) // LONG_RUN * LONG_RUN
        starts = groupby(
            numbers, lambda number: number - number % (LONG_RUN if number < newest else SHORT_RUN)
        )
        runs = [tuple(run) for _, run in starts]
        self._shelves = {
            run: self._shelves[run] if run in self._shelves else self._shelve(run) for run in runs
        }
        self._holdings = replace(
            self._holdings, shelves=(knowledge.shelf, *filter(None, self._shelves.values()))
        )

    def _shelve(self, run: tuple[int, ...]) -> Shelf | None:
        knowledge = self._snapshot.knowledge
        reviews = self.folder.journal.reviews(run[0], run[-1])
        unfitted = [knowledge.shelf.archive.find(review) < 0 for review in reviews.table["review"]]
        reviews = reviews.filter(np.array(unfitted, bool))
        if not reviews:
            return None
        catalog = self._holdings.catalog
        return Shelf.of(Archive.of(reviews, catalog), knowledge.mine(reviews, catalog), knowledge.miner)
