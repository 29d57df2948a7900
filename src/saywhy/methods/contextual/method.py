"""The paper's method and its three baselines, which differ only in what they leave out."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Interval

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus, Queries
from saywhy.methods.base import Explanation, Method, Scorer
from saywhy.methods.contextual.mixing import Level, TrainingCases, context_factors, learn_alpha
from saywhy.methods.contextual.population import PRIOR, Centre, fit_population
from saywhy.methods.contextual.preferences import LeastSquares, Preferences
from saywhy.methods.contextual.profiles import Matching, Profiles
from saywhy.methods.contextual.weighting import Weighting, context_weights

Alpha = Level | Annotated[float, Interval(ge=0, le=8)]  # How α is learned, or its value.


@dataclass(frozen=True)
class ContextualScorer(Scorer):
    """Eq. 13 and 15: a weight for each aspect, times the items' mean opinions in the query's contexts."""

    preferences: Preferences
    profiles: Profiles
    weights: Array  # w: aspects × contexts
    alpha: Array

    def aspect_weights(self, queries: Queries) -> Array:
        return self.preferences.weights(queries) * context_factors(self.alpha, self.weights, queries.contexts)

    def score(self, queries: Queries) -> Array:
        aspect_weights = self.aspect_weights(queries)
        scores = np.empty((len(queries), self.profiles.n_items))
        for contexts in set(queries.contexts.tolist()):
            rows = queries.contexts == contexts
            scores[rows] = aspect_weights[rows] @ self.profiles.means(contexts)
        return scores

    def explain(self, query: Queries) -> Explanation:
        parts = self.aspect_weights(query).T * self.profiles.means(int(query.contexts[0]))
        return Explanation(parts, lambda part, item: None, starts_with_aspects=True)


@dataclass(frozen=True)
class Freer(Method):
    """Eq. 20: the user's own weights, and no context."""

    preferences: Literal["prm", "lrm"] = "prm"
    prior: Annotated[float, Interval(ge=1e-6, le=1e9)] = PRIOR  # ψ
    centre: Centre = "mean"

    matching: ClassVar[Matching] = "nothing"

    def fit(self, corpus: Corpus) -> ContextualScorer:
        population = fit_population(corpus, self.prior, self.centre)
        preferences = population if self.preferences == "prm" else LeastSquares.of(population)
        shape = (len(corpus.evidence.aspects), len(corpus.evidence.contexts))
        return ContextualScorer(
            preferences, Profiles.of(corpus, self.matching), np.ones(shape), np.zeros(shape)
        )


@dataclass(frozen=True)
class Prefilter(Freer):
    """Eq. 21: Freer, on the reviews that share a context with the query."""

    matching: ClassVar[Matching] = "review"


@dataclass(frozen=True)
class Simpler(Freer):
    """Eq. 13, with each context's weights from how often it mentions each aspect (Eq. 7)."""

    alpha: Alpha = "holistic"
    seed: Annotated[int, Ge(0)] = 0

    matching: ClassVar[Matching] = "opinion"

    def weigh(self, corpus: Corpus) -> Array:
        return context_weights(corpus.evidence, "frequency")

    def fit(self, corpus: Corpus) -> ContextualScorer:
        plain, weights = super().fit(corpus), self.weigh(corpus)
        if isinstance(self.alpha, str):
            cases = TrainingCases.of(corpus, plain.preferences, plain.profiles, self.seed)
            alpha = learn_alpha(cases, weights, self.alpha, self.seed)
        else:
            alpha = np.full(weights.shape, self.alpha)
        return replace(plain, weights=weights, alpha=alpha)


@dataclass(frozen=True)
class Contextual(Simpler):
    """Eq. 13, with each term weighted by its relevance to the context (Eq. 12)."""

    alpha: Alpha = "aspect-context"
    weighting: Weighting = "chi"

    def weigh(self, corpus: Corpus) -> Array:
        return context_weights(corpus.evidence, self.weighting)
