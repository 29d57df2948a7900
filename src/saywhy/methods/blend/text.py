"""What the text of reviews says: which items are described alike, and who writes like whom."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners, unit
from saywhy.index.embeddings import shared_terms
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience, AudienceSignal
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.neighbours import contributors, neighbours, targets
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Weight, Weights
from saywhy.methods.blend.training import TrainingSet

SHOWN_TERMS = 3


@dataclass(frozen=True)
class DescriptionSignal(AudienceSignal):
    """Items that reviewers describe as they describe those of the history."""

    WEIGHTS: ClassVar = {
        "broad audience": Weight(0.15),
        "rare terms": Weight(0.2),
        "audience": Weight(0.2),
        "angle": Weight(0.3),
    }

    terms: csr_array
    vectors: Array
    pairs: csr_array  # items × items: the squared cosine of their rare terms
    usual: Array  # The mean of each row of `pairs`
    tastes: Array  # Per item: its vector, projected for the audience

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
            own=embeddings.vectors,
        )
        pairs = neighbours(rare, rare.T.tocsr()) ** 2
        usual, tastes = pairs.sum(axis=1) / training.n_items + 1e-12, audience.project(embeddings.vectors)
        return cls(audience, embeddings.terms, embeddings.vectors, pairs, usual, tastes)

    def _projected(self, batch: Batch) -> Array:
        return self.tastes.take(batch.history.item, 0)

    def features(self, batch: Batch, weights: Weights) -> Features:
        (rare, *audience), history, near = weights, batch.history.item, None
        if rare:
            near = np.log1p(batch.follow_items(self.pairs, 1 / batch.weights.dot(self.usual[history])))
            near *= rare * batch.confidence
        return near, *self._discriminant(batch, *audience)

    def linked(self, batch: Batch, weights: Weights) -> list[Array]:
        return [targets(self.pairs, batch.history.item)] if weights[0] else []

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
class WordSignal(AudienceSignal):
    """Items that suit the words of the user's own reviews."""

    WEIGHTS: ClassVar = {
        "broad audience": Weight(0.15),
        "rare terms": Weight(0.5),
        "rare terms, against other items": Weight(0.04),
        "audience": Weight(0.2),
        "angle": Weight(0.1),
    }

    directions: Array  # terms × dimensions
    postings: csr_array  # terms × items, for rare terms
    usual: Array  # The mean square of each row of `postings`

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        embeddings, written = training.embeddings, training.interactions.records.terms
        if not embeddings.terms.nnz:
            return None
        directions = embeddings.directions(SETTINGS.word_dimensions)
        audience = Audience.of(
            training,
            lambda rows: unit(written[rows] @ directions),
            SETTINGS.audience_damping,
            SETTINGS.audience_shrinkage,
        )
        postings = training.rare_terms.T.tocsr()
        return cls(audience, directions, postings, (postings**2).sum(axis=1) / training.n_items)

    def _projected(self, batch: Batch) -> Array:
        return self.audience.project(unit(batch.history.terms @ self.directions))

    def features(self, batch: Batch, weights: Weights) -> Features:
        (damped, relative, *audience), written = weights, batch.history.terms
        if not written.nnz:
            return [None] * len(weights)
        rare = self._rare(batch, damped, relative) if damped or relative else (None, None)
        return *rare, *self._discriminant(batch, *audience)

    def _rare(self, batch: Batch, damped: float, relative: float) -> Features:
        terms, row = batch.history.terms.indices, owners(batch.history.terms.indptr)
        [rare] = (usual := self.usual.take(terms)).nonzero()
        if not len(rare):
            return None, None
        row = row[rare]
        weight, owner = batch.weight[row], batch.owner[row]
        hits = batch.follow(self.postings, terms[rare], weight, owner)
        usual = batch.count(owner, np.zeros(len(row), np.intp), usual[rare] * weight**2, 1)
        return (
            np.log1p(hits * (3 * batch.size**-0.5)) * (damped * batch.confidence),
            hits * (relative * batch.confidence * (usual + 1e-8) ** -0.5),
        )

    def linked(self, batch: Batch, weights: Weights) -> list[Array]:
        return [targets(self.postings, batch.history.terms.indices)] if any(weights[:2]) else []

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
