"""What the text of reviews says: which items are described alike, and who writes like whom."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners, unit
from saywhy.index.embeddings import shared_terms
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience
from saywhy.methods.blend.links import follow, from_history, neighbours, trace
from saywhy.methods.blend.signal import Asked, Describer, Features, Signal, Weight, Weights, standardised
from saywhy.methods.blend.training import Training

SHOWN_TERMS = 3
ALIKE = 0.3  # The least cosine of two items that are said to be described alike.
DOUBT, BLUR = 30, 3
AUDIENCE = {"audience": Weight(0.2), "broad audience": Weight(0.15), "angle": Weight(0.1)}


@dataclass(frozen=True)
class DescriptionSignal(Signal):
    """Items that reviewers describe as they describe those of the history."""

    WEIGHTS: ClassVar = {"topics": Weight(0.3), "rare terms": Weight(0.2), **AUDIENCE}

    terms: csr_array
    vectors: Array
    pairs: csr_array  # items × items: the squared cosine of their rare terms
    audience: Audience

    @classmethod
    def of(cls, training: Training) -> Self | None:
        topics, item = training.embeddings, training.records.item
        if not topics.terms.nnz:
            return None
        rare = training.rare_terms
        audience = Audience.of(training, lambda rows: topics.vectors[item[rows]], DOUBT, BLUR)
        return cls(topics.terms, topics.vectors, neighbours(rare, rare.T.tocsr()) ** 2, audience)

    def features(self, asked: Asked, wanted: Weights) -> Features:
        vectors = self.vectors[asked.history.item]
        topics = standardised(asked.mean(vectors) @ self.vectors.T) if wanted[0] else None
        return topics, self._near(asked) if wanted[1] else None, *self.audience.features(asked, vectors)

    def _near(self, asked: Asked) -> Array:
        near = from_history(self.pairs, asked)
        return np.log1p(near * (near.shape[1] / (near.sum(axis=1, keepdims=True) + 1e-12)))

    def describer(self, asked: Asked) -> Describer:
        history = asked.history.item
        pulled = self.vectors[history] * asked.pull[:, None]
        shared = {}

        def describe(item: int) -> Claim | None:
            likeness = pulled @ self.vectors[item]
            source = history.item(row := likeness.argmax())
            if source == item or likeness[row] < ALIKE:
                return None
            if source not in shared:
                shared[source] = shared_terms(self.terms, source, SHOWN_TERMS)
            terms = shared[source](item)
            return (
                Claim("terms", "reviewers describe it like {items}: {terms}", (source,), terms)
                if terms
                else None
            )

        return describe


@dataclass(frozen=True)
class WordSignal(Signal):
    """Items that suit the words of the user's own reviews."""

    WEIGHTS: ClassVar = {
        "rare terms": Weight(0.5),
        "rare terms, against other items": Weight(0.04),
        **AUDIENCE,
    }

    directions: Array  # terms × topics
    postings: csr_array  # terms × items, for rare terms
    audience: Audience

    @classmethod
    def of(cls, training: Training) -> Self | None:
        topics, written = training.embeddings, training.records.terms
        if not topics.terms.nnz:
            return None
        audience = Audience.of(training, lambda rows: unit(written[rows] @ topics.directions), DOUBT, BLUR)
        return cls(topics.directions, training.rare_terms.T.tocsr(), audience)

    def features(self, asked: Asked, wanted: Weights) -> Features:
        written = asked.history.terms
        row = owners(written.indptr)
        rare = follow(self.postings, written.indices, asked.pull[row], asked.owner[row], len(asked))
        audience = self.audience.features(asked, unit(written @ self.directions))
        return np.log1p(rare * (3 / np.sqrt(asked.size))), standardised(rare), *audience

    def describer(self, asked: Asked) -> Describer:
        written = asked.history.terms.indices
        leading, used = trace(self.postings, written, np.ones(len(written), np.float32)), written.tolist()

        def describe(item: int) -> Claim | None:
            terms = tuple(dict.fromkeys(used[place] for place in leading(item)))[:SHOWN_TERMS]
            return Claim("words", "its reviewers use words of yours: {terms}", (), terms) if terms else None

        return describe
