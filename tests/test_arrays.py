import numpy as np
import pytest

from saywhy.arrays import Strings, runs, stable_order


@pytest.mark.parametrize("step", [1, 2**49, 2**50, 2**51, 2**60])
def test_stable_order_is_numpys_whether_or_not_a_key_has_room_for_its_position(step):
    keys = np.random.default_rng(0).integers(8, size=1_000) * step
    assert stable_order(keys).tolist() == keys.argsort(kind="stable").tolist()


def test_runs_cover_every_position_once():
    found = [run.tolist() for run in runs(np.array([2, 0, 9, 1, 1, 1, 0]), 4)]
    assert found == [[0, 1, 2], [3], [4, 5, 6]]


@pytest.mark.parametrize("count", [0, 1, 5, 4_096, 9_001])
def test_each_of_many_sorted_strings_is_found_and_no_other(count):
    words = [f"é{2 * k:05}" for k in range(count)]
    strings = Strings.of(words)
    assert [*map(strings.find, words)] == [*range(count)]
    assert {strings.find(word) for word in ["", "ü", *(word + "0" for word in words)]} == {-1}
