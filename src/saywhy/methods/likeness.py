"""Items as vectors of the words that set their reviews apart, and a few topics that sum those up."""

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, Groups
from saywhy.methods.corpus import Corpus

TOPICS = 64
TERMS_PER_ITEM = 300
CELLS = 16_000_000  # The most terms that are kept for a whole catalogue.
CHUNK_REVIEWS = 32_768


def unit(rows: Array) -> Array:
    """Rows of length 1; a row of zeros stays as it is."""
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + np.float32(1e-20))[:, None]


def keep_largest(matrix: csr_array, count: int) -> csr_array:
    """Drops, in place, all but each row's `count` largest values (and their ties)."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[values < np.partition(values, -count)[-count]] = 0
    matrix.eliminate_zeros()
    return matrix


def leading_directions(matrix: csr_array, count: int) -> Array:
    """Columns × at most `count`: the leading right singular vectors, by randomised subspace iteration."""
    from threadpoolctl import threadpool_limits

    width = min(count + 16, *matrix.shape)
    if not width:
        return np.zeros((matrix.shape[1], 1), np.float32)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32)
    with threadpool_limits(1):  # LAPACK rounds differently on more threads.
        for _ in range(3):
            basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
        projected = matrix.T @ basis
        energy, rotation = np.linalg.eigh(projected.T @ projected)
        return (projected @ rotation[:, -count:]) / np.sqrt(np.maximum(energy[-count:], 1e-4))


def telling_terms(corpus: Corpus) -> csr_array:
    """Items × terms, in unit rows: how far more of an item's reviews use a term than chance would have."""
    terms, items = corpus.records.terms, corpus.n_items
    reviews = Groups.by(corpus.records.item, items)
    share = np.bincount(terms.indices, minlength=terms.shape[1]) / max(terms.nnz, 1)
    chunks = []
    for chunk in np.array_split(np.arange(items), len(corpus.records) // CHUNK_REVIEWS + 1):
        rows, bounds = reviews.take(chunk)
        used = terms[rows]
        merged = (np.ones(used.nnz, np.float32), used.indices, used.indptr[bounds])
        counts = csr_array(merged, shape=(len(chunk), terms.shape[1]))
        counts.sum_duplicates()
        expected = counts.sum(axis=1).repeat(np.diff(counts.indptr)) * share[counts.indices]
        counts.data[:] = np.maximum(np.sqrt(counts.data) - np.sqrt(expected), 0)
        chunks.append(keep_largest(counts, min(TERMS_PER_ITEM, CELLS // items)))
    found = vstack(chunks, format="csr")
    found.data /= np.sqrt(found.power(2).sum(axis=1)).repeat(np.diff(found.indptr))
    return found


def item_vectors(corpus: Corpus) -> Array:
    """Items × topics, as float32 unit rows; zeros for an item of which nothing is written."""
    cache = vars(corpus)
    if "item_vectors" not in cache:
        terms = telling_terms(corpus)
        cache["item_vectors"] = unit(terms @ leading_directions(terms, TOPICS))
    return cache["item_vectors"]
