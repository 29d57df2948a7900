"""Linear discriminant analysis of who chooses each item, in any space of vectors for reviews."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, owners, runs
from saywhy.methods.blend.signal import Batch, standardised
from saywhy.methods.blend.training import TrainingSet
from saywhy.workers import map_in_order

SAMPLE = 4_096  # Reviews enough for the centre of a space.
RUN = 8_192


def ridge_predict(vectors: Array, totals: Array, counts: Array) -> Array:
    """Items × values: what an item's embedding predicts of `totals / counts`, by ridge regression."""
    centred = vectors - counts @ vectors / max(counts.sum(), 1)
    gram = (centred.T * counts) @ centred
    penalty = np.eye(len(gram), dtype=np.float32) * (0.02 * gram.diagonal().mean() + 10)
    return centred @ np.linalg.solve(gram + penalty, centred.T @ totals)


@dataclass(frozen=True)
class Audience(Stored):
    """A linear discriminant from a user's reviews to the next item.

    An item's audience is the mean of its reviewers' *other* reviews. Where those are few it is drawn
    towards the audience of items with like embeddings, which is how text helps rarely reviewed items.
    """

    centre: Array
    directions: Array  # dimensions × items: the audience, times the inverse covariance, over `lengths`
    lengths: Array  # How unusual each audience is: its Mahalanobis distance from the centre

    @classmethod
    def of(
        cls, training: TrainingSet, embed: Callable[[Array], Array], damping: float, shrinkage: float
    ) -> Self:
        """Fit on repeat users. `embed` gives the vectors of interactions, by row; zeros stand for none.

        The embeddings' prediction counts as `damping` reviewers; `shrinkage` makes the covariance rounder.
        """
        repeat_users, items = training.repeat_users, training.n_items
        weights = training.weight
        sample = embed(repeat_users.rows[:: len(repeat_users.rows) // SAMPLE + 1])
        centre, width = sample.sum(axis=0) / max(np.count_nonzero(sample.any(axis=1)), 1), sample.shape[1]

        def add_up(users: Array) -> list[Array]:
            rows, bounds = repeat_users.take(users)
            weight = weights[rows]
            others, size = _others(_centred(embed(rows), centre), weight, bounds)
            trust = weight * np.sqrt(size / (size + 1))
            cells = (
                trust,
                training.interactions.records.item[rows],
                np.arange(len(rows) + 1, dtype=np.int32),
            )
            members = csr_array(cells, shape=(len(rows), items)).T
            # One row in a few fixes the covariance.
            some = others[:: len(repeat_users.rows) // (8 * SAMPLE) + 1]
            return [members @ others, members.sum(axis=1), some.T @ some, np.array(len(some))]

        sums = [np.zeros(shape, np.float32) for shape in ((items, width), items, (width, width), ())]
        for parts in map_in_order(add_up, runs(np.diff(repeat_users.bounds)[1:], max(RUN, items))):
            for total, part in zip(sums, parts, strict=True):
                total += part
        totals, counts, scatter, seen = sums
        means = totals + damping * ridge_predict(training.embeddings.vectors, totals, counts)
        means /= counts[:, None] + damping
        covariance = scatter / seen.clip(1)
        covariance += np.eye(width, dtype=np.float32) * (shrinkage * covariance.diagonal().mean() + 1e-4)
        directions = np.linalg.inv(covariance) @ means.T
        lengths = np.sqrt(np.vecdot(directions.T, means).clip(1e-8))
        return cls(centre, directions / lengths, lengths)

    def features(self, batch: Batch, vectors: Array) -> list[Array]:
        """From a vector per row of the history: the discriminant's two terms, and the angle alone."""
        aligned = batch.mean(_centred(vectors, self.centre)) @ self.directions
        return [aligned * self.lengths, self.lengths * -self.lengths, standardised(aligned)]


def _centred(vectors: Array, centre: Array) -> Array:
    """Rows less the centre. A row of zeros, as for an event or a review with no text, says nothing."""
    return np.subtract(vectors, centre, out=np.zeros_like(vectors), where=vectors.any(axis=1, keepdims=True))


def _others(vectors: Array, weight: Array, bounds: Array) -> tuple[Array, Array]:
    """For each row, `Batch.mean` of its user's other rows, and their weight. It overwrites `vectors`."""
    user = owners(bounds)
    size = np.add.reduceat(weight, bounds[:-1])[user] - weight
    others = (csr_array((weight, np.arange(len(weight)), bounds)) @ vectors)[user]
    vectors *= weight[:, None]
    others -= vectors
    others /= size[:, None] + 1
    return others, size
