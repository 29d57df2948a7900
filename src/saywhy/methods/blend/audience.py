"""Dense evidence: who chooses each item, in any space that reviews can be placed in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, owners
from saywhy.methods.blend.signal import NOT_LIKED, Asked, Training, standardised
from saywhy.methods.likeness import chunks

SAMPLE = 4_096  # Reviews enough for the centre of a space.


def expected(vectors: Array, totals: Array, counts: Array) -> Array:
    """Items × values: what an item's topics predict of its mean values, by ridge regression over all items."""
    centred = vectors - counts @ vectors / max(counts.sum(), 1)
    gram = (centred.T * counts) @ centred
    penalty = np.eye(len(gram), dtype=np.float32) * (0.02 * gram.diagonal().mean() + 10)
    return centred @ np.linalg.solve(gram + penalty, centred.T @ totals)


@dataclass(frozen=True)
class Audience(Stored):
    """A linear discriminant from a user's other reviews to the item.

    An item's audience is the mean of its reviewers' *other* reviews. Where those are few it is drawn
    towards the audience of items with like topics, which is how text helps rarely reviewed items.
    """

    centre: Array
    directions: Array  # dimensions × items: the audience, times the inverse covariance, over `lengths`
    lengths: Array  # How unusual each audience is: its Mahalanobis distance from the centre

    @classmethod
    def of(cls, training: Training, place: Callable[[Array], Array], doubt: float, blur: float) -> Self:
        """`place` gives the vectors of reviews by row. `blur` is how far the covariance is made round."""
        regulars, items = training.regulars, training.n_items
        sample = place(regulars.rows[:: len(regulars.rows) // SAMPLE + 1])
        centre, width = sample.sum(axis=0) / max(len(sample), 1), sample.shape[1]
        totals, counts = np.zeros((items, width), np.float32), np.zeros(items, np.float32)
        scatter, seen = np.zeros((width, width), np.float32), 0
        for users in chunks(np.diff(regulars.bounds)[1:]):
            rows, bounds = regulars.take(users)
            user, each = owners(bounds), np.arange(len(rows))
            pull = np.where(training.liked[rows], np.float32(1), np.float32(NOT_LIKED))
            own = place(rows) - centre
            others = (csr_array((pull, each, bounds)) @ own)[user]
            others -= own * pull[:, None]
            size = (np.bincount(user, pull)[user] - pull).astype(np.float32)
            others /= size[:, None] + 1
            trust = pull * np.sqrt(size / (size + 1))
            members = csr_array((trust, (training.records.item[rows], each)), shape=(items, len(rows)))
            totals += members @ others
            counts += members.sum(axis=1)
            scatter += others.T @ others
            seen += len(rows)
        means = (totals + doubt * expected(training.topics.vectors, totals, counts)) / (counts + doubt)[
            :, None
        ]
        covariance = scatter / max(seen, 1)
        covariance += np.eye(width, dtype=np.float32) * (blur * covariance.diagonal().mean() + 1e-4)
        directions = np.linalg.inv(covariance) @ means.T
        lengths = np.sqrt(np.einsum("di,id->i", directions, means).clip(1e-8))
        return cls(centre, directions / lengths, lengths)

    def features(self, asked: Asked, vectors: Array) -> list[Array]:
        """From a vector per row of the history: the discriminant's two terms, and the angle alone."""
        aligned = asked.mean(vectors - self.centre) @ self.directions
        return [aligned * self.lengths, -(self.lengths**2), standardised(aligned)]
