"""How each item's aspects compare with other items'."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.index.opinions import COMPLAINT, PRAISE

DAMPING = 10  # An item starts with this many typical opinions, so that a few of its own move it little.


@dataclass(frozen=True)
class AspectStats(Stored):
    typical: Array  # Per aspect, the share of all opinions that are praise.
    scores: Array  # aspects × items: an item's share of praise, in standard deviations above the typical

    @classmethod
    def of(cls, counts: Array) -> Self:
        """From counts of aspects × items × (PRAISE, COMPLAINT)."""
        praise, total = counts[..., PRAISE], counts.sum(axis=-1)
        typical = (praise.sum(axis=1) + 1) / (total.sum(axis=1) + 2)
        excess = (praise - typical[:, None] * total) / (total + DAMPING)
        spread = np.sqrt((excess**2).sum(axis=1) / np.maximum((total > 0).sum(axis=1), 1))
        return cls(typical, (excess / np.maximum(spread, 0.01)[:, None]).astype(np.float32))

    def strength(self, counts: Array) -> Array:
        """How convincing the praise is, for counts whose last axes are aspects × (PRAISE, COMPLAINT)."""
        praise, total = counts[..., PRAISE], counts.sum(axis=-1)
        return (praise - 0.9 * self.typical * total) / np.sqrt(total + DAMPING)

    def weakness(self, counts: Array) -> Array:
        """Above 0 where reviewers agree on a drawback.

        At least three complain, they are 40% or more, and that is clearly more than other items get.
        """
        complaints, total = counts[..., COMPLAINT], counts.sum(axis=-1)
        usual = np.minimum(1 - self.typical, 0.45)
        excess = (complaints - usual * total) / np.sqrt(usual * (1 - usual) * total + 1)
        return np.where((complaints >= 3) & (complaints >= 0.4 * total) & (excess > 1.3), excess, 0)
