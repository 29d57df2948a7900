"""A model as it stands now: the current generation, with the journal laid over it."""

import threading
from dataclasses import replace
from itertools import groupby

import numpy as np

from saywhy.ranking.filters import Filters
from saywhy.ranking.recommender import Recommender
from saywhy.ranking.shelf import Shelf
from saywhy.store import items
from saywhy.store.erasure import erase
from saywhy.store.folder import Folder
from saywhy.store.snapshot import Snapshot

SHELF_REVIEWS = 512  # Later reviews are mined in runs of this many, so that a new one re-mines only its run.


def recommender_of(snapshot: Snapshot) -> Recommender:
    knowledge, recipe = snapshot.knowledge, snapshot.recipe
    catalog = knowledge.catalog
    return Recommender(knowledge, recipe.method, recipe.scale, catalog, (knowledge.shelf,), Filters(catalog))


class Live:
    """Follows a folder, whichever process writes to it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._version = 0
        self._open()

    def now(self) -> tuple[Snapshot, Recommender]:
        with self._lock:
            if self.folder.generation() != self._generation:
                self._open()
            version = self.folder.journal.version()
            if version != self._version:
                self._catch_up()
                self._version = version
            return self._snapshot, self._recommender

    def _open(self) -> None:
        self.folder.journal.close()
        self._generation, self._snapshot = self.folder.read()
        self._version = 0
        self._forget_overlay()

    def _forget_overlay(self) -> None:
        self._recommender = recommender_of(self._snapshot)
        self._catalog_key: object = None
        self._shelves: dict[tuple[int, ...], Shelf | None] = {}

    def _catch_up(self) -> None:
        journal, snapshot = self.folder.journal, self._snapshot
        knowledge = erase(snapshot.knowledge, journal.unfinished())
        if knowledge is not snapshot.knowledge:
            self._snapshot = snapshot = replace(snapshot, knowledge=knowledge)
            self._forget_overlay()

        # Reviews first: the catalogue, read after them, then has every item that they name.
        numbers = journal.review_numbers(snapshot.included)
        new_items = [
            item for item in journal.reviewed_items(snapshot.included) if item not in knowledge.catalog.code
        ]
        if (key := (new_items, journal.last_change())) != self._catalog_key:
            before, catalog = (
                self._recommender.catalog,
                items.changed(knowledge.catalog, journal.item_changes(), new_items),
            )
            if catalog.ids[: len(before)] != before.ids:
                self._shelves = {}
            self._recommender = replace(self._recommender, catalog=catalog, filters=Filters(catalog))
            self._catalog_key = key

        runs = [tuple(run) for _, run in groupby(numbers, lambda number: number // SHELF_REVIEWS)]
        self._shelves = {
            run: self._shelves[run] if run in self._shelves else self._shelve(run) for run in runs
        }
        later = [shelf for shelf in self._shelves.values() if shelf]
        self._recommender = replace(self._recommender, shelves=(knowledge.shelf, *later))

    def _shelve(self, run: tuple[int, ...]) -> Shelf | None:
        knowledge = self._snapshot.knowledge
        reviews = self.folder.journal.reviews(run[0], run[-1])
        reviews = reviews.filter(
            np.array([knowledge.shelf.archive.find(r) < 0 for r in reviews.table["review"]], bool)
        )
        return Shelf.of(reviews, knowledge.mine(reviews, self._recommender.catalog)) if reviews else None
