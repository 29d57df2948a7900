import numpy as np
import pytest
from scipy.sparse import csr_array

from saywhy.matrices import Quantised, highest, idf, largest, top, truncated_svd


@pytest.mark.parametrize("shape", [(60, 200), (200, 60), (5, 3)])
def test_the_truncated_svd_agrees_with_an_exact_svd(shape):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(shape[0], 3)) * [9, 5, 2] @ rng.normal(size=(3, shape[1])) + rng.normal(
        size=shape
    )
    points, strengths, loadings = truncated_svd(csr_array(dense, dtype=np.float32), 3)
    directions = dense.T @ loadings
    assert points == pytest.approx(dense @ directions, abs=1e-3)
    _, exact, rows = np.linalg.svd(dense)
    assert strengths == pytest.approx(exact[:3], rel=1e-3)
    assert abs(rows[:3] @ directions) == pytest.approx(np.eye(3), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_largest_agrees_with_a_stable_sort_of_each_row(seed):
    rng = np.random.default_rng(seed)
    dense, keep = rng.integers(-2, 4, (40, 12)).astype(np.float32), rng.integers(14, size=40)
    dense[-1] = 0
    place = (-dense).argsort(kind="stable").argsort()
    expected = dense.clip(0) * (place < keep[:, None])
    found = largest(csr_array(dense), keep)
    assert (found.toarray() == expected).all()
    assert found.nnz == np.count_nonzero(expected)


def test_directions_past_the_rank_have_next_to_no_strength():
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 80))
    strengths = truncated_svd(csr_array(dense, dtype=np.float32), 6)[1]
    assert strengths == pytest.approx(np.linalg.svd(dense)[1][:6], abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_top_without_ranking_keeps_the_same_cells_even_among_ties(seed):
    scores = np.random.default_rng(seed).integers(-1, 4, (8, 12)).astype(np.float32)
    place = (-scores).argsort(kind="stable").argsort()
    found = np.zeros(scores.shape, bool)
    found[top(scores, 5, above=0, ranked=False)] = True
    assert (found == ((place < 5) & (scores > 0))).all()


def test_idf_is_the_logarithm_of_rows_and_one_over_the_rows_with_the_column():
    counts = csr_array(np.array([[2, 1, 0], [1, 0, 0], [5, 0, 0]]))
    assert idf(counts) == pytest.approx(np.log([4 / 3, 4, 4]))


def test_a_quantised_table_is_within_half_a_step_of_each_row():
    table = np.float32([[127, -63.4, 0.2], [0, 0, 0], [0.0009, -0.254, 0.1]])
    assert Quantised.of(table).codes.tolist() == [[127, -63, 0], [0, 0, 0], [0, -127, 50]]
    assert Quantised.of(table).values[2] == pytest.approx([0, -0.254, 0.1])


@pytest.mark.parametrize("n", [1, 5, 12])
def test_top_gives_one_row_what_it_gives_it_among_others(n):
    scores = np.random.default_rng(0).choice(np.float32([-np.inf, 0, 1, 2]), (8, 12))
    rows, columns = top(scores, n)
    for row in range(8):
        assert top(scores[[row]], n)[1].tolist() == columns[rows == row].tolist()


@pytest.mark.parametrize(("length", "most"), [(0, 3), (5, 0), (5, 9), (300, 7), (9_001, 1), (20_000, 100)])
@pytest.mark.parametrize("kinds", [2, 1_000_000])
def test_the_highest_values_are_those_that_a_sort_puts_first(length, most, kinds):
    values = np.random.default_rng(length).integers(0, kinds, length).astype(np.float32)
    places = highest(values, most)
    assert len({*places}) == len(places)
    assert sorted(values[places], reverse=True) == sorted(values, reverse=True)[:most]
