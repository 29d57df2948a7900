"""One split, mined: what the methods learn from, and what they are asked."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, turns
from saywhy.data import Reviews, read_catalog
from saywhy.data.splits import REPEAT_REVIEWS, Split, items_reviewed
from saywhy.evaluation.plan import Plan
from saywhy.fitting import discounted_rows, prepare
from saywhy.index.corpus import Corpus, Records
from saywhy.matrices import top
from saywhy.methods.base import Scorer
from saywhy.mining import Mining
from saywhy.mining.miner import Miner
from saywhy.mining.pipeline import mine
from saywhy.ranking.batch import BATCH_CELLS
from saywhy.workers import map_in_order

TAIL = 0.2  # The rarely reviewed items together have this share of the training reviews.

SEGMENTS = {
    "all": "every case",
    "new": "users who reviewed under five items in all",
    "repeat": "users who reviewed five items or more",
    "returning": "users with a review in the training set",
    "first": "users with no review in the training set",
    "context": "cases that name a context",
    "rare": "the least reviewed items, which together have a fifth of the training reviews",
}


@dataclass(frozen=True)
class Cases:
    """Held-out likes. A user's cases that share their contexts are one query, and get one list."""

    user: Array  # Per query: a number that is the same in every fold.
    query: Array  # Per case, as are the rest.
    item: Array  # -1 for an item that is not in the catalogue.
    segments: dict[str, Array]


@dataclass(frozen=True)
class Fold:
    train: Reviews
    counted: Reviews  # As in a fit, the others count only in their writers' histories.
    discounted: Records
    writers: Array  # The user's number for each counted review, and then for each discounted one
    miner: Miner
    corpus: Corpus
    cases: Cases
    user_ids: pl.Series  # Per query, as are the next two.
    users: Array  # The user's number among the writers, or -1.
    contexts: Array

    @classmethod
    def of(cls, reviews: Reviews, items: Any, split: Split, mining: Mining, plan: Plan) -> Self:
        """Mine a split's training reviews, and make its cases. Nothing else reads the held-out reviews."""
        train, everyone = reviews.filter(split.train), reviews.user_codes.astype(np.int64)
        catalog = read_catalog(items, train)
        discounted = discounted_rows(train)
        counted = train.filter(~discounted)
        miner, corpus = prepare(counted, catalog, mining, mentions=True)
        rest = train.filter(discounted)
        records = Records.of(rest, catalog, mine(rest, miner, catalog, corpus.evidence.vocabulary))
        writers = np.append(train.user_codes[~discounted], train.user_codes[discounted])

        tested = np.random.default_rng(plan.seed).permutation(np.unique(everyone[split.cases]))[: plan.sample]
        held = split.cases & np.isin(everyone, tested)
        test = reviews.filter(held)
        contexts = _contexts(test, miner, corpus) if plan.contexts else np.zeros(len(test), np.uint32)
        _, first, query = np.unique(everyone[held] << 32 | contexts, return_index=True, return_inverse=True)
        in_corpus = np.full(everyone.max() + 2, -1)
        in_corpus[everyone[split.train]] = train.user_codes

        users, item = in_corpus[everyone[held]], catalog.codes(test.table["item"])
        repeat = items_reviewed(reviews)[held] >= REPEAT_REVIEWS
        segments = {
            "all": np.ones(len(test), bool),
            "new": ~repeat,
            "repeat": repeat,
            "returning": users >= 0,
            "first": users < 0,
            "context": contexts != 0,
            "rare": np.append(_long_tail(corpus), True)[item],
        }
        cases = Cases(everyone[held][first], query, item, segments)
        return cls(
            train,
            counted,
            records,
            writers,
            miner,
            corpus,
            cases,
            test.table["user"].gather(first),
            users[first],
            contexts[first],
        )

    @cached_property
    def queries(self) -> pl.DataFrame:
        """A table of `query`, `user` and `context`. An id holds a hash of the split, so it fits no other."""
        domain = self.miner.domain
        named = [",".join(domain.context_names(bits)) or None for bits in self.contexts.tolist()]
        table = pl.DataFrame({"user": self.user_ids, "context": pl.Series(named, dtype=pl.String)})
        content = self.train.table.select("user", "item").write_csv() + table.write_csv()
        digest = sha256(content.encode()).hexdigest()[:6]
        return table.select(pl.format(f"q{digest}-{{}}", pl.int_range(pl.len())).alias("query"), pl.all())

    @cached_property
    def vectors(self) -> Array:
        """The item embeddings, by which a list's diversity is measured."""
        return self.corpus.embeddings.vectors

    def shuffled(self, seed: int) -> Corpus:
        """The corpus with each text moved to a random review, so that it tells nothing of item or user."""
        frame, catalog = self.counted.collect(), self.corpus.catalog
        order = np.random.default_rng(seed).permutation(len(frame))
        moved = Reviews.of(frame.with_columns(pl.col("title", "text").gather(order)))
        reviews = replace(self.counted, partitions=moved.partitions, bounds=moved.bounds)
        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, mentions=True))

    def histories(self, corpus: Corpus) -> Corpus:
        """The corpus with the discounted reviews too, which queries take their histories from."""
        records = corpus.records.extend(self.discounted) if len(self.discounted) else corpus.records
        return replace(corpus, records=records, user=self.writers, n_users=len(self.train.users))

    def lists(self, scorer: Scorer, corpus: Corpus, queries: Array, n: int, seed: int) -> tuple[Array, Array]:
        """Queries × n: the best unseen items of the whole catalogue, and their scores.

        Ties fall at random, and -1 pads a list that runs out of items.
        """
        items, scores = np.full((len(queries), n), -1, np.int32), np.zeros((len(queries), n), np.float32)
        rng, size = np.random.default_rng(seed), max(BATCH_CELLS // corpus.n_items, 1)
        # In the order of their contexts, so that a batch needs few of a method's tables.
        order = np.argsort(self.contexts[queries], kind="stable")
        blocks = [order[start : start + size] for start in range(0, len(order), size)]

        histories = self.histories(corpus)

        def score(block: Array) -> Array:
            batch = histories.queries(self.users[queries[block]], self.contexts[queries[block]])
            scored = scorer.score(batch)
            scored[batch.owner, batch.history.item] = -np.inf
            return scored

        for block, scored in zip(blocks, map_in_order(score, blocks), strict=True):
            rows, best = top(scored, n, rng=rng)
            places = block[rows], turns(rows)
            items[places], scores[places] = best, scored[rows, best]
        return items, scores


def _contexts(test: Reviews, miner: Miner, corpus: Corpus) -> Array:
    """Each review's contexts: those of its context column, or else those mined from its text."""
    mined = mine(test, miner, corpus.catalog, corpus.evidence.vocabulary).review_contexts
    labels = test.table["context"]
    declared = {label: miner.domain.contexts_in(label) for label in labels.drop_nulls().unique()}
    return np.array([declared.get(*pair) for pair in zip(labels, mined, strict=True)], np.uint32)


def _long_tail(corpus: Corpus) -> Array:
    """Whether each item is rarely reviewed. Items with equal counts fall on the same side."""
    counts = np.bincount(corpus.records.item, minlength=corpus.n_items)
    rising = np.sort(counts)
    return counts < rising[np.searchsorted(rising.cumsum(), TAIL * counts.sum(), side="right")]
