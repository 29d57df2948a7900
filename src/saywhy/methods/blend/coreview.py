"""What the reviewers of a history's items also chose."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from saywhy.arrays import Array, owners, unit
from saywhy.matrices import affordable, norms, tally, truncated_svd, with_values
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience, AudienceSignal
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.neighbours import contributors, neighbours, targets
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Weight, Weights
from saywhy.methods.blend.training import TrainingSet
from saywhy.methods.ease import ease_weights

SHOWN_ITEMS = 2


@dataclass(frozen=True)
class CoReviewSignal(AudienceSignal):
    WEIGHTS: ClassVar = {
        "broad audience": Weight(0.05),
        "pairs": Weight(0.2),
        "ease": Weight(0.5),
        "audience": Weight(0.05),
        "angle": Weight(-0.1, minimum=-1),
        "angle of a long history": Weight(0.35),
    }
    KIND = "history"

    # A reviewer of item i goes on to j with j's usual chance times (pairs[i, j] + unknown[i]).
    pairs: csr_array
    unknown: Array
    ease: csr_array
    tastes: Array  # Per item: its vector, projected for the audience

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        rows, bounds = training.repeat_users.rows, training.repeat_users.bounds[1:]
        if not len(rows):
            return None
        item, items = training.interactions.records.item, training.n_items
        chosen = tally(owners(bounds), item[rows], (len(bounds) - 1, items))
        # Each of a prolific user's reviews tells less.
        chosen = with_values(chosen, (np.diff(bounds) ** -0.25)[owners(chosen.indptr)])
        reviewers = chosen.T.tocsr()

        pairs, own = neighbours(reviewers, chosen), norms(reviewers) ** 2
        vectors = _vectors(pairs, (training.reviews + 1) ** 0.25 / np.sqrt(own + 1e-6))
        total = (reviewers @ chosen.sum(axis=1) - own).clip(0)
        damping, usual = 1 + 0.1 * total.mean(), (total + 1) / (total + 1).sum()
        pairs.data /= usual[pairs.indices] * (total + damping)[owners(pairs.indptr)]
        audience = Audience.of(
            training,
            lambda rows: vectors.take(item.take(rows), 0),
            SETTINGS.co_review_damping,
            SETTINGS.co_review_shrinkage,
        )
        return cls(audience, pairs, damping / (total + damping), _ease(reviewers), audience.project(vectors))

    def _projected(self, batch: Batch) -> Array:
        return self.tastes.take(batch.history.item, 0)

    def features(self, batch: Batch, weights: Weights) -> Features:
        linear, angle = self._discriminant(batch)
        return (
            # How much likelier than usual each item is, after any one item of the history
            (batch.lift(self.pairs, self.unknown), batch.confidence) if weights[0] else None,
            (batch.follow_items(self.ease), batch.confidence) if weights[1] else None,
            linear,
            angle,
            (angle[0], angle[1] * batch.size / (batch.size + 4)),
        )

    def linked(self, batch: Batch, weights: Weights) -> list[Array]:
        tables = zip((self.pairs, self.ease), weights, strict=False)
        return [targets(links, batch.history.item) for links, weight in tables if weight]

    def describer(self, batch: Batch) -> Describer:
        history, leading = (
            batch.history.item.tolist(),
            contributors(self.pairs, batch.history.item, batch.weight),
        )

        def describe(item: int) -> Claim | None:
            sources = tuple(history[row] for row in leading(item)[:SHOWN_ITEMS])
            return Claim("history", "chosen by reviewers of {items}", sources) if sources else None

        return describe


def _vectors(pairs: csr_array, scale: Array) -> Array:
    """A truncated SVD of how many reviewers each two items share, with rows and columns scaled."""
    shared = with_values(pairs, pairs.data * scale[owners(pairs.indptr)] * scale[pairs.indices])
    shared = shared + shared.T
    # An item's own count would swamp what it shares, so the diagonal is only as large as the rest of the row.
    shared = shared + diags_array(norms(shared))
    points, strengths, _ = truncated_svd(
        shared, affordable(min(SETTINGS.co_review_dimensions, len(scale) // 4 + 1), len(scale))
    )
    return unit(points / np.sqrt(strengths))


def _ease(reviewers: csr_array) -> csr_array:
    counts, shape = np.diff(reviewers.indptr), (reviewers.shape[0],) * 2
    known = np.argsort(-counts, kind="stable")[
        : min(np.count_nonzero(counts >= SETTINGS.ease_reviewers), SETTINGS.ease_items)
    ]
    if not len(known):
        return csr_array(shape, dtype=np.float32)
    weights = ease_weights(reviewers[known].sign().T, SETTINGS.ease_penalty, SETTINGS.ease_weights).tocoo()
    return tally(known[weights.row], known[weights.col], shape, weights.data)
