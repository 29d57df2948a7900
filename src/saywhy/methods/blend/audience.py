"""Linear discriminant analysis of who chooses each item, in any space of vectors for reviews."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, owners, runs, unit
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Feature, Priors, Signal, Weights
from saywhy.methods.blend.training import TrainingSet
from saywhy.workers import map_in_order

SAMPLE = 4_096  # Reviews enough for the centre of a space.
RUN = 16_384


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
    # The product of these two is each audience, times the inverse covariance, over its length.
    projection: Array  # dimensions × fewer
    directions: Array  # Those fewer × items. The rows are orthogonal, with a mean square of 1.
    lengths: Array  # How unusual each audience is: its Mahalanobis distance from the centre

    @classmethod
    def of(
        cls,
        training: TrainingSet,
        embed: Callable[[Array], Array],
        damping: float,
        shrinkage: float,
        own: Array | None = None,
        most: int | None = None,
    ) -> Self:
        """Fit on repeat users. `embed` gives the vectors of interactions, by row; zeros stand for none.

        The embeddings' prediction counts as `damping` reviewers; `shrinkage` makes the covariance rounder.
        Each direction leans towards the item's `own` vector, which is all there is with no repeat users.
        `most` limits the axes that are kept.
        """
        repeat_users, items = training.repeat_users, training.n_items
        weights = training.weight
        sample = embed(repeat_users.rows[:: len(repeat_users.rows) // SAMPLE + 1])
        centre, width = sample.sum(axis=0) / max(int(sample.any(axis=1).sum()), 1), sample.shape[1]

        def add_up(users: Array) -> tuple[Array, Array, Array, Array, int]:
            rows, bounds = repeat_users.take(users)
            weight = weights[rows]
            user, vectors = owners(bounds), _centred(embed(rows), centre)
            own = csr_array((weight, np.arange(len(rows)), bounds)) @ vectors  # Each user's weighted sum
            size = np.add.reduceat(weight, bounds[:-1])[user] - weight
            trust = weight * np.sqrt(size / (size + 1))
            chosen, item = np.unique(training.interactions.records.item[rows], return_inverse=True)
            # The damped mean of a user's other rows is (own − weight · vector) / (size + 1).
            share, shape = trust / (size + 1), (len(rows), len(chosen))
            totals = csr_array((share, item, bounds), shape=(len(own), len(chosen))).T @ own
            totals -= csr_array((share * weight, item, np.arange(len(rows) + 1)), shape=shape).T @ vectors
            # One row in a few fixes the covariance.
            few = slice(None, None, len(repeat_users.rows) // (8 * SAMPLE) + 1)
            some = (own[user[few]] - weight[few, None] * vectors[few]) / (size[few, None] + 1)
            return chosen, totals, np.bincount(item, trust), some.T @ some, len(some)

        totals, counts = np.zeros((items, width), np.float32), np.zeros(items, np.float32)
        scatter, seen = np.zeros((width, width), np.float32), 0
        for chosen, *sums, sampled in map_in_order(add_up, runs(np.diff(repeat_users.bounds)[1:], RUN)):
            totals[chosen] += sums[0]
            counts[chosen] += sums[1]
            scatter += sums[2]
            seen += sampled
        means = totals + damping * ridge_predict(training.embeddings.vectors, totals, counts)
        means /= counts[:, None] + damping
        covariance = scatter / max(seen, 1)
        covariance += np.eye(width, dtype=np.float32) * (shrinkage * covariance.diagonal().mean() + 1e-4)
        directions = means @ np.linalg.inv(covariance)
        lengths = np.sqrt(np.vecdot(directions, means).clip(1e-8))
        directions /= lengths[:, None]
        if own is not None:
            lean = SETTINGS.own_direction * max(np.linalg.norm(directions, axis=1).mean(), 1)
            directions += lean * _centred(own, own.mean(axis=0))
        # A query reads the whole table, so only the axes along which audiences differ most are kept.
        energy, axes = np.linalg.eigh((directions.T @ directions).astype(np.float64) / items)
        kept = slice(
            -(most or max(SETTINGS.audience_dimensions, items // SETTINGS.items_per_dimension)), None
        )
        spread, axes = np.sqrt(energy[kept].clip(1e-8)).astype(np.float32), axes[:, kept].astype(np.float32)
        return cls(centre, axes * spread, (directions @ (axes / spread)).T, lengths)

    def project(self, vectors: Array) -> Array:
        """Rows in the space of `directions`."""
        return _centred(vectors, self.centre).dot(self.projection)


@dataclass(frozen=True)
class AudienceSignal(Signal):
    """A signal that has an audience. Its prior is the discriminant's constant term."""

    audience: Audience

    @abstractmethod
    def _projected(self, batch: Batch) -> Array:
        """A row for each of the history's, in the space of the audience's directions."""

    def completed(self, training: TrainingSet) -> Self:
        return self  # It costs most of a fit, and counts nothing that is shown.

    def priors(self) -> Priors:
        squares = self.audience.lengths**2
        return [squares.mean() - squares]

    def _discriminant(self, batch: Batch) -> tuple[Feature, Feature]:
        """Its linear term, and the angle alone with a mean square of 1 over the catalogue."""
        taste = batch.shares.dot(self._projected(batch))
        aligned = taste.dot(batch.columns(self.audience.directions))
        length = (batch.squares(taste) + 1e-8) ** 0.5
        linear = aligned * batch.columns(self.audience.lengths)
        return (linear, batch.confidence), (aligned, batch.confidence / length)

    def taste(self, batch: Batch) -> Array:
        """One query's unit vector. Its product with an item's direction is their angle's feature."""
        return unit(batch.shares @ self._projected(batch))[0]

    def audience_weight(self, weights: Weights) -> float:
        """About how much that product counts, from the weights of the features other than the prior."""
        names = list(self.WEIGHTS)[1:]
        return sum(
            w for name, w in zip(names, weights, strict=True) if name.startswith(("audience", "angle"))
        )


def _centred(vectors: Array, centre: Array) -> Array:
    """Rows less the centre. A row of zeros, as for an event or a review with no text, says nothing."""
    centred = vectors - centre
    centred[np.vecdot(vectors, vectors) == 0] = 0
    return centred
