from itertools import pairwise

import numpy as np
import pytest
from methods.terms.corpora import ask, corpus_of, dense, random_corpus

from saywhy.methods.terms import RecRank
from saywhy.methods.terms.profiles import Profiles

ALPHA, BETA, GAMMA = 0.2, 0.5, 0.3


def whole_graph(corpus, with_terms):
    """M̂ over users, items, rating values and terms, with where each kind starts."""
    by_user, by_item, stars, terms = dense(corpus)
    kinds = [by_user, by_item, (np.unique(stars)[:, None] == stars) * 1.0, terms.T[: 99 * with_terms]]
    bounds = np.cumsum([0, *map(len, kinds)])
    matrix = np.vstack(kinds) @ np.vstack(kinds).T
    for start, end in pairwise(bounds):
        matrix[start:end, start:end] = 0
    matrix[bounds[1] : bounds[2], bounds[1] : bounds[2]] = (by_item @ corpus.evidence.mentions.toarray()).T
    for start, end in pairwise(bounds):
        matrix[start:end] /= matrix[start:end].sum(axis=0).clip(1)
    return matrix / matrix.sum(axis=0), bounds


def iterate(matrix, preference):
    """The paper's Algorithm 1, from a random start."""
    weights = np.random.default_rng(0).random(len(matrix))
    for _ in range(200):
        weights = ALPHA * weights + BETA * matrix @ weights + GAMMA * preference / preference.sum()
        weights /= weights.sum()
    return weights


@pytest.mark.parametrize(("seed", "terms"), [(0, "nouns"), (1, "nouns"), (2, "none")])
def test_scores_agree_with_the_iteration_on_the_dense_matrix(seed, terms):
    corpus = random_corpus(seed)
    by_user, _, stars, counts = dense(corpus)
    matrix, bounds = whole_graph(corpus, terms != "none")
    anyone, expected = iterate(matrix, np.ones(len(matrix))), []
    for user, own in enumerate(by_user > 0):
        preference = np.zeros(len(matrix))
        preference[user] = 1
        above = stars[own] > stars[own].mean()
        preference[bounds[1] + corpus.records.item[own][above | ~above.any()]] = 1
        if terms != "none":
            written = counts[own].sum(axis=0)
            order = np.lexsort(((counts > 0).sum(axis=0), -written))
            preference[bounds[3] + order[: (np.count_nonzero(written) + 1) // 2]] = 1
        expected.append((iterate(matrix, preference) - anyone)[bounds[1] : bounds[2]])
    scorer = RecRank(terms=terms, damping=BETA / (BETA + GAMMA)).fit(corpus)
    assert scorer.score(ask(corpus, *range(corpus.n_users))) == pytest.approx(np.array(expected), abs=1e-5)


def test_favoured_items_are_above_the_owners_mean_or_all_equal():
    corpus = corpus_of([0, 0, 0, 1, 1, 1], [0, 1, 2] * 2, [5, 4, 3, 2.1, 2.1, 2.1])
    assert Profiles.of_users(corpus).above_mean().toarray().tolist() == [[1, 0, 0], [1, 1, 1]]


def test_factors_are_positive_and_keep_the_order_of_the_scores():
    corpus = random_corpus(3)
    recrank, query = RecRank().fit(corpus).method, ask(corpus, 4)
    scores, factors = recrank.score(query), recrank.factors(query)
    assert scores.min() < 0 < factors.min() < factors.max() < 1
    assert factors.argsort().tolist() == scores.argsort().tolist()
