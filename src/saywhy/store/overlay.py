"""A generation's fitted model, with the journal's later entries laid over it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from saywhy.arrays import Array
from saywhy.index.segment import Segment
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.state import Inventory, ModelState
from saywhy.store import items
from saywhy.store.erasure import rows_to_erase, without_items_and_events
from saywhy.store.folder import Folder
from saywhy.store.journal import Journal, Marks
from saywhy.store.later import (
    NO_ROWS,
    Hidden,
    Later,
    Run,
    Span,
    discounted_rows,
    span_of,
    spans_after,
)
from saywhy.store.later_files import LaterFiles
from saywhy.store.source import Generation, Source
from saywhy.store.versions import LIVE


def state_of(fitted: FittedModel, source: Source | Generation) -> ModelState:
    """The state of a model that has received nothing since its fit."""
    inventory = Inventory(fitted, fitted.catalog)
    return ModelState(
        source.method, source.scale, inventory, (fitted.segment,), fitted.discounted, source.fitted_at
    )


class Overlay:
    def __init__(self, folder: Folder, generation: Generation, fitted: FittedModel) -> None:
        self._generation, self._journal = generation, folder.journal
        self._files, self._is_saved = LaterFiles(folder, generation), True
        self._base = self._fitted = fitted  # The second lacks the items and events that are being erased.
        self._catalog = fitted.catalog
        self._items_through = generation.items_included  # The last change that the catalogue has
        self._marks = Marks(generation.included, generation.items_included)
        self._later = Later(
            generation.path.name, generation.included, 0, (), (Hidden(),) * len(fitted.all_segments), ()
        )
        self._runs: dict[str, Run] = {}
        self._split: dict[int | str, tuple[Hidden, Segment, Segment | None]] = {}
        self.state = replace(
            state_of(fitted, generation),
            count_pending=partial(_pending, folder.journal, generation),
            later_events=folder.events.of_users,
        )

    def catch_up(self) -> None:
        marks, state = self._journal.marks(), self.state
        if marks._replace(items=0) != self._marks._replace(items=0):
            self._follow_reviews(marks)
            state = replace(state, **self._segments(self._journal.withheld() if marks.withheld else None))
        if marks.withheld != self._marks.withheld:
            state = replace(state, lasting={})
        changes, inventory = [], state.inventory
        is_same = self._catalog is inventory.catalog and self._fitted is inventory.fitted
        if marks.items > self._items_through:
            changes = self._journal.item_changes(self._items_through, marks.items)
            self._catalog, self._items_through = items.changed(self._catalog, changes, []), marks.items
        if not is_same or items.has_new_text(inventory.catalog, self._catalog, changes):
            state = state.with_inventory(Inventory(self._fitted, self._catalog))
        elif changes:
            state = state.with_inventory(inventory.with_numbers(self._catalog))
        self.state, self._marks = state, marks

    def _follow_reviews(self, marks: Marks) -> None:
        """Take what another process has saved, and then mine and save whatever came after that."""
        saved = self._files.state() if marks.reviews > self._later.through else None
        is_read = not (saved and self._later.through < saved.through <= marks.reviews) or self._adopt(saved)
        later = self._later
        is_stale = later.erasures != marks.erasures or later.generation != self._generation.path.name
        if is_stale or not is_read or marks.is_erasing or later.through < marks.reviews:
            self._advance(marks, is_stale)
            self._is_saved = marks.reviews == self._generation.included
        self._is_saved = self._is_saved or self._files.save(self._later, self._runs)

    def _adopt(self, saved: Later) -> bool:
        """Go on from a saved state. Whether all its runs could be read."""
        runs = {name: self._runs.get(name) or self._files.run(name) for name in saved.runs}
        self._later, self._runs = saved, {name: run for name, run in runs.items() if run}
        if tuple(self._later_items()[: len(saved.items)]) != saved.items:
            self._catalog = items.extended(self._fitted.catalog, saved.items, self._generation.has_catalog)
            self._items_through = self._generation.items_included
        return all(runs.values())

    def _advance(self, marks: Marks, is_stale: bool) -> None:
        """Take in the journal's new entries; and if the state `is_stale`, its erasures."""
        before, erased = self._later, self._journal.unfinished()
        self._fitted = fitted = without_items_and_events(self._fitted, erased)
        self._catalog = items.without(self._catalog, [self._catalog.code.get(i, -1) for i in erased["item"]])
        count, ids = (
            len(fitted.all_segments),
            set(self._journal.entries(before.through, marks.reviews)["review"]),
        )

        earlier = [*before.hidden[:count]]
        if before.generation != self._generation.path.name:
            earlier = [hidden.after_erasure() for hidden in earlier]
        named = erased | {"review": erased["review"] | ids}
        found = [rows_to_erase(segment, self._base.catalog, named) for segment in fitted.all_segments]
        runs, replaced = [], self._journal.replaced(ids) if before.runs else []
        for run, hidden in self._runs_through(marks.reviews, is_stale):
            runs.append(run)
            earlier.append(hidden)
            found.append(np.flatnonzero(np.isin(run.numbers, replaced)))

        segments = [*fitted.all_segments, *(run.segment for run in runs)]
        gone, discounted = [*map(_gone, segments, earlier, found)], [NO_ROWS] * len(segments)
        if runs:
            discounted[0], *discounted[count:] = discounted_rows(
                fitted.segment, runs, [gone[0], *gone[count:]]
            )
        self._drop_unreviewed(runs, gone[count:])
        now = tuple(map(Hidden.changed, earlier, segments, gone, discounted))
        self._runs, name = {run.name: run for run in runs}, self._generation.path.name
        self._later = Later(name, marks.reviews, marks.erasures, (*self._runs,), now, (*self._later_items(),))

    def _runs_through(self, number: int, is_stale: bool) -> Iterator[tuple[Run, Hidden]]:
        """The runs up to a number, with what each had hidden. New ones add their items to the catalogue."""
        before, journal = self._later, self._journal
        pairs = zip(before.runs, before.hidden[len(self._fitted.all_segments) :], strict=True)
        held = {span_of(name): (self._runs.get(name), hidden) for name, hidden in pairs}
        for span in spans_after([*held], Span(before.through, number)):
            run, hidden = held.get(span, (None, Hidden()))
            if run and is_stale:
                yield run.without_erased(journal), hidden.after_erasure()
            elif run:
                yield run, hidden
            elif len(live := (entries := journal.versions(*span)).filter(status=LIVE)):
                reviewed = live["item"].unique(maintain_order=True)
                self._catalog = items.changed(self._catalog, [], reviewed, self._generation.has_catalog)
                yield Run.of(span, len(entries), live, self._fitted, self._catalog), Hidden()

    def _later_items(self) -> list[str | None]:
        return self._catalog.table["item"][len(self._fitted.catalog) :].to_list()

    def _drop_unreviewed(self, runs: list[Run], gone: list[Array]) -> None:
        """Take out each item that only a review brought, if it has none left."""
        codes = np.arange(len(self._fitted.catalog), len(self._catalog))
        for run, rows in zip(runs, gone, strict=True):
            codes = np.setdiff1d(codes, run.segment.archive.item[run.standing(rows)]) if len(codes) else codes
        if ids := set(self._catalog.table["item"].gather(codes).drop_nulls()):
            ids -= self._journal.changed_among(ids, self._generation.items_included)
            self._catalog = items.without(self._catalog, [self._catalog.code[item] for item in ids])

    def _segments(self, withheld: frozenset[bytes] | None) -> dict:
        """The state's `segments` and `discounted`. One that has not changed keeps its caches."""
        count = len(self._fitted.all_segments)
        whole = dict(enumerate(self._fitted.all_segments)) | {n: run.segment for n, run in self._runs.items()}
        before, self._split = self._split, {}
        for (key, segment), hidden in zip(whole.items(), self._later.hidden, strict=True):
            is_same = key in before and before[key][0] is hidden
            self._split[key] = before[key] if is_same else (hidden, *hidden.split(segment))
        rest = [segment for _, segment, _ in self._split.values()]
        counted = [rest[0], *rest[count:]]
        if withheld:
            counted = [replace(s, archive=replace(s.archive, withheld=withheld)) for s in counted]
        discounted = (*rest[1:count], *(segment for *_, segment in self._split.values() if segment))
        return {"segments": tuple(counted), "discounted": discounted}


def _gone(segment: Segment, before: Hidden, found: Array) -> Array:
    rows = np.union1d(before.gone, found)
    return rows[segment.archive.kept[rows]]


def _pending(journal: Journal, generation: Generation) -> int:
    return journal.changed(generation.included, generation.items_included) + generation.erased_since
