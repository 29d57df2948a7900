import numpy as np
import pytest

import saywhy
from saywhy import spool
from saywhy.arrays import Groups, Strings
from saywhy.workers import shuffle


@pytest.fixture
def tiny_memory(monkeypatch):
    monkeypatch.setattr(spool, "SPILL_BYTES", 64)
    monkeypatch.setattr(spool.chunks, "__defaults__", (1_000,))


def test_a_column_keeps_its_values_and_later_writes_when_its_pages_are_released(tiny_memory):
    column = spool.Column()
    for start in range(0, 100, 5):
        column.add(np.arange(start, start + 5))
    array = column.finish()
    array[0] = -1
    spool.release()
    assert array.tolist() == [-1, *range(1, 100)]


def test_spilling_and_chunking_do_not_change_a_model(tiny_memory, invented, model, tmp_path):
    spilled = saywhy.fit(*invented, out=tmp_path / "model")
    assert spilled.recommend("u7", context="family") == model.recommend("u7", context="family")
    assert spilled.item("h3") == model.item("h3")


def test_a_shuffle_gives_each_bucket_its_rows_in_the_order_of_the_tasks(tiny_memory):
    def split(first):
        values = np.array(sorted(range(first, first + 10), key=lambda value: value % 3))
        return [(values, (values % 3).searchsorted(range(5)))]

    assert [*shuffle(split, [0, 10, 20], np.ndarray.tolist)] == [*([*range(b, 30, 3)] for b in range(3)), []]


def test_strings_are_found_cut_and_blanked(tiny_memory):
    strings = Strings.of([None, "ant", "béé", "cat" * 500])
    assert [strings.find(word) for word in ("béé", "bee", "zoo")] == [2, -1, -1]
    assert strings.cut(2, 1, 3) == "é"
    assert strings.blank(np.array([1, 2])).tolist() == ["", "", "", "cat" * 500]


def test_groups_keep_their_rows_in_order_and_leave_out_minus_one():
    rows, bounds = Groups.by(np.array([2, -1, 0, 2]), 3).take(np.array([2, -1, 1, 0]))
    assert (rows.tolist(), bounds.tolist()) == ([0, 3, 2], [0, 2, 2, 2, 3])


def test_small_blocks_and_numbers_past_32_bits_do_not_change_a_model(invented, model, monkeypatch):
    monkeypatch.setattr("saywhy.arrays.MOST_IN_32_BITS", len(model._state.fitted.segment.archive))
    monkeypatch.setattr("saywhy.mining.evidence.BLOCK_REVIEWS", 100)
    monkeypatch.setattr("saywhy.index.discounting.BUCKET_REVIEWS", 100)
    monkeypatch.setattr("saywhy.ranking.fitted.LARGE", 100)
    wide = saywhy.fit(*invented)
    assert wide._state.fitted.segment.opinions.postings.bounds.dtype == np.int64
    for query in {"user": "u7", "context": "family"}, {"text": "quiet, with a good breakfast"}:
        assert wide.recommend(**query) == model.recommend(**query)
    assert wide.item("h3") == model.item("h3")
