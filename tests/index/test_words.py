import numpy as np
import pytest

import saywhy
from saywhy.index import inversion
from saywhy.index.passages import quote_of
from saywhy.text.phrases import split

ROWS = [  # Invented
    {"item": "b", "time": "2020-01-01", "text": "The café was quiet. A quiet, quiet zorbing hall."},
    {"item": "a", "time": "2020-01-01", "text": "The cafe was closed."},
    {"item": "b", "time": "2021-01-01", "text": "Our sofa was soft. The couch was soft."},
    {"item": "c", "time": "2021-01-01", "text": None, "rating": 4},
]


@pytest.fixture(scope="module")
def fitted():
    return saywhy.fit(ROWS, method="popular")._state.fitted


def sentences_with(segment, index, word):
    return [quote_of(segment.archive, index.passage(s)).text for s in index.postings(word).sentence.tolist()]


def test_postings_are_the_sentences_with_the_word_by_item_and_newest_first(fitted):
    segment, index = fitted.segment, fitted.segment.words
    every = [quote_of(segment.archive, index.passage(s)).text for s in range(len(index.review))]
    assert every[:3] == ["The cafe was closed.", "Our sofa was soft.", "The couch was soft."]
    assert (index.item_sentences.tolist(), index.item_reviews.tolist()) == ([0, 1, 5, 5], [1, 2, 0])
    assert {"cafe", "zorbing"} < set(index.words.tolist())
    for word in index.words.tolist():
        expected = [text for text in every if word in [token.text for token in split(text)]]
        assert sentences_with(segment, index, word) == expected


def test_sums_by_item_are_the_same_for_few_sentences_and_many(fitted):
    by_item = fitted.segment.words.by_item
    assert by_item(np.array([0, 4]), np.array([1.0, 2]), 4).tolist() == [1, 2, 0, 0]
    assert by_item(np.arange(5), np.array([1.0, 2, 3, 4, 5]), 4).tolist() == [1, 14, 0, 0]


def test_an_index_built_in_several_passes_is_the_same(fitted, monkeypatch):
    monkeypatch.setattr(inversion, "PASS_POSTINGS", 3)
    again = saywhy.fit(ROWS, method="popular")._state.fitted.segment.words
    for name in "bounds", "sentence", "stance", "position":
        assert getattr(again, name).tolist() == getattr(fitted.segment.words, name).tolist()


def test_erased_reviews_leave_no_posting_word_or_vector(fitted):
    segment = fitted.segment
    gone = np.array(["zorbing" in text for text in segment.archive.texts.tolist()])
    rest = segment.words.without(gone)
    assert rest.words.tolist() == ["cafe", "closed", "couch", "sofa", "soft"]
    assert sentences_with(segment, rest, "cafe") == ["The cafe was closed."]
    assert sorted(fitted.word_vectors.within(rest).listed) == rest.words.tolist()


def test_neighbours_are_found_for_words_inside_and_outside_the_corpus(fitted):
    assert list(fitted.word_vectors.neighbours("sofa", 2, 0.5)) == ["sofa", "couch"]
    assert list(fitted.word_vectors.neighbours("silent", 3, 0.5)) == ["quiet"]
