"""The fitted model: a method's scorer, and the indexes that every method shares."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, one_blas_thread
from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.data.events import SCHEMA
from saywhy.index.aspects import AspectStats, TopicStats
from saywhy.index.corpus import Corpus
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.events import Events
from saywhy.index.segment import Segment
from saywhy.index.topic_names import topic_names
from saywhy.index.word_vectors import WordVectors
from saywhy.methods.base import Method, Scorer
from saywhy.methods.contextual import Population, context_weights, fit_population
from saywhy.mining.evidence import Vocabulary
from saywhy.mining.miner import Miner
from saywhy.spool import release
from saywhy.text.language import READABLE


@dataclass(frozen=True)
class FittedModel(Stored):
    catalog: Catalog
    segment: Segment
    miner: Miner
    vocabulary: Vocabulary
    scorer: Scorer
    aspect_stats: AspectStats
    topic_stats: TopicStats
    topic_names: dict[str, dict[str, str]]
    language: str  # That of most of the reviews that can be read
    events: Events
    embeddings: ItemEmbeddings
    word_vectors: WordVectors
    population: Population
    context_weights: Array  # aspects × contexts
    discounted: tuple[Segment, ...] = ()  # Reviews that count only in their writers' histories

    @classmethod
    def of(cls, archive: Archive, miner: Miner, corpus: Corpus, method: Method) -> Self:
        evidence = corpus.evidence
        with one_blas_thread():
            # These steps take a core each. The method takes all, and most memory, so it runs alone.
            with ThreadPoolExecutor(1) as aside:
                weights = aside.submit(context_weights, evidence)
                population = aside.submit(fit_population, corpus)
                aspect_stats = aside.submit(AspectStats.of, corpus)
                word_vectors = aside.submit(WordVectors.of, evidence)
                segment = Segment.of(archive, corpus)
                topic_stats = TopicStats.of(corpus, segment.opinions)
            release()
            scorer, embeddings = method.fit(corpus), corpus.embeddings
        return cls(
            catalog=corpus.catalog,
            segment=segment,
            miner=miner,
            vocabulary=evidence.vocabulary,
            scorer=scorer,
            aspect_stats=aspect_stats.result(),
            topic_stats=topic_stats,
            topic_names=topic_names(evidence, miner, archive),
            language=READABLE[np.bincount(evidence.language, minlength=1)[: len(READABLE)].argmax()],
            events=Events.of(SCHEMA.to_frame(), corpus.catalog) if corpus.events is None else corpus.events,
            embeddings=embeddings,
            word_vectors=word_vectors.result(),
            population=population.result(),
            context_weights=weights.result(),
        )

    @property
    def all_segments(self) -> tuple[Segment, ...]:
        return self.segment, *self.discounted

    def segment_of(self, reviews: Reviews, catalog: Catalog) -> Segment:
        return Segment.of(Archive.of(reviews, catalog), self.mine(reviews, catalog))

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        from saywhy.mining.pipeline import mine

        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, self.vocabulary))
