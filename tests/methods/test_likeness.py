import numpy as np
import pytest
from methods.blend.shops import corpus_of, records
from scipy.sparse import csr_array

from saywhy.methods import likeness


@pytest.mark.parametrize("shape", [(60, 200), (200, 60), (5, 3)])
def test_leading_directions_are_those_of_an_exact_svd(shape):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(shape[0], 3)) * [9, 5, 2] @ rng.normal(size=(3, shape[1])) + rng.normal(
        size=shape
    )
    directions, strengths = likeness.leading_directions(csr_array(dense, dtype=np.float32), 3)
    _, exact, rows = np.linalg.svd(dense)
    assert strengths[::-1] == pytest.approx(exact[:3], rel=1e-3)
    assert abs(rows[:3] @ directions[:, ::-1]) == pytest.approx(np.eye(3), abs=0.01)


def test_ties_do_not_widen_a_row():
    kept = likeness.keep_largest(csr_array(np.float32([[1, 3, 1, 1, 2], [0, 0, 4, 0, 0]])), 3)
    assert [sorted(row[row > 0]) for row in kept.toarray()] == [[1, 2, 3], [4]]


def test_runs_cover_every_position_once():
    found = [run.tolist() for run in likeness.runs(np.array([2, 0, 9, 1, 1, 1, 0]), 4)]
    assert found == [[0, 1, 2], [3], [4, 5, 6]]


def test_telling_terms_follow_their_formula():
    corpus = corpus_of(records())
    terms = corpus.records.terms.toarray()
    weighted = terms / np.sqrt((terms > 0).sum(axis=1, keepdims=True) + 20)
    counts = np.stack([weighted[corpus.records.item == item].sum(axis=0) for item in range(36)])
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    plain = likeness.unit(np.maximum(np.sqrt(counts) - np.sqrt(chance), 0))
    assert likeness.telling_terms(corpus).toarray() == pytest.approx(plain, abs=1e-4)


def test_items_of_one_genre_are_alike_and_vectors_are_computed_once():
    corpus = corpus_of(records())
    vectors, genre = likeness.item_vectors(corpus), np.arange(36) // 12
    cosines, same = vectors @ vectors.T, genre[:, None] == genre
    assert cosines[same].min() > 0.5 > 0.1 > cosines[~same].max()
    assert likeness.item_vectors(corpus) is vectors
