"""All that one fit learns."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

from saywhy.arrays import Array, Stored, one_blas_thread
from saywhy.data import Catalog, Reviews
from saywhy.data.archive import Archive
from saywhy.methods.base import Method, Scorer
from saywhy.methods.contextual import Population, context_weights, fit_population
from saywhy.methods.corpus import Corpus
from saywhy.mining.evidence import Vocabulary
from saywhy.mining.miner import Miner
from saywhy.ranking.likeness import Likeness
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.standing import Standing
from saywhy.ranking.words.index import WordIndex
from saywhy.spool import release


@dataclass(frozen=True)
class Knowledge(Stored):
    catalog: Catalog
    shelf: Shelf
    miner: Miner
    vocabulary: Vocabulary
    scorer: Scorer
    standing: Standing
    likeness: Likeness
    words: WordIndex
    population: Population
    context_weights: Array  # aspects × contexts

    @classmethod
    def of(cls, archive: Archive, miner: Miner, corpus: Corpus, method: Method) -> Self:
        evidence = corpus.evidence
        with one_blas_thread():
            # These steps take a core each. The method takes all, and most memory, so it runs alone.
            with ThreadPoolExecutor(1) as aside:
                weights = aside.submit(context_weights, evidence)
                population = aside.submit(fit_population, corpus)
                words = aside.submit(WordIndex.of, corpus)
                shelf = Shelf.of(archive, corpus, miner)
            release()
            scorer, likeness = method.fit(corpus), Likeness.of(corpus)
        totals = shelf.testimony.totals(corpus.n_items, len(evidence.aspects))
        return cls(
            catalog=corpus.catalog,
            shelf=shelf,
            miner=miner,
            vocabulary=evidence.vocabulary,
            scorer=scorer,
            standing=Standing.of(totals),
            likeness=likeness,
            words=words.result(),
            population=population.result(),
            context_weights=weights.result(),
        )

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        from saywhy.mining.pipeline import mine

        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, self.vocabulary))
