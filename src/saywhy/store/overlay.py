"""A generation's fitted model, with the journal's later entries laid over it."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from saywhy.data import Catalog, Reviews
from saywhy.index.segment import Segment
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.state import Inventory, ModelState
from saywhy.store import items
from saywhy.store.erasure import hide, hide_rows
from saywhy.store.events import EventLog
from saywhy.store.journal import Journal
from saywhy.store.source import Generation, Source
from saywhy.store.versions import LIVE

if TYPE_CHECKING:
    from saywhy.arrays import Array

# Later reviews are mined in runs. The newest runs are short, so that a new review re-mines little; the
# others are long, since every run adds to every query.
SHORT_RUN, LONG_RUN = 512, 4_096


def state_of(fitted: FittedModel, source: Source | Generation) -> ModelState:
    """The state of a model that has received nothing since its fit."""
    inventory = Inventory(fitted, fitted.catalog)
    return ModelState(
        source.method, source.scale, inventory, (fitted.segment,), fitted.discounted, source.fitted_at
    )


@dataclass
class Run:
    """Later reviews with consecutive numbers."""

    reviews: Reviews
    sketches: "Array"
    history: pl.DataFrame  # The `row`, `user`, `item` and `time` of their writers' fitted reviews
    counted: bytes | None = None  # The mask that `segments` were made for
    segments: tuple[Segment | None, Segment | None] = (None, None)  # Counted and discounted reviews


class Overlay:
    def __init__(
        self, generation: Generation, fitted: FittedModel, journal: Journal, events: EventLog
    ) -> None:
        self._generation, self._journal = generation, journal
        self._fitted = fitted  # With all that has been edited, taken down or erased hidden
        self._replaced: set[str] = set()
        self._runs: dict[tuple[int, ...], Run] = {}
        self._catalog_key: object = ([], (0, 0))
        # The rows of the fitted reviews that later ones supersede, the segment without them, and one of them
        self._superseded: tuple[list[int], Segment, Segment | None] = [], fitted.segment, None
        self.state = replace(state_of(fitted, generation), later_events=events.of_users)

    def catch_up(self) -> None:
        journal, generation = self._journal, self._generation
        erased, entries = journal.unfinished(), journal.entries(generation.included)
        replaced = set(entries["review"]) - self._replaced
        fitted = hide(self._fitted, erased | {"review": erased["review"] | replaced})
        self._replaced |= replaced
        inventory = self.state.inventory
        if fitted is not self._fitted:
            self._fitted, self._superseded, self._catalog_key = fitted, ([], fitted.segment, None), None

        # Reviews first: the catalogue, read after them, then has every item that they name.
        live = entries.filter("live")
        new_items = [
            item for item in live["item"].unique(maintain_order=True) if item not in fitted.catalog.code
        ]
        changed_items = journal.changed_items(generation.items_included)
        if (key := (new_items, changed_items)) != self._catalog_key:
            changes = journal.item_changes(generation.items_included)
            catalog = items.changed(fitted.catalog, changes, new_items, unlisted=generation.has_catalog)
            if catalog.ids[: len(inventory.catalog)] != inventory.catalog.ids:
                self._runs = {}  # Their segments know items by their codes.
            inventory, self._catalog_key = Inventory(fitted, catalog), key

        numbers = live["number"].to_list()
        newest = max(numbers, default=0) // LONG_RUN * LONG_RUN
        starts = groupby(
            numbers, lambda number: number - number % (LONG_RUN if number < newest else SHORT_RUN)
        )
        self._runs = {
            run: self._runs.get(run) or self._read(run) for run in (tuple(run) for _, run in starts)
        }
        runs = list(self._runs.values())
        self._count(runs, inventory.catalog)
        counted, discounted = ([run.segments[side] for run in runs] for side in range(2))
        self.state = replace(
            self.state,
            inventory=inventory,
            segments=(self._superseded[1], *filter(None, counted)),
            discounted=(*fitted.discounted, *filter(None, [self._superseded[2], *discounted])),
            pending=entries["review"].n_unique() + changed_items[1] + generation.erased_since,
        )
        if withheld := journal.withheld():
            segments = (
                replace(s, archive=replace(s.archive, withheld=withheld)) for s in self.state.segments
            )
            self.state = replace(self.state, segments=tuple(segments))

    def _read(self, numbers: tuple[int, ...]) -> Run:
        from saywhy.index.discounting import sketches

        reviews = Reviews.of(self._journal.versions(numbers[0], numbers[-1]).filter(status=LIVE))
        segment, ids = self._fitted.segment, self._fitted.catalog.table["item"]
        pairs = [(user, row) for user in reviews.users for row in segment.rows_of(user).tolist()]
        history = pl.DataFrame(pairs, {"user": pl.String, "row": pl.Int64}, orient="row")
        rows = history["row"].to_numpy()
        history = history.with_columns(
            item=ids.gather(segment.archive.item[rows]), time=pl.Series(segment.archive.time[rows])
        )
        return Run(reviews, sketches(reviews), history)

    def _count(self, runs: list[Run], catalog: Catalog) -> None:
        """Mine each run as two segments, and discount the fitted reviews that later ones supersede."""
        fitted, superseded = self._fitted, []
        if runs:
            from saywhy.index.discounting import SKETCH_BYTES, copied, repeated

            history = pl.concat(run.history for run in runs).unique("row").sort("row")
            history = history.filter(fitted.segment.archive.kept[history["row"].to_numpy()])
            tables = [history, *(run.reviews.table for run in runs)]
            table = pl.concat(part.select("user", "item", "time") for part in tables)
            blank = np.zeros((len(history), SKETCH_BYTES), np.uint8)
            again = repeated(table)
            sketch = np.concatenate([blank, *(run.sketches for run in runs)])
            has_accounts = bool(len(fitted.segment.archive.users) or table["user"].count())
            counts = ~(again | copied(table, sketch, again, has_accounts))
            fitted_counts, *masks = np.split(counts, np.cumsum([len(part) for part in tables[:-1]]))
            superseded = history["row"].filter(~fitted_counts).to_list()
            for run, mask in zip(runs, masks, strict=True):
                if run.counted != mask.tobytes():
                    first, second = (
                        fitted.segment_of(run.reviews.filter(side), catalog) if side.any() else None
                        for side in (mask, ~mask)
                    )
                    run.counted, run.segments = mask.tobytes(), (first, second)
        if superseded != self._superseded[0]:
            rest, moved = (
                hide_rows(fitted.segment, superseded, fitted) if superseded else (fitted.segment, None)
            )
            self._superseded = superseded, rest, moved
