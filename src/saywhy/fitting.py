"""From reviews to a fitted model."""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.index.corpus import Corpus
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

    miner = mining.learn(sample(reviews, executor=executor))
    evidence = mine(reviews, miner, catalog, executor=executor, mentions=mentions)
    return miner, Corpus.of(reviews, catalog, evidence)


def learn(
    reviews: Reviews, catalog: Catalog, spec: str, mining: Mining, executor: Executor | None = None
) -> FittedModel:
    method = parse_method(spec)
    # Copying the text mostly waits for the disk, which mining leaves idle.
    with ThreadPoolExecutor(1) as aside:
        archive = aside.submit(Archive.of, reviews, catalog)
        miner, corpus = prepare(reviews, catalog, mining, executor, method.reads_mentions)
    _report(corpus.evidence)
    return FittedModel.of(archive.result(), miner, corpus, method)


def _report(evidence: Evidence) -> None:
    opinions, count = evidence.opinions, len(evidence.english)
    opined = np.zeros(count, bool)
    for rows in chunks(len(opinions.score)):
        opined[evidence.sentences.review[opinions.sentence[rows][opinions.score[rows] != 0]]] = True
    with_context = np.count_nonzero(evidence.review_contexts)
    log.info(f"{opined.mean():.0%} of reviews gave an opinion, and {with_context / count:.0%} a context.")
    if foreign := count - np.count_nonzero(evidence.english):
        log.info(f"{foreign:,} reviews are in languages that cannot be read, and count as ratings and terms.")
