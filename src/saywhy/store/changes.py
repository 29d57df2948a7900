"""Every way to write to a model folder."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.errors import SaywhyError
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.state import ModelState
from saywhy.store import derived, items
from saywhy.store.erasure import hide, rows_to_erase, scrub
from saywhy.store.folder import Folder
from saywhy.store.journal import IDENTITY, KINDS, Erased, Journal, check_same
from saywhy.store.live import Live
from saywhy.store.source import Generation, Source, erased_rows


@dataclass(frozen=True)
class Receipt:
    """What became of the reviews that were sent."""

    added: int
    already_held: int
    erased: int  # Refused, since the review, its user or its item was forgotten.
    notices: list[str]


def fit(folder: Folder, source: Source, executor: Executor | None = None) -> None:
    """Fit a source as the folder's model, with the reviews and erasures that the folder has received."""
    with folder.writing():
        folder.migrate(salvage=True)
        changes_seen, unfinished = folder.journal.last_change()[0], folder.journal.unfinished()
        reviews, catalog, included = with_journal(source.reviews, source.catalog, folder.journal)
        source = replace(source, reviews=reviews, catalog=catalog, included=included)
        folder.publish(partial(Generation.write, source), partial(derived.build, source, executor))
        _outdate(folder, catalog, changes_seen, unfinished)


def refit(folder: Folder) -> None:
    """Fit again on all that the folder holds."""
    with folder.writing():
        source, unfinished = folder.generation().read(), folder.journal.unfinished()
        catalog = items.changed(source.catalog, folder.journal.item_changes(), [])
        source = Source(
            source.recipe, *with_journal(source.reviews, catalog, folder.journal, source.included)
        )
        folder.publish(partial(Generation.write, source), partial(derived.build, source))
        folder.journal.finish(unfinished)


def save(folder: Folder, source: Source, fitted: FittedModel, journal: Journal | None = None) -> None:
    """Make a fitted model the folder's, keeping what both it and the model's `journal` have received."""
    with folder.writing():
        folder.migrate(salvage=True)
        changes_seen, unfinished = folder.journal.last_change()[0], folder.journal.unfinished()
        if journal:
            folder.journal.absorb(journal)
        reviews, catalog = source.reviews, source.catalog
        erased = folder.journal.erased_among(
            review=reviews.table["review"], user=reviews.users, item=catalog.ids
        )
        reviews = reviews.filter(~reviews.table.select(erased_rows(erased)).to_series().to_numpy())
        catalog = Catalog(catalog.table.filter(~pl.col("item").is_in(erased["item"])))
        source = replace(source, reviews=reviews, catalog=catalog, included=0)
        folder.publish(partial(Generation.write, source), lambda: scrub(hide(fitted, erased)))
        _outdate(folder, catalog, changes_seen, unfinished)


def _outdate(folder: Folder, catalog: Catalog, changes_seen: int, unfinished: Erased) -> None:
    """Drop the changes to items that a newer catalogue overrides, and the erasures that are now done."""
    folder.journal.finish(unfinished)
    if changes_seen:
        folder.journal.drop_changes((cell[:2] for cell in items.cells(catalog.table)), changes_seen)


def with_journal(
    reviews: Reviews, catalog: Catalog, journal: Journal, after: int = 0
) -> tuple[Reviews, Catalog, int]:
    """The reviews and items to fit on: these, with those received and without those erased.

    They already include the received reviews up to number `after`. Also gives the last one's number.
    """
    last = journal.last_review()
    received = journal.reviews(after + 1, last)
    if received:  # Only then is it worth hashing every review's id.
        fitted = received.table["review"].is_in(reviews.table["review"].implode()).to_numpy()
        if count := fitted.sum():
            log.info(f"{count:,} received reviews have ids that these reviews have too, so they count once.")
        received = received.filter(~fitted)
    if received:
        log.info(f"Reviews that the model has received, and keeps: {len(received):,}.")
        reviews = reviews.extend(received)
        catalog = items.changed(catalog, [], received.table["item"])
    table = reviews.table
    erased = journal.erased_among(review=table["review"], user=reviews.users, item=filter(None, catalog.ids))
    if any(erased.values()):
        gone = table.select(erased_rows(erased)).to_series()
        log.info(f"Left out {gone.sum():,} reviews that the model was told to forget.")
        reviews = reviews.filter(~gone.to_numpy())
    if not reviews:
        raise SaywhyError("every review has been forgotten, so there is nothing to fit")
    listed = pl.col("item").is_not_null() & ~pl.col("item").is_in(erased["item"])
    return reviews, Catalog(catalog.table.filter(listed).sort("item")), last


def add_reviews(folder: Folder, state: ModelState, reviews: Reviews) -> Receipt:
    """A review that is sent again counts once. A held id on other content refuses the whole batch."""
    frame = reviews.collect()
    new = np.ones(len(frame), bool)
    for place, (review, *content) in enumerate(frame.select("review", *IDENTITY).iter_rows()):
        for archive in (segment.archive for segment in state.segments):
            if (row := archive.find(review)) >= 0:
                check_same(review, content, _content(archive, state.catalog, row))
                new[place] = False
    described = None if reviews.items is None else items.conform(reviews.items, state.catalog)
    added, erased = folder.journal.add_reviews(frame.filter(new)) if new.any() else (0, 0)
    if described is not None:
        change_items(folder, state, described.filter(~pl.col("item").is_in(state.catalog.ids)))
    return Receipt(added, len(frame) - added - erased, erased, list(reviews.report))


def _content(archive: Archive, catalog: Catalog, row: int) -> list[object]:
    user, rating = archive.user[row], float(archive.rating[row])
    return [
        None if user < 0 else archive.users[user],
        catalog.ids[archive.item[row]],
        None if np.isnan(rating) else rating,
        archive.texts[row],
    ]


def change_items(folder: Folder, state: ModelState, table: pl.DataFrame) -> int:
    if len(table):
        folder.journal.change_items(items.cells(items.conform(table, state.catalog)))
    return len(table)


def forget(live: Live, kind: str, id: str) -> int:
    """Erase from results at once, and then from every file. Gives the number of reviews removed."""
    folder, state = live.folder, live.now()
    erased = {its_kind: {id} if its_kind == kind else set() for its_kind in KINDS}
    count = sum(int(rows_to_erase(segment, state.catalog, erased).sum()) for segment in state.segments)
    folder.journal.erase(kind, id)
    with folder.writing():
        unfinished = folder.journal.unfinished()
        generation, fitted = folder.read()
        if write := generation.erasing(unfinished):
            folder.publish(write, lambda: scrub(hide(fitted, unfinished)))
        folder.sweep()
        folder.journal.finish(unfinished)
    return count
