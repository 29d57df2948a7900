"""From reviews to a fitted model."""

from concurrent.futures import Executor, ThreadPoolExecutor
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
from saywhy.mining.evidence import Evidence
from saywhy.mining.miner import Miner
from saywhy.progress import log
from saywhy.ranking.fitted import FittedModel
from saywhy.spool import chunks


def prepare(
    reviews: Reviews,
    catalog: Catalog,
    mining: Mining,
    executor: Executor | None = None,
    mentions: bool = False,
) -> tuple[Miner, Corpus]:
    """Learn the domain from a sample of the reviews, then mine them all."""
    from saywhy.mining.pipeline import mine, sample

    miner = mining.learn(sample(reviews, mining.sample_tokens, executor))
    evidence = mine(reviews, miner, catalog, executor=executor, mentions=mentions)
    return miner, Corpus.of(reviews, catalog, evidence)


def learn(
    reviews: Reviews,
    catalog: Catalog,
    spec: str,
    mining: Mining,
    executor: Executor | None = None,
    events: pl.DataFrame | None = None,
) -> FittedModel:
    method = parse_method(spec)
    discounted = discounted_rows(reviews, executor)
    counted = reviews.filter(~discounted) if discounted.any() else reviews
    # Copying the text mostly waits for the disk, which mining leaves idle.
    with ThreadPoolExecutor(1) as aside:
        archive = aside.submit(Archive.of, counted, catalog)
        miner, corpus = prepare(counted, catalog, mining, executor, method.reads_mentions)
    _report(corpus.evidence)
    if events is not None and len(events):
        corpus = corpus.with_events(Events.of(events, catalog), counted.users)
        if unknown := np.count_nonzero(catalog.codes(events["item"]) < 0):
            log.info(f"Events about items that are neither listed nor reviewed do not count: {unknown:,}.")
    fitted = FittedModel.of(archive.result(), miner, corpus, method)
    if not discounted.any():
        return fitted
    return replace(fitted, discounted=(fitted.segment_of(reviews.filter(discounted).compacted(), catalog),))


def discounted_rows(reviews: Reviews, executor: Executor | None) -> Array:
    """A mask of the reviews that count only in their writers' histories."""
    from saywhy.index.discounting import copied, repeated, sketches

    earlier = repeated(reviews.table)
    copies = copied(reviews.table, sketches(reviews, executor), earlier, bool(reviews.table["user"].count()))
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


def _report(evidence: Evidence) -> None:
    opinions, count = evidence.opinions, len(evidence.readable)
    opined = np.zeros(count, bool)
    for rows in chunks(len(opinions.score)):
        opined[evidence.sentences.review[opinions.sentence[rows][opinions.score[rows] != 0]]] = True
    with_context = np.count_nonzero(evidence.review_contexts)
    log.info(f"{opined.mean():.0%} of reviews gave an opinion, and {with_context / count:.0%} a context.")
    if foreign := count - np.count_nonzero(evidence.readable):
        log.info(f"{foreign:,} reviews are in languages that cannot be read, and count as ratings and terms.")
