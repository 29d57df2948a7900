"""All that one fit learns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from saywhy.arrays import Array, Stored
from saywhy.data import Catalog, Reviews
from saywhy.methods.base import Method, Scorer
from saywhy.methods.contextual import Population, context_weights, fit_population
from saywhy.methods.corpus import Corpus
from saywhy.mining.evidence import Vocabulary
from saywhy.mining.miner import Miner
from saywhy.progress import track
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
    def of(cls, reviews: Reviews, miner: Miner, corpus: Corpus, method: Method) -> Self:
        evidence = corpus.evidence
        steps: dict[str, Callable[[], Any]] = {
            "scorer": lambda: method.fit(corpus),
            "likeness": lambda: Likeness.of(corpus),
            "shelf": lambda: Shelf.of(reviews, corpus, miner),
            "words": lambda: WordIndex.of(corpus),
            "population": lambda: fit_population(corpus),
            "context_weights": lambda: context_weights(evidence),
        }
        learned = {}
        for name, step in track(steps.items(), "Learning"):
            release()
            learned[name] = step()
        standing = Standing.of(learned["shelf"].testimony.totals(corpus.n_items, len(evidence.aspects)))
        return cls(corpus.catalog, miner=miner, vocabulary=evidence.vocabulary, standing=standing, **learned)

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        from saywhy.mining.pipeline import mine

        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, self.vocabulary))
