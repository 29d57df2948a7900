"""The fitted model: a method's scorer, and the indexes that every method shares."""

from concurrent.futures import wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, one_blas_thread
from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.data.events import SCHEMA
from saywhy.index.aspects import AspectStats, TopicStats
from saywhy.index.corpus import Corpus, Records
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.events import Events
from saywhy.index.highlights import HighlightIndex
from saywhy.index.segment import Segment, condensed
from saywhy.index.topic_names import topic_names
from saywhy.index.word_classes import WordClasses, common_nouns
from saywhy.index.word_vectors import WordVectors
from saywhy.methods.base import Method, Scorer
from saywhy.methods.contextual import Population, context_weights, fit_population
from saywhy.mining.evidence import Evidence, Vocabulary
from saywhy.mining.miner import Miner
from saywhy.spool import release
from saywhy.text.language import READABLE
from saywhy.workers import Threads, offload, remote, setting

LARGE = 2_000_000  # With more reviews, the method's memory is not added to that of the indexes.


@dataclass(frozen=True)
class FittedModel(Stored):
    catalog: Catalog
    segment: Segment
    miner: Miner
    vocabulary: Vocabulary
    scorer: Scorer
    aspect_stats: AspectStats
    topic_stats: TopicStats
    word_classes: WordClasses
    highlights: HighlightIndex
    topic_names: dict[str, dict[str, str]]
    language: str  # That of most of the reviews that can be read
    events: Events
    embeddings: ItemEmbeddings
    word_vectors: WordVectors
    population: Population
    context_weights: Array  # aspects × contexts
    discounted: tuple[Segment, ...] = ()  # Reviews that count only in their writers' histories

    @classmethod
    def of(
        cls,
        reviews: Reviews,
        archive: Archive,
        miner: Miner,
        corpus: Corpus,
        method: Method,
        discounted: Reviews | None,
        with_text: bool,
    ) -> Self:
        """Of `reviews`, only the text is read. The `discounted` ones are archived `with_text`, or without."""
        evidence, catalog = corpus.evidence, corpus.catalog
        # Each step has parts that take one core, and so two run side by side. None waits for a later one.
        with one_blas_thread(), Threads(2) as steps:
            start = partial(steps.submit, offload)
            ranker = None if len(corpus.records) > LARGE else steps.submit(_ranker, corpus, method)
            word_classes = start(_word_classes, corpus)
            indexed = steps.submit(lambda: offload(_indexed, archive, corpus, word_classes.result()))
            plain = start(WordVectors.of, evidence)
            population, weights = start(fit_population, corpus), start(context_weights, evidence)
            other = discounted and start(_segment, discounted, catalog, miner, evidence.vocabulary, with_text)
            aspect_stats = start(AspectStats.of, corpus)
            languages = start(_languages, evidence, miner, reviews)
            used = steps.submit(lambda: offload(plain.result().with_usage, indexed.result()[0].words))
            if not ranker:
                wait([used, population, weights, aspect_stats, languages, other or used])
                release()
                ranker = steps.submit(_ranker, corpus, method)
            scorer, embeddings, records = ranker.result()
            vectors = offload(used.result().with_items, embeddings, evidence.vocabulary)
        (segment, topic_stats, highlights), (language, names) = indexed.result(), languages.result()
        return cls(
            catalog=corpus.catalog,
            segment=replace(segment, records=records),
            miner=miner,
            vocabulary=evidence.vocabulary,
            scorer=scorer,
            aspect_stats=aspect_stats.result(),
            topic_stats=topic_stats,
            topic_names=names,
            language=language,
            word_classes=word_classes.result(),
            highlights=highlights,
            events=Events.of(SCHEMA.to_frame(), corpus.catalog) if corpus.events is None else corpus.events,
            embeddings=embeddings,
            word_vectors=vectors,
            population=population.result(),
            context_weights=weights.result(),
            discounted=(other.result(),) if other else (),
        )

    @property
    def all_segments(self) -> tuple[Segment, ...]:
        return self.segment, *self.discounted

    def segment_of(self, reviews: Reviews, catalog: Catalog) -> Segment:
        return _segment(reviews, catalog, self.miner, self.vocabulary, with_text=True)

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        return _corpus(reviews, catalog, self.miner, self.vocabulary)


def _corpus(reviews: Reviews, catalog: Catalog, miner: Miner, vocabulary: Vocabulary) -> Corpus:
    from saywhy.mining.pipeline import mine

    return Corpus.of(reviews, catalog, mine(reviews, miner, catalog, vocabulary))


def _segment(
    reviews: Reviews, catalog: Catalog, miner: Miner, vocabulary: Vocabulary, with_text: bool
) -> Segment:
    return Segment.of(Archive.of(reviews, catalog, with_text), _corpus(reviews, catalog, miner, vocabulary))


def _ranker(corpus: Corpus, method: Method) -> tuple[Scorer, ItemEmbeddings, Records]:
    def fit() -> tuple[Scorer, ItemEmbeddings, Records]:
        scorer = method.fit(corpus)
        return scorer, corpus.embeddings, condensed(corpus, scorer.condense)

    if type(method).__module__.startswith("saywhy."):
        return offload(fit)
    with setting(remote, None):  # The workers may not have a user's own class.
        return fit()


def _indexed(
    archive: Archive, corpus: Corpus, classes: WordClasses
) -> tuple[Segment, TopicStats, HighlightIndex]:
    segment = Segment.of(archive, corpus)
    stats = TopicStats.of(corpus, segment.opinions)
    return segment, stats, HighlightIndex.of(segment, stats, classes)


def _word_classes(corpus: Corpus) -> WordClasses:
    return WordClasses.of(corpus.evidence.topics, corpus.evidence.vocabulary, common_nouns(corpus))


def _languages(evidence: Evidence, miner: Miner, reviews: Reviews) -> tuple[str, dict[str, dict[str, str]]]:
    commonest = np.argmax([np.count_nonzero(evidence.language == n) for n in range(len(READABLE))])
    return READABLE[commonest], topic_names(evidence, miner, reviews)
