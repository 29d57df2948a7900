from dataclasses import replace

import numpy as np
import pytest

import saywhy
from saywhy.index import word_vectors, words
from saywhy.index.passages import quote_of
from saywhy.index.word_usage import usage_counts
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
    sentences = index.postings(word) >> words.SENTENCE_SHIFT
    return [quote_of(segment.archive, index.passage(s)).text for s in sentences.tolist()]


def test_postings_are_the_sentences_with_the_word_by_item_and_newest_first(fitted):
    segment, index = fitted.segment, fitted.segment.words
    every = [quote_of(segment.archive, index.passage(s)).text for s in range(len(index.start))]
    assert every[:3] == ["The cafe was closed.", "Our sofa was soft.", "The couch was soft."]
    assert (index.item_sentences.tolist(), index.item_reviews.tolist()) == ([0, 1, 5, 5], [1, 2, 0])
    assert {"cafe", "zorbing"} < set(index.words.tolist())
    for word in index.words.tolist():
        expected = [text for text in every if word in [token.text for token in split(text)]]
        assert sentences_with(segment, index, word) == expected


def test_sums_by_item_are_the_same_for_few_sentences_and_many(fitted):
    by_item = fitted.segment.words.by_item
    assert by_item(np.array([0, 4]) << 14, np.array([1.0, 2]), 4).tolist() == [1, 2, 0, 0]
    assert by_item(np.arange(5) << 14, np.array([1.0, 2, 3, 4, 5]), 4).tolist() == [1, 14, 0, 0]


@pytest.mark.parametrize("cells", [1, 2, 7, 1 << 16])
def test_a_posting_has_its_item_whatever_the_size_of_the_table(fitted, monkeypatch, cells):
    monkeypatch.setattr(words, "ITEM_TABLE", cells)
    postings = np.arange(5 << 14)
    assert (replace(fitted.segment.words).items_of(postings) == (postings >= 1 << 14)).all()


def test_an_index_in_several_blocks_is_the_same_also_after_each_of_several_erasures(monkeypatch):
    rng = np.random.default_rng(0)
    pool = "sofa couch lamp desk zebra quiet garden tower apple".split()  # noqa: SIM905
    said = [[rng.choice(pool, rng.integers(1, 4)) for _ in range(rng.integers(1, 4))] for _ in range(12)]
    rows = [
        {"item": f"i{n % 3}", "text": " ".join(f"The {' '.join(s)}." for s in text)}
        for n, text in enumerate(said)
    ]
    monkeypatch.setattr(words, "BLOCK", 4)
    index = saywhy.fit(rows, method="popular")._state.fitted.segment.words
    gone = np.zeros(len(rows), bool)
    for row in rng.permutation(len(rows)):
        left = {w: [r for r in np.flatnonzero(~gone) for s in said[r] if w in s] for w in pool}
        assert {w: sorted(index.review_of(index.postings(w) >> 14)) for w in pool} == left
        assert [*map(index.uses, pool)] == [len(left[w]) for w in pool]
        assert index.starting_with("") == sorted(w for w in pool if left[w])
        index, lost = index.without(np.array([row]))
        assert lost == sorted(w for w in pool if {*left[w]} == {row})
        gone[row] = True
    assert not any(array.any() for array in (index.stored, index.words.data, index.length))


def test_erased_reviews_leave_no_posting_word_or_vector(fitted):
    segment = fitted.segment
    gone = np.array(["zorbing" in text for text in segment.archive.texts.tolist()])
    rest, _ = segment.words.without(np.flatnonzero(gone))
    assert rest.starting_with("") == ["cafe", "closed", "couch", "sofa", "soft"]
    assert sentences_with(segment, rest, "cafe") == ["The cafe was closed."]
    lost = set(segment.words.without(np.flatnonzero(gone))[1])
    assert sorted(fitted.word_vectors.without(lost).listed) == rest.starting_with("")


def test_neighbours_are_found_for_words_inside_and_outside_the_corpus(fitted):
    assert list(fitted.word_vectors.neighbours("sofa"))[:2] == ["sofa", "couch"]
    assert next(iter(fitted.word_vectors.neighbours("silent"))) == "quiet"


@pytest.mark.parametrize("erased", [set(), {"couch", "cafe"}])
def test_neighbours_found_by_the_fit_are_those_that_a_scan_finds(fitted, monkeypatch, erased):
    monkeypatch.setattr(word_vectors, "SETTINGS", word_vectors.Settings(tokens_each=2))
    monkeypatch.setattr(word_vectors, "BATCH", 3)
    prepared = saywhy.fit(ROWS, method="popular")._state.fitted.word_vectors.without(erased)
    scanned = fitted.word_vectors.without(erased)
    assert len(scanned.nearest) == 0 < len(prepared.nearest)
    for word in prepared.listed:
        assert prepared.neighbours(word) == pytest.approx(scanned.neighbours(word))


def test_stored_usage_is_that_of_the_index_also_for_words_with_no_vector(fitted):
    index, asked = fitted.segment.words, ["soft", "unheard", "quiet", "sofa"]
    counts = fitted.word_vectors.without({"quiet"}).usage_in(index, asked)
    assert counts[:, 0].tolist() == [2, 0, 2, 1]
    assert counts.tolist() == usage_counts(index, asked).tolist()


@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_sample_is_every_so_many_of_the_postings(fitted, step):
    index = fitted.segment.words
    every = index.starting_with("")
    whole = np.concatenate([index.postings(word) for word in every])
    postings, sizes = index.sample([*every, "unheard"], np.full(len(every) + 1, step))
    assert postings.tolist() == whole[::step].tolist()
    assert sizes.tolist() == [np.isin(index.postings(word), postings).sum() for word in [*every, "unheard"]]
