import numpy as np
import pytest
from methods.blend.shops import corpus_of, records

from saywhy.arrays import unit


def test_telling_terms_follow_their_formula():
    corpus = corpus_of(records())
    terms = corpus.records.terms.tocsr().toarray()
    weighted = terms / np.sqrt((terms > 0).sum(axis=1, keepdims=True) + 20)
    counts = np.stack([weighted[corpus.records.item == item].sum(axis=0) for item in range(36)])
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    plain = unit(np.maximum(np.sqrt(counts) - np.sqrt(chance), 0))
    assert corpus.embeddings.terms.toarray() == pytest.approx(plain, abs=5e-4)


def test_items_of_one_genre_are_alike_and_vectors_are_computed_once():
    corpus = corpus_of(records())
    vectors, genre = corpus.embeddings.vectors, np.arange(36) // 12
    cosines, same = vectors @ vectors.T, genre[:, None] == genre
    assert cosines[same].min() > 0.5 > 0.1 > cosines[~same].max()
    assert corpus.embeddings.vectors is vectors


def test_folding_in_an_items_own_reviews_gives_its_vector():
    corpus = corpus_of(records())
    folded = corpus.embeddings.fold_in(corpus.records.terms.tocsr()[corpus.records.item == 5])
    assert folded == pytest.approx(corpus.embeddings.vectors[5], abs=1e-3)
