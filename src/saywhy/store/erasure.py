"""Taking reviews, users and items out of what a model holds."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of, column_counts
from saywhy.data import Catalog
from saywhy.index.corpus import Records
from saywhy.index.segment import Segment
from saywhy.ranking.fitted import FittedModel
from saywhy.spool import Column, chunks
from saywhy.store.journal import Erased


def rows_to_erase(segment: Segment, catalog: Catalog, erased: Erased) -> Array:
    archive = segment.archive
    gone = np.isin(archive.item, [catalog.code.get(item, -1) for item in erased["item"]])
    for user in erased["user"]:
        gone[segment.rows_of(user)] = True
    gone[[row for row in map(archive.find, erased["review"]) if row >= 0]] = True
    return gone & archive.kept


def hide(fitted: FittedModel, erased: Erased) -> FittedModel:
    """Quickly without their ids, so that they are in no history and no quote. The same, if it has none."""
    if not any(erased.values()):
        return fitted
    segment, catalog = fitted.segment, fitted.catalog
    gone = rows_to_erase(segment, catalog, erased)
    if not gone.any() and erased["item"].isdisjoint(catalog.code):
        return fitted
    archive = segment.archive.hide(gone)
    return replace(
        fitted,
        # An item's row stays, empty, since arrays are indexed by it.
        catalog=Catalog(catalog.table.select(pl.when(~pl.col("item").is_in(erased["item"])).then(pl.all()))),
        segment=replace(segment, archive=archive, by_user=Groups.by(archive.user, len(archive.users))),
    )


def scrub(fitted: FittedModel) -> FittedModel:
    """Without the hidden reviews' text, or any term that only they used. Learned totals stay."""
    segment = fitted.segment
    gone = ~segment.archive.kept
    if not gone.any():
        return fitted
    records, words = _blank(segment.records, gone), segment.words.without(gone)
    return replace(
        fitted,
        segment=replace(segment, archive=segment.archive.scrub(), records=records, words=words),
        vocabulary=fitted.vocabulary.without(np.flatnonzero(column_counts(records.terms) == 0)),
        word_vectors=fitted.word_vectors.within(words),
    )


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
