"""What the text of reviews says: which items are described alike, and who writes like whom."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners, unit
from saywhy.index.corpus import Records
from saywhy.index.embeddings import shared_terms
from saywhy.matrices import Quantised, norms, to_bytes
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience, AudienceSignal
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.neighbours import contributors, neighbours, targets
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Weight, Weights
from saywhy.methods.blend.training import TrainingSet
from saywhy.sparse_rows import SparseRows

SHOWN_TERMS = 3
SAMPLE = 2_048  # Reviews enough for the range of their vectors.


@dataclass(frozen=True)
class DescriptionSignal(AudienceSignal):
    """Items that reviewers describe as they describe those of the history."""

    WEIGHTS: ClassVar = {
        "broad audience": Weight(0.15),
        "rare terms": Weight(0.2),
        "audience": Weight(0.2),
        "angle": Weight(0.3),
    }
    KIND = "terms"

    terms: SparseRows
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
            lambda rows: embeddings.vectors.take(item.take(rows), 0),
            SETTINGS.audience_damping,
            SETTINGS.audience_shrinkage,
            own=embeddings.vectors,
        )
        pairs = neighbours(rare, rare.T.tocsr())
        pairs.data **= 2
        usual, tastes = pairs.sum(axis=1) / training.n_items + 1e-12, audience.project(embeddings.vectors)
        return cls(audience, embeddings.term_rows, embeddings.vectors, pairs, usual, tastes)

    def completed(self, training: TrainingSet) -> Self:
        embeddings = training.embeddings
        tastes = self.audience.project(embeddings.vectors)
        return replace(self, terms=embeddings.term_rows, vectors=embeddings.vectors, tastes=tastes)

    def pruned(self, weights: Weights) -> Self:
        return self if weights[1] else replace(self, pairs=csr_array(self.pairs.shape, dtype=np.float32))

    def _projected(self, batch: Batch) -> Array:
        return self.tastes.take(batch.history.item, 0)

    def features(self, batch: Batch, weights: Weights) -> Features:
        near = (batch.lift(self.pairs, self.usual), batch.confidence) if weights[0] else None
        return near, *self._discriminant(batch)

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
    KIND = "words"

    directions: Quantised  # terms × dimensions
    steps: Array  # What 1 stands for, in each column of `Records.vectors`
    postings: SparseRows  # terms × items, for rare terms
    usual: Array  # The mean square of each row of `postings`

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        embeddings, written = training.embeddings, training.interactions.records.terms.tocsr()
        if not embeddings.terms.nnz:
            return None
        directions = embeddings.directions(SETTINGS.word_dimensions)

        def embed(rows: Array) -> Array:
            return unit(written[rows] @ directions)

        audience = Audience.of(
            training, embed, SETTINGS.audience_damping, SETTINGS.audience_shrinkage, most=SETTINGS.word_axes
        )
        sample = audience.project(embed(np.flatnonzero(training.kept)[:: len(training.kept) // SAMPLE + 1]))
        steps, postings = np.abs(sample).max(axis=0, initial=1e-6) / 100, training.rare_terms.T.tocsr()
        usual = norms(postings) ** 2 / training.n_items
        return cls(audience, Quantised.of(directions), steps, SparseRows.halved(postings), usual)

    def condense(self, records: Records) -> Records:
        """Each review's vector, in a byte a number, and of its terms only the rare ones."""
        vectors = self.audience.project(unit(records.terms.tocsr() @ self.directions.values)) / self.steps
        return replace(
            records,
            terms=records.terms.keep(self._rare.take(records.terms.indices)),
            vectors=to_bytes(vectors),
        )

    @cached_property
    def _rare(self) -> Array:
        return self.usual > 0

    def _projected(self, batch: Batch) -> Array:
        return batch.history.vectors * self.steps

    def features(self, batch: Batch, weights: Weights) -> Features:
        terms = batch.history.terms.indices
        if not (len(terms) and (weights[0] or weights[1])):
            return None, None, *self._discriminant(batch)
        weight = batch.weight.take(row := owners(batch.history.terms.indptr))
        hits = batch.follow(terms, weight, row, self.postings)
        usual = batch.total(self.usual.take(terms) * weight * weight, row)
        damped = np.log1p(hits * (3 * batch.size**-0.5))
        relative = hits, batch.confidence * (usual + 1e-8) ** -0.5
        return (damped, batch.confidence), relative, *self._discriminant(batch)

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
