"""Every way to write to a model folder."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from saywhy.arrays import Strings
from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.errors import SaywhyError
from saywhy.progress import log
from saywhy.ranking.state import ModelState
from saywhy.store import items
from saywhy.store.erasure import hide, rows_to_erase, scrub
from saywhy.store.folder import Folder
from saywhy.store.journal import IDENTITY, KINDS, Journal, check_same
from saywhy.store.live import Live
from saywhy.store.snapshot import Snapshot


@dataclass(frozen=True)
class Receipt:
    """What became of the reviews that were sent."""

    added: int
    already_held: int
    erased: int  # Refused, since the review, its user or its item was forgotten.
    notices: list[str]


def install(folder: Folder, snapshot: Snapshot, changes_seen: int, journal: Journal | None = None) -> None:
    """Make a snapshot the folder's model, keeping the reviews and erasures that the folder has received.

    Its catalogue outdates the changes to items up to number `changes_seen`. Its own `journal` is merged in.
    """
    with folder.writing():
        fitted = snapshot.fitted
        archive, catalog = fitted.segment.archive, fitted.catalog
        unfinished = folder.journal.unfinished()
        if journal:
            folder.journal.absorb(journal)
        listed = filter(None, catalog.ids)
        erased = folder.journal.erased_among(
            review=_each(archive.ids), user=_each(archive.users), item=listed
        )
        folder.publish(replace(snapshot, fitted=scrub(hide(fitted, erased))))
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
        gone = table.select(
            pl.any_horizontal(pl.col(k).is_in(erased[k]).fill_null(False) for k in KINDS)
        ).to_series()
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
    folder, (_, state) = live.folder, live.now()
    erased = {its_kind: {id} if its_kind == kind else set() for its_kind in KINDS}
    count = sum(int(rows_to_erase(segment, state.catalog, erased).sum()) for segment in state.segments)
    folder.journal.erase(kind, id)
    with folder.writing():
        unfinished = folder.journal.unfinished()
        _, snapshot = folder.read()
        fitted = hide(snapshot.fitted, unfinished)
        if fitted is not snapshot.fitted:
            folder.publish(replace(snapshot, fitted=scrub(fitted)))
        folder.sweep()
        folder.journal.finish(unfinished)
    return count


def _each(strings: Strings) -> Iterator[str]:
    return map(strings.__getitem__, range(len(strings)))
