"""What the reviewers of a history's items also chose."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience
from saywhy.methods.blend.links import follow, neighbours, trace
from saywhy.methods.blend.signal import Asked, Describer, Signal, Training, Weight
from saywhy.methods.likeness import affordable, leading_directions, unit, unit_rows

DIMENSIONS = 128
P = dict(doubt=5, blur=0.5, k=1, a=0.5)


@dataclass(frozen=True)
class CoReviewSignal(Signal):
    WEIGHTS: ClassVar = {
        "every pair": Weight(0.3),
        "any pair": Weight(0.1),
        "audience": Weight(0.1),
        "broad audience": Weight(0.1),
        "audience's angle": Weight(0.1),
    }

    pairs: csr_array  # items × items: log(1 + how far beyond chance reviewers of the row liked the column)
    vectors: Array  # items × dimensions: near each other if they have the same reviewers
    audience: Audience
    shared: Array  # bool per item: whether any of its reviewers reviewed something else

    @classmethod
    def of(cls, training: Training) -> Self | None:
        rows, bounds = training.regulars.rows, training.regulars.bounds[1:]
        if not len(rows):
            return None
        item, shape = training.records.item, (len(bounds) - 1, training.n_items)
        # Each of a prolific user's reviews tells less.
        weight = (np.diff(bounds)[owners(bounds)] ** -0.25).astype(np.float32)
        cells = (item[rows], bounds.astype(np.int32))
        reviewers = csr_array((weight, *cells), shape=shape).T.tocsr()
        liked = csr_array((weight * training.liked[rows], *cells), shape=shape, copy=True)
        liked.eliminate_zeros()
        pairs = neighbours(reviewers, liked)
        arriving = (reviewers.sum(axis=0) @ liked) + 1
        doubt = P["k"] * (1 + 0.1 * arriving.mean())
        pairs.data = np.log1p(pairs.data * arriving.sum() / (arriving[pairs.indices] * doubt))

        shared = np.diff(reviewers.indptr) > 0
        reviewers.sum_duplicates()
        unit_rows(reviewers).data *= ((training.reviews + 1) ** 0.25).repeat(np.diff(reviewers.indptr))
        count = affordable(min(DIMENSIONS, training.n_items // 2 + 1), training.n_items)
        # The items' side is the short one, so it is the side that is searched.
        vectors = reviewers @ leading_directions(reviewers, count)
        vectors = unit(vectors / np.sqrt(np.linalg.norm(vectors, axis=0) + 1e-3))
        audience = Audience.of(training, lambda rows: vectors[item[rows]], P["doubt"], P["blur"])
        return cls(pairs, vectors, audience, shared)

    def features(self, asked: Asked) -> list[Array]:
        item = asked.history.item
        total = follow(self.pairs, item, asked.pull, asked.owner, len(asked))
        return [
            total / np.sqrt(asked.size),
            np.log1p(total),
            *self.audience.features(asked, self.vectors[item]),
        ]

    def describer(self, asked: Asked) -> Describer:
        history = asked.history.item
        leading = trace(self.pairs, history, asked.pull)

        def describe(item: int) -> Claim | None:
            if sources := history[leading(item)[:2]].tolist():
                return Claim("history", "liked by people who reviewed {items}", tuple(sources))
            return (
                Claim("history", "chosen by people with a history like yours") if self.shared[item] else None
            )

        return describe
