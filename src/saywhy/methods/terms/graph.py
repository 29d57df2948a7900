"""The fixed point of RecRank's walk over users, items, rating values and terms (Section 3.3).

The iteration w ← α·w + β·M̂w + γ·p settles at w = (1 − d)(I − d·M̂)⁻¹p, where d = β / (β + γ). Only the
items' weights are wanted. Users are eliminated first, since no edge joins two of them. Ratings and terms,
the "hubs", are few and densely linked, so their part is solved once. What is left for a query is a short
walk among the items, and one product.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from saywhy.arrays import Array, Stored, one_blas_thread
from saywhy.matrices import unit_rows, with_values
from saywhy.methods.terms.settings import SETTINGS

_BLOCK = 128  # The columns that walk together.


def transitions(*blocks: csr_array) -> csr_array:
    """Transition probabilities from a node's blocks of M: each block that it has gets an equal share."""
    shares = hstack([unit_rows(block.tocsr(), power=1) for block in blocks], format="csr")
    return unit_rows(shares, power=1)


@dataclass(frozen=True)
class ItemWalk(Stored):
    """Steps from item to item, by a mention or through a user."""

    direct: csr_array  # items × items
    to_users: csr_array  # users × items
    from_users: csr_array  # items × users

    def step(self, weights: Array) -> Array:
        return self.direct @ weights + self.from_users @ (self.to_users @ weights)

    def reversed(self) -> "ItemWalk":
        return ItemWalk(self.direct.T.tocsr(), self.from_users.T.tocsr(), self.to_users.T.tocsr())

    def length(self) -> int:
        """The number of steps after which the remaining weight is negligible, from any start."""
        back, walking, steps = self.reversed(), np.ones(self.direct.shape[0], np.float32), 0
        while (walking := back.step(walking)).max() > SETTINGS.walk_tolerance and steps < SETTINGS.walk_steps:
            steps += 1
        return steps

    def spread(self, starts: Array, steps: int) -> Array:
        """The sum of each column of weights over this many steps, its start included."""
        visited = np.empty_like(starts)
        for first in range(0, starts.shape[1], _BLOCK):
            weights = start = np.ascontiguousarray(starts[:, first : first + _BLOCK])
            for _ in range(steps):
                weights = start + self.step(weights)
            visited[:, first : first + _BLOCK] = weights
        return visited


@dataclass(frozen=True)
class FixedPoint(Stored):
    """The walk's fixed point. Nodes are numbered items first, then hubs, then users."""

    walk: ItemWalk
    steps: int
    to_hubs: Array  # items × hubs: the weight that reaches each hub from an item, with no hub between
    from_hubs: Array  # items × hubs: the weight that each item gets from a hub, by every route
    damping: float

    @classmethod
    def of(cls, items: csr_array, hubs: csr_array, users: csr_array, damping: float) -> Self:
        """Solve for the fixed point, from each kind of node's `transitions`. No user links to a user."""
        from scipy.linalg import solve

        item, hub, user = (
            slice(items.shape[0]),
            slice(items.shape[0], users.shape[1]),
            slice(users.shape[1], None),
        )
        items, hubs, users = (with_values(rows, damping * rows.data) for rows in (items, hubs, users))

        def between(rows: csr_array, targets: slice) -> Array:
            """The weight that passes from these nodes to those, at once or through a user."""
            return (rows[:, targets] + rows[:, user] @ users[:, targets]).toarray()

        # A user of one item only sends weight back to it, and need not be walked through.
        out, back = items[:, user], users[:, item]
        lone = np.diff(back.indptr) == 1
        direct = items[:, item] + out[:, lone] @ back[lone]
        walk = ItemWalk(direct, back[~lone], out[:, ~lone]).reversed()
        steps, item_to_hub = walk.length(), between(items, hub)
        reached = walk.spread(between(hubs, item).T, steps)
        with one_blas_thread():
            among_hubs = (
                np.eye(hubs.shape[0], dtype=np.float32) - between(hubs, hub) - reached.T @ item_to_hub
            )
            from_hubs = np.ascontiguousarray(solve(among_hubs, reached.T).T)
        return cls(walk, steps, walk.reversed().spread(item_to_hub, steps), from_hubs, damping)

    def weights(self, preferences: csr_array) -> Array:
        """2 × rows × items: the weights from walks that met no hub, and from the rest.

        Each row of `preferences` is p over the items and hubs, with its users' weight passed on one step.
        """
        count = len(self.to_hubs)
        preferences = (1 - self.damping) * preferences
        on_items, on_hubs = preferences[:, :count], preferences[:, count:]
        direct = self.walk.spread(on_items.toarray().T, self.steps).T
        return np.stack([direct, (on_hubs.toarray() + on_items @ self.to_hubs) @ self.from_hubs.T])
