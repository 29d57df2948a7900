"""Items as vectors of the words that set their reviews apart, and a few topics that sum those up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy import spool
from saywhy.arrays import Array, Groups, Stored, owners, runs, unit
from saywhy.index.corpus import Corpus
from saywhy.matrices import affordable, entries, largest, leading_directions
from saywhy.workers import map_in_order

TERMS_PER_ITEM = 800
MOST_TOPICS = 96
CHUNK = 1 << 14  # About this many reviews are worked on at a time.


def shared_terms(terms: csr_array, item: int, most: int) -> Callable[[int], tuple[int, ...]]:
    """For any other item, the terms that most set both it and this one apart."""
    own = np.zeros(terms.shape[1], np.float32)
    own.put(*entries(terms, item))

    def shared(other: int) -> tuple[int, ...]:
        columns, values = entries(terms, other)
        strength, best = own.take(columns) * values, []
        for _ in range(min(most, len(columns))):
            if strength[place := strength.argmax()] > 0:
                best.append(columns.item(place))
                strength[place] = 0
        return tuple(best)

    return shared


@dataclass(frozen=True)
class ItemEmbeddings(Stored):
    """What the reviews say of the items. An item of which nothing is written has rows of zeros."""

    terms: csr_array  # items × terms, in unit rows: how far an item's reviews use a term beyond chance
    directions: Array  # terms × topics
    vectors: Array  # items × topics, in unit rows

    @classmethod
    def of(cls, corpus: Corpus, kept: Array) -> Self:
        """From the reviews where a Boolean array is true."""
        terms = _telling_terms(corpus, kept)
        # More reviews can tell more topics apart.
        count = min(max(round(len(kept) ** 0.5 / 3), 16), MOST_TOPICS)
        directions, _ = leading_directions(terms, affordable(count, corpus.n_items))
        return cls(terms, directions, unit(terms @ directions))


def item_embeddings(corpus: Corpus) -> ItemEmbeddings:
    """Those of all the reviews, computed once per corpus."""
    cache = vars(corpus)
    if "topics" not in cache:
        cache["topics"] = ItemEmbeddings.of(corpus, np.ones(len(corpus.records), bool))
    return cache["topics"]


def _telling_terms(corpus: Corpus, kept: Array) -> csr_array:
    """The square root of each count less that of the expected count, where that is positive."""
    terms, items = corpus.records.terms, corpus.n_items
    # A long review counts for more than a short one, but not in proportion.
    weight = (kept / np.sqrt(np.diff(terms.indptr) + 20)).astype(np.float32)
    # Among English reviews, those in another language would describe an item by its reviewers' language.
    weight[~corpus.evidence.english] /= 10
    share = reduce(np.add, (weight[rows] @ terms[rows] for rows in spool.chunks(len(kept), CHUNK)))
    share /= max(share.sum(), 1e-9)
    reviews = Groups.by(corpus.records.item, items)

    def telling(chunk: Array) -> csr_array:
        rows, bounds = reviews.take(chunk)
        cells = (weight[rows], np.arange(len(rows), dtype=np.int32), bounds.astype(np.int32))
        counts = csr_array(cells, shape=(len(chunk), len(rows))) @ terms[rows]
        expected = counts.sum(axis=1).repeat(np.diff(counts.indptr)) * share[counts.indices]
        counts.data = np.maximum(np.sqrt(counts.data) - np.sqrt(expected), 0)
        found = largest(counts, 2 * affordable(TERMS_PER_ITEM // 2, items))
        found.data /= np.sqrt((found**2).sum(axis=1))[owners(found.indptr)]
        found.sort_indices()
        return found

    return vstack([*map_in_order(telling, runs(np.diff(reviews.bounds)[1:], CHUNK))], format="csr")
