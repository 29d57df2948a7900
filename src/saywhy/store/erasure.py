"""Taking reviews, users and items out of what a model holds."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, bounds_of
from saywhy.data import Catalog
from saywhy.methods.corpus import Records
from saywhy.ranking.knowledge import Knowledge
from saywhy.ranking.shelf import Shelf
from saywhy.store.journal import Erased


def rows_to_erase(shelf: Shelf, catalog: Catalog, erased: Erased) -> Array:
    archive = shelf.archive
    gone = np.isin(archive.item, [catalog.code.get(item, -1) for item in erased["item"]])
    for user in erased["user"]:
        gone[shelf.rows_of(user)] = True
    gone[[row for row in map(archive.find, erased["review"]) if row >= 0]] = True
    return gone & archive.kept


def erase(knowledge: Knowledge, erased: Erased) -> Knowledge:
    """Without their ids, their text, or any word that only they used. Learned totals stay."""
    if not any(erased.values()):
        return knowledge
    shelf, catalog = knowledge.shelf, knowledge.catalog
    gone = rows_to_erase(shelf, catalog, erased)
    if not gone.any() and erased["item"].isdisjoint(catalog.code):
        return knowledge
    archive, records = shelf.archive.without(gone), _blank(shelf.records, gone)
    used = np.zeros(records.terms.shape[1], bool)
    used[records.terms.indices] = True
    return replace(
        knowledge,
        # An item's row stays, empty, since arrays are indexed by it.
        catalog=Catalog(catalog.table.select(pl.when(~pl.col("item").is_in(erased["item"])).then(pl.all()))),
        shelf=replace(
            shelf, archive=archive, records=records, by_user=Groups.by(archive.user, len(archive.users))
        ),
        vocabulary=knowledge.vocabulary.without(np.flatnonzero(~used)),
        words=knowledge.words.without(gone),
    )


def _blank(records: Records, gone: Array) -> Records:
    terms = records.terms
    lengths = np.diff(terms.indptr)
    kept = (~gone).repeat(lengths)
    bounds = bounds_of(np.where(gone, 0, lengths)).astype(terms.indptr.dtype)
    return replace(
        records,
        rating=np.where(gone, np.nan, records.rating),
        day=np.where(gone, np.nan, records.day),
        contexts=np.where(gone, 0, records.contexts),
        opinions=np.where(gone[:, None], 0, records.opinions),
        terms=csr_array((terms.data[kept], terms.indices[kept], bounds), shape=terms.shape),
    )
