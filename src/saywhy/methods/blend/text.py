"""What the text of reviews says: which items are described alike, and who writes like whom."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners, unit
from saywhy.index.embeddings import shared_terms
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience
from saywhy.methods.blend.neighbours import contributors, neighbours, sum_history_rows, sum_rows
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Batch, Describer, Features, Signal, Weight, Weights, standardised
from saywhy.methods.blend.training import TrainingSet

SHOWN_TERMS = 3
AUDIENCE = {"audience": Weight(0.2), "broad audience": Weight(0.15), "angle": Weight(0.1)}


@dataclass(frozen=True)
class DescriptionSignal(Signal):
    """Items that reviewers describe as they describe those of the history."""

    WEIGHTS: ClassVar = {"cosine": Weight(0.3), "rare terms": Weight(0.2), **AUDIENCE}
    FOLLOWS_TASTE = True

    terms: csr_array
    vectors: Array
    pairs: csr_array  # items × items: the squared cosine of their rare terms
    audience: Audience

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        embeddings, item = training.embeddings, training.interactions.records.item
        if not embeddings.terms.nnz:
            return None
        rare = training.rare_terms
        audience = Audience.of(
            training,
            lambda rows: embeddings.vectors[item[rows]],
            SETTINGS.audience_damping,
            SETTINGS.audience_shrinkage,
        )
        return cls(embeddings.terms, embeddings.vectors, neighbours(rare, rare.T.tocsr()) ** 2, audience)

    def features(self, batch: Batch, wanted: Weights) -> Features:
        vectors = self.vectors[batch.history.item]
        cosine = standardised(batch.mean(vectors) @ self.vectors.T) if wanted[0] else None
        return cosine, self._near(batch) if wanted[1] else None, *self.audience.features(batch, vectors)

    def _near(self, batch: Batch) -> Array:
        near = sum_history_rows(self.pairs, batch)
        return np.log1p(near * (near.shape[1] / (near.sum(axis=1, keepdims=True) + 1e-12)))

    def describer(self, batch: Batch) -> Describer:
        history = batch.history.item
        weighted = self.vectors[history] * batch.weight[:, None]
        shared = {}

        def describe(item: int) -> Claim | None:
            similarity = weighted @ self.vectors[item]
            source = history.item(row := similarity.argmax())
            if source == item or similarity[row] < SETTINGS.alike_cosine:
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
    FOLLOWS_TASTE = True

    directions: Array  # terms × dimensions
    postings: csr_array  # terms × items, for rare terms
    audience: Audience

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        embeddings, written = training.embeddings, training.interactions.records.terms
        if not embeddings.terms.nnz:
            return None
        audience = Audience.of(
            training,
            lambda rows: unit(written[rows] @ embeddings.directions),
            SETTINGS.audience_damping,
            SETTINGS.audience_shrinkage,
        )
        return cls(embeddings.directions, training.rare_terms.T.tocsr(), audience)

    def features(self, batch: Batch, wanted: Weights) -> Features:
        written = batch.history.terms
        row = owners(written.indptr)
        rare = sum_rows(self.postings, written.indices, batch.weight[row], batch.owner[row], len(batch))
        audience = self.audience.features(batch, unit(written @ self.directions))
        return np.log1p(rare * (3 / np.sqrt(batch.size))), standardised(rare), *audience

    def describer(self, batch: Batch) -> Describer:
        written = batch.history.terms.indices
        leading, used = (
            contributors(self.postings, written, np.ones(len(written), np.float32)),
            written.tolist(),
        )

        def describe(item: int) -> Claim | None:
            terms = tuple(dict.fromkeys(used[place] for place in leading(item)))[:SHOWN_TERMS]
            return Claim("words", "its reviewers use words of yours: {terms}", (), terms) if terms else None

        return describe
