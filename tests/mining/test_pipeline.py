from collections import Counter
from dataclasses import fields, is_dataclass

import numpy as np
import polars as pl
import pytest
from scipy.sparse import issparse

import saywhy
from saywhy import spool
from saywhy.data import read_catalog, read_reviews
from saywhy.data.reviews import Reviews
from saywhy.mining import Mining, parts, stances, vocabulary
from saywhy.mining.pipeline import batch_of, mine, opinions_table, sample
from saywhy.text.stopwords import STOP_WORDS
from saywhy.text.tokens import Tag


def reviews_of(*texts, **columns):
    return read_reviews(
        pl.DataFrame({"item": [f"i{n}" for n in range(len(texts))], "text": texts, **columns})
    )


def in_partitions(reviews, size):
    frame, whole = reviews.collect(), Reviews.of(reviews.collect()[:0])
    for start in range(0, len(frame), size):
        whole = whole.extend(Reviews.of(frame[start : start + size]))
    return whole


def plain(value):
    if is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in fields(value)]
    if issparse(value):
        return [value.shape, value.indptr.tolist(), value.indices.tolist(), value.data.tolist()]
    return value.tolist() if isinstance(value, np.ndarray) else value


@pytest.fixture(scope="module")
def reviews(invented):
    return read_reviews(invented[0]).filter(np.arange(len(read_reviews(invented[0]))) < 300)


@pytest.fixture(scope="module")
def miner(reviews):
    return Mining.of(miner="paper", domain="hotel").learn(sample(reviews))


@pytest.fixture
def mined(miner):
    return lambda reviews, **options: mine(reviews, miner, read_catalog(None, reviews), **options)


def test_terms_are_the_counts_of_content_words(reviews, mined):
    evidence, frame = mined(reviews), reviews.collect()
    tokens = batch_of(frame["text"].to_list(), titles=frame["title"].to_list()).tokens
    review = np.arange(len(frame)).repeat(np.diff(tokens.sentence_bounds[tokens.text_bounds[::2]]))
    expected = Counter(
        (row, tokens.stems[word], tag or Tag.ADVERB)
        for row, word, tag in zip(review.tolist(), tokens.word.tolist(), tokens.tag.tolist(), strict=True)
        if (form := tokens.words[word]).isalnum() and not form.isdigit() and len(form) > 1
        if form not in STOP_WORDS and (tag or form in ("near", "across", "opposite", "beside"))
    )
    terms, cells = (
        [*zip(evidence.vocabulary.stems.tolist(), evidence.vocabulary.tags, strict=True)],
        evidence.terms.tocoo(),
    )
    assert terms == sorted(set(terms))
    assert evidence.terms.has_canonical_format
    assert {(r, *terms[c]): n for r, c, n in zip(cells.row, cells.col, cells.data, strict=True)} == expected


def test_sentences_list_their_words_with_position_and_stance(mined):
    text = "The room was not clean, sadly. We saw the Café. If only it had a pool table."
    evidence = mined(reviews_of(text))
    cells = evidence.sentence_words
    words = [evidence.words[word] for word in evidence.column_word[cells.indices]]
    assert words == ["room", "clean", "sadly", "saw", "cafe", "only", "pool", "table"]
    assert (cells.data & 255).tolist() == [2, 5, 9, 2, 4, 2, 6, 7]
    stance = dict(zip(words, cells.data >> 8, strict=True))
    assert [word for word in words[:2] if stances.IS_NEGATED[stance[word]]] == ["clean"]
    assert [word for word in words if stances.IS_DOUBTFUL[stance[word]]] == ["only", "pool", "table"]
    assert stances.SIDE[stance["room"]] == stances.CRITICISED
    roles = [stances.ROLE[stance[word]] for word in ("room", "cafe", "pool", "table")]
    assert roles == [stances.NOUN, stances.NAME, stances.MODIFIER, stances.HEAD]


def test_counts_stop_at_255(mined):
    assert mined(reviews_of("The pool. " * 300)).terms.data.tolist() == [255]


def test_partitions_batches_and_spilling_change_nothing(reviews, miner, mined, monkeypatch):
    expected, table = plain(mined(reviews)), opinions_table(reviews, miner)
    cut = in_partitions(reviews, 70)
    assert plain(mined(cut)) == expected
    monkeypatch.setattr(parts, "BATCH_BYTES", 5_000)
    monkeypatch.setattr(spool, "SPILL_BYTES", 1_000)
    assert plain(mined(cut)) == expected
    assert opinions_table(cut, miner).equals(table)


def test_a_given_vocabulary_gains_no_terms(mined):
    known = mined(reviews_of("The pool and the garden.")).vocabulary
    later = mined(reviews_of("The gardens and the zebra.", "The zebra."), vocabulary=known)
    assert later.vocabulary is known
    assert later.terms.toarray().tolist() == [[1, 0], [0, 0]]


def test_rare_terms_are_pruned_from_large_corpora(mined, monkeypatch):
    reviews = in_partitions(
        reviews_of("The pool and the zebra.", "The pools.", "The bar.", "The bar, the pools."), 1
    )
    assert mined(reviews).vocabulary.words.tolist() == ["bar", "pools", "zebra"]
    monkeypatch.setattr(vocabulary, "least_reviews", lambda n: 2)
    assert mined(reviews).terms.toarray().tolist() == [[0, 1], [0, 1], [1, 0], [1, 1]]
    monkeypatch.setattr(vocabulary, "MOST_TERMS", 1)
    assert mined(reviews).vocabulary.words.tolist() == ["pools"]


def test_an_endless_vocabulary_is_held_in_bounded_memory(mined, monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_WORDS", 10)
    evidence = mined(in_partitions(reviews_of(*(f"The pool and the zebra{n}." for n in range(60))), 2))
    assert len(evidence.vocabulary) <= 10
    assert evidence.terms[:, [0]].sum() == 60


def test_other_languages_give_terms_and_no_opinions(mined):
    evidence = mined(
        reviews_of("Questo è un ottimo hotel con la piscina e il servizio.", None, rating=[5, 4])
    )
    assert evidence.readable.tolist() == [False, True]
    assert "ottimo" in evidence.vocabulary.words.tolist()
    assert not len(evidence.opinions.score)


def test_no_reviews(miner, mined):
    none = read_reviews([])
    assert mined(none).terms.shape == (0, 0)
    assert opinions_table(none, miner).is_empty()
    assert len(sample(none)[0].rating) == 0


def test_opinions_have_character_offsets(miner):
    texts = [None, "😀 Café! " + "We walked on. " * 700 + "With our kids, the “room” was great."]
    table = opinions_table(reviews_of(*texts, title=["Rude staff", None]), miner)
    assert table.columns == [
        "row",
        "topic",
        "aspect",
        "score",
        "confidence",
        "contexts",
        "term",
        "start",
        "end",
        "language",
    ]
    assert table.select("row", "aspect", "start").row(0) == (0, "service", None)
    row, _, aspect, score, _, contexts, _, start, end, _ = table.row(-1)
    assert (row, aspect, score > 0, contexts, texts[1][start:end]) == (1, "room", True, ["family"], "room")


def test_the_sample_is_bounded_even_and_repeatable():
    reviews = reviews_of(
        *(f"Stay number {n:04} was good." for n in range(1_000)), rating=[1] * 500 + [5] * 500
    )
    reviews = in_partitions(reviews, 100)
    (batch,), (again,) = sample(reviews, 1_200), sample(reviews, 1_200)
    assert 1_000 < len(batch.tokens.word) < 1_500
    assert batch.rating.mean() == 3
    assert batch.tokens.words == again.tokens.words
    assert len(sample(reviews)[0].rating) == 1_000


@pytest.mark.parametrize("texts", [["The pool", "The pools"], ["The pools", "The pool"]])
def test_a_terms_spelling_does_not_depend_on_the_order_of_equally_common_ones(texts):
    model = saywhy.fit([{"item": "inn", "text": text} for text in texts], method="popular")
    assert model._state.fitted.vocabulary.words.tolist() == ["pool"]
