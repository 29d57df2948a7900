import numpy as np
import pytest

from saywhy.matrices import top
from saywhy.ranking.diversity import diversify


@pytest.mark.parametrize("seed", range(20))
def test_top_agrees_with_a_stable_sort(seed):
    rng = np.random.default_rng(seed)
    scores = rng.choice([-np.inf, 0, 1, 2, 3.5], size=(6, rng.integers(1, 30)))
    n = int(rng.integers(1, 35))
    rows, items = top(scores, n)
    for number, row in enumerate(scores):
        expected = [item for item in sorted(range(len(row)), key=lambda i: -row[i]) if row[item] > -np.inf]
        assert items[rows == number].tolist() == expected[:n]


@pytest.mark.parametrize(("diversity", "expected"), [(0, [0, 1]), (0.2, [0, 1]), (0.5, [0, 2]), (1, [0, 2])])
def test_diversity_passes_over_a_twin_once_it_outweighs_the_lead(diversity, expected):
    # Item 1 is item 0's twin, and leads item 2 by 0.4 of the range: they are level at 0.4(1 - d) = d.
    scores = np.array([1.0, 0.9, 0.5, 0.0])
    vectors = np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    assert diversify(scores, vectors, 2, diversity).tolist() == expected
