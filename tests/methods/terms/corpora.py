"""Corpora built straight from numbers, so that the formulas are tested apart from mining."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Strings
from saywhy.data.catalog import Catalog
from saywhy.index.corpus import Corpus, Records
from saywhy.mining.evidence import Evidence, Vocabulary
from saywhy.sparse_rows import SparseRows
from saywhy.text.tokens import Tag


def corpus_of(user, item, rating, terms=None, tags=None, mentions=None, n_items=None):
    """A value or row per review. Every term is a noun unless `tags` says otherwise."""
    count, n_items = len(item), n_items or max(item) + 1
    terms = csr_array(np.zeros((count, 0)) if terms is None else terms).astype(np.uint8)
    tags = np.full(terms.shape[1], Tag.NOUN) if tags is None else np.array(tags)
    words = Strings.of([f"term{term:03}" for term in range(len(tags))])
    none, rating = np.zeros(count, np.uint32), np.array(rating, np.float32)
    named = csr_array(np.zeros((count, n_items)) if mentions is None else mentions).astype(np.uint8)
    evidence = Evidence(
        (), (), (), None, None, none, none, Vocabulary(words, tags, words), terms, words, None, None, named
    )
    records = Records(
        np.array(item, np.int32),
        rating,
        rating,
        none,
        np.zeros((count, 0), np.float32),
        SparseRows.of(terms),
        SparseRows.of(terms[:, :0]),
        np.zeros(len(rating), np.uint8),
    )
    ids = [f"i{index:03}" for index in range(n_items)]
    catalog = Catalog(pl.DataFrame({"item": ids, "name": ids}))
    return Corpus(records, np.array(user, np.int32), max(user) + 1, catalog, evidence)


def random_corpus(seed, users=14, items=9, terms=12):
    """Every user and item has reviews, no pair has two, and a few reviews have no user."""
    rng = np.random.default_rng(seed)
    reviewed = rng.random((users, items)) < 0.3
    reviewed[0] = False
    reviewed[np.arange(users), np.arange(users) % items] = True
    user, item = np.nonzero(reviewed)
    user, item = np.append(user, [-1] * 3), np.append(item, rng.integers(items, size=3))
    mentions = (rng.random((len(item), items)) < 0.06) & (np.arange(items) != item[:, None])
    counts = rng.poisson(0.5, (len(item), terms))
    counts[:2] += 1
    return corpus_of(user, item, rng.integers(1, 6, len(item)), counts, mentions=mentions)


def ask(corpus, *users):
    return corpus.queries(np.array(users), np.zeros(len(users), np.uint32))


def dense(corpus):
    """Users × reviews and items × reviews, as 0 or 1; the ratings; reviews × terms."""
    by_user = np.arange(corpus.n_users)[:, None] == corpus.user
    by_item = np.arange(corpus.n_items)[:, None] == corpus.records.item
    return by_user * 1.0, by_item * 1.0, corpus.records.rating, corpus.records.terms.tocsr().toarray() * 1.0
