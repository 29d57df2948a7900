"""How much a lukewarm review, a dislike or an event says of a user's taste, beside a like."""

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Groups, owners
from saywhy.index.corpus import LIKED, Records
from saywhy.methods.blend.settings import SETTINGS

LIKE, LUKEWARM, DISLIKE = range(3)  # The kinds of event follow.
BUILT_IN, BUILT_IN_EVENT = (1, 0.6, 0.05), 0.5
LEAST = 0.02  # Above 0, so that every history has some weight to divide by.
_LEAST_STARS = np.array([3, LIKED], np.float32)  # Of a lukewarm review, and of a like
SAMPLE = 30_000  # Rows enough for a few weights.


def feedback_kinds(records: Records) -> Array:
    """LIKE, LUKEWARM or DISLIKE for each review, and a later number for each event."""
    reviewed = DISLIKE - _LEAST_STARS.searchsorted(records.stars, "right")
    return (
        np.where(records.kind, records.kind + DISLIKE, reviewed)
        if np.count_nonzero(records.kind)
        else reviewed
    )


def learn_feedback_weights(records: Records, by_user: Groups, vectors: Array, event_kinds: int) -> Array:
    """A weight for each kind of feedback, where a like has 1.

    The item of each like or event is regressed on the sums of its user's other items, one sum for each kind.
    A bad hotel in Paris predicts a good one there, so for hotels a dislike weighs nearly as much as a like.
    """
    built_in = np.array([*BUILT_IN, *[BUILT_IN_EVENT] * event_kinds], np.float32)
    users = np.arange(0, len(by_user.bounds) - 2, len(by_user.rows) // SAMPLE + 1)
    rows, bounds = by_user.take(users)
    kind, user, kinds = feedback_kinds(records)[rows], owners(bounds), len(built_in)
    if not (chosen := (kind == LIKE) | (kind > DISLIKE)).any():
        return built_in
    points = vectors[records.item[rows]]
    for each in np.unique(kind):  # Liked items differ from others whoever likes them, which is no taste.
        points[kind == each] -= points[kind == each].mean(axis=0)
    cells = (np.ones(len(rows), np.float32), (kind * len(users) + user, np.arange(len(rows))))
    sums = (csr_array(cells, (kinds * len(users), len(rows))) @ points).reshape(kinds, len(users), -1)
    others, targets = sums.take(user[chosen], 1), points[chosen]
    others[kind[chosen], np.arange(len(targets))] -= targets
    others /= np.diff(bounds).astype(np.float32)[user[chosen], None]
    others = others.reshape(kinds, -1)
    slopes = np.linalg.solve(others @ others.T + 1e-3 * np.eye(kinds), others @ targets.ravel())
    seen, damping = np.bincount(kind[np.isin(user, user[chosen])], minlength=kinds), SETTINGS.feedback_damping
    # Where few users have both a like and something else, the most telling kind stands in for a like.
    like = slopes[LIKE] if seen[LIKE] > damping else slopes[seen > damping].max(initial=0)
    # This is slopes / like. But where even likes predict little, it finds no difference between the kinds.
    learned = (1 - (like - slopes) / max(like, SETTINGS.least_like_slope)).clip(LEAST, 1)
    weights = (seen * learned + damping * built_in) / (seen + damping)
    return np.append(1, weights[1:]).astype(np.float32)
