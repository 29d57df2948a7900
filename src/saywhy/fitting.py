"""From reviews to a fitted model. On a cluster, each step that is offloaded runs in a worker."""

from dataclasses import replace

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.index.corpus import Corpus
from saywhy.index.events import Events
from saywhy.methods import parse_method
from saywhy.mining import Mining
from saywhy.mining.miner import Miner
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.spool import releasing
from saywhy.workers import Threads, offload


def prepare(
    reviews: Reviews, catalog: Catalog, mining: Mining, mentions: bool = False
) -> tuple[Miner, Corpus]:
    """Learn the domain from a sample of the reviews, then mine them all."""
    from saywhy.mining.pipeline import mine, sample

    miner = mining.learn(sample(reviews, mining.sample_tokens))
    return miner, Corpus.of(reviews, catalog, mine(reviews, miner, catalog, mentions=mentions))


def learn(
    reviews: Reviews,
    catalog: Catalog,
    spec: str,
    mining: Mining,
    events: pl.DataFrame | None = None,
    with_text: bool = True,
) -> FittedModel:
    """A model that will read its quotes from files need not be `with_text`."""
    method = parse_method(spec)
    counted, discounted = offload(_split, reviews)
    with Threads(1) as aside:
        archive = aside.submit(offload, Archive.of, counted, catalog, with_text)
        miner, corpus = offload(_mined, counted, catalog, mining, method.reads_mentions, events)
    counted = replace(counted, table=counted.table[["rating"]])  # The other columns are a large copy.
    return FittedModel.of(counted, archive.result(), miner, corpus, method, discounted, with_text)


def _split(reviews: Reviews) -> tuple[Reviews, Reviews | None]:
    """The reviews that count, and any that are discounted."""
    rows = discounted_rows(reviews)
    return (reviews.filter(~rows), reviews.filter(rows).compacted()) if rows.any() else (reviews, None)


def discounted_rows(reviews: Reviews) -> Array:
    """A mask of the reviews that count only in their writers' histories."""
    from saywhy.index.discounting import copied, repeated, sketches

    earlier = repeated(reviews.table)
    copies = copied(reviews.table, sketches(reviews), earlier, bool(reviews.table["user"].count()))
    for mask, cause in (
        (earlier, "their writer has a later review of the item"),
        (copies, "they copy another review of the item"),
    ):
        if mask.any():
            item, count = reviews.table["item"].filter(mask).value_counts().sort("count", "item").row(-1)
            log.info(
                f"Reviews kept but discounted, since {cause}: {mask.sum():,} ({count:,} of item {item!r})."
            )
    return earlier | copies


def _mined(
    reviews: Reviews, catalog: Catalog, mining: Mining, mentions: bool, events: pl.DataFrame | None
) -> tuple[Miner, Corpus]:
    miner, corpus = prepare(reviews, catalog, mining, mentions)
    _report(corpus)
    if events is not None and len(events):
        corpus = corpus.with_events(Events.of(events, catalog), reviews.users)
        if unknown := np.count_nonzero(catalog.codes(events["item"]) < 0):
            log.info(f"Events about items that are neither listed nor reviewed do not count: {unknown:,}.")
    return miner, corpus


def _report(corpus: Corpus) -> None:
    evidence, count = corpus.evidence, len(corpus.records)
    opined = np.zeros(count, bool)
    for _, rows in releasing(evidence.blocks()):
        opined[evidence.review_of(rows)[evidence.opinions.score[rows] != 0]] = True
    with_context = np.count_nonzero(evidence.review_contexts)
    log.info(f"{opined.mean():.0%} of reviews gave an opinion, and {with_context / count:.0%} a context.")
    if foreign := count - np.count_nonzero(evidence.readable):
        log.info(f"{foreign:,} reviews are in languages that cannot be read, and count as ratings and terms.")
