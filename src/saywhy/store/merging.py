"""The input of a fit: a generation with its journal taken in, and a new export laid over that."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Catalog, Reviews, as_id
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA
from saywhy.progress import log
from saywhy.store import items
from saywhy.store.journal import Journal
from saywhy.store.source import Source
from saywhy.store.versions import DOWN, LIVE, MADE_ID, Ledger, Outcome, Version, frame_of, versions_of

NOTICES = {
    Outcome.EDITED: "Reviews that this export edits",
    Outcome.STALE: "Reviews of which the model keeps a later version than this export's",
    Outcome.STAYS_DOWN: "Left out, as taken down earlier (a status of published restores one)",
}


def with_journal(source: Source, journal: Journal) -> Source:
    """The source, with the journal's later reviews and changes to items taken in."""
    included, items_included = journal.marks()[:2]
    later = journal.versions(source.included, included)
    changes = journal.item_changes(source.items_included, items_included)
    source = replace(
        source,
        catalog=_sorted(items.changed(source.catalog, changes, [])),
        # A generation says only of the reviews that stand whether they were received.
        received=pl.concat([source.received, journal.holding(source.retired.filter(status=DOWN)["review"])]),
        included=included,
        items_included=items_included,
        fitted_at=datetime.now(UTC),
    )
    if later.is_empty():
        return source
    touched, retired = _among(source.reviews.table, later["review"]), _among(source.retired, later["review"])
    earlier = versions_of(source.retired.filter(retired)) + _versions(source.reviews, touched, LIVE)
    ledger = Ledger(earlier + versions_of(later))
    live = [version for version in ledger.latest.values() if version.status == LIVE]
    return replace(
        source,
        reviews=source.reviews.filter(~touched).extend(Reviews.of(frame_of(live))),
        received=pl.concat([source.received, later["review"]]),
        retired=pl.concat([source.retired.filter(~retired), _retired(ledger)]),
    )


def overlaid(held: Source, export: Source, journal: Journal, force: bool = False) -> Source:
    """The export, less what was erased or has a later version, and with the reviews that were received.

    With `force`, no review of an earlier export stands against it.
    """
    export = _without_erased(export, held, journal)
    if force or export.recipe.scale != held.recipe.scale:  # On another scale, every rating would be an edit.
        kept = _among(held.reviews.table, held.received)
        retired = _among(held.retired, held.received) | (held.retired["status"] == DOWN).to_numpy()
        held = replace(held, reviews=held.reviews.filter(kept), retired=held.retired.filter(retired))
    reviews, received, retired = _settled(held, export)
    return replace(
        export,
        reviews=reviews,
        received=received,
        retired=retired,
        catalog=_catalog(held, export.catalog, journal),
        included=held.included,
        items_included=held.items_included,
    )


def _without_erased(export: Source, held: Source, journal: Journal) -> Source:
    tombstones, reviews, listed = journal.tombstones(), export.reviews, export.catalog.table
    gone = tombstones.by_id(reviews.table) | tombstones.by_content(reviews, held.reviews.table["review"])
    if gone.any():
        log.info(f"Left out {gone.sum():,} reviews that the model was told to forget.")
        reviews = reviews.filter(~gone)
    return replace(
        export,
        reviews=replace(reviews, withdrawn=reviews.withdrawn.filter(~tombstones.by_id(reviews.withdrawn))),
        retired=export.retired.filter(~tombstones.by_id(export.retired)),
        catalog=Catalog(listed.filter(~tombstones.among("item", listed["item"]))),
    )


def _settled(held: Source, export: Source) -> tuple[Reviews, pl.Series, pl.DataFrame]:
    """The reviews that stand, the ids of those that were received, and the retired versions."""
    reviews, retired = export.reviews, pl.concat([export.retired, held.retired])
    new, old = _contested(reviews, held, retired)
    about = _among(retired, pl.concat([reviews.table["review"].filter(new), reviews.withdrawn["review"]]))
    about |= (
        _among(retired, held.reviews.table["review"].filter(old)) | (retired["status"] == DOWN).to_numpy()
    )
    ledger = Ledger(versions_of(retired.filter(about)) + _versions(held.reviews, old, LIVE))
    received = set(held.received.filter(held.received.is_in(list(ledger.latest))))
    rows = versions_of(with_status(reviews.filter(new)))
    batch = ledger.identify(rows + versions_of(reviews.withdrawn, DOWN), loosely=received)
    received |= {change.review for before, change in pairwise(ledger.changes) if before.review in received}

    outcomes: Counter[Outcome] = Counter()
    for version, is_pending in zip(
        batch, [False] * len(rows) + reviews.withdrawn["pending"].to_list(), strict=True
    ):
        standing = ledger.latest.get(version.review)
        if is_pending and not standing:
            continue
        if standing and version.review not in received and version.digest == standing.digest and version.time:
            # Only its time differs from an earlier export's, as when day and month were first misread.
            ledger.latest[version.review] = replace(standing, time=version.time)
        if standing and version.review in received and version.conflicts_with(standing):
            log.info(f"The export has another review with the id {version.review!r}, and that one stands.")
        outcomes[ledger.settle(version)] += 1
    for outcome, notice in NOTICES.items():
        if outcomes[outcome]:
            log.info(f"{notice}: {outcomes[outcome]:,}.")

    # A row that stands as it is keeps its place. Whatever else stands goes at the end.
    named = {version.review for version in batch} | received
    live = {id: version for id, version in ledger.latest.items() if version.status == LIVE and id in named}
    keep = np.ones(len(reviews), bool)
    keep[new] = [
        live.get(row.review) == replace(row, status=LIVE) and bool(live.pop(row.review)) for row in rows
    ]
    if not keep.all():
        reviews = reviews.filter(keep)
    absent = (
        _among(held.reviews.table, held.received)
        & ~old
        & ~_among(held.reviews.table, reviews.table["review"])
    )
    if count := absent.sum() + len(received & live.keys()):
        log.info(f"Reviews that the model has received, and keeps: {count:,}.")
    if live or absent.any():
        parts = [held.reviews.filter(absent).collect(), frame_of(live.values()).select(*SCHEMA, *TEXT_SCHEMA)]
        reviews = reviews.extend(Reviews.of(pl.concat(parts)))
    return (
        reviews,
        pl.concat([export.received, held.received, pl.Series(list(received), dtype=pl.String)]),
        pl.concat([retired.filter(~about), _retired(ledger)]),
    )


def with_status(reviews: Reviews) -> pl.DataFrame:
    """Every column, and a `status` that is LIVE where the source said that the review is published."""
    stated = pl.when(pl.col("review").is_in(reviews.approved.implode())).then(pl.lit(LIVE))
    return reviews.collect().with_columns(status=stated)


def _contested(export: Reviews, held: Source, retired: pl.DataFrame) -> tuple[Array, Array]:
    """Masks of the export's rows and of the held ones that may be different versions of one review."""
    new, old = export.table, held.reviews.table
    if old.is_empty() and retired.is_empty():
        return np.zeros(len(new), bool), np.zeros(0, bool)
    is_held, is_exported = _among(new, old["review"]), _among(old, new["review"])
    new_hashes, old_hashes = _hashes(export, is_held), _hashes(held.reviews, is_exported)
    differs = is_held & ~new_hashes.is_in(old_hashes.implode()).to_numpy()
    # A review without an id of its own gets another with each edit, so it is sought by its user and item.
    pair, made = pl.struct("user", "item").hash(), pl.col("review").str.contains(MADE_ID)
    new_pairs, old_pairs = new.select(pair, made), old.select(pair, made)
    is_received = _among(old, held.received)
    sought = pl.concat([old_pairs.filter(is_received), retired.filter(status=DOWN).select(pair, made)])
    dated = pl.struct("user", "item", "time").hash()
    unnamed = old.filter(~is_exported).filter(
        made, pl.col("user", "time").is_not_null().pipe(pl.all_horizontal)
    )
    alike = (
        new_pairs["user"].is_in(sought["user"].implode())
        | new.select(made & dated.is_in(unnamed.select(dated).to_series().implode())).to_series()
    )
    contested = differs | (~is_held & (alike.to_numpy() | _among(new, retired["review"])))
    unknown = pl.concat([new_pairs.filter(contested & ~is_held), export.withdrawn.select(pair, made)])
    rivals = old_pairs["user"].is_in(unknown["user"].implode()).to_numpy() & ~is_exported
    named = pl.concat([new["review"].filter(contested), export.withdrawn["review"]])
    return contested, rivals | _among(old, named)


def _catalog(held: Source, listed: Catalog, journal: Journal) -> Catalog:
    """The export's items, with the changes that still stand in the fields that it leaves empty."""
    changes = journal.item_changes(through=held.items_included)
    if not changes:
        return listed
    changed = pl.col("item").is_in([item for item, _, _ in changes])
    standing = {
        (item, field): value for item, field, value in items.cells(held.catalog.table.filter(changed))
    }
    filled = {(item, field.casefold()) for item, field, _ in items.cells(listed.table.filter(changed))}
    spelling = {field.casefold(): field for field in listed.table.columns}
    kept = [
        (item, spelling.get(field.casefold(), field), value)
        for item, field, value in changes
        if (item, field.casefold()) not in filled and as_id(standing.get((item, field))) == as_id(value)
    ]
    return _sorted(items.changed(listed, kept, []))


def _hashes(reviews: Reviews, wanted: Array) -> pl.Series:
    """A hash of each row that holds within this process, or 0 in a partition with no wanted row."""
    hashes = np.zeros(len(reviews), np.uint64)
    for partition, (start, end) in zip(reviews.partitions, pairwise(reviews.bounds), strict=True):
        if wanted[start:end].any():
            hashes[start:end] = reviews.table[start:end].hstack(partition()).hash_rows()
    return pl.Series(hashes)


def _versions(reviews: Reviews, wanted: Array, status: str) -> list[Version]:
    return versions_of(reviews.filter(wanted).collect(), status)


def _retired(ledger: Ledger) -> pl.DataFrame:
    down = [version for version in ledger.latest.values() if version.status == DOWN]
    return frame_of([*ledger.replaced.values(), *down])


def _among(table: pl.DataFrame, ids: pl.Series) -> Array:
    if table.is_empty() or ids.is_empty():  # Polars would still read the other, which may be on disk.
        return np.zeros(len(table), bool)
    return table["review"].is_in(ids.implode()).to_numpy(writable=True)


def _sorted(catalog: Catalog) -> Catalog:
    return Catalog(catalog.table.sort("item"))
