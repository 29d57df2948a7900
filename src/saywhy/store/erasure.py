"""Taking reviews, users and items out of what a model holds."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of, column_counts
from saywhy.data import Catalog
from saywhy.methods.corpus import Records
from saywhy.ranking.knowledge import Knowledge
from saywhy.ranking.shelf import Shelf
from saywhy.spool import Column, chunks
from saywhy.store.journal import Erased


def rows_to_erase(shelf: Shelf, catalog: Catalog, erased: Erased) -> Array:
    archive = shelf.archive
    gone = np.isin(archive.item, [catalog.code.get(item, -1) for item in erased["item"]])
    for user in erased["user"]:
        gone[shelf.rows_of(user)] = True
    gone[[row for row in map(archive.find, erased["review"]) if row >= 0]] = True
    return gone & archive.kept


def hide(knowledge: Knowledge, erased: Erased) -> Knowledge:
    """Quickly without their ids, so that they are in no history and no quote. The same, if it has none."""
    if not any(erased.values()):
        return knowledge
    shelf, catalog = knowledge.shelf, knowledge.catalog
    gone = rows_to_erase(shelf, catalog, erased)
    if not gone.any() and erased["item"].isdisjoint(catalog.code):
        return knowledge
    archive = shelf.archive.hide(gone)
    return replace(
        knowledge,
        # An item's row stays, empty, since arrays are indexed by it.
        catalog=Catalog(catalog.table.select(pl.when(~pl.col("item").is_in(erased["item"])).then(pl.all()))),
        shelf=replace(shelf, archive=archive, by_user=Groups.by(archive.user, len(archive.users))),
    )


def scrub(knowledge: Knowledge) -> Knowledge:
    """Without the hidden reviews' text, or any term that only they used. Learned totals stay."""
    shelf = knowledge.shelf
    gone = ~shelf.archive.kept
    if not gone.any():
        return knowledge
    records = _blank(shelf.records, gone)
    return replace(
        knowledge,
        shelf=replace(shelf, archive=shelf.archive.scrub(), records=records),
        vocabulary=knowledge.vocabulary.without(np.flatnonzero(column_counts(records.terms) == 0)),
        words=knowledge.words.without(gone),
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
        terms=csr_array((data.finish(), indices.finish(), bounds), shape=terms.shape),
    )
