import logging

import networkx as nx
import numpy as np
import polars as pl
import pytest
from methods.terms.corpora import ask, corpus_of, random_corpus
from scipy.sparse import csr_array, random_array
from scipy.special import expit

import saywhy
from saywhy.methods import parse_method
from saywhy.methods.popular import Popular
from saywhy.methods.terms import ItemKnn
from saywhy.methods.terms.authority import pagerank
from saywhy.methods.terms.network import forward, gradients, layer_size, train

SPECS = ["recrank", "recrank:terms=adjectives", "rules:rerank=network,rerank_terms=none"] + [
    f"{method}:rerank={rerank}"
    for method in ("item-knn", "user-knn", "rules")
    for rerank in ("none", "authority", "network", "recrank")
]


@pytest.mark.parametrize("spec", SPECS)
def test_parts_add_up_and_a_stranger_gets_the_popular_items(spec):
    corpus = random_corpus(5)
    scorer, users = parse_method(spec).fit(corpus), [3, -1, 0, 7]
    scores = scorer.score(ask(corpus, *users))
    for user, row in zip(users, scores, strict=True):
        explanation = scorer.explain(ask(corpus, user))
        assert explanation.parts.sum(axis=0) == pytest.approx(row, abs=1e-6)
        for item in np.flatnonzero(row > 0):
            assert any(explanation.describe(part, item) for part in range(len(explanation.parts)))
    likes = Popular().fit(corpus).likes
    assert scores[1] == pytest.approx(likes / likes.max())


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize(("user", "rating"), [(-1, 5), (0, 1), (0, np.nan)])
def test_one_review_and_an_item_with_none(spec, user, rating):
    corpus = corpus_of([user], [0], [rating], n_items=2)
    assert np.isfinite(parse_method(spec).fit(corpus).score(ask(corpus, user, -1))).all()


@pytest.mark.parametrize("seed", range(3))
def test_pagerank_agrees_with_networkx(seed):
    edges = random_array((40, 40), density=0.04, rng=seed).tocsr()
    graph = nx.from_scipy_sparse_array(edges, create_using=nx.DiGraph)
    assert pagerank(edges) == pytest.approx(
        list(nx.pagerank(graph, tol=1e-12, max_iter=999).values()), abs=1e-7
    )


def test_authority_multiplies_the_first_score():
    corpus = corpus_of([0, 0, 0], [0, 1, 2], [5] * 3, mentions=[[0, 0, 1], [0, 0, 1], [0, 0, 0]])
    first, reranked = (ItemKnn(rerank=r).fit(corpus).score(ask(corpus, 0)) for r in ("none", "authority"))
    # Items 0 and 1 have some rank x, and item 2 has x + 0.85·2x.
    assert reranked[0] == pytest.approx(first[0] * [1 / 2.7, 1 / 2.7, 1])


def test_reasons_name_the_mentions_and_the_shared_words():
    texts = {
        "a": "The banjos and fiddles shine, though less than on Paper Lanterns.",
        "b": "The banjos and fiddles are lovely.",
        "c": "The drums and sirens are louder than on Paper Lanterns.",
        "d": "The drums and sirens are harsh.",
    }
    reviews = [
        {"user": item + n, "item": item, "rating": 5, "text": texts[item]} for item in texts for n in "12"
    ]
    items = pl.DataFrame({"item": [*texts], "name": ["Low Tide", "Paper Lanterns", "Iron Hour", "Night Bus"]})
    model = saywhy.fit(reviews, items, method="item-knn:rerank=authority")
    best = model.recommend("a1", explain=True)[0]
    said = [part.text.partition(": ")[2] for part in best.parts]
    assert best.item == "b"
    assert "Named in 2 reviews of other items" in said
    assert any(
        text.startswith("Like Low Tide: reviewers describe both as") and '"fiddles"' in text for text in said
    )


def test_authority_says_when_there_are_no_names(caplog):
    with caplog.at_level(logging.INFO, "saywhy"):
        saywhy.fit([{"item": "a", "text": "Fine."}], method="item-knn:rerank=authority")
    assert "no names to look for" in caplog.text


def test_backpropagation_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    inputs = csr_array(rng.random((4, 5)))
    weights = [rng.normal(size=shape) for shape in [(5, 3), 3, (3, 2), 2, (4, 2), 4]]

    def loss():
        outputs = expit(forward(inputs, weights)[1] @ weights[4].T + weights[5])
        return -np.log(np.where(np.eye(4), outputs, 1 - outputs)).sum()

    for weight, gradient in zip(weights, gradients(inputs, weights), strict=True):
        for cell in np.ndindex(weight.shape):
            before = loss()
            weight[cell] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[cell], abs=1e-4)
            weight[cell] -= 1e-7


def test_the_network_learns_each_item_and_is_less_sure_of_twins():
    inputs = csr_array(np.eye(300, dtype=np.float32)[[0] * 9 + list(range(300))])
    weights = train(inputs, (40, 60), epochs=20)
    outputs = expit(forward(inputs, weights)[1] @ weights[4].T + weights[5])
    assert outputs.argmax(axis=1)[10:].tolist() == list(range(10, 309))
    assert outputs.diagonal()[:10].max() < np.median(outputs.diagonal()[10:]) / 2


def test_a_layer_has_the_components_that_cover_half_the_variance():
    # 42 equally spread points lie in 41 dimensions of equal variance.
    assert layer_size(csr_array(np.eye(42, dtype=np.float32))) == 21
