import json
import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from methods.contextual.planted import ask, corpus_of
from scipy.sparse import block_diag, csr_array, random_array
from sklearn.linear_model import Ridge

from saywhy.methods.ease import Ease, ease_weights

SHARED = Path("../shared")


def test_each_column_is_a_ridge_regression_on_the_others():
    matrix = np.random.default_rng(0).choice([0, 0, 0, 3.0, 5.0], (60, 9))
    weights = ease_weights(csr_array(matrix), 7.0, keep=9).toarray()
    for item in range(9):
        ridge = Ridge(7.0, fit_intercept=False).fit(np.delete(matrix, item, axis=1), matrix[:, item])
        assert weights[:, item] == pytest.approx(np.insert(ridge.coef_, item, 0), abs=1e-5)
    largest = np.abs(weights) >= np.sort(np.abs(weights), axis=0)[-3]
    assert ease_weights(csr_array(matrix), 7.0, keep=3).toarray() == pytest.approx(weights * largest)


def test_blocks_are_exact_when_they_hold_every_linked_item():
    rng = np.random.default_rng(1)
    matrix = block_diag([rng.random((users, 4)) + 0.1 for users in rng.permutation(10) + 5], "csr")
    whole = ease_weights(matrix, 2.0, keep=40).toarray()
    assert ease_weights(matrix, 2.0, keep=40, exact=24).toarray() == pytest.approx(whole, abs=1e-5)


def test_a_large_catalogue_takes_bounded_memory():
    matrix = random_array((20_000, 20_000), density=2e-4, rng=2, format="csr")
    tracemalloc.start()
    weights = ease_weights(matrix, 10.0, keep=20, exact=1_024)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 20_000 < weights.nnz <= 400_000
    assert peak < 50e6  # Dense, it would take 1.6 GB.


def test_twin_items_survive_a_vanishing_penalty():
    assert ease_weights(csr_array(np.ones((500, 2))), 1e-12, keep=2)[0, 1] == pytest.approx(1, abs=0.01)


def test_a_second_review_of_an_item_counts_once_and_strangers_get_the_popular():
    once = [(0, 0, 5, []), (0, 1, 5, []), (1, 0, 5, []), (-1, 2, 5, []), (-1, 2, 5, []), (-1, 2, 5, [])]
    corpus = corpus_of([*once, (1, 0, 1, [])], 4)
    scorer = Ease(penalty=1.0, feedback="reviewed").fit(corpus)
    known, stranger = scorer.score(ask(corpus, [1, -1]))
    assert known[1] == pytest.approx(1 / (2 + 1), abs=1e-5)
    assert np.argsort(-stranger).tolist() == [2, 0, 1, 3]
    assert scorer.explain(ask(corpus, [1])).describe(0, 1).items == (0,)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_it_agrees_with_cornac_on_restaurants():
    train = pl.read_parquet(SHARED / "data/restaurants/train.parquet", columns=["user", "item", "rating"])
    cases = pl.read_parquet(SHARED / "data/restaurants/cases.parquet", columns=["user", "item"])
    both = pl.concat([train, cases], how="diagonal").with_columns(pl.col("user", "item").rank("dense") - 1)
    corpus = corpus_of([(*row, []) for row in both[: len(train)].rows()], both["item"].max() + 1)
    queries = ask(corpus, both["user"][len(train) :].to_list())
    scores = Ease(penalty=10.0, feedback="rating").fit(corpus).score(queries)
    scores[queries.owner, queries.history.item] = -np.inf
    rank = (scores >= scores[np.arange(len(cases)), both["item"][len(train) :]][:, None]).sum(axis=1)
    peer = json.loads((SHARED / "yardstick/peers.json").read_text())["restaurants"]["history"]
    assert np.mean((rank <= 10) / np.log2(rank + 1)) == pytest.approx(peer["ndcg"], rel=0.02)
