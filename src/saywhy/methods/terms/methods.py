"""The settings of the four methods."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from annotated_types import Interval

from saywhy.index.corpus import Corpus
from saywhy.methods.base import Method, Scorer
from saywhy.methods.popular import Popular
from saywhy.methods.terms.authority import Authority
from saywhy.methods.terms.item_knn import ItemNeighbours
from saywhy.methods.terms.network import Network
from saywhy.methods.terms.profiles import TermKind, TermSet
from saywhy.methods.terms.recrank import RecRankScorer, graph_terms
from saywhy.methods.terms.reranking import PopularityFallback, Reranked, Reranker
from saywhy.methods.terms.rules import MergedRules
from saywhy.methods.terms.user_knn import UserNeighbours

Share = Annotated[float, Interval(ge=0, le=1)]
Components = Annotated[int, Interval(ge=1, le=1_000)]
Neighbours = Annotated[int, Interval(ge=1, le=10_000)]


@dataclass(frozen=True)
class _TermsMethod(Method):
    terms: TermKind = "nouns"
    vocabulary: Annotated[int, Interval(ge=1, le=50_000)] = 5_000  # The most terms; the paper has 4,864.
    damping: Annotated[float, Interval(gt=0, le=0.95)] = 0.625  # RecRank's β / (β + γ)

    reads_mentions: ClassVar[bool] = True

    def _recrank(self, corpus: Corpus, kind: TermKind) -> RecRankScorer:
        terms = TermSet.of(corpus, kind, min(self.vocabulary, graph_terms(corpus.n_items)))
        return RecRankScorer.of(corpus, terms, self.damping)


@dataclass(frozen=True)
class RecRank(_TermsMethod):
    def fit(self, corpus: Corpus) -> Scorer:
        return PopularityFallback(self._recrank(corpus, self.terms), Popular().fit(corpus))


@dataclass(frozen=True)
class _TwoStages(_TermsMethod):
    """A first list from ratings and terms, which may then be re-ranked."""

    mix: Share = 0.5  # λ, the weight of ratings against terms
    rerank: Literal["none", "authority", "network", "recrank"] = "none"
    rerank_terms: TermKind = "both"
    epochs: Annotated[int, Interval(ge=1, le=1_000)] = 10  # The network's.

    def fit(self, corpus: Corpus) -> Scorer:
        terms = TermSet.of(corpus, self.terms, self.vocabulary)
        scorer = self._first(corpus, terms, self.mix if len(terms) else 1.0)
        if self.rerank != "none":
            scorer = Reranked(scorer, self._reranker(corpus))
        return PopularityFallback(scorer, Popular().fit(corpus))

    @abstractmethod
    def _first(self, corpus: Corpus, terms: TermSet, mix: float) -> Scorer: ...

    def _reranker(self, corpus: Corpus) -> Reranker:
        if self.rerank == "authority":
            return Authority.of(corpus)
        if self.rerank == "network":
            return Network.of(corpus, TermSet.of(corpus, self.rerank_terms, self.vocabulary), self.epochs)
        return self._recrank(corpus, self.rerank_terms)


@dataclass(frozen=True)
class ItemKnn(_TwoStages):
    components: Components = 200
    neighbours: Neighbours = 300

    def _first(self, corpus: Corpus, terms: TermSet, mix: float) -> Scorer:
        return ItemNeighbours.of(corpus, terms, mix, self.components, self.neighbours)


@dataclass(frozen=True)
class UserKnn(_TwoStages):
    components: Components = 64
    neighbours: Neighbours = 100

    def _first(self, corpus: Corpus, terms: TermSet, mix: float) -> Scorer:
        return UserNeighbours.of(corpus, terms, mix, self.components, self.neighbours)


@dataclass(frozen=True)
class Rules(_TwoStages):
    support: Annotated[int, Interval(ge=1, le=1_000_000)] = 3  # The fewest transactions that hold a set.
    confidence: Share = 0.01
    size: Annotated[int, Interval(ge=2, le=4)] = 3  # The most items in a rule, its consequent included.

    def _first(self, corpus: Corpus, terms: TermSet, mix: float) -> Scorer:
        return MergedRules.of(corpus, terms, mix, self.support, self.size, self.confidence)
