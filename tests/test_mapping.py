import os

import numpy as np
import pytest

from saywhy.mapping import map_file, origin_of, patched


@pytest.fixture
def path(tmp_path):
    np.arange(12, dtype=np.int32).tofile(tmp_path / "numbers")
    return tmp_path / "numbers"


def test_patches_add_up_and_change_neither_the_file_nor_an_earlier_copy(path):
    array = map_file(path).view(np.int32).reshape(6, 2)
    once = patched(array, np.array([4]), -1)
    twice = patched(once, np.array([1]), [[7, 8]])
    assert twice.tolist() == [[0, 1], [7, 8], [4, 5], [6, 7], [-1, -1], [10, 11]]
    assert (once[1].tolist(), origin_of(twice).changed.tolist()) == ([2, 3], [4, 1])
    assert array.ravel().tolist() == np.fromfile(path, np.int32).tolist() == [*range(12)]


def test_a_part_of_a_file_or_a_removed_file_is_copied(path):
    array = map_file(path).view(np.int32)
    assert patched(array[:2], np.array([1]), 9).tolist() == [0, 9]
    path.unlink()
    assert patched(array, np.array([0]), 9)[:2].tolist() == [9, 1]


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="It reads Linux's list of mapped files")
def test_a_map_holds_no_descriptor_and_goes_with_its_last_view(path):
    def is_mapped():
        with open("/proc/self/maps") as maps:
            return str(path) in maps.read()

    descriptors = len(os.listdir("/proc/self/fd"))
    view = map_file(path)[4:]
    assert (is_mapped(), view[0], len(os.listdir("/proc/self/fd"))) == (True, 1, descriptors)
    del view
    assert not is_mapped()
