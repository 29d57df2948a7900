import numpy as np


def test_every_review_together_accounts_for_every_count(model):
    segment = model._state.fitted.segment
    index, rows = segment.opinions, np.random.default_rng(0).permutation(len(segment.archive))
    assert index.counts.sum(axis=0).all()
    total = np.zeros_like(index.counts)
    for some in np.array_split(rows, 5):
        cells, amounts = index.counts_of(some, segment.archive.item[some])
        total[cells] += amounts
    assert np.array_equal(total, index.counts)
