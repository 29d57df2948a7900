from itertools import combinations
from math import log2

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score

from saywhy.evaluation.fold import SEGMENTS, Cases
from saywhy.evaluation.metrics import CaseSubset, ListScores, coverage, diversity, ranks
from saywhy.evaluation.statistics import holm, interval, paired_p, summarise


def cases_of(user, query, item):
    segments = {name: np.full(len(item), name == "all") for name in SEGMENTS}
    return Cases(np.array(user), np.array(query), np.array(item), segments)


def relevance(cases, lists, n):
    subset = CaseSubset.of([cases], cases.segments["all"])
    return subset.relevance(ranks(np.array(lists), cases.query, cases.item), n)


def test_equations_22_and_23_and_the_list_metrics_by_hand():
    # User 4 has two lists, and user 9 has one. Item -1 is not in the catalogue, and must not match padding.
    cases = cases_of(user=[4, 4, 9], query=[0, 0, 0, 1, 2], item=[5, 7, 8, 2, -1])
    found = relevance(cases, [[5, 6, 7, 8], [1, 2, 3, 4], [1, -1, -1, -1]], 3)
    first = (1 + 1 / 2) / (1 + 1 / log2(3) + 1 / 2)
    assert {metric: values[0] for metric, values in found.items()} == pytest.approx(
        {
            "hit": 3 / 4,
            "mrr": (1 + 1 / 3 + 0 + 1 / 2) / 4,
            "ndcg": (first + 1 / log2(3)) / 2,
            "precision": (2 / 3 + 1 / 3) / 2,
            "recall": (2 / 3 + 1) / 2,
            "f": (2 / 3 + 1 / 2) / 2,
        }
    )
    assert all(values[1] == 0 for values in found.values())


@pytest.mark.parametrize("n", [1, 5, 12])
def test_ndcg_agrees_with_scikit_learn(n):
    rng = np.random.default_rng(n)
    scores, wanted = rng.random((30, 20)), rng.random((30, 20)) < 0.3
    wanted[:, 0] = True
    found = relevance(cases_of(range(30), *np.nonzero(wanted)), np.argsort(-scores), n)
    assert found["ndcg"].mean() == pytest.approx(ndcg_score(wanted, scores, k=n))


def test_diversity_is_one_less_the_mean_cosine_of_pairs():
    vectors = np.random.default_rng(0).random((6, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def plain(*items):
        return 1 - np.mean([vectors[a] @ vectors[b] for a, b in combinations(items, 2)])

    found = diversity(np.array([[3, 1, 0, 5], [2, 4, -1, -1]]), vectors, [1, 3, 4])
    expected = [[0, 0], [plain(3, 1, 0), plain(2, 4)], [plain(3, 1, 0, 5), plain(2, 4)]]
    assert found == pytest.approx(np.array(expected), abs=1e-6)


def test_coverage_counts_distinct_items():
    assert coverage(np.array([[0, 1, 2], [0, 3, -1]]), 8, [1, 2, 3]) == [1 / 8, 3 / 8, 4 / 8]


def test_intervals_and_p_values_agree_with_scipy():
    first, second = np.random.default_rng(1).random((2, 25))
    assert interval(first) == pytest.approx(
        (first.mean(), *stats.ttest_1samp(first, 0).confidence_interval())
    )
    assert paired_p(first - second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert interval(first[:1]) == (first[0], 0, 1)
    assert paired_p(first - first) == paired_p(first[:1]) == 1


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.6, 0.011, 0.7])) == pytest.approx([0.12, 0.05, 1, 0.05, 1])


def test_a_user_counts_once_however_many_folds_and_cases_they_have():
    folds = [cases_of([0, 1], [0, 0, 0, 1], [0, 1, 2, 3]), cases_of([0, 2], [0, 1], [3, 0])]

    def marks(*items):
        return [ListScores.of(np.array([items] * 2), cases, np.eye(4), [3]) for cases in folds]

    results, tests = summarise(folds, {"a": marks(0, 1, 2), "b": marks(3, -1, -1)}, [3], [("a", "b")])
    assert results.filter(method="a", metric="hit").select("value", "users").row(0) == (
        (3 / 4 + 0 + 1) / 3,
        3,
    )
    assert tests.filter(metric="hit")["difference"].item() == pytest.approx((1 / 2 - 1 + 1) / 3)
    assert tests["p"].min() == 1  # Corrected for the four tests.
