from dataclasses import replace

import numpy as np
import pytest

import saywhy
from saywhy.arrays import Strings
from saywhy.index import word_list, word_vectors, words
from saywhy.index.passages import quote_of
from saywhy.index.word_usage import usage_counts
from saywhy.search.matching import adjacent, gap_counts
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
    assert {"cafe", "zorbing"} < set(index.words.starting_with(""))
    for word in index.words.starting_with(""):
        expected = [text for text in every if word in [token.text for token in split(text)]]
        assert sentences_with(segment, index, word) == expected


@pytest.mark.parametrize("cells", [1, 2, 7, 1 << 14])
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
        assert index.words.starting_with("") == sorted(w for w in pool if left[w])
        index, lost = index.without(np.array([row]))
        assert lost == sorted(w for w in pool if {*left[w]} == {row})
        gone[row] = True
    assert not any(array.any() for array in (index.stored, index.length))
    assert {*index.words.lines.tobytes()} == {*b"\0\n"}


@pytest.mark.parametrize("block", [3, 8, 1 << 18])
def test_of_a_long_list_just_the_postings_that_are_asked_for_are_read(monkeypatch, block):
    rng = np.random.default_rng(block)
    rows = [
        {"item": f"i{n}", "text": f"A {' and '.join(rng.choice(['sofa', 'lamp'], 2))}."} for n in range(40)
    ]
    monkeypatch.setattr(words, "BLOCK", block)
    monkeypatch.setattr(words, "LONG", 0)
    monkeypatch.setattr(words, "SEARCH_COST", 0)
    index = saywhy.fit(rows, method="popular")._state.fitted.segment.words
    whole = index.postings("sofa")
    for _ in range(20):
        starts, ends = np.sort(rng.choice(42, 6, replace=False)).reshape(-1, 2).T << 14
        within = ((starts <= whole[:, None]) & (whole[:, None] < ends)).any(axis=1)
        assert index.covering("sofa", starts, ends).tolist() == whole[within].tolist()
        assert index.covering("sofa", starts.repeat(2)).tolist() == [
            p for p in whole if p >> 14 << 14 in starts
        ]


@pytest.mark.parametrize(("signposts", "common"), [(1, 1), (3, 1), (4, 5), (100, 100)])
def test_a_word_list_finds_its_words_also_after_an_erasure(monkeypatch, signposts, common):
    monkeypatch.setattr(word_list, "SIGNPOSTS", signposts)
    monkeypatch.setattr(word_list, "COMMON", common)
    spelled = sorted(a + b + c for a in "abß" for b in ("", "a", "ß") for c in ("", "c"))
    rng = np.random.default_rng(signposts)
    uses, gone = rng.integers(1, 9, len(spelled)), np.sort(rng.choice(len(spelled), 6, replace=False))
    listed, lost = word_list.WordList.of(Strings.of(spelled), uses).without(gone, uses[gone])
    assert lost == [spelled[row] for row in gone]
    for word in [*spelled, "", "0", "bb", "ω"]:
        assert listed.row(word) == (spelled.index(word) if word in spelled and word not in lost else -1)
        assert listed.starting_with(word) == [w for w in spelled if w.startswith(word) and w not in lost]


@pytest.mark.parametrize("most", [3, 7, 100])
def test_a_sample_of_two_words_stands_for_all_their_sentences(most):
    rows = [{"item": f"i{n}", "text": "The sea view. The view." if n < 24 else "A view."} for n in range(30)]
    index = saywhy.fit(rows, method="popular")._state.fitted.segment.words
    postings, step = adjacent(index, "sea", "view", most)
    assert step == 24 // most + 1
    assert abs(step * len(postings) - 24) < step
    assert {*postings} <= {*index.postings("sea")}
    assert gap_counts(index, "view", "sea", most)[-1] == step * len(postings)


def test_erased_reviews_leave_no_posting_word_or_vector(fitted):
    segment = fitted.segment
    gone = np.array(["zorbing" in text for text in segment.archive.texts.tolist()])
    rest, _ = segment.words.without(np.flatnonzero(gone))
    assert rest.words.starting_with("") == ["cafe", "closed", "couch", "sofa", "soft"]
    assert sentences_with(segment, rest, "cafe") == ["The cafe was closed."]
    lost = set(segment.words.without(np.flatnonzero(gone))[1])
    assert sorted(fitted.word_vectors.without(lost).listed) == rest.words.starting_with("")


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
    every = index.words.starting_with("")
    whole = np.concatenate([index.postings(word) for word in every])
    postings, sizes = index.sample([*every, "unheard"], np.full(len(every) + 1, step))
    assert postings.tolist() == whole[::step].tolist()
    assert sizes.tolist() == [np.isin(index.postings(word), postings).sum() for word in [*every, "unheard"]]
