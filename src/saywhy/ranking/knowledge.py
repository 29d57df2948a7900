"""All that one fit learns."""

from dataclasses import dataclass
from typing import Self

from saywhy.arrays import Array, Stored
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
        shelf = Shelf.of(reviews, corpus)
        return cls(
            catalog=corpus.catalog,
            shelf=shelf,
            miner=miner,
            vocabulary=corpus.evidence.vocabulary,
            scorer=method.fit(corpus),
            standing=Standing.of(shelf.testimony.totals(corpus.n_items, len(corpus.evidence.aspects))),
            likeness=Likeness.of(corpus),
            words=WordIndex.of(corpus),
            population=fit_population(corpus),
            context_weights=context_weights(corpus.evidence),
        )

    def mine(self, reviews: Reviews, catalog: Catalog) -> Corpus:
        """Read other reviews as the fitted ones were read."""
        from saywhy.mining.pipeline import mine

        return Corpus.of(reviews, catalog, mine(reviews, self.miner, catalog, self.vocabulary))
