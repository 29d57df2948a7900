from math import prod

import numpy as np
import pytest
from methods.contextual.planted import ask, corpus_of, random_reviews

from saywhy.methods.contextual import Contextual, Freer, Prefilter, Simpler, context_weights

REVIEWS = random_reviews(7)


@pytest.fixture(scope="module")
def corpus():
    return corpus_of(REVIEWS, 13)


def item_means(review_score, counts=lambda sentences: True):
    """Eq. 15."""
    return [
        np.mean([review_score(s) for _, reviewed, _, s in REVIEWS if reviewed == item and counts(s)] or [0])
        for item in range(13)
    ]


def freer(own):
    """Eq. 20."""
    return lambda sentences: sum(own[k] * score for _, found in sentences for _, k, score in found)


@pytest.mark.parametrize("contexts", [1, 3, 6, 7])
@pytest.mark.parametrize("method", [Contextual(), Simpler(alpha=2.0), Contextual("lrm", alpha="aspect")])
def test_equations_13_to_15_match_a_plain_loop(corpus, method, contexts):
    scorer, query = method.fit(corpus), ask(corpus, [3], contexts)
    own = scorer.preferences.weights(query)[0]

    def review_score(sentences):
        return sum(
            prod(1 + scorer.alpha[k, c] * scorer.weights[k, c] for c in range(3) if contexts >> c & 1)
            * (own[k] * score * bool(labels & contexts))
            for labels, found in sentences
            for _, k, score in found
        )

    assert scorer.score(query)[0] == pytest.approx(item_means(review_score))


@pytest.mark.parametrize(
    ("method", "contexts"), [(Freer(), 5), (Freer("lrm"), 0), (Prefilter(), 0), (Contextual(), 0)]
)
def test_equation_20_serves_freer_and_any_query_with_no_context(corpus, method, contexts):
    scorer, query = method.fit(corpus), ask(corpus, [3], contexts)
    assert scorer.score(query)[0] == pytest.approx(item_means(freer(scorer.preferences.weights(query)[0])))


@pytest.mark.parametrize("contexts", [2, 5])
def test_equation_21_averages_the_whole_reviews_that_match(corpus, contexts):
    scorer, query = Prefilter().fit(corpus), ask(corpus, [3], contexts)
    expected = item_means(
        freer(scorer.preferences.weights(query)[0]), lambda s: any(labels & contexts for labels, _ in s)
    )
    assert scorer.score(query)[0] == pytest.approx(expected)


def test_the_methods_take_their_own_context_weights(corpus):
    for method, weighting in [
        (Simpler(alpha=1.0), "frequency"),
        (Contextual(alpha=1.0, weighting="ig"), "ig"),
    ]:
        assert np.array_equal(method.fit(corpus).weights, context_weights(corpus.evidence, weighting))


def test_a_batch_of_mixed_contexts_scores_as_its_queries_explain(corpus):
    scorer, users, contexts = Contextual().fit(corpus), [1, -1, 2, 1], [1, 6, 0, 6]
    for scores, user, asked in zip(scorer.score(ask(corpus, users, contexts)), users, contexts, strict=True):
        parts = scorer.explain(ask(corpus, [user], asked)).parts
        assert parts.shape == (3, 13)
        assert parts.sum(axis=0) == pytest.approx(scores)


@pytest.mark.parametrize("method", [Freer("lrm"), Prefilter(), Simpler(), Contextual()])
@pytest.mark.parametrize("sentences", [[], [(1, [(0, 0, 1)])]])
@pytest.mark.parametrize("rating", [5, np.nan])
def test_one_review_gives_finite_scores(method, sentences, rating):
    tiny = corpus_of([(-1, 0, rating, sentences)], 1)
    assert np.isfinite(method.fit(tiny).score(ask(tiny, [-1, -1], [0, 1]))).all()
