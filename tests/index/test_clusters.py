import numpy as np

from saywhy.index.clusters import Clusters


def test_every_row_is_in_one_small_cluster_even_among_equal_rows():
    vectors = np.random.default_rng(0).normal(size=(3_000, 5)).astype(np.float32)
    vectors[:1_000] = 0
    clusters = Clusters.of(vectors, 10)
    assert sorted(clusters.members.rows) == list(range(3_000))
    assert np.diff(clusters.members.bounds).max() <= 20
    assert np.allclose(clusters.centres[7], vectors[clusters.members[7]].mean(axis=0))


def test_the_nearest_clusters_hold_the_nearest_rows():
    rng = np.random.default_rng(0)
    axis = rng.integers(8, size=800)
    vectors = (np.eye(8)[axis] + rng.normal(0, 0.05, (800, 8))).astype(np.float32)
    clusters = Clusters.of(vectors, 25)
    found = clusters.nearest(clusters.centres[:, 3], np.count_nonzero(axis == 3))
    assert set(found) == set(np.flatnonzero(axis == 3))
    assert len(clusters.nearest(clusters.centres[:, 3], 10_000)) == 800
