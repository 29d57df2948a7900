from dataclasses import replace

import numpy as np
import pytest
from methods.terms.corpora import ask, corpus_of, dense, random_corpus
from scipy.sparse import random_array
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from saywhy.methods.terms import ItemKnn, UserKnn, item_knn
from saywhy.methods.terms.profiles import Profiles, TermSet
from saywhy.methods.terms.space import principal_components
from saywhy.text.tokens import Tag


def similarities(ratings, counts, mix, components):
    """λ·cos(ratings) + (1 − λ)·cos(PCA of terms), written out."""
    weighted = normalize(np.log1p(counts) * np.log((len(counts) + 1) / (counts > 0).sum(axis=0)))
    centred = weighted - weighted.mean(axis=0)
    points = centred @ np.linalg.svd(centred)[2][:components].T
    return mix * cosine_similarity(ratings) + (1 - mix) * cosine_similarity(points).clip(0)


def nearest_only(similarity, count):
    return np.where(similarity >= np.sort(similarity, axis=1)[:, [-count]], similarity, 0)


@pytest.mark.parametrize(("seed", "mix", "neighbours"), [(0, 0.3, 3), (1, 0.0, 9), (2, 1.0, 9)])
def test_item_scores_follow_the_formula(seed, mix, neighbours):
    corpus = random_corpus(seed)
    by_user, by_item, stars, terms = dense(corpus)
    ratings = by_user * stars @ by_item.T
    similarity = similarities(ratings.T, by_item @ terms, mix, 4)
    np.fill_diagonal(similarity, 0)
    scorer = ItemKnn(mix=mix, components=4, neighbours=neighbours).fit(corpus).method
    expected = ratings / 5 @ nearest_only(similarity, neighbours)
    assert scorer.score(ask(corpus, *range(corpus.n_users))) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("seed", "mix", "neighbours"), [(0, 0.3, 3), (1, 0.0, 14), (2, 1.0, 14)])
def test_user_scores_follow_the_formula(seed, mix, neighbours):
    corpus = random_corpus(seed)
    by_user, by_item, stars, terms = dense(corpus)
    ratings = by_user * stars @ by_item.T
    has_news = (ratings == 0) * 1.0 @ (ratings >= 4).T > 0
    similarity = similarities(ratings, by_user @ terms, mix, 4) * has_news
    scorer = UserKnn(mix=mix, components=4, neighbours=neighbours).fit(corpus).method
    expected = nearest_only(similarity, neighbours) @ (ratings >= 4)
    assert scorer.score(ask(corpus, *range(corpus.n_users))) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("mix", [0.0, 0.5, 1.0])
def test_in_a_large_catalogue_items_are_compared_within_clusters_and_by_shared_reviewers(monkeypatch, mix):
    rng, item = np.random.default_rng(0), np.arange(1_200) % 600
    terms = rng.poisson(4 * rng.random((20, 30))[item % 20] ** 4)
    corpus = corpus_of(rng.integers(400, size=1_200), item, rng.integers(1, 6, 1_200), terms)
    method, users = ItemKnn(mix=mix, components=20, neighbours=8), ask(corpus, *range(50))
    exact = method.fit(corpus).method.score(users)
    monkeypatch.setattr(item_knn, "SETTINGS", replace(item_knn.SETTINGS, compared_items=100))
    monkeypatch.setattr(item_knn, "BLOCK_ITEMS", 32)
    found = method.fit(corpus).method.score(users)
    assert np.isclose(found, exact, atol=1e-4)[exact > 0].mean() > 0.97


def test_terms_reach_an_item_that_shares_no_reviewer():
    chess, cooking = [3, 2, 0, 0], [0, 0, 2, 3]
    corpus = corpus_of([0, 1, 2, 3], [0, 1, 2, 3], [5] * 4, [chess, cooking, chess, cooking])
    assert not ItemKnn(terms="none").fit(corpus).method.score(ask(corpus, 0)).any()
    explanation = ItemKnn().fit(corpus).explain(ask(corpus, 0))
    assert explanation.parts.sum(axis=0).argmax() == 2
    claim = explanation.describe(1, 2)
    assert (claim.items, sorted(claim.terms)) == ((0,), [0, 1])


def test_people_are_said_to_like_both_only_if_they_did():
    corpus = corpus_of([0, 1, 1, 2, 2], [0, 0, 1, 0, 2], [5, 5, 4, 5, 1])
    describe = ItemKnn().fit(corpus).explain(ask(corpus, 0)).describe
    assert describe(0, 1)[1:3] == ("liked by people who liked {items}", (0,))
    assert describe(0, 2)[1:3] == ("reviewed by people who reviewed {items}", (0,))


@pytest.mark.parametrize(
    ("kind", "most", "expected"),
    [
        ("none", 9, []),
        ("nouns", 9, [1, 0]),
        ("nouns", 1, [0]),
        ("adjectives", 9, [2]),
        ("both", 9, [1, 2, 0]),
    ],
)
def test_terms_are_the_commonest_of_their_kind_that_two_reviews_use(kind, most, expected):
    counts = [[1, 1, 1, 1, 9], [1, 1, 1, 1, 0], [1, 0, 0, 1, 0]]
    corpus = corpus_of(
        [0] * 3, [0] * 3, [5] * 3, counts, [Tag.NOUN, Tag.NOUN, Tag.ADJECTIVE, Tag.VERB, Tag.NOUN]
    )
    assert TermSet.of(corpus, kind, most).terms.tolist() == expected


def test_counts_do_not_overflow_and_two_reviews_of_an_item_give_their_mean(monkeypatch):
    monkeypatch.setattr("saywhy.methods.terms.profiles._CHUNK_REVIEWS", 1)
    corpus = corpus_of([0, 0], [0, 0], [5, 2], [[200], [200]])
    users = Profiles.of_users(corpus)
    assert TermSet.of(corpus, "nouns", 9).counts(users).toarray().tolist() == [[400]]
    assert users.ratings().toarray().tolist() == [[3.5]]


def test_components_of_a_large_matrix_agree_with_an_exact_svd():
    matrix = random_array((400, 320), density=0.05, dtype=np.float32, rng=0).tocsr()
    singular = np.linalg.svd(matrix.toarray() - matrix.toarray().mean(axis=0), compute_uv=False)
    shares = principal_components(matrix, 5)[2]
    assert shares == pytest.approx(singular[:5] ** 2 / (singular**2).sum(), rel=1e-3)


def test_many_equal_reviews_have_no_components():
    corpus = corpus_of(range(400), range(400), [5] * 400, np.ones((400, 400)))
    assert np.isfinite(ItemKnn().fit(corpus).score(ask(corpus, 0))).all()
