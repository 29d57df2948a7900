import logging

import numpy as np
import pandas as pd
import pytest
from methods.terms.corpora import ask, corpus_of
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.sparse import csr_array

from saywhy.matrices import entries
from saywhy.methods.terms import Rules
from saywhy.methods.terms import apriori as ours


def baskets(seed):
    table = np.random.default_rng(seed).random((64, 9)) < 0.4
    return table, csr_array(table, dtype=np.float32)


def supports(levels):
    return {
        frozenset(s): n for level in levels for s, n in zip(level.items.tolist(), level.support, strict=True)
    }


@pytest.mark.parametrize(("seed", "block"), [(0, 1 << 22), (1, 100)])
def test_item_sets_agree_with_mlxtend(seed, block, monkeypatch):
    monkeypatch.setattr(ours, "_BLOCK_CELLS", block)
    table, transactions = baskets(seed)
    theirs = apriori(pd.DataFrame(table), min_support=3 / 64, max_len=4)
    assert theirs["itemsets"].map(len).max() == 4
    expected = dict(zip(theirs["itemsets"], theirs["support"] * 64, strict=True))
    assert supports(ours.frequent_sets(transactions, 3, 4)) == expected


def test_rules_agree_with_mlxtend():
    table, transactions = baskets(2)
    theirs = association_rules(
        apriori(pd.DataFrame(table), min_support=3 / 64, max_len=4), min_threshold=0.45
    )
    rows = theirs[["antecedents", "consequents", "confidence"]].itertuples(index=False)
    expected = {(given, min(then)): confidence for given, then, confidence in rows if len(then) == 1}
    rules = ours.RuleSet.of(transactions, 3, 4, 0.45)
    found = {
        (frozenset(entries(rules.antecedents, row)[0].tolist()), item): confidence
        for (row, item), confidence in rules.confidence.todok().items()
    }
    assert found == pytest.approx(expected)


def test_too_many_sets_raise_the_support(monkeypatch):
    monkeypatch.setattr(ours, "_BLOCK_CELLS", 100)
    transactions = baskets(3)[1]
    pairs = ours.frequent_sets(transactions, 1, 2, most=10)[1]
    assert 0 < len(pairs.items) <= 10
    assert supports([pairs]) == supports(ours.frequent_sets(transactions, pairs.support.min(), 2)[1:])


def test_an_antecedent_of_two_items_fires_only_for_both():
    liked = [[0, 1, 2]] * 3 + [[0, 3]] * 3 + [[1]] * 3 + [[0, 1], [0]]
    user = [user for user, items in enumerate(liked) for _ in items]
    corpus = corpus_of(user, sum(liked, []), [5] * len(user))  # noqa: RUF017
    scorer = Rules().fit(corpus).method
    assert scorer.score(ask(corpus, 9, 10))[:, 2:] == pytest.approx(
        np.array([[3 / 4, 3 / 8], [3 / 8, 3 / 8]])
    )
    claim = scorer.explain(ask(corpus, 9)).describe(0, 2)
    assert claim[1:3] == ("liked by 75% of the people who liked {items}", (0, 1))


def test_terms_as_transactions_widen_the_coverage(caplog):
    chess, cooking = [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]
    corpus = corpus_of(range(4), range(4), [5] * 4, [chess, cooking, chess, cooking])
    with caplog.at_level(logging.INFO, "saywhy"):
        scorer = Rules(mix=0.25).fit(corpus).method
    assert "cover 100% of the items; those from users alone cover 0%" in caplog.text
    assert scorer.score(ask(corpus, 0)).tolist() == [[0, 0, 0.75, 0]]
