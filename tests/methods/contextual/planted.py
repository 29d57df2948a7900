"""Corpora built straight from numbers, so that the equations are tested apart from mining."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Strings
from saywhy.data.catalog import Catalog
from saywhy.index.corpus import Corpus, Records
from saywhy.mining.evidence import Evidence, Opinions, Sentences, Vocabulary
from saywhy.sparse_rows import SparseRows


def corpus_of(reviews, items, aspects=3, contexts=3):
    """From (user, item, rating, sentences). A sentence is (contexts, [(term, aspect, score), ...])."""
    sentences = [(row, *sentence) for row, review in enumerate(reviews) for sentence in review[3]]
    found = [(index, *opinion) for index, sentence in enumerate(sentences) for opinion in sentence[2]]

    def column(rows, index, dtype):
        return np.array([row[index] for row in rows], dtype)

    review, labels = column(sentences, 0, np.int32), column(sentences, 1, np.uint32)
    sentence, term = column(found, 0, np.int32), column(found, 1, np.int32)
    aspect, score = column(found, 2, np.uint8), column(found, 3, np.float32)
    review_contexts = np.zeros(len(reviews), np.uint32)
    np.bitwise_or.at(review_contexts, review, labels)
    sums = np.zeros((len(reviews), aspects), np.float32)
    np.add.at(sums, (review[sentence], aspect), score)
    terms = csr_array((len(reviews), 0), dtype=np.uint8)
    evidence = Evidence(
        aspects=tuple(f"aspect {k}" for k in range(aspects)),
        contexts=tuple(f"context {c}" for c in range(contexts)),
        topics=(),
        sentences=Sentences(review, review * 0, review * 0, labels, review * 0.0, review * 0),
        opinions=Opinions(
            sentence,
            term * 0 - 1,
            aspect,
            score,
            score * 0,
            score * 0,
            labels[sentence],
            term,
            *[term * 0] * 4,
        ),
        review_contexts=review_contexts,
        language=np.zeros(len(reviews), np.uint8),
        vocabulary=Vocabulary(Strings.of([]), np.zeros(0, np.uint8), Strings.of([])),
        terms=terms,
        words=Strings.of([]),
        column_word=np.zeros(0, np.int32),
        sentence_words=csr_array((len(sentences), 0), dtype=np.uint16),
        mentions=csr_array((len(reviews), items)),
    )
    user, rating = column(reviews, 0, np.int32), column(reviews, 2, np.float32)
    records = Records(
        column(reviews, 1, np.int32),
        rating,
        rating * np.nan,
        review_contexts,
        sums,
        SparseRows.of(terms),
        SparseRows.of(terms),
        np.zeros(len(rating), np.uint8),
    )
    catalog = Catalog(pl.DataFrame({"item": [f"i{i:05}" for i in range(items)], "name": None}))
    return Corpus(records, user, int(user.max()) + 1, catalog, evidence)


def random_reviews(seed, count=150, users=25, items=12):
    """Three aspects of three terms each, and three contexts. Some reviews lack a user or a rating."""
    rng = np.random.default_rng(seed)

    def sentence():
        terms = rng.integers(9, size=rng.integers(4))
        return int(rng.choice([0, 0, 1, 1, 2, 3, 4, 6])), [(t, t % 3, rng.integers(-4, 5) / 4) for t in terms]

    def review():
        sentences = [sentence() for _ in range(rng.integers(5))]
        return rng.integers(-1, users), rng.integers(items), rng.choice([1, 3, 4, 5, np.nan]), sentences

    return [review() for _ in range(count)]


def rated_by(weights, lengths, noise, rng):
    """Reviews whose ratings are their authors' weights times their opinions, around 3 stars."""
    reviews = []
    for user, length in enumerate(lengths):
        for opinions in rng.normal(size=(length, weights.shape[1])):
            sentence = (0, [(k, k, score) for k, score in enumerate(opinions)])
            reviews.append((user, 0, 3 + weights[user] @ opinions + rng.normal(0, noise), [sentence]))
    return corpus_of(reviews, 1, weights.shape[1])


def ask(corpus, users, contexts=0):
    return corpus.queries(np.array(users), np.broadcast_to(np.uint32(contexts), len(users)))
