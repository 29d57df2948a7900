"""EASE (Steck 2019): each item's column of ratings, regressed on all the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval
from scipy.sparse import csc_array, csr_array, hstack

from saywhy.arrays import Array, bounds_of, gather, one_blas_thread, owners
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import top
from saywhy.methods.base import Claim, Explanation, Method, Scorer
from saywhy.methods.popular import Popular, PopularScorer
from saywhy.progress import track

EXACT_ITEMS = 8_192  # The largest catalogue that is solved whole, in 270 MB.
WEIGHTS = 16_000_000  # The most that are kept, shared equally among the items.
TIE_BREAK = 1e-6  # The weight of popularity, which orders the items that a history says nothing of.


def ease_weights(matrix: csr_array, penalty: float, keep: int, exact: int = EXACT_ITEMS) -> csr_array:
    """Items × items, from a users × items matrix: a history times these weights gives the scores.

    Each target item keeps its `keep` largest weights. A catalogue of more than `exact` items is solved in
    blocks: each item is regressed on the items of its block, and not on all.
    """
    by_item, items = csc_array(matrix, dtype=np.float32), matrix.shape[1]
    columns, solved = [], []
    for block, targets in _blocks(by_item, exact):
        inverse = _inverse_gram(by_item[:, block], penalty)
        for chunk in np.array_split(np.arange(targets), targets // 512 + 1):
            # Only the upper triangle of the inverse is filled in.
            weights = (inverse[chunk] + inverse[:, chunk].T) / -inverse[chunk, chunk, None]
            weights[np.arange(len(chunk)), chunk] = 0
            target, source = top(np.abs(weights), keep, above=0, ranked=False)
            bounds = bounds_of(np.bincount(target, minlength=len(chunk))).astype(np.int32)
            cells = weights[target, source], block[source], bounds
            columns.append(csc_array(cells, shape=(items, len(chunk))))
        solved.append(block[:targets])
    return hstack(columns, format="csc")[:, np.argsort(np.concatenate(solved))].tocsr()


def _blocks(by_item: csc_array, exact: int) -> Iterator[tuple[Array, int]]:
    """Sets of items to solve together, each with the number of its first items that it is solved for."""
    items = by_item.shape[1]
    if items <= exact:
        yield np.arange(items, dtype=np.int32), items
        return
    size = exact // 4
    by_reviews = np.argsort(-np.diff(by_item.indptr), kind="stable").astype(np.int32)
    for start in track(range(0, items, size), "Solving EASE"):
        targets = by_reviews[start : start + size]
        shared = by_item.T @ by_item[:, targets].sum(axis=1)
        shared[targets] = -np.inf
        yield np.append(targets, np.argsort(-shared, kind="stable")[:size].astype(np.int32)), len(targets)


def _inverse_gram(columns: csc_array, penalty: float) -> Array:
    """The upper triangle of (XᵀX + λI)⁻¹, computed in the one array."""
    from scipy.linalg.lapack import spotrf, spotri

    gram = (columns.T @ columns).toarray(order="F")
    # A penalty that single precision loses would leave twin items singular.
    diagonal = gram.diagonal()
    np.fill_diagonal(gram, diagonal + np.maximum(penalty, diagonal * 1e-5))
    with one_blas_thread():
        return spotri(spotrf(gram, overwrite_a=True)[0], overwrite_c=True)[0]


def _mean_by_cell(values: Array, rows: Array, items: Array, shape: tuple[int, int]) -> csr_array:
    """A matrix in which several reviews of one item count as one."""
    matrix = csr_array((values, (rows, items)), shape=shape, dtype=np.float32)
    matrix.data /= csr_array((np.ones(len(rows), np.float32), (rows, items)), shape=shape).data
    return matrix


@dataclass(frozen=True)
class Ease(Method):
    penalty: Annotated[float, Interval(gt=0, le=1e9)] = 200.0  # λ
    feedback: Literal["reviewed", "liked", "rating"] = "reviewed"  # What the matrix holds.

    def fit(self, corpus: Corpus) -> "EaseScorer":
        records, known = corpus.records, corpus.user >= 0
        values = {
            "reviewed": np.ones(len(records)),
            "liked": records.liked,
            "rating": records.stars,
        }[self.feedback]
        shape = (corpus.n_users, corpus.n_items)
        matrix = _mean_by_cell(values[known], corpus.user[known], records.item[known], shape)
        weights = ease_weights(matrix, self.penalty, max(WEIGHTS // corpus.n_items, 1))
        return EaseScorer(weights, Popular().fit(corpus))


@dataclass(frozen=True)
class EaseScorer(Scorer):
    """Every item of a history counts once, whatever its rating."""

    weights: csr_array
    popular: PopularScorer

    @cached_property
    def _prior(self) -> Array:
        return self.popular.likes * (TIE_BREAK / max(self.popular.likes.max(), 1))

    def score(self, queries: Queries) -> Array:
        items = queries.history.item
        history = _mean_by_cell(np.ones(len(items)), queries.owner, items, (len(queries), len(self._prior)))
        return (history @ self.weights).toarray() + self._prior

    def explain(self, query: Queries) -> Explanation:
        history = np.unique(query.history.item)
        cells, bounds = gather(self.weights.indptr, history)
        source, target, pull = history[owners(bounds)], self.weights.indices[cells], self.weights.data[cells]

        def describe(part: int, item: int) -> Claim | None:
            if part:
                return self.popular.explain(query).describe(0, item)
            links = np.flatnonzero((target == item) & (pull > 0))
            strongest = source[links[np.argsort(-pull[links], kind="stable")[:2]]].tolist()
            return Claim("history", "chosen by reviewers of {items}", tuple(strongest)) if strongest else None

        return Explanation(np.stack([np.bincount(target, pull, len(self._prior)), self._prior]), describe)
