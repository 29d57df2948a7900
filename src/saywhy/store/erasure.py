"""Taking reviews, users and items out of a fitted model."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of, column_counts
from saywhy.data import Catalog, Reviews
from saywhy.index.corpus import Records
from saywhy.index.segment import Segment
from saywhy.ranking.fitted import FittedModel
from saywhy.spool import Column, chunks
from saywhy.store.tombstones import Erased


def rows_to_erase(segment: Segment, catalog: Catalog, erased: Erased) -> Array:
    archive = segment.archive
    gone = np.isin(archive.item, [catalog.code.get(item, -1) for item in erased["item"]])
    for user in erased["user"]:
        gone[segment.rows_of(user)] = True
    gone[[row for row in map(archive.find, erased["review"]) if row >= 0]] = True
    return gone & archive.kept


def hide(fitted: FittedModel, erased: Erased) -> FittedModel:
    """The model with these in no history, count or quote; their text stays. Itself, if it has none."""
    if not any(erased.values()):
        return fitted

    def hidden(segment: Segment) -> Segment:
        rows = np.flatnonzero(rows_to_erase(segment, fitted.catalog, erased)).tolist()
        return hide_rows(segment, rows, fitted)[0] if rows else segment

    segment, discounted, catalog = (
        hidden(fitted.segment),
        tuple(map(hidden, fitted.discounted)),
        fitted.catalog,
    )
    events = fitted.events.without(erased["user"], [catalog.code.get(item, -1) for item in erased["item"]])
    if not erased["item"].isdisjoint(catalog.code):
        # An item's row stays, empty, since arrays are indexed by it.
        table = catalog.table.select(pl.when(~pl.col("item").is_in(erased["item"])).then(pl.all()))
        catalog = Catalog(table, tuple(item for item in catalog.unlisted if item not in erased["item"]))
    before, after = (
        (fitted.catalog, fitted.events, *fitted.all_segments),
        (catalog, events, segment, *discounted),
    )
    if all(one is other for one, other in zip(before, after, strict=True)):
        return fitted
    return replace(fitted, catalog=catalog, events=events, segment=segment, discounted=discounted)


def hide_rows(segment: Segment, rows: list[int], fitted: FittedModel) -> tuple[Segment, Segment]:
    """The segment with some reviews hidden, and one of those, mined again to be taken off its counts."""
    removed = fitted.segment_of(Reviews.of(segment.archive.take(rows, fitted.catalog)), fitted.catalog)
    gone = np.zeros(len(segment.archive), bool)
    gone[rows] = True
    archive = segment.archive.hide(gone)
    rest = replace(
        segment,
        archive=archive,
        records=replace(segment.records, contexts=np.where(gone, 0, segment.records.contexts)),
        by_user=Groups.by(archive.user, len(archive.users)),
        opinions=segment.opinions.without(*segment.opinions.counts_of(np.array(rows), archive.item[rows])),
    )
    return rest, removed


def scrub(fitted: FittedModel) -> FittedModel:
    """The model without the hidden reviews' text, or any term that only they used. Learned weights stay."""
    segment = _scrubbed(fitted.segment)
    return replace(
        fitted,
        segment=segment,
        discounted=tuple(map(_scrubbed, fitted.discounted)),
        vocabulary=fitted.vocabulary.without(np.flatnonzero(column_counts(segment.records.terms) == 0)),
        word_vectors=fitted.word_vectors.within(segment.words),
    )


def _scrubbed(segment: Segment) -> Segment:
    gone = ~segment.archive.kept
    if not gone.any():
        return segment
    records, words = _blank(segment.records, gone), segment.words.without(gone)
    return replace(segment, archive=segment.archive.scrub(), records=records, words=words)


def _blank(records: Records, gone: Array) -> Records:
    terms, data, indices = records.terms, Column(), Column(np.int32)
    for rows in chunks(len(gone), 1 << 16):
        kept = terms[rows][~gone[rows]]
        data.add(kept.data)
        indices.add(kept.indices.astype(terms.indices.dtype))
    bounds = bounds_of(np.where(gone, 0, np.diff(terms.indptr))).astype(terms.indptr.dtype)
    return replace(
        records,
        rating=np.where(gone, np.nan, records.rating),
        day=np.where(gone, np.nan, records.day),
        contexts=np.where(gone, 0, records.contexts),
        opinions=np.where(gone[:, None], 0, records.opinions),
        topics=csr_array(records.topics.multiply(~gone[:, None])),
        terms=csr_array((data.finish(), indices.finish(), bounds), shape=terms.shape),
    )
