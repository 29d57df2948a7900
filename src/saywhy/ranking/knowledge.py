"""All that one fit learns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from saywhy.arrays import Array, Stored, one_blas_thread
from saywhy.data import Catalog, Reviews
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

T = TypeVar("T")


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
    def of(cls, reviews: Reviews, miner: Miner, corpus: Corpus, method: Method) -> Self:
        evidence = corpus.evidence
        # The order keeps least in memory: what is made early is small, or in files.
        with one_blas_thread(), ThreadPoolExecutor(1) as aside:
            shelf = _afresh(Shelf.of, reviews, corpus, miner)
            scorer, likeness = _afresh(method.fit, corpus), Likeness.of(corpus)
            weights = aside.submit(_afresh, context_weights, evidence)
            population = aside.submit(_afresh, fit_population, corpus)
            words = _afresh(WordIndex.of, corpus)
        totals = shelf.testimony.totals(corpus.n_items, len(evidence.aspects))
        return cls(
            catalog=corpus.catalog,
            shelf=shelf,
            miner=miner,
            vocabulary=evidence.vocabulary,
            scorer=scorer,
            standing=Standing.of(totals),
            likeness=likeness,
            words=words,
            population=population.result(),
            context_weights=weights.result(),
        )

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        from saywhy.mining.pipeline import mine

        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, self.vocabulary))


def _afresh(step: Callable[..., T], *arguments: Any) -> T:
    """Run a step without the mapped pages that earlier ones drew into memory."""
    release()
    return step(*arguments)
