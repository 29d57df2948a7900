import numpy as np

from saywhy.ranking.diversity import diversify


def test_a_twin_of_any_chosen_item_is_passed_over():
    # Item 2 is unlike the last one chosen, but it is the twin of the first.
    vectors = np.eye(3)[[0, 1, 0, 2]]
    assert diversify(np.array([1.0, 0.9, 0.8, 0.0]), vectors, 3, 0.6).tolist() == [0, 1, 3]
